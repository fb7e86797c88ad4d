"""The GGX distribution of microfacets (Walter et al. 2007), with height-correlated masking (Heitz 2014)."""

from math import pi

from core.device import Record, func
from core.device.intrinsics import sqrt
from core.device.language import maximum, vec2, vec3
from core.device.math import dot, length, normalize, safe_sqrt
from core.scene.material import DELTA_ALPHA
from core.shading.sampling.warps import on_cap


class Ggx(Record):
    alpha: vec2  # Along x, and along y, where it is no larger.

    @staticmethod
    @func
    def of(roughness: float, anisotropy: float) -> "Ggx":
        """As in KHR_materials_anisotropy. With a constant 0, the compiler sees that both axes are one."""
        alpha = roughness * roughness
        return Ggx(maximum(vec2(alpha + (1.0 - alpha) * anisotropy * anisotropy, alpha), DELTA_ALPHA))

    @func
    def is_delta(self) -> bool:
        return self.alpha.x <= DELTA_ALPHA

    @func
    def roughness(self) -> float:
        return sqrt(self.alpha.y)

    @func
    def anisotropy(self) -> float:
        return safe_sqrt((self.alpha.x - self.alpha.y) / max(1.0 - self.alpha.y, 1e-6))

    @func
    def visible_density(self, wo: vec3, h: vec3) -> float:
        """The pdf with which `sample_visible` gives the normal `h`, over wo · h."""
        squeezed = vec3(h.xy / self.alpha, h.z)
        spread = dot(squeezed, squeezed)
        return 2.0 / (
            pi * self.alpha.x * self.alpha.y * spread * spread * (wo.z + self._stretched_length(wo))
        )

    @func
    def unshadowed(self, wo: vec3, wi: vec3) -> float:
        """The share of the facets that `wo` sees which `wi` sees too: G2 / G1."""
        length_o, length_i = self._stretched_length(wo), self._stretched_length(wi)
        return abs(wi.z) * (wo.z + length_o) / (abs(wi.z) * length_o + wo.z * length_i)

    @func
    def sample_visible(self, wo: vec3, u: vec2) -> vec3:
        """The normal of a facet that `wo` sees, by spherical caps (Dupuy and Benyoub 2023)."""
        h = vec3(0.0, 0.0, 1.0)
        if not self.is_delta():
            stretched = normalize(vec3(self.alpha * wo.xy, wo.z))
            halfway = stretched + on_cap(1.0 + stretched.z, u)
            h = normalize(vec3(self.alpha * halfway.xy, halfway.z))
        return h

    @func
    def _stretched_length(self, w: vec3) -> float:
        return length(vec3(self.alpha * w.xy, w.z))


@func
def reflect(wo: vec3, h: vec3) -> vec3:
    """Zero if the reflection points into the surface."""
    wi = 2.0 * dot(wo, h) * h - wo
    return wi if wi.z > 0.0 else vec3(0.0)
