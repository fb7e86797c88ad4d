"""glTF's metallic-roughness material as a sum of lobes, in the local frame of `core.shading.lobes`."""

from core.device import Record, func
from core.device.language import minimum, select, static, vec3
from core.device.math import BELOW_ONE, TINY, dot, largest
from core.shading.lobes.diffuse import Diffuse
from core.shading.lobes.ggx import Ggx
from core.shading.lobes.glass import Glass
from core.shading.lobes.results import Evaluation, LobeSample
from core.shading.lobes.specular import Specular
from core.shading.material import Parameters

SMOOTH_PDF = 0.0  # Marks a direction that only the BSDF can find, so that it needs no MIS.


class BsdfSample(Record):
    wi: vec3
    weight: vec3  # The BSDF times the cosine, over the pdf. Zero if the light is lost.
    pdf: float  # Or `SMOOTH_PDF`.
    eta: float


class Bsdf(Record):
    """The scattering at one point, as seen from `wo`."""

    wo: vec3
    diffuse: Diffuse
    specular: Specular
    glass: Glass
    chances: vec3  # Of sampling each of `lobes`.

    def lobes(self) -> list[tuple[int, Diffuse | Specular | Glass]]:
        return list(enumerate((self.diffuse, self.specular, self.glass)))

    @staticmethod
    @func
    def of(material: Parameters, wo: vec3, from_front: bool) -> "Bsdf":
        """By the glTF specification's appendix B, with KHR_materials_ior and KHR_materials_specular."""
        glassy = (1.0 - material.metallic) * material.transmission
        opaque = (1.0 - material.metallic) * (1.0 - material.transmission)
        contrast = (material.ior - 1.0) / (material.ior + 1.0)
        head_on = minimum(contrast * contrast * material.specular_color, 1.0) * material.specular
        facets = Ggx(material.roughness * material.roughness)
        # Where nothing refracts, no facet can be recovered from the two directions, and none matters.
        glass_facets = Ggx(select(abs(contrast) < 1e-3, 0.0, facets.alpha))
        bsdf = Bsdf(
            wo,
            Diffuse(opaque * material.base_color, largest(head_on), material.specular),
            Specular(
                facets,
                opaque * head_on + material.metallic * material.base_color,
                opaque * material.specular + material.metallic,
            ),
            Glass(
                glass_facets, glassy, material.base_color, material.ior if from_front else 1.0 / material.ior
            ),
            vec3(0.0),
        )
        importances = vec3([lobe.importance(wo) for _, lobe in bsdf.lobes()])
        bsdf.chances = importances / max(dot(importances, vec3(1.0)), TINY)
        return bsdf

    @func
    def is_rough(self) -> bool:
        """Whether `evaluate` can be above zero, without which aiming at a light is wasted."""
        return self.chances.x > 0.0 or (
            self.chances.y + self.chances.z > 0.0 and not self.specular.facets.is_smooth()
        )

    @func
    def evaluate(self, wi: vec3) -> Evaluation:
        total = Evaluation.zero()
        for index, lobe in static(self.lobes()):
            if self.chances[index] > 0.0:
                part = lobe.evaluate(self.wo, wi)
                total.value += part.value
                total.pdf += self.chances[index] * part.pdf
        return total

    @func
    def sample(self, u: vec3) -> BsdfSample:
        """One lobe picks the direction, and all of them weigh it."""
        picked, chance = LobeSample.zero(), 1.0
        remaining = u.z
        for index, lobe in static(self.lobes()):
            if 0.0 <= remaining < self.chances[index]:
                chance = self.chances[index]
                picked = lobe.sample(self.wo, vec3(u.xy, min(remaining / chance, BELOW_ONE)))
            remaining -= self.chances[index]

        result = BsdfSample(picked.wi, vec3(0.0), SMOOTH_PDF, picked.eta)
        if picked.wi.z != 0.0:
            if picked.is_smooth:
                result.weight = picked.smooth_weight / chance
            else:
                total = self.evaluate(picked.wi)
                result.weight, result.pdf = total.value / max(total.pdf, TINY), total.pdf
        return result
