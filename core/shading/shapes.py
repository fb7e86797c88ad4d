"""From a primitive and a point on it to a `Surface`, in world space."""

from math import pi, tau

from core.bvh.geometry import Geometry
from core.bvh.ray import BAKED, Hit, Ray
from core.device import Array, Record, Static, func
from core.device.intrinsics import prefetch, sqrt
from core.device.language import atan2, maximum, select, static, vec2, vec3, vec4
from core.device.math import ROUNDING, TINY, Matrix, cross, dot, largest, normalize
from core.shading.surface import Surface

ABSENT = -(2**31)
# Of the way to the vertices' tangent planes: Phong tessellation (Boubekeur and Alexa 2008).
BULGE_SHARE = 0.75
MIN_SMOOTH_COSINE = 0.8  # Vertex normals with a lower cosine to their triangle stand for no smooth surface.


class Corners(Record):
    """The vertex attributes that every triangle has. Normals are in the same space as its positions."""

    normal_a: vec3  # Zero where the triangle is shaded flat.
    normal_b: vec3
    normal_c: vec3
    handedness: float  # -1 if the triangle is mirrored, and so clockwise from the front.
    uv_a: vec2
    uv_b: vec2
    uv_c: vec2


class Attribute(Record):
    """A vertex attribute that only some triangles have: tangents, colours, or second UVs in x and y."""

    a: vec4
    b: vec4
    c: vec4


class ObjectAttributes(Record):
    # What to add to a triangle's index to find each of its attributes, or `ABSENT`.
    tangent: int
    color: int
    second_uv: int
    # Tangents are stored in object space.
    handedness: float
    tangent_to_world: Matrix
    padding: vec3


class WorldTriangle(Record):
    """A triangle in world space. Its edges keep their precision wherever an instance puts it."""

    a: vec3
    ab: vec3
    ac: vec3
    corners: Corners
    # What an instance's transform adds to the magnitudes that rounding errors are relative to.
    error_scale: vec3


class Shapes(Record):
    """The geometry that rays hit, with the vertex attributes that only shading needs."""

    geometry: Geometry
    corners: Array[Corners]  # For each triangle.
    per_object: Array[ObjectAttributes]
    attributes: Array[Attribute]
    textured: Static[bool]

    @func
    def prefetch(self, primitive: int) -> None:
        prefetch(self.geometry.primitives.from_(primitive).address)
        prefetch(self.corners.from_(primitive).address)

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
        """Give the surface at a point. `weights` are the barycentric coordinates of the last two vertices."""
        triangle = self._world_triangle(primitive, instance)
        surface = self._labelled_surface(primitive, instance)
        ab, ac = triangle.ab, triangle.ac
        corners = triangle.corners
        u, v, w = weights.x, weights.y, 1.0 - weights.x - weights.y

        # Find the position, the geometric normal, and the bound on the position's error.
        extent = abs(ab) + abs(ac)
        size = maximum(largest(extent), TINY)
        from_a = u * ab + v * ac
        surface.position = triangle.a + from_a
        # The edges are scaled first, so that no size can underflow.
        surface.normal = corners.handedness * normalize(cross(ab / size, ac / size))
        # Even a level triangle keeps some error, so that a ray which leaves it starts on one side.
        surface.error = _position_error(
            surface, dot(extent + triangle.error_scale, abs(surface.normal)) + ROUNDING * size
        )

        # Interpolate the shading normal, and find how far the smooth surface bulges from the triangle.
        normals = Matrix(corners.normal_a, corners.normal_b, corners.normal_c)
        smooth = normals.transposed_times(vec3(w, u, v))
        agreement = dot(smooth, surface.normal)
        surface.shading_normal = surface.normal
        if agreement != 0.0:
            side = select(agreement < 0.0, -1.0, 1.0)
            surface.shading_normal = side * normalize(smooth)
            # This is the point's mean depth below the vertices' tangent planes.
            below = u * dot(ab, corners.normal_b) + v * dot(ac, corners.normal_c) - dot(from_a, smooth)
            is_curved = -largest(-side * normals.times(surface.normal)) > MIN_SMOOTH_COSINE
            surface.bulge = select(is_curved, BULGE_SHARE * side * below, 0.0)

        # Interpolate what textures need.
        if static(self.textured):
            offsets = self.per_object[surface.object]
            barycentrics = vec3(w, u, v)
            surface.uv = w * corners.uv_a + u * corners.uv_b + v * corners.uv_c
            if offsets.tangent != ABSENT:
                tangent = self._interpolate(primitive, offsets.tangent, barycentrics, vec4(0.0))
                surface.tangent = vec4(
                    normalize(offsets.tangent_to_world.times(tangent.xyz)), tangent.w * offsets.handedness
                )
            surface.color = self._interpolate(primitive, offsets.color, barycentrics, vec4(1.0))
            surface.second_uv = self._interpolate(primitive, offsets.second_uv, barycentrics, vec4(0.0)).xy
        return surface

    @func
    def on_sphere(self, primitive: int, local: vec3) -> Surface:
        """Give the surface at a point of the unit sphere. From outside, u runs right and v down from +Y."""
        sphere = self.geometry.sphere(primitive)
        surface = self._labelled_surface(primitive, BAKED)
        surface.position = sphere.center + sphere.to_world.times(local)
        surface.normal = surface.shading_normal = normalize(sphere.to_local.transposed_times(local))
        surface.error = _position_error(surface, 2.0 * largest(sphere.reach()))
        if static(self.textured):
            along_u = sphere.to_world.times(vec3(local.z, 0.0, -local.x))
            surface.tangent = vec4(normalize(along_u), sphere.handedness)
            from_axis = sqrt(local.x * local.x + local.z * local.z)
            surface.uv = surface.second_uv = vec2(
                0.5 + atan2(local.x, local.z) / tau, atan2(from_axis, local.y) / pi
            )
        return surface

    @func
    def _world_triangle(self, primitive: int, instance: int) -> WorldTriangle:
        stored = self.geometry.primitives[primitive]
        triangle = WorldTriangle(
            stored.a, stored.b - stored.a, stored.c - stored.a, self.corners[primitive], vec3(0.0)
        )
        if static(self.geometry.instanced):  # noqa: SIM102
            if instance != BAKED:
                placed = self.geometry.instances[instance]
                corners = triangle.corners
                corners.normal_a, corners.normal_b, corners.normal_c = [
                    normalize(placed.to_local.transposed_times(normal))
                    for normal in (corners.normal_a, corners.normal_b, corners.normal_c)
                ]
                corners.handedness = placed.handedness
                ab, ac = placed.to_world.times(triangle.ab), placed.to_world.times(triangle.ac)
                error_scale = placed.error_scale(maximum(abs(stored.a), abs(stored.b), abs(stored.c)))
                triangle = WorldTriangle(placed.world_point(triangle.a), ab, ac, corners, error_scale)
        return triangle

    @func
    def _labelled_surface(self, primitive: int, instance: int) -> Surface:
        """Start a `Surface` with what is the same all over a primitive."""
        indices = self.geometry.owner(primitive, instance)
        surface = Surface.zero()
        surface.primitive = primitive
        surface.instance = instance
        surface.object = indices.object
        surface.material = indices.material
        surface.light = indices.light
        surface.color = vec4(1.0)
        return surface

    @func
    def _interpolate(self, primitive: int, offset: int, barycentrics: vec3, otherwise: vec4) -> vec4:
        value = otherwise
        if offset != ABSENT:
            corners = self.attributes[primitive + offset]
            value = barycentrics.x * corners.a + barycentrics.y * corners.b + barycentrics.z * corners.c
        return value


@func
def _position_error(surface: Surface, size: float) -> float:
    """Bound the error along the normal, from the point's distance to the origin and the shape's size."""
    return coordinate_error(surface) + 12.0 * ROUNDING * size


@func
def coordinate_error(surface: Surface) -> float:
    """Give the part of a surface's error that comes from the point's distance to the origin."""
    return 4.0 * ROUNDING * dot(abs(surface.position), abs(surface.normal))
