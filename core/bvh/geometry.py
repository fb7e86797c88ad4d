"""All that rays can hit, in world space."""

from core.bvh.box import Box
from core.bvh.ellipsoid import Ellipsoid
from core.bvh.ray import Hit, Ray, Sieve
from core.bvh.triangle import RaySpace, intersect_triangle
from core.device import Array, Record, func
from core.device.language import maximum, minimum, vec3

NO_LIGHT = -1


class Primitive(Record):
    """A triangle, counter-clockwise from the front. A sphere has only the three indices."""

    a: vec3
    object: int
    b: vec3
    material: int
    c: vec3
    light: int  # Or `NO_LIGHT`.


class Geometry(Record):
    """Primitives are numbered with all triangles first, and then all spheres."""

    primitives: Array[Primitive]
    spheres: Array[Ellipsoid]
    triangle_count: int

    @func
    def is_triangle(self, primitive: int) -> bool:
        return primitive < self.triangle_count

    @func
    def sphere(self, primitive: int) -> Ellipsoid:
        return self.spheres[primitive - self.triangle_count]

    @func
    def bounds(self, primitive: int) -> Box:
        triangle = self.primitives[primitive]
        box = Box(minimum(triangle.a, triangle.b, triangle.c), maximum(triangle.a, triangle.b, triangle.c))
        if not self.is_triangle(primitive):
            box = self.sphere(primitive).bounds()
        return box

    @func
    def intersect(self, primitive: int, ray: Ray, space: RaySpace, sieve: Sieve, hit: Hit) -> None:
        """Offer one primitive to `hit` if the ray meets it."""
        if self.is_triangle(primitive):
            triangle = self.primitives[primitive]
            intersect_triangle(ray, space, triangle.a, triangle.b, triangle.c, primitive, sieve, hit)
        else:
            self.sphere(primitive).intersect(ray, primitive, sieve, hit)
