"""Random numbers as a pure function of pixel, sample, dimension and seed.

No state travels with a path, so the order in which paths are traced cannot change the image.
"""

from core.device import Record, func
from core.device.language import cast, static, u32, uvec4, vec4


class Sampler(Record):
    pixel: u32
    sample: u32
    seed: u32

    @func
    def bits(self, dimension: u32) -> uvec4:
        """Four random words, from the hash pcg4d (Jarzynski and Olano 2020)."""
        v = uvec4(self.pixel, self.sample, dimension, self.seed) * u32(1664525) + u32(1013904223)
        for is_last in static((False, True)):
            v.x += v.y * v.w
            v.y += v.z * v.x
            v.z += v.x * v.y
            v.w += v.y * v.z
            if static(not is_last):
                v ^= v >> 16
        return v

    @func
    def uniform(self, dimension: u32) -> vec4:
        return to_unit_interval(self.bits(dimension))


@func
def to_unit_interval(bits: uvec4) -> vec4:
    """At least 0, and below 1."""
    return vec4(cast(bits >> 8, float)) * 2.0**-24
