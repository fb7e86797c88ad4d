"""Emerge: settle what lies around each path that has wandered out of a body.

It may have gone in from the air and come out under water, or under something that the body rests on.
"""

from core.bvh.ray import MISS, Hit
from core.device import func, kernel
from core.device.language import static
from core.integrator.enclosure import Enclosure, vessels
from core.integrator.obstacles import Obstacles
from core.integrator.queues import ENDED, Hits, Path, PathMemory, PathQueue, Surroundings
from core.integrator.touch import TOUCHING, neighbour
from core.integrator.wander import is_submerged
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
    if static(obstacles.materials.traits.misty):
        enclosure.volumes = memory.surroundings[path.id].volumes
    way_out, sieve = surface.just_off(-path.direction, reach), vessels(obstacles, path.id, dive.material)
    enclosure.carry(dive.way_in, way_out, sieve, obstacles)
    journey.inside = enclosure.solids
    memory.journeys.keep(path.id, journey)
    if static(obstacles.materials.traits.misty):
        memory.surroundings[path.id] = Surroundings.of(enclosure.volumes, enclosure.solids.x, NO_MEDIUM)

    cover = neighbour(path, surface, reach, obstacles)
    if cover.primitive != MISS:  # noqa: SIM102
        if not obstacles.is_glass(cover) and obstacles.shapes.geometry.at(cover).material != dive.material:
            path.id, hit.primitive = ENDED, MISS
