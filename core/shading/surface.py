"""The surface interaction: the geometry at a point of a primitive, in world space."""

from core.device import Record, func
from core.device.language import select, vec2, vec3, vec4
from core.device.math import dot


class Surface(Record):
    position: vec3
    error: float  # A bound on the rounding error of `position`, along the normal.
    normal: vec3  # The geometric normal, on the front face.
    shading_normal: vec3  # The interpolated normal, on the same side, before any normal map.
    bulge: float  # How far in front of the triangle the smooth surface that it stands for lies.
    tangent: vec4  # As in glTF: the bitangent is w · (normal × xyz). Zero unless the material needs it.
    uv: vec2
    second_uv: vec2
    color: vec4  # The vertex colour, with alpha.
    primitive: int
    instance: int
    object: int
    material: int
    light: int

    @func
    def offset_origin(self, direction: vec3, further: float) -> vec3:
        """Give a ray origin that is safe from self-intersection, on the side that `direction` points to."""
        distance = self.error + further
        return self.position + self.normal * select(dot(direction, self.normal) > 0.0, distance, -distance)
