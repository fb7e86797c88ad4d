"""The GGX (Trowbridge-Reitz) microfacet distribution (Walter et al. 2007).

Masking and shadowing are Smith's, height-correlated (Heitz 2014). Directions are sampled from the
distribution of visible normals, the VNDF. Vectors are in the shading frame, and `h` is a microfacet's normal.
"""

from math import pi

from core.device import Record, func
from core.device.intrinsics import sqrt
from core.device.language import maximum, vec2, vec3
from core.device.math import dot, length, normalize, safe_sqrt
from core.scene.material import DELTA_ALPHA
from core.shading.sampling.warps import on_cap


class Ggx(Record):
    alpha: vec2  # Its width along x and along y. That along y is the roughness squared, and never the larger.
    # Up to this alpha it counts as a delta lobe: it is sampled with its true width, but never evaluated.
    delta_alpha: float

    @staticmethod
    @func
    def of(roughness: float, anisotropy: float, delta_alpha: float) -> "Ggx":
        """Map the parameters to alpha as KHR_materials_anisotropy does.

        With a constant anisotropy of 0, the compiler sees that both alphas are the same.
        """
        alpha = roughness * roughness
        alphas = vec2(alpha + (1.0 - alpha) * anisotropy * anisotropy, alpha)
        return Ggx(maximum(alphas, DELTA_ALPHA), delta_alpha)

    @func
    def is_delta(self) -> bool:
        return self.alpha.x <= self.delta_alpha

    @func
    def roughness(self) -> float:
        return sqrt(self.alpha.y)

    @func
    def anisotropy(self) -> float:
        return safe_sqrt((self.alpha.x - self.alpha.y) / max(1.0 - self.alpha.y, 1e-6))

    @func
    def vndf_over_cosine(self, wo: vec3, h: vec3) -> float:
        """Give the pdf of `sample_vndf`, by the solid angle of `h`, over wo · h: that is D · G1 / wo.z."""
        squeezed = vec3(h.xy / self.alpha, h.z)
        spread = dot(squeezed, squeezed)
        return 2.0 / (
            pi * self.alpha.x * self.alpha.y * spread * spread * (wo.z + self._stretched_length(wo))
        )

    @func
    def g2_over_g1(self, wo: vec3, wi: vec3) -> float:
        """Give G2 / G1: of the microfacets that `wo` sees, the share that `wi` sees too."""
        length_o, length_i = self._stretched_length(wo), self._stretched_length(wi)
        return abs(wi.z) * (wo.z + length_o) / (abs(wi.z) * length_o + wo.z * length_i)

    @func
    def sample_vndf(self, wo: vec3, u: vec2) -> vec3:
        """Sample a microfacet's normal from the VNDF, by spherical caps (Dupuy and Benyoub 2023)."""
        h = vec3(0.0, 0.0, 1.0)
        if self.alpha.x > DELTA_ALPHA:
            stretched = normalize(vec3(self.alpha * wo.xy, wo.z))
            halfway = stretched + on_cap(1.0 + stretched.z, u)
            h = normalize(vec3(self.alpha * halfway.xy, halfway.z))
        return h

    @func
    def _stretched_length(self, w: vec3) -> float:
        """Give |w.z| · (1 + 2Λ(w)), where Λ is Smith's function."""
        return length(vec3(self.alpha * w.xy, w.z))


@func
def reflect(wo: vec3, h: vec3) -> vec3:
    """Reflect `wo` about `h`. The result is zero if it would point into the surface."""
    wi = 2.0 * dot(wo, h) * h - wo
    return wi if wi.z > 0.0 else vec3(0.0)
