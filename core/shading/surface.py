"""The geometry at a point of a primitive."""

from math import pi, tau

from core.bvh.geometry import Geometry
from core.bvh.ray import Hit, Ray
from core.device import Array, Record, func
from core.device.intrinsics import sqrt
from core.device.language import atan2, maximum, select, vec2, vec3, vec4
from core.device.math import ROUNDING, TINY, cross, dot, largest, normalize

NO_TANGENTS = -1


class Corners(Record):
    """What is interpolated over a triangle."""

    normal_a: vec3  # Zero where the triangle is shaded flat.
    normal_b: vec3
    normal_c: vec3
    tangents: int  # An index, for a triangle with a normal map, or `NO_TANGENTS`.
    uv_a: vec2
    uv_b: vec2
    uv_c: vec2


class Tangents(Record):
    """As in glTF: the bitangent is w · (normal × xyz)."""

    a: vec4
    b: vec4
    c: vec4


class Surface(Record):
    position: vec3
    error: float  # How far from `position`, along the normal, a ray may find the surface.
    normal: vec3  # Of the true geometry, on its front.
    shading_normal: vec3  # On the same side.
    tangent: vec4
    uv: vec2
    primitive: int
    material: int
    light: int

    @func
    def just_off(self, direction: vec3, further: float) -> vec3:
        """A point from which rays cannot hit this surface by rounding, on the side that `direction` is on."""
        distance = self.error + further
        return self.position + self.normal * select(dot(direction, self.normal) > 0.0, distance, -distance)


class Shapes(Record):
    """The geometry, with what shading needs of it beyond what rays do."""

    geometry: Geometry
    corners: Array[Corners]  # For each triangle.
    tangents: Array[Tangents]

    @func
    def surface_hit(self, ray: Ray, hit: Hit) -> Surface:
        surface = Surface.zero()
        if self.geometry.is_triangle(hit.primitive):
            surface = self.on_triangle(hit.primitive, vec2(hit.u, hit.v))
        else:
            sphere = self.geometry.sphere(hit.primitive)
            local = sphere.local_point(ray.origin) + hit.t * sphere.to_local.times(ray.direction)
            surface = self.on_sphere(hit.primitive, normalize(local))
        return surface

    @func
    def on_triangle(self, primitive: int, weights: vec2) -> Surface:
        triangle, corners = self.geometry.primitives[primitive], self.corners[primitive]
        u, v, w = weights.x, weights.y, 1.0 - weights.x - weights.y
        ab, ac = triangle.b - triangle.a, triangle.c - triangle.a
        extent = abs(ab) + abs(ac)
        size = maximum(largest(extent), TINY)
        normal = normalize(cross(ab / size, ac / size))  # Scaled first, so that no size can underflow.
        position = triangle.a + (u * ab + v * ac)

        smooth = normalize(w * corners.normal_a + u * corners.normal_b + v * corners.normal_c)
        agreement = dot(smooth, normal)
        shading_normal = select(agreement == 0.0, normal, select(agreement > 0.0, smooth, -smooth))
        tangent = vec4(0.0)
        if corners.tangents != NO_TANGENTS:
            frames = self.tangents[corners.tangents]
            tangent = w * frames.a + u * frames.b + v * frames.c
        uv = w * corners.uv_a + u * corners.uv_b + v * corners.uv_c
        error = _error(position, normal, dot(extent, abs(normal)))
        return Surface(
            position, error, normal, shading_normal, tangent, uv, primitive, triangle.material, triangle.light
        )

    @func
    def on_sphere(self, primitive: int, local: vec3) -> Surface:
        """At a point of the unit sphere. Seen from outside, u runs to the right and v down from +Y."""
        sphere, indices = self.geometry.sphere(primitive), self.geometry.primitives[primitive]
        position = sphere.center + sphere.to_world.times(local)
        normal = normalize(sphere.to_local.transposed_times(local))
        tangent = vec4(normalize(sphere.to_world.times(vec3(local.z, 0.0, -local.x))), sphere.handedness)
        from_axis = sqrt(local.x * local.x + local.z * local.z)
        uv = vec2(0.5 + atan2(local.x, local.z) / tau, atan2(from_axis, local.y) / pi)
        error = _error(position, normal, 2.0 * largest(sphere.reach()))
        return Surface(
            position, error, normal, normal, tangent, uv, primitive, indices.material, indices.light
        )


@func
def _error(position: vec3, normal: vec3, size: float) -> float:
    """A point is rounded where it lies. Interpolating and intersecting add errors by the shape's size."""
    return ROUNDING * (4.0 * dot(abs(position), abs(normal)) + 12.0 * size)
