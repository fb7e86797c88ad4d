"""Microfacet reflection with Schlick's Fresnel term: metal, and the highlight of an opaque dielectric."""

from core.device import Record, func
from core.device.language import vec3
from core.device.math import dot, largest, normalize
from core.shading.lobes.fresnel import schlick_weight
from core.shading.lobes.ggx import Ggx, reflect
from core.shading.lobes.results import Evaluation, LobeSample


class Specular(Record):
    facets: Ggx
    head_on: vec3  # Reflectance.
    grazing: float

    @func
    def importance(self, wo: vec3) -> float:
        # Tilted facets reflect even where the mean surface reflects nothing, so it is never taken as head-on.
        return largest(self._reflectance(min(wo.z, 0.5)))

    @func
    def evaluate(self, wo: vec3, wi: vec3) -> Evaluation:
        result = Evaluation.zero()
        if wi.z > 0.0 and not self.facets.is_smooth():
            h = normalize(wo + wi)
            pdf = 0.25 * self.facets.visible_density(wo, h)
            result = Evaluation(self._reflectance(dot(wo, h)) * (pdf * self.facets.unshadowed(wo, wi)), pdf)
        return result

    @func
    def sample(self, wo: vec3, u: vec3) -> LobeSample:
        wi = reflect(wo, self.facets.sample_visible(wo, u.xy))
        return LobeSample(wi, 1.0, self.facets.is_smooth(), self._reflectance(wo.z))

    @func
    def _reflectance(self, cosine: float) -> vec3:
        return self.head_on + (self.grazing - self.head_on) * schlick_weight(cosine)
