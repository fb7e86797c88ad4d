"""Smooth or rough glass, with exact Fresnel: the interface of a solid (Walter et al. 2007), or a thin wall.

A thin wall, as in KHR_materials_transmission, transmits the mirror image of what it would reflect.
"""

from core.device import Record, func
from core.device.language import maximum, select, vec3
from core.device.math import dot, largest, normalize
from core.scene.material import PANE_ALPHA
from core.shading.lobes.fresnel import Reflectance, dielectric_f0, fresnel_dielectric
from core.shading.lobes.ggx import Ggx, reflect
from core.shading.lobes.lobe import Evaluation, LobeSample


class Glass(Record):
    facets: Ggx
    weight: float  # Its share of the material.
    compensation: float  # Restores the energy of multiple scattering between microfacets.
    reflectance: Reflectance  # The F0 and F90 to which the exact Fresnel curve is remapped.
    tint: vec3  # Of the transmitted light.
    eta: float  # The index of refraction below the surface, over that above.
    is_thin: bool
    min_reflection: float  # The least probability with which a delta lobe samples reflection. Photons set it.

    @func
    def sampling_weight(self, wo: vec3) -> float:
        return self.weight

    @func
    def is_rough(self) -> bool:
        return not self.facets.is_delta()

    @func
    def evaluate(self, wo: vec3, wi: vec3) -> Evaluation:
        result = Evaluation.zero()
        is_transmitted = wi.z < 0.0
        refracts = is_transmitted and not self.is_thin
        if is_transmitted and self.is_thin:
            wi.z = -wi.z

        # Find the generalised half vector: the normal of the microfacet that turns `wo` into `wi`.
        h = normalize(wo + select(refracts, self.eta, 1.0) * wi)
        h = select(h.z < 0.0, -h, h)
        cos_o, cos_i = dot(wo, h), dot(wi, h)

        # The pdf is the VNDF × the Jacobian from `h` to `wi` × the probability of that side.
        if self.is_rough() and cos_o > 0.0 and cos_i * wi.z > 0.0:
            reflected, _ = self._fresnel(cos_o)
            denominator = cos_i + cos_o / self.eta
            density = self.facets.vndf_over_cosine(wo, h) * (
                -cos_o * cos_i / (denominator * denominator) if refracts else 0.25
            )
            probability = select(is_transmitted, 1.0 - largest(reflected), largest(reflected))
            color = select(is_transmitted, probability * self._transmitted(), reflected)
            value = color * (self.weight * self.compensation * density * self.facets.g2_over_g1(wo, wi))
            result = Evaluation(value, probability * density)
        return result

    @func
    def sample(self, wo: vec3, u: vec3) -> LobeSample:
        """Sample a microfacet, and then choose reflection or transmission by its Fresnel term and `u.z`."""
        h = self.facets.sample_vndf(wo, u.xy)
        cos_o = dot(wo, h)
        reflected, cos_refracted = self._fresnel(cos_o)
        probability = max(largest(reflected), self.min_reflection)
        result = LobeSample(reflect(wo, h), 1.0, self.facets.is_delta(), vec3(self.weight))
        if u.z < probability:
            result.delta_weight *= reflected / probability
        else:
            result.delta_weight *= self._transmitted() * ((1.0 - largest(reflected)) / (1.0 - probability))
            result.wi.z = -result.wi.z
            if not self.is_thin:
                wi = (cos_o / self.eta - cos_refracted) * h - wo / self.eta
                result.wi = select(wi.z < 0.0, wi, 0.0)
                result.eta = self.eta
        return result

    @func
    def is_clear(self) -> bool:
        """Whether it is smooth enough to be a pane."""
        return not self.is_rough() and self.facets.alpha.x <= PANE_ALPHA

    @func
    def straight_through(self, cosine: float) -> vec3:
        """Give the transmittance for a shadow ray, if this is a pane or a face of one."""
        reflected, _ = self._fresnel(cosine)
        return select(self.is_clear(), self.weight * (1.0 - largest(reflected)) * self.tint, 0.0)

    @func
    def _fresnel(self, cosine: float) -> tuple[vec3, float]:
        """Give a microfacet's reflectance, and the cosine of the refracted ray."""
        exact, cos_refracted = fresnel_dielectric(cosine, self.eta)
        exact_f0 = dielectric_f0(self.eta)
        remapped = maximum(self.reflectance.at((exact - exact_f0) / max(1.0 - exact_f0, 1e-6)), 0.0)
        return select(cos_refracted > 0.0, remapped, 1.0), cos_refracted

    @func
    def _transmitted(self) -> vec3:
        """Give the factor on transmitted radiance, which is eta² times greater in the denser medium."""
        return self.tint / select(self.is_thin, 1.0, self.eta * self.eta)
