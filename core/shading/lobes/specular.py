"""Microfacet reflection with Schlick's Fresnel term: metal, and the highlight of an opaque dielectric."""

from core.device import Record, func
from core.device.language import vec3
from core.device.math import dot, largest, normalize
from core.shading.lobes.fresnel import Reflectance
from core.shading.lobes.ggx import Ggx, reflect
from core.shading.lobes.lobe import Evaluation, LobeSample


class Specular(Record):
    facets: Ggx
    reflectance: Reflectance
    compensation: vec3  # Restores the energy of multiple scattering between microfacets.

    @func
    def sampling_weight(self, wo: vec3) -> float:
        # Tilted microfacets reflect even if F0 is zero, so this never takes normal incidence.
        return largest(self.reflectance.schlick(min(wo.z, 0.5)))

    @func
    def is_rough(self) -> bool:
        return not self.facets.is_delta()

    @func
    def evaluate(self, wo: vec3, wi: vec3) -> Evaluation:
        result = Evaluation.zero()
        if wi.z > 0.0 and self.is_rough():
            h = normalize(wo + wi)
            pdf = 0.25 * self.facets.vndf_over_cosine(wo, h)  # The Jacobian of reflection is 1 / (4 wo · h).
            color = self.compensation * self.reflectance.schlick(dot(wo, h))
            result = Evaluation(color * (pdf * self.facets.g2_over_g1(wo, wi)), pdf)
        return result

    @func
    def sample(self, wo: vec3, u: vec3) -> LobeSample:
        wi = reflect(wo, self.facets.sample_vndf(wo, u.xy))
        return LobeSample(wi, 1.0, self.facets.is_delta(), self.reflectance.schlick(wo.z))
