"""A sum of lobes, in the local frame of a `Lobe`. `principled` makes one from a material."""

from core.device import Record, Static, func
from core.device.language import select, static, vec3
from core.device.math import BELOW_ONE, TINY
from core.scene.traits import Traits
from core.shading.lobes.clearcoat import Clearcoat
from core.shading.lobes.diffuse import Diffuse
from core.shading.lobes.glass import Glass
from core.shading.lobes.lobe import Evaluation, Lobe, LobeSample
from core.shading.lobes.sheen import Sheen
from core.shading.lobes.specular import Specular
from core.shading.lobes.subsurface import Subsurface
from core.shading.lobes.translucent import Translucent

SMOOTH_PDF = 0.0  # Marks a direction that only the BSDF can find, so that it needs no MIS.
MOST_GLOSS = 0.9  # Even a metal may have a coat or a sheen, which reflects elsewhere.


class BsdfSample(Record):
    wi: vec3
    weight: vec3  # The BSDF times the cosine, over the pdf. Zero if the light is lost.
    pdf: float  # Or `SMOOTH_PDF`.
    eta: float
    dives: bool  # Whether it goes on below the surface.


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
    traits: Static[Traits]

    def lobes(self) -> tuple[Lobe, ...]:
        return (
            *(self.diffuse, self.specular, self.glass),
            *(self.sheen, self.clearcoat) * self.traits.layered,
            *(self.translucent,) * self.traits.translucent,
            *(self.subsurface,) * self.traits.subsurface,
        )

    @func
    def gathers_from_behind(self) -> bool:
        return self.glass.weight > 0.0 or (
            self.traits.translucent and self.translucent.importance(self.wo) > 0.0
        )

    @func
    def is_rough(self) -> bool:
        """Whether `evaluate` can be above zero, without which aiming at a light is wasted."""
        rough = False
        for lobe in static(self.lobes()):
            rough = rough or (lobe.importance(self.wo) > 0.0 and lobe.is_rough())
        return rough

    @func
    def gloss(self) -> float:
        """About what share of the reflected light is in the base's rough highlight."""
        highlight = select(self.specular.is_rough(), self.specular.importance(self.wo), 0.0)
        return min(highlight / max(highlight + self.diffuse.importance(self.wo), TINY), MOST_GLOSS)

    @func
    def evaluate(self, wi: vec3) -> Evaluation:
        total, total_importance = Evaluation.zero(), TINY
        for lobe in static(self.lobes()):
            importance = lobe.importance(self.wo)
            total_importance += importance
            if importance > 0.0:
                part = lobe.evaluate(self.wo, wi)
                total.value += part.value
                total.pdf += importance * part.pdf
        total.pdf /= total_importance
        return total

    @func
    def sample(self, u: vec3) -> BsdfSample:
        """One lobe picks the direction, and all of them weigh it."""
        importances = [lobe.importance(self.wo) for lobe in self.lobes()]
        total_importance = sum(importances)
        picked, chance, dives = LobeSample.zero(), 1.0, False
        remaining = u.z * total_importance
        for lobe, importance in static(zip(self.lobes(), importances, strict=True)):
            if 0.0 <= remaining < importance:
                chance, dives = importance / total_importance, isinstance(lobe, Subsurface)
                picked = lobe.sample(self.wo, vec3(u.xy, min(remaining / importance, BELOW_ONE)))
            remaining -= importance

        result = BsdfSample(picked.wi, vec3(0.0), SMOOTH_PDF, picked.eta, dives)
        if picked.wi.z != 0.0:
            if picked.is_smooth:
                result.weight = picked.smooth_weight / chance
            else:
                total = self.evaluate(picked.wi)
                result.weight, result.pdf = total.value / max(total.pdf, TINY), total.pdf
        return result
