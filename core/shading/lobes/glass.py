"""Glass, smooth or rough, with exact Fresnel: the boundary of a solid (Walter et al. 2007), or a thin wall.

A thin wall, as in KHR_materials_transmission, transmits the mirror image of what it would reflect.
"""

from core.device import Record, func
from core.device.language import maximum, select, vec3
from core.device.math import dot, largest, normalize
from core.shading.lobes.fresnel import Reflectance, dielectric_reflectance, head_on_reflectance
from core.shading.lobes.ggx import Ggx, reflect
from core.shading.lobes.lobe import Evaluation, LobeSample


class Glass(Record):
    facets: Ggx
    weight: float
    gain: float  # Puts back the light that is scattered by several facets in turn.
    reflectance: Reflectance  # The ends between which Fresnel's curve is stretched.
    tint: vec3  # Of the light that crosses it.
    eta: float  # The index of refraction below the surface, over that above.
    is_thin: bool

    @func
    def sampling_weight(self, wo: vec3) -> float:
        return self.weight

    @func
    def is_rough(self) -> bool:
        return not self.facets.is_delta()

    @func
    def evaluate(self, wo: vec3, wi: vec3) -> Evaluation:
        result = Evaluation.zero()
        crosses = wi.z < 0.0
        refracts = crosses and not self.is_thin
        if crosses and self.is_thin:
            wi.z = -wi.z
        # The one facet that turns `wo` into `wi`.
        h = normalize(wo + select(refracts, self.eta, 1.0) * wi)
        h = select(h.z < 0.0, -h, h)
        cos_o, cos_i = dot(wo, h), dot(wi, h)
        if self.is_rough() and cos_o > 0.0 and cos_i * wi.z > 0.0:
            reflected, _ = self._fresnel(cos_o)
            spread = cos_i + cos_o / self.eta
            density = self.facets.visible_density(wo, h) * (
                -cos_o * cos_i / (spread * spread) if refracts else 0.25
            )
            probability = select(crosses, 1.0 - largest(reflected), largest(reflected))
            color = select(crosses, probability * self._transmitted(), reflected)
            value = color * (self.weight * self.gain * density * self.facets.unshadowed(wo, wi))
            result = Evaluation(value, probability * density)
        return result

    @func
    def sample(self, wo: vec3, u: vec3) -> LobeSample:
        h = self.facets.sample_visible(wo, u.xy)
        cos_o = dot(wo, h)
        reflected, cos_refracted = self._fresnel(cos_o)
        result = LobeSample(reflect(wo, h), 1.0, self.facets.is_delta(), self.weight * self._transmitted())
        if u.z < largest(reflected):
            result.delta_weight = self.weight * reflected / largest(reflected)
        elif self.is_thin:
            result.wi.z = -result.wi.z
        else:
            wi = (cos_o / self.eta - cos_refracted) * h - wo / self.eta
            result.wi, result.eta = select(wi.z < 0.0, wi, 0.0), self.eta
        return result

    @func
    def straight_through(self, wo: vec3) -> vec3:
        """The share of light that crosses it without turning. Only a smooth, thin wall has any."""
        reflected, _ = self._fresnel(wo.z)
        is_pane = self.is_thin and not self.is_rough()
        return select(is_pane, self.weight * (1.0 - largest(reflected)) * self.tint, 0.0)

    @func
    def _fresnel(self, cosine: float) -> tuple[vec3, float]:
        """What a facet reflects, and the cosine of the refracted ray."""
        exact, cos_refracted = dielectric_reflectance(cosine, self.eta)
        least = head_on_reflectance(self.eta)
        stretched = maximum(self.reflectance.at((exact - least) / max(1.0 - least, 1e-6)), 0.0)
        return select(cos_refracted > 0.0, stretched, 1.0), cos_refracted

    @func
    def _transmitted(self) -> vec3:
        """Radiance is concentrated by eta squared in the denser medium."""
        return self.tint / select(self.is_thin, 1.0, self.eta * self.eta)
