"""Directional lights: an even disc in the sky, or a single direction."""

from math import tau

from core.device import Record, func
from core.device.language import select, vec2, vec3
from core.device.math import TINY, dot
from core.shading.frame import frame_around
from core.shading.lights.sample import LightSample
from core.shading.sampling.warps import on_cap


class Sun(Record):
    direction: vec3  # Towards it.
    height: float  # 1 - cos of the disc's angular radius.
    radiance: vec3  # Without a disc, the irradiance.
    group: int

    @func
    def sample(self, u: vec2) -> LightSample:
        wi = frame_around(self.direction).transposed_times(on_cap(self.height, u))
        has_disc = self.height > 0.0
        return LightSample(wi, self.radiance, self._pdf(), True, vec3(0.0), has_disc)

    @func
    def towards(self, wi: vec3) -> tuple[vec3, float]:
        """The radiance from a direction, and the pdf with which `sample` gives it."""
        chord = wi - self.direction  # A cosine could not tell a small disc from a point.
        inside = dot(chord, chord) < 2.0 * self.height
        return select(inside, self.radiance, 0.0), select(inside, self._pdf(), 0.0)

    @func
    def _pdf(self) -> float:
        return select(self.height > 0.0, 1.0 / max(tau * self.height, TINY), 1.0)
