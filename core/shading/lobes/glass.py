"""The boundary of solid glass, smooth or rough, with exact Fresnel (Walter et al. 2007)."""

from core.device import Record, func
from core.device.language import select, vec3
from core.device.math import dot, normalize
from core.shading.lobes.fresnel import dielectric_reflectance
from core.shading.lobes.ggx import Ggx, reflect
from core.shading.lobes.results import Evaluation, LobeSample


class Glass(Record):
    facets: Ggx
    weight: float
    tint: vec3  # Of the light that crosses the boundary.
    eta: float  # The index of refraction below the surface, over that above.

    @func
    def importance(self, wo: vec3) -> float:
        return self.weight

    @func
    def evaluate(self, wo: vec3, wi: vec3) -> Evaluation:
        result = Evaluation.zero()
        reflects = wi.z > 0.0
        # The one facet that turns `wo` into `wi`.
        h = normalize(wo + select(reflects, 1.0, self.eta) * wi)
        h = select(h.z < 0.0, -h, h)
        cos_o, cos_i = dot(wo, h), dot(wi, h)
        if not self.facets.is_smooth() and cos_o > 0.0 and cos_i * wi.z > 0.0:
            reflectance, _ = dielectric_reflectance(cos_o, self.eta)
            pdf = self.facets.visible_density(wo, h)
            color = vec3(1.0)
            if reflects:
                pdf *= 0.25 * reflectance
            else:
                spread = cos_i + cos_o / self.eta
                pdf *= (1.0 - reflectance) * cos_o * -cos_i / (spread * spread)
                color = self._transmitted()
            result = Evaluation(color * (self.weight * pdf * self.facets.unshadowed(wo, wi)), pdf)
        return result

    @func
    def sample(self, wo: vec3, u: vec3) -> LobeSample:
        h = self.facets.sample_visible(wo, u.xy)
        cos_o = dot(wo, h)
        reflectance, cos_refracted = dielectric_reflectance(cos_o, self.eta)
        result = LobeSample(reflect(wo, h), 1.0, self.facets.is_smooth(), vec3(self.weight))
        if u.z >= reflectance:
            wi = (cos_o / self.eta - cos_refracted) * h - wo / self.eta
            result.wi = select(wi.z < 0.0, wi, 0.0)
            result.eta = self.eta
            result.smooth_weight *= self._transmitted()
        return result

    @func
    def _transmitted(self) -> vec3:
        """Radiance is concentrated by eta squared in the denser medium."""
        return self.tint / (self.eta * self.eta)
