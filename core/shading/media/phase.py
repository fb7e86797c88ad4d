"""The phase function of Henyey and Greenstein (1941)."""

from math import pi

from core.device import Record, func
from core.device.intrinsics import sqrt
from core.device.language import select, vec2, vec3
from core.device.math import dot
from core.shading.frame import frame_around
from core.shading.sampling.warps import on_cap

NARROW = 0.8  # From this g on, the peak matters more than where the light is.


class Phase(Record):
    """The phase function at one collision. It is sampled exactly, so its value is its pdf, by solid angle."""

    ahead: vec3  # The direction of the ray that is scattered, in world space: -wo.
    g: float

    @func
    def pdf(self, wi: vec3) -> float:
        # A cosine near 1 has too few digits for a narrow peak, so this measures the distance from the peak.
        off_peak = wi - select(self.g < 0.0, -self.ahead, self.ahead)
        g = abs(self.g)
        spread = (1.0 - g) ** 2 + g * dot(off_peak, off_peak)
        return (1.0 - g) * (1.0 + g) / (4.0 * pi * spread * sqrt(spread))

    @func
    def wide_lobe_share(self) -> float:
        """Estimate the share of the scattered light that is spread widely, as `Bsdf.wide_lobe_share` does."""
        return max(1.0 - (self.g / NARROW) ** 2, 0.0)

    @func
    def sample(self, u: vec2) -> vec3:
        """Sample `wi` by inverting the CDF, in a form that does not divide by g."""
        g = abs(self.g)
        peak = select(self.g < 0.0, -self.ahead, self.ahead)
        spread = 1.0 + g - 2.0 * g * u.x
        versine = 2.0 * u.x * (1.0 - g) ** 2 * (1.0 + g - g * u.x) / (spread * spread)  # 1 - cosine.
        return frame_around(peak).transposed_times(on_cap(versine, vec2(1.0, u.y)))
