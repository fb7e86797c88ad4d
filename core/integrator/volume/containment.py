"""What a point is inside, found by following a line to it from a point where that is known."""

from core.bvh.ray import MISS, Hit, Ray
from core.device import Record, func
from core.device.language import select, vec3
from core.device.math import dot, largest
from core.integrator.tracing.boundary_cursor import MAX_CROSSINGS, NO_BULBS, BoundaryCursor
from core.integrator.tracing.ray_query import RayQuery
from core.shading.material_stack import MaterialStack


class BoundaryFilter(Record):
    """A `HitFilter` that accepts the boundaries of media and of solid glass that lie ahead of its cursor."""

    cursor: BoundaryCursor
    ignored_material: int

    @staticmethod
    @func
    def of(query: RayQuery, path: int, ignored_material: int) -> "BoundaryFilter":
        return BoundaryFilter(BoundaryCursor.at_origin(query.alpha_filter(path), NO_BULBS), ignored_material)

    @func
    def accepts(self, ray: Ray, hit: Hit) -> bool:
        alpha_filter = self.cursor.alpha_filter
        index = alpha_filter.shapes.geometry.at(hit).material
        material = alpha_filter.materials.parameters[index]
        is_boundary = index != self.ignored_material and (material.surfaceless or material.is_solid_glass)
        return is_boundary and self.cursor.accepts(ray, hit)


class Containment(Record):
    """The two stacks of one point. `zero()` is outside everything."""

    solids: MaterialStack  # The nested dielectrics, as in `InteriorState`.
    volumes: MaterialStack  # The media, as in `VolumeStack`.

    @func
    def move(self, start: vec3, end: vec3, boundaries: BoundaryFilter, query: RayQuery) -> None:
        """Changes the stacks from those of `start` to those of `end`, and uses up the filter's cursor."""
        ray = Ray(start, end - start, 1.0)
        for _ in range(select(largest(abs(ray.direction)) > 0.0, MAX_CROSSINGS, 0)):
            hit = query.closest(ray, boundaries)
            if hit.primitive == MISS:
                break
            surface = query.shapes.surface_hit(ray, hit)
            enters = dot(ray.direction, surface.normal) < 0.0
            if query.is_medium_boundary(hit):
                self.volumes.cross(surface.material, enters, query.materials.stack_codes)
            else:
                self.solids.cross(surface.material, enters, query.materials.stack_codes)
            boundaries.cursor.pass_boundary(ray, hit, surface)
