"""Lambertian reflection, of the light that the dielectric interface above it lets in."""

from math import pi

from core.device import Record, func
from core.device.language import vec3
from core.device.math import dot, largest, safe_sqrt
from core.shading.lobes.fresnel import Reflectance
from core.shading.lobes.lobe import Evaluation, LobeSample
from core.shading.sampling.warps import cosine_hemisphere


class Diffuse(Record):
    color: vec3
    fresnel: Reflectance  # Of the interface above it. If that is zero, this is pure Lambert.

    @func
    def sampling_weight(self, wo: vec3) -> float:
        return largest(self.color) * (1.0 - min(largest(self.fresnel.f0), 0.9))

    def is_rough(self) -> bool:
        return True

    @func
    def evaluate(self, wo: vec3, wi: vec3) -> Evaluation:
        cos_half = safe_sqrt(0.5 + 0.5 * dot(wo, wi))  # Between `wo` and the half vector.
        reflected = largest(self.fresnel.schlick(cos_half))
        pdf = max(wi.z, 0.0) / pi
        return Evaluation(self.color * ((1.0 - reflected) * pdf), pdf)

    @func
    def sample(self, wo: vec3, u: vec3) -> LobeSample:
        return LobeSample(cosine_hemisphere(u.xy), 1.0, False, vec3(0.0))
