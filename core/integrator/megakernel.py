"""The alternative to a wavefront: one thread takes a path through all the stages, bounce after bounce.

It calls the stages' own functions, so the image is the same. Nothing is queued in between, but a warp has
ever fewer live paths, and traces with the many registers that shading needs.
"""

from core.bvh.traversal import closest_hit, is_occluded
from core.device import Array, Record, func, kernel_within
from core.device.intrinsics import ballot, lane
from core.device.language import popcnt, select, static, vec3
from core.device.warp import warp_size
from core.integrator.stages.shade_emission import add_find
from core.integrator.stages.shade_surface import Shader
from core.integrator.state.buffers import COUNTERS, PATHS, SHADOW_RAYS
from core.integrator.state.light_context import PackedLightContext
from core.integrator.state.queues import (
    ENDED,
    IS_OPEN,
    MEETS_PANES,
    SCATTERED,
    Find,
    Path,
    PathQueue,
    ShadowRay,
)
from core.integrator.state.wave import RAY_DIMENSION, SHADOW_RAY_DIMENSION, dimension
from core.integrator.subsurface.exit import come_out
from core.integrator.subsurface.random_walk import Walk, is_submerged
from core.integrator.tracing.ray_query import Obstacles
from core.integrator.transmission.resolve_coincident import really_met
from core.integrator.transmission.shadow_transmittance import pass_through
from core.integrator.volume.sample_distance import go_through_media
from core.integrator.volume.shade_volume import scatter_in_medium

SPAN = 15  # The bounces of one launch, which must be short. It is odd, so the survivors change queues.


class Held(Record):
    """An `Outbox` in the thread's own registers."""

    find: Find  # It has no segments unless there is one.
    shadow_ray: ShadowRay
    has_aimed: bool

    @func
    def found(self, throughput: vec3, segments: int) -> None:
        self.find = Find(throughput, 0, segments)

    @func
    def aimed(self, ray: ShadowRay) -> None:
        self.shadow_ray, self.has_aimed = ray, True


@kernel_within(registers=128)
def follow(
    queue: PathQueue, next_queue: PathQueue, counters: Array[int], first: Shader, seen: Obstacles, span: int
) -> None:
    """`first` and `seen` are the shader and the obstacles of the first of `span` bounces."""
    for slot in range(-(-queue.length[0] // warp_size()) * warp_size()):
        path, receiver, shader, obstacles = Path.zero(), PackedLightContext.zero(), first, seen
        path.id = ENDED
        if slot < queue.length[0]:
            path, receiver = queue.paths[slot], queue.receiver(slot)
        for index in range(first.bounce.index, first.bounce.index + span):
            if ballot(path.id != ENDED) == 0:
                break
            _count(counters, COUNTERS * index + PATHS, path.id != ENDED and index > first.bounce.index)
            shader.bounce.index, held = index, Held.zero()
            if path.id != ENDED:
                _bounce(path, receiver, shader, obstacles, held)
            _count(counters, COUNTERS * index + SHADOW_RAYS, held.has_aimed)
        if slot < queue.length[0]:
            next_queue.put(path, receiver, slot)


@func
def _bounce(
    path: Path, receiver: PackedLightContext, shader: Shader, obstacles: Obstacles, held: Held
) -> None:
    world, memory, index = shader.world, shader.memory, shader.bounce.index
    obstacles.dimension = dimension(RAY_DIMENSION, index)
    obstacles.without_tree = 0  # It is anyway, but as a constant it leaves no loop behind.
    hit = closest_hit(world.tree, world.shapes.geometry, path.ray(), obstacles.sieve(path.id))
    if static(world.materials.features.subsurface):  # noqa: SIM102
        if is_submerged(path, memory):
            walk = Walk.of(path, memory, obstacles)
            while walk.layers > 0:
                walk.step(path, hit, obstacles)
            if path.id != ENDED:
                come_out(path, hit, memory, obstacles)
    if static(world.materials.features.media):  # noqa: SIM102
        if path.id != ENDED:
            go_through_media(path, hit, shader, obstacles)
    if static(world.materials.features.tracks_interior):  # noqa: SIM102
        if hit.is_on_surface():
            hit = really_met(path, hit, memory.journeys, obstacles)
    arrived, came_from = path, receiver
    if static(world.materials.features.media):  # noqa: SIM102
        if hit.primitive == SCATTERED:
            scatter_in_medium(path, receiver, shader, held)
    if arrived.id != ENDED and hit.primitive != SCATTERED:
        shader.shade(path, receiver, hit, held)
    if held.find.segments > 0:
        add_find(held.find, arrived, hit, came_from.unpacked(), memory.radiance, world, shader.bounce)
    if held.has_aimed:
        _connect(held.shadow_ray, shader, obstacles.for_shadows(dimension(SHADOW_RAY_DIMENSION, index)))


@func
def _connect(ray: ShadowRay, shader: Shader, obstacles: Obstacles) -> None:
    sieve = obstacles.shadow_sieve(ray.path)
    if not is_occluded(obstacles.tree, obstacles.shapes.geometry, ray.ray(), sieve):
        if not (sieve.met_pane or obstacles.materials.features.media):
            shader.memory.radiance.add(ray.path, ray.radiance)
        elif static(obstacles.materials.features.attenuates_shadow_rays):
            ray.way = select(sieve.met_pane, MEETS_PANES, IS_OPEN)
            pass_through(ray, shader.memory, shader.world, obstacles)


@func
def _count(counters: Array[int], index: int, is_counted: bool) -> None:
    """For a whole warp."""
    count = popcnt(ballot(is_counted))
    if lane() == 0 and count > 0:
        counters.atomic_add(index, count)
