"""What a point is inside, found by carrying that along a line from a point where it is known."""

from core.bvh.ray import MISS, Hit, Ray
from core.device import Record, func
from core.device.language import ivec4, select, vec3
from core.device.math import dot, largest
from core.integrator.tracing.boundary_cursor import MAX_CROSSINGS, NO_BULBS, Beyond
from core.integrator.tracing.ray_query import Obstacles
from core.shading.nested_dielectrics import AIR, crossed


class Vessels(Record):
    """A `HitFilter`: the boundaries of media and of solid glass that lie ahead."""

    beyond: Beyond
    ignored: int  # A material.

    @func
    def stops(self, ray: Ray, hit: Hit) -> bool:
        visibility = self.beyond.visibility
        index = visibility.shapes.geometry.at(hit).material
        material = visibility.materials.parameters[index]
        is_vessel = index != self.ignored and (material.surfaceless or material.is_solid_glass)
        return is_vessel and self.beyond.stops(ray, hit)


class Enclosure(Record):
    solids: ivec4  # As in `Journey`.
    volumes: ivec4  # As in `Whereabouts`.

    @staticmethod
    @func
    def none() -> "Enclosure":
        return Enclosure(ivec4(AIR), ivec4(AIR))

    @func
    def carry(self, start: vec3, end: vec3, sieve: Vessels, obstacles: Obstacles) -> None:
        ray = Ray(start, end - start, 1.0)
        for _ in range(select(largest(abs(ray.direction)) > 0.0, MAX_CROSSINGS, 0)):
            hit = obstacles.nearest(ray, sieve)
            if hit.primitive == MISS:
                break
            surface = obstacles.shapes.surface_hit(ray, hit)
            enters = dot(ray.direction, surface.normal) < 0.0
            if obstacles.is_boundary(hit):
                self.volumes = crossed(self.volumes, surface.material, enters)
            else:
                self.solids = crossed(self.solids, surface.material, enters)
            sieve.beyond.pass_boundary(ray, hit, surface)


@func
def vessels(obstacles: Obstacles, path: int, ignored: int) -> Vessels:
    return Vessels(Beyond.origin(obstacles.sieve(path), NO_BULBS), ignored)
