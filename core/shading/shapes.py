"""From a primitive and a point on it to a `Surface`."""

from math import pi, tau

from core.bvh.geometry import Geometry
from core.bvh.ray import BAKED, Hit, Ray
from core.device import Array, Record, Static, func
from core.device.intrinsics import sqrt
from core.device.language import atan2, maximum, select, static, vec2, vec3, vec4
from core.device.math import ROUNDING, TINY, Matrix, cross, dot, largest, normalize
from core.shading.surface import Surface

ABSENT = -(2**31)
BULGE_SHARE = 0.75  # Of the way to the corners' tangent planes, as in Phong tessellation.
MIN_AGREEMENT = 0.8  # Corner normals with a lower cosine to their facet stand for no smooth surface.


class Corners(Record):
    """What every triangle interpolates."""

    normal_a: vec3  # Zero where the triangle is shaded flat.
    normal_b: vec3
    normal_c: vec3
    handedness: float  # -1 if the triangle is mirrored, and so clockwise from the front.
    uv_a: vec2
    uv_b: vec2
    uv_c: vec2


class Attribute(Record):
    """What only some triangles interpolate: tangents, colours, or second UVs in x and y."""

    a: vec4
    b: vec4
    c: vec4


class ObjectAttributes(Record):
    # What to add to a triangle's index to find each of its attributes, or `ABSENT`.
    tangent: int
    color: int
    second_uv: int
    # How to take tangents into the world.
    handedness: float
    turn: Matrix
    padding: vec3


class Facet(Record):
    """A triangle in the world. Its edges keep their precision wherever an instance puts it."""

    a: vec3
    ab: vec3
    ac: vec3
    corners: Corners
    slack: vec3  # What rounding is relative to, beside its own size and place.


class Shapes(Record):
    """The geometry, with what shading needs of it beyond what rays do."""

    geometry: Geometry
    corners: Array[Corners]  # For each triangle.
    per_object: Array[ObjectAttributes]
    attributes: Array[Attribute]
    textured: Static[bool]

    @func
    def surface_hit(self, ray: Ray, hit: Hit) -> Surface:
        surface = Surface.zero()
        if self.geometry.is_triangle(hit.primitive):
            surface = self.on_triangle(hit.primitive, hit.instance, vec2(hit.u, hit.v))
        else:
            sphere = self.geometry.sphere(hit.primitive)
            local = sphere.local_point(ray.origin) + hit.t * sphere.to_local.times(ray.direction)
            surface = self.on_sphere(hit.primitive, normalize(local))
        return surface

    @func
    def on_triangle(self, primitive: int, instance: int, weights: vec2) -> Surface:
        facet, surface = self._facet(primitive, instance), self._on(primitive, instance)
        ab, ac, corners = facet.ab, facet.ac, facet.corners
        u, v, w = weights.x, weights.y, 1.0 - weights.x - weights.y
        extent = abs(ab) + abs(ac)
        size = maximum(largest(extent), TINY)
        from_a = u * ab + v * ac
        surface.position = facet.a + from_a
        # Scaled first, so that no size can underflow.
        surface.normal = corners.handedness * normalize(cross(ab / size, ac / size))
        # Even a level triangle keeps some error, so that a ray which leaves it starts on one side.
        surface.error = _error(surface, dot(extent + facet.slack, abs(surface.normal)) + ROUNDING * size)

        normals = Matrix(corners.normal_a, corners.normal_b, corners.normal_c)
        smooth = normals.transposed_times(vec3(w, u, v))
        agreement = dot(smooth, surface.normal)
        surface.shading_normal = surface.normal
        if agreement != 0.0:
            side = select(agreement < 0.0, -1.0, 1.0)
            surface.shading_normal = side * normalize(smooth)
            # The mean depth below the corners' tangent planes.
            below = u * dot(ab, corners.normal_b) + v * dot(ac, corners.normal_c) - dot(from_a, smooth)
            is_curved = -largest(-side * normals.times(surface.normal)) > MIN_AGREEMENT
            surface.bulge = select(is_curved, BULGE_SHARE * side * below, 0.0)

        if static(self.textured):
            offsets, blend = self.per_object[surface.object], vec3(w, u, v)
            surface.uv = w * corners.uv_a + u * corners.uv_b + v * corners.uv_c
            if offsets.tangent != ABSENT:
                tangent = self._interpolate(primitive, offsets.tangent, blend, vec4(0.0))
                surface.tangent = vec4(
                    normalize(offsets.turn.times(tangent.xyz)), tangent.w * offsets.handedness
                )
            surface.color = self._interpolate(primitive, offsets.color, blend, vec4(1.0))
            surface.second_uv = self._interpolate(primitive, offsets.second_uv, blend, vec4(0.0)).xy
        return surface

    @func
    def on_sphere(self, primitive: int, local: vec3) -> Surface:
        """At a point of the unit sphere. Seen from outside, u runs to the right and v down from +Y."""
        sphere, surface = self.geometry.sphere(primitive), self._on(primitive, BAKED)
        surface.position = sphere.center + sphere.to_world.times(local)
        surface.normal = surface.shading_normal = normalize(sphere.to_local.transposed_times(local))
        surface.error = _error(surface, 2.0 * largest(sphere.reach()))
        if static(self.textured):
            along_u = sphere.to_world.times(vec3(local.z, 0.0, -local.x))
            surface.tangent = vec4(normalize(along_u), sphere.handedness)
            from_axis = sqrt(local.x * local.x + local.z * local.z)
            surface.uv = surface.second_uv = vec2(
                0.5 + atan2(local.x, local.z) / tau, atan2(from_axis, local.y) / pi
            )
        return surface

    @func
    def _facet(self, primitive: int, instance: int) -> Facet:
        stored = self.geometry.primitives[primitive]
        facet = Facet(stored.a, stored.b - stored.a, stored.c - stored.a, self.corners[primitive], vec3(0.0))
        if static(self.geometry.instanced):  # noqa: SIM102
            if instance != BAKED:
                placed, corners = self.geometry.instances[instance], facet.corners
                corners.normal_a, corners.normal_b, corners.normal_c = [
                    normalize(placed.to_local.transposed_times(normal))
                    for normal in (corners.normal_a, corners.normal_b, corners.normal_c)
                ]
                corners.handedness = placed.handedness
                ab, ac = placed.to_world.times(facet.ab), placed.to_world.times(facet.ac)
                slack = placed.round_trip(maximum(abs(stored.a), abs(stored.b), abs(stored.c)))
                facet = Facet(placed.world_point(facet.a), ab, ac, corners, slack)
        return facet

    @func
    def _on(self, primitive: int, instance: int) -> Surface:
        """What is the same all over a primitive."""
        indices, surface = self.geometry.drawn(primitive, instance), Surface.zero()
        surface.primitive, surface.instance, surface.object = primitive, instance, indices.object
        surface.material, surface.light, surface.color = indices.material, indices.light, vec4(1.0)
        return surface

    @func
    def _interpolate(self, primitive: int, offset: int, blend: vec3, otherwise: vec4) -> vec4:
        value = otherwise
        if offset != ABSENT:
            corners = self.attributes[primitive + offset]
            value = blend.x * corners.a + blend.y * corners.b + blend.z * corners.c
        return value


@func
def _error(surface: Surface, size: float) -> float:
    """A point is rounded where it lies. Interpolating and intersecting add errors by the shape's size."""
    return ROUNDING * (4.0 * dot(abs(surface.position), abs(surface.normal)) + 12.0 * size)
