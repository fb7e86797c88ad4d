"""The geometry at a point of a primitive."""

from core.device import Record, func
from core.device.language import select, vec2, vec3, vec4
from core.device.math import dot


class Surface(Record):
    position: vec3
    error: float  # How far from `position`, along the normal, a ray may find the surface.
    normal: vec3  # Of the true geometry, on its front.
    shading_normal: vec3  # On the same side.
    bulge: float  # How far in front of a facet the smooth surface that it stands for lies.
    tangent: vec4  # As in glTF: the bitangent is w · (normal × xyz). Zero unless the material needs it.
    uv: vec2
    second_uv: vec2
    color: vec4  # Of the vertices.
    primitive: int
    instance: int
    object: int
    material: int
    light: int

    @func
    def offset_origin(self, direction: vec3, further: float) -> vec3:
        """A point from which rays cannot hit this surface by rounding, on the side that `direction` is on."""
        distance = self.error + further
        return self.position + self.normal * select(dot(direction, self.normal) > 0.0, distance, -distance)
