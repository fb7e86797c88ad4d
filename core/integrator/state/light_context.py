"""A `LightSampleContext` as it travels with a path, in two thirds of the bytes.

Lights are chosen for the unpacked form too, so that a scattered ray finds the very same chances.
"""

from core.device import Record, func
from core.device.language import ivec3, u32, vec3
from core.scene.links import ALL_GROUPS
from core.shading.lights.sample import LightSampleContext

ONE = 2**15 - 1


class PackedLightContext(Record):
    position: vec3
    mask: u32
    directions: ivec3  # The normal in the upper halves, and `wo` in the lower.
    highlight: int  # Its gloss and alpha.

    @staticmethod
    @func
    def of(receiver: LightSampleContext) -> "PackedLightContext":
        directions = ivec3([_pair(receiver.normal[axis], receiver.wo[axis]) for axis in range(3)])
        highlight = _pair(receiver.gloss, min(receiver.alpha, 1.0))
        return PackedLightContext(receiver.position, receiver.mask, directions, highlight)

    @staticmethod
    @func
    def at_camera(position: vec3) -> "PackedLightContext":
        return PackedLightContext.of(LightSampleContext.anywhere(position, u32(ALL_GROUPS)))

    @func
    def unpacked(self) -> LightSampleContext:
        normal = vec3([_upper(self.directions[axis]) for axis in range(3)])
        wo = vec3([_upper(self.directions[axis] << 16) for axis in range(3)])
        gloss, alpha = _upper(self.highlight), _upper(self.highlight << 16)
        return LightSampleContext(self.position, self.mask, normal, gloss, wo, alpha)


@func
def _pair(upper: float, lower: float) -> int:
    """Of two numbers from -1 to 1."""
    return int(upper * ONE) << 16 | int(lower * ONE) & 0xFFFF


@func
def _upper(pair: int) -> float:
    return float(pair >> 16) * (1.0 / ONE)
