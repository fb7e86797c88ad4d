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
    gain: vec3  # Puts back the light that is reflected by several facets in turn.

    @func
    def sampling_weight(self, wo: vec3) -> float:
        # Tilted facets reflect even where the mean surface reflects nothing, so it is never taken as head-on.
        return largest(self.reflectance.schlick(min(wo.z, 0.5)))

    @func
    def is_rough(self) -> bool:
        return not self.facets.is_delta()

    @func
    def evaluate(self, wo: vec3, wi: vec3) -> Evaluation:
        result = Evaluation.zero()
        if wi.z > 0.0 and self.is_rough():
            h = normalize(wo + wi)
            pdf = 0.25 * self.facets.visible_density(wo, h)
            color = self.gain * self.reflectance.schlick(dot(wo, h))
            result = Evaluation(color * (pdf * self.facets.unshadowed(wo, wi)), pdf)
        return result

    @func
    def sample(self, wo: vec3, u: vec3) -> LobeSample:
        wi = reflect(wo, self.facets.sample_visible(wo, u.xy))
        return LobeSample(wi, 1.0, self.facets.is_delta(), self.reflectance.schlick(wo.z))
