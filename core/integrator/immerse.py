"""Immerse: find the media that the camera is in.

One ray leaves it through all their boundaries. It started in whatever it leaves without having entered.
"""

from core.bvh.ray import MISS, Hit, Ray
from core.device import Record, func, kernel
from core.device.language import ivec4, select, static, vec3
from core.device.math import HUGE, dot
from core.integrator.beyond import MOST_CROSSINGS, NO_BULBS, Beyond
from core.integrator.brute_force import nearest
from core.integrator.obstacles import Obstacles
from core.integrator.queues import Journey, PathMemory, PathQueue, Surroundings
from core.shading.media.medium import NO_MEDIUM, Media
from core.shading.volumes import AIR, pushed, without

# Upwards, since a body of fog or water more often lacks a bottom than a top, and along no likely edge.
OUTWARDS = 0.1371, 0.9673, 0.2133


class Vessels(Record):
    """A `Sieve`: the surfaces ahead that hold a medium."""

    beyond: Beyond

    @func
    def stops(self, ray: Ray, hit: Hit) -> bool:
        visibility = self.beyond.visibility
        is_filled = visibility.materials.parameters[visibility.shapes.geometry.at(hit).material].is_filled
        return is_filled and self.beyond.stops(ray, hit)


@kernel
def immerse(
    queue: PathQueue, memory: PathMemory, media: Media, obstacles: Obstacles, without_tree: int
) -> None:
    """`without_tree` is the number of primitives to test by brute force."""
    for path in range(select(media.rays_start_at_eye, min(obstacles.wave.paths, 1), obstacles.wave.paths)):
        origin = select(media.rays_start_at_eye, media.eye, queue.paths[path].origin)
        _locate(path, Ray(origin, vec3(*OUTWARDS), HUGE), memory, obstacles, without_tree)
    for path in range(select(media.rays_start_at_eye, obstacles.wave.paths, 0)):
        if path > 0:
            memory.surroundings[path] = memory.surroundings[0]
            memory.journeys.keep(path, memory.journeys.of(0))


@func
def _locate(path: int, ray: Ray, memory: PathMemory, obstacles: Obstacles, without_tree: int) -> None:
    journey, volumes, entered = Journey.start(), ivec4(AIR), ivec4(AIR)
    sieve = Vessels(Beyond.origin(obstacles.sieve(path), NO_BULBS))
    for _ in range(MOST_CROSSINGS):
        hit = nearest(obstacles, ray, sieve, without_tree)
        if hit.primitive == MISS:
            break
        surface = obstacles.shapes.surface_hit(ray, hit)
        if dot(ray.direction, surface.normal) < 0.0:
            entered = pushed(entered, surface.material)
        elif any(entered == surface.material):
            entered = without(entered, surface.material)
        elif obstacles.is_boundary(hit):
            volumes = _appended(volumes, surface.material)
        else:
            journey.inside = _appended(journey.inside, surface.material)
        sieve.beyond.pass_boundary(ray, hit, surface)
    memory.journeys.keep(path, journey)
    memory.surroundings[path] = Surroundings.of(volumes, journey.inside.x, NO_MEDIUM)


@func
def _appended(inside: ivec4, material: int) -> ivec4:
    """What is left later lies around the others, so a path would have entered it before them."""
    for place in static(range(4)):
        if inside[place] == AIR:
            inside[place], material = material, AIR
    return inside
