"""Travel: take each path through the media along its ray, until it is scattered or meets a real surface.

The boundaries of media are crossed here, so they take no bounce, and `shade` never sees one.
"""

from core.bvh.ray import MISS, Hit
from core.device import func, kernel_within
from core.device.language import vec3
from core.device.math import largest
from core.integrator.stages.shade_surface import Shader
from core.integrator.state.queues import ENDED, SCATTERED, Hits, Path, PathQueue, Surroundings
from core.integrator.tracing.boundary_cursor import MAX_CROSSINGS, NO_BULBS, Beyond, doubt
from core.integrator.tracing.ray_query import Obstacles
from core.integrator.volume.volume_stack import Whereabouts
from core.shading.media.medium import NO_MEDIUM
from core.shading.nested_dielectrics import AIR
from core.shading.surface import Surface


@kernel_within(registers=128)
def travel(queue: PathQueue, hits: Hits, shader: Shader, obstacles: Obstacles) -> None:
    for slot in range(queue.length[0]):
        path, hit = queue.paths[slot], hits.at(slot)
        if path.id != ENDED:
            go_through_media(path, hit, shader, obstacles)
            queue.paths[slot] = path
            hits.put(slot, hit)


@func
def go_through_media(path: Path, hit: Hit, shader: Shader, obstacles: Obstacles) -> None:
    """The hit becomes a real one, a miss, or `SCATTERED` with the path's origin at that place."""
    world, memory, ray = shader.world, shader.memory, path.ray()
    journey, stream = memory.journeys.of(path.id), obstacles.stream(path.id)
    whereabouts = Whereabouts(journey.inside.x, memory.surroundings[path.id].volumes)
    sieve, glow, scatterer = Beyond.origin(obstacles.sieve(path.id), NO_BULBS), vec3(0.0), NO_MEDIUM
    for crossings in range(MAX_CROSSINGS + 1):
        # No path is scattered so near a boundary that rounding could put it on the other side.
        is_boundary, boundary, start, end = obstacles.is_boundary(hit), Surface.zero(), sieve.own_t, hit.t
        if is_boundary:
            boundary = world.shapes.surface_hit(ray, hit)
            end -= doubt(ray, boundary)
        stretch = whereabouts.stretch(world.media, ray, start, end)
        if whereabouts.solid != AIR and hit.primitive != MISS:
            stretch.mixture.sigma_a += world.materials.parameters[whereabouts.solid].absorption
        passage = stretch.mixture.follow(stretch.ray, path.throughput, stream)
        path.throughput, glow, scatterer = passage.throughput, glow + passage.glow, passage.scatterer
        if scatterer != NO_MEDIUM:
            path.origin = stretch.ray.origin + passage.t * stretch.ray.direction
            hit.primitive = SCATTERED
        if scatterer != NO_MEDIUM or not is_boundary:
            break
        if largest(path.throughput) == 0.0 or crossings == MAX_CROSSINGS:
            path.throughput, hit.primitive = vec3(0.0), MISS
            break
        whereabouts.cross(ray, boundary)
        sieve.pass_boundary(ray, hit, boundary)
        hit = obstacles.nearest(ray, sieve)

    memory.surroundings[path.id] = Surroundings.of(whereabouts.volumes, whereabouts.solid, scatterer)
    if largest(glow) > 0.0:
        memory.radiance.add(path.id, shader.bounce.clamped(glow, shader.bounce.segments(journey)))
