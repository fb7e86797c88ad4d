"""Distance sampling: take each path through the media on its ray, to a collision or a real surface.

The boundaries of media are crossed here, so they take no bounce, and `shade_surface` never sees one.
"""

from core.bvh.ray import MISS, Hit
from core.device import func
from core.device.language import vec3
from core.device.math import largest
from core.guiding.field import GuidingField
from core.integrator.estimator.guide import sample_camera_distance
from core.integrator.stage import stage
from core.integrator.state.context import ShadeContext
from core.integrator.state.path import IN_MEDIUM, TERMINATED, Path
from core.integrator.state.path_state import VolumeState
from core.integrator.state.queues import Hits, PathQueue
from core.integrator.tracing.boundary_cursor import MAX_CROSSINGS, NO_BULBS, BoundaryCursor, t_error
from core.integrator.tracing.ray_query import RayQuery
from core.integrator.volume.volume_stack import VolumeStack
from core.shading.material_stack import AIR
from core.shading.media.medium import NO_MEDIUM
from core.shading.surface import Surface


@stage(registers=128)
def sample_distance(
    paths: PathQueue, hits: Hits, context: ShadeContext, query: RayQuery, field: GuidingField
) -> None:
    for slot in range(paths.count()):
        path = paths.load(slot)
        hit = hits.load(slot)
        if path.id != TERMINATED:
            _track_through_media(path, hit, context, query, field)
            paths.store(slot, path)
            hits.store(slot, hit)


@func
def _track_through_media(
    path: Path, hit: Hit, context: ShadeContext, query: RayQuery, field: GuidingField
) -> None:
    """Changes `hit` to a real surface, a miss or `IN_MEDIUM`, and the throughput of `path` to match.

    In a medium, the path's origin moves to the point where it scatters.
    """
    world = context.world
    ray = path.ray()
    interior = context.state.load_interior(path.id)
    stream = query.random_stream(path.id)
    # The weight of a guided distance would spoil the alpha of a ray that gets through.
    if field.is_on() and context.bounce.index == 0 and not context.bounce.transparent:
        guided = sample_camera_distance(path.id, stream.bits.x, context.wave, field)
        stream.bits.x = guided.x
        path.throughput /= guided.density
    solid = interior.solids.top(world.materials.stack_codes)
    state = context.state.volumes[path.id]
    stack = VolumeStack(solid, state.volumes)
    cursor = BoundaryCursor.at_origin(query.alpha_filter(path.id), NO_BULBS)
    emitted = vec3(0.0)
    scatterer = NO_MEDIUM

    for crossings in range(MAX_CROSSINGS + 1):
        # Take the segment up to the hit. It ends short of a boundary, or rounding could put a vertex beyond.
        is_boundary = query.is_medium_boundary(hit)
        boundary = Surface.zero()
        end = hit.t
        if is_boundary:
            boundary = world.shapes.surface_hit(ray, hit)
            end -= t_error(ray, boundary)
        segment = stack.segment(world, ray, cursor.own_t, end)
        if stack.solid != AIR and hit.primitive != MISS:
            segment.mixture.sigma_a += world.materials.parameters[stack.solid].absorption

        # Delta tracking either finds a real collision in it, or gets through.
        tracked = segment.mixture.delta_track(segment.ray, path.throughput, stream, state.lamp)
        path.throughput = tracked.throughput
        emitted += tracked.emitted
        scatterer = tracked.scatterer
        if scatterer != NO_MEDIUM:
            path.origin = segment.ray.origin + tracked.t * segment.ray.direction
            hit.t = cursor.own_t + tracked.t
            hit.primitive = IN_MEDIUM
        if scatterer != NO_MEDIUM or not is_boundary:
            break
        if largest(path.throughput) == 0.0 or crossings == MAX_CROSSINGS:
            path.throughput = vec3(0.0)
            hit.primitive = MISS
            break

        # Cross the boundary, and find the next hit on the same ray.
        stack.cross(ray, boundary, world)
        cursor.pass_boundary(ray, hit, boundary)
        hit = query.closest(ray, cursor)

    # Light sampling never picks a medium, so its emission needs no MIS.
    context.state.volumes[path.id] = VolumeState.of(stack.volumes, scatterer)
    if largest(emitted) > 0.0:
        context.state.add_radiance(
            path.id, context.bounce.clamped(emitted, context.bounce.segments(interior))
        )
