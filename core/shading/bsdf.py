"""A sum of lobes, in the local frame of a `Lobe`. `principled` makes one from a material."""

from core.device import Record, Static, func
from core.device.language import select, static, vec3
from core.device.math import BELOW_ONE, TINY
from core.scene.features import SceneFeatures
from core.shading.lobes.clearcoat import Clearcoat
from core.shading.lobes.diffuse import Diffuse
from core.shading.lobes.glass import Glass
from core.shading.lobes.lobe import Evaluation, Lobe, LobeSample
from core.shading.lobes.sheen import Sheen
from core.shading.lobes.specular import Specular
from core.shading.lobes.subsurface import Subsurface
from core.shading.lobes.translucent import Translucent

DELTA_PDF = 0.0  # Marks a direction that only the BSDF can find, so that it needs no MIS.
MAX_GLOSS = 0.9  # Even a metal may have a coat or a sheen, which reflects elsewhere.


class BsdfSample(Record):
    wi: vec3
    weight: vec3  # The BSDF times the cosine, over the pdf. Zero if the light is lost.
    pdf: float  # Or `DELTA_PDF`.
    eta: float
    enters_subsurface: bool  # Whether it goes on below the surface.


class Bsdf(Record):
    """The scattering at one point, as seen from `wo`. A lobe is sampled in proportion to its importance."""

    wo: vec3
    diffuse: Diffuse
    specular: Specular
    glass: Glass
    sheen: Sheen
    clearcoat: Clearcoat
    translucent: Translucent
    subsurface: Subsurface
    features: Static[SceneFeatures]

    def lobes(self) -> tuple[Lobe, ...]:
        return (
            *(self.diffuse, self.specular, self.glass),
            *(self.sheen, self.clearcoat) * self.features.layered,
            *(self.translucent,) * self.features.translucent,
            *(self.subsurface,) * self.features.subsurface,
        )

    @func
    def transmits(self) -> bool:
        return self.glass.weight > 0.0 or (
            self.features.translucent and self.translucent.sampling_weight(self.wo) > 0.0
        )

    @func
    def is_rough(self) -> bool:
        """Whether `evaluate` can be above zero, without which aiming at a light is wasted."""
        rough = False
        for lobe in static(self.lobes()):
            rough = rough or (lobe.sampling_weight(self.wo) > 0.0 and lobe.is_rough())
        return rough

    @func
    def gloss(self) -> float:
        """About what share of the reflected light is in the base's rough highlight."""
        highlight = select(self.specular.is_rough(), self.specular.sampling_weight(self.wo), 0.0)
        return min(highlight / max(highlight + self.diffuse.sampling_weight(self.wo), TINY), MAX_GLOSS)

    @func
    def evaluate(self, wi: vec3) -> Evaluation:
        total, total_weight = Evaluation.zero(), TINY
        for lobe in static(self.lobes()):
            sampling_weight = lobe.sampling_weight(self.wo)
            total_weight += sampling_weight
            if sampling_weight > 0.0:
                part = lobe.evaluate(self.wo, wi)
                total.value += part.value
                total.pdf += sampling_weight * part.pdf
        total.pdf /= total_weight
        return total

    @func
    def sample(self, u: vec3) -> BsdfSample:
        """One lobe picks the direction, and all of them weigh it."""
        sampling_weights = [lobe.sampling_weight(self.wo) for lobe in self.lobes()]
        total_weight = sum(sampling_weights)
        picked, probability, enters_subsurface = LobeSample.zero(), 1.0, False
        remaining = u.z * total_weight
        for lobe, sampling_weight in static(zip(self.lobes(), sampling_weights, strict=True)):
            if 0.0 <= remaining < sampling_weight:
                probability, enters_subsurface = sampling_weight / total_weight, isinstance(lobe, Subsurface)
                picked = lobe.sample(self.wo, vec3(u.xy, min(remaining / sampling_weight, BELOW_ONE)))
            remaining -= sampling_weight

        result = BsdfSample(picked.wi, vec3(0.0), DELTA_PDF, picked.eta, enters_subsurface)
        if picked.wi.z != 0.0:
            if picked.is_delta:
                result.weight = picked.delta_weight / probability
            else:
                total = self.evaluate(picked.wi)
                result.weight, result.pdf = total.value / max(total.pdf, TINY), total.pdf
        return result
