"""Emerge: settle what lies around each path that has wandered out of a body.

It may have gone in from the air and come out under water, or under something that the body rests on.
"""

from core.bvh.ray import MISS, Hit
from core.device import func, kernel
from core.device.language import static
from core.integrator.state.queues import ENDED, Hits, Path, PathMemory, PathQueue, Surroundings
from core.integrator.subsurface.random_walk import is_submerged
from core.integrator.tracing.ray_query import Obstacles
from core.integrator.transmission.resolve_coincident import TOUCHING, neighbour
from core.integrator.volume.containment import Enclosure, vessels
from core.shading.media.medium import NO_MEDIUM


@kernel
def emerge(queue: PathQueue, hits: Hits, memory: PathMemory, obstacles: Obstacles) -> None:
    for slot in range(queue.length[0]):
        path, hit = queue.paths[slot], hits.at(slot)
        if is_submerged(path, memory):
            come_out(path, hit, memory, obstacles)
            if path.id == ENDED:
                queue.paths[slot] = path
                hits.put(slot, hit)


@func
def come_out(path: Path, hit: Hit, memory: PathMemory, obstacles: Obstacles) -> None:
    surface, dive = obstacles.shapes.surface_hit(path.ray(), hit), memory.dives[path.id]
    journey, enclosure, reach = memory.journeys.of(path.id), Enclosure.none(), TOUCHING * surface.error
    enclosure.solids = journey.inside
    if static(obstacles.materials.features.media):
        enclosure.volumes = memory.surroundings[path.id].volumes
    way_out, sieve = surface.offset_origin(-path.direction, reach), vessels(obstacles, path.id, dive.material)
    enclosure.carry(dive.way_in, way_out, sieve, obstacles)
    journey.inside = enclosure.solids
    memory.journeys.keep(path.id, journey)
    if static(obstacles.materials.features.media):
        memory.surroundings[path.id] = Surroundings.of(enclosure.volumes, enclosure.solids.x, NO_MEDIUM)

    cover = neighbour(path, surface, reach, obstacles)
    if cover.primitive != MISS:  # noqa: SIM102
        if not obstacles.is_glass(cover) and obstacles.shapes.geometry.at(cover).material != dive.material:
            path.id, hit.primitive = ENDED, MISS
