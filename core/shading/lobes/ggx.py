"""The GGX distribution of microfacets (Walter et al. 2007), with height-correlated masking (Heitz 2014)."""

from math import pi

from core.device import Record, func
from core.device.intrinsics import sqrt
from core.device.language import vec2, vec3
from core.device.math import dot, normalize
from core.shading.sampling import on_cap

SMOOTH = 1e-3  # Below this alpha the surface is a perfect mirror: 32 bits cannot resolve the lobe.


class Ggx(Record):
    alpha: float

    @func
    def is_smooth(self) -> bool:
        return self.alpha < SMOOTH

    @func
    def visible_density(self, wo: vec3, h: vec3) -> float:
        """The pdf with which `sample_visible` gives the normal `h`, over wo · h."""
        alpha_squared = self.alpha * self.alpha
        spread = (h.x * h.x + h.y * h.y) / alpha_squared + h.z * h.z
        return 2.0 / (pi * alpha_squared * spread * spread * (wo.z + self._stretched_length(wo)))

    @func
    def unshadowed(self, wo: vec3, wi: vec3) -> float:
        """The share of the facets that `wo` sees which `wi` sees too: G2 / G1."""
        length_o, length_i = self._stretched_length(wo), self._stretched_length(wi)
        return abs(wi.z) * (wo.z + length_o) / (abs(wi.z) * length_o + wo.z * length_i)

    @func
    def sample_visible(self, wo: vec3, u: vec2) -> vec3:
        """The normal of a facet that `wo` sees, by spherical caps (Dupuy and Benyoub 2023)."""
        h = vec3(0.0, 0.0, 1.0)
        if not self.is_smooth():
            stretched = normalize(vec3(self.alpha * wo.xy, wo.z))
            halfway = stretched + on_cap(1.0 + stretched.z, u)
            h = normalize(vec3(self.alpha * halfway.xy, halfway.z))
        return h

    @func
    def _stretched_length(self, w: vec3) -> float:
        return sqrt(self.alpha * self.alpha * (w.x * w.x + w.y * w.y) + w.z * w.z)


@func
def reflect(wo: vec3, h: vec3) -> vec3:
    """Zero if the reflection points into the surface."""
    wi = 2.0 * dot(wo, h) * h - wo
    return wi if wi.z > 0.0 else vec3(0.0)
