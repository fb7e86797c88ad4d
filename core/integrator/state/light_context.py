"""A `LightSampleContext` as it travels with a path, in two thirds of the bytes.

It describes the path's last vertex. If the path's ray then hits a light, MIS needs the pdf that light
sampling had there. Lights are sampled from the packed form too, so that both get the very same probabilities.
"""

from core.device import Record, func
from core.device.language import ivec3, u32, vec3
from core.scene.links import ALL_GROUPS
from core.shading.lights.sample import LightSampleContext

ONE = 2**15 - 1  # In 16-bit signed fixed point.


class PackedLightContext(Record):
    position: vec3
    mask: u32
    directions: ivec3  # The normal in the upper halves, and `wo` in the lower.
    highlight: int  # The gloss in the upper half, and the GGX alpha in the lower.

    @staticmethod
    @func
    def of(context: LightSampleContext) -> "PackedLightContext":
        directions = ivec3([_pack(context.normal[axis], context.wo[axis]) for axis in range(3)])
        highlight = _pack(context.gloss, min(context.alpha, 1.0))
        return PackedLightContext(context.position, context.mask, directions, highlight)

    @staticmethod
    @func
    def at_camera(position: vec3) -> "PackedLightContext":
        return PackedLightContext.of(LightSampleContext.anywhere(position, u32(ALL_GROUPS)))

    @func
    def unpacked(self) -> LightSampleContext:
        normal = vec3([_upper_half(self.directions[axis]) for axis in range(3)])
        wo = vec3([_upper_half(self.directions[axis] << 16) for axis in range(3)])
        gloss = _upper_half(self.highlight)
        alpha = _upper_half(self.highlight << 16)
        return LightSampleContext(self.position, self.mask, normal, gloss, wo, alpha)


@func
def _pack(upper: float, lower: float) -> int:
    """Pack two numbers from -1 to 1 into a word."""
    return int(upper * ONE) << 16 | int(lower * ONE) & 0xFFFF


@func
def _upper_half(word: int) -> float:
    return float(word >> 16) * (1.0 / ONE)
