"""A BSDF as a sum of lobes. `principled` makes one from a material.

Directions are in the shading frame, whose +z is the shading normal. Every pdf is by solid angle.
"""

from core.device import Record, Static, func
from core.device.language import select, static, vec3
from core.device.math import BELOW_ONE, TINY, clamp, dot
from core.scene.features import SceneFeatures
from core.shading.lobes.clearcoat import Clearcoat
from core.shading.lobes.diffuse import Diffuse
from core.shading.lobes.glass import Glass
from core.shading.lobes.lobe import Evaluation, Lobe, LobeSample
from core.shading.lobes.sheen import Sheen
from core.shading.lobes.specular import Specular
from core.shading.lobes.subsurface import Subsurface
from core.shading.lobes.translucent import Translucent

DELTA_PDF = 0.0  # Marks a sample of a delta lobe. No light sample can find it, so it needs no MIS.
MAX_GLOSS = 0.9  # Even a metal may have a coat or a sheen, which reflects elsewhere.
WIDE_ALPHA = 0.4  # A highlight of this width counts as diffuse, and one of half of it as narrow.


class BsdfSample(Record):
    wi: vec3  # In the shading frame. `Scattering` turns it into world space.
    weight: vec3  # BSDF × cosine / pdf, or zero if the sample has failed.
    pdf: float  # By solid angle, over all non-delta lobes, or `DELTA_PDF`.
    eta: float  # The index of refraction on the side of `wi`, over that on the side of `wo`.
    enters_subsurface: bool  # Whether a subsurface random walk starts here.


class Bsdf(Record):
    """The BSDF at one point, for one `wo`. A lobe is chosen in proportion to its `sampling_weight`."""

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
        """List the lobes, while compiling. Those that the scene does not use are left out of the kernel."""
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
    def has_non_delta_lobe(self) -> bool:
        """Whether any lobe is rough. Without one `evaluate` is zero, and a light sample is wasted."""
        rough = False
        for lobe in static(self.lobes()):
            rough = rough or (lobe.sampling_weight(self.wo) > 0.0 and lobe.is_rough())
        return rough

    @func
    def gloss(self) -> float:
        """Estimate the share of the reflected light that is glossy, to guide light sampling."""
        highlight = select(self.specular.is_rough(), self.specular.sampling_weight(self.wo), 0.0)
        return min(highlight / max(highlight + self.diffuse.sampling_weight(self.wo), TINY), MAX_GLOSS)

    @func
    def wide_lobe_share(self) -> float:
        """Estimate the share of the scattered light that is spread widely, where path guiding can help.

        It is 0 with glass or a subsurface, since a direction alone does not say what becomes of their paths.
        """
        total = sum([lobe.sampling_weight(self.wo) for lobe in self.lobes()])
        width = clamp(self.specular.facets.alpha.y * (1.0 / WIDE_ALPHA) * 2.0 - 1.0, 0.0, 1.0)
        wide = self.diffuse.sampling_weight(self.wo) + width * self.specular.sampling_weight(self.wo)
        if static(self.features.translucent):
            wide += self.translucent.sampling_weight(self.wo)
        enters = self.glass.weight > 0.0
        if static(self.features.subsurface):
            enters = enters or self.subsurface.sampling_weight(self.wo) > 0.0
        return select(enters, 0.0, min(wide / max(total, TINY), 1.0))

    @func
    def evaluate(self, wi: vec3) -> Evaluation:
        """Sum the lobes' values, and mix their pdfs by the probability of choosing each."""
        total = Evaluation.zero()
        total_weight = TINY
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
    def sample(self, u: vec3, proposed: vec3) -> BsdfSample:
        """Sample one lobe, and weigh the direction by all: one-sample MIS with the balance heuristic.

        Path guiding may have `proposed` a direction, which is then weighed as if it had been sampled.
        Else that is zero.
        """
        result = BsdfSample(proposed, vec3(0.0), DELTA_PDF, 1.0, False)
        is_rough = True
        if dot(proposed, proposed) == 0.0:
            result, is_rough = self._sample_one_lobe(u, True)
        if is_rough:
            total = self.evaluate(result.wi)
            result.weight = total.value / max(total.pdf, TINY)
            result.pdf = total.pdf
        return result

    @func
    def sample_specular(self, u: vec3) -> BsdfSample:
        """Sample only the delta lobes of mirrors and glass, as a photon does."""
        result, _ = self._sample_one_lobe(u, False)
        return result

    @func
    def _sample_one_lobe(self, u: vec3, takes_any: Static[bool]) -> tuple[BsdfSample, bool]:
        """Also returns whether the lobe is rough. The sample then has no weight yet."""
        # Choose a lobe by `u.z`, which is then rescaled for the lobe to use again.
        sampling_weights = [
            select(
                takes_any or not (lobe.is_rough() or isinstance(lobe, Subsurface)),
                lobe.sampling_weight(self.wo),
                0.0,
            )
            for lobe in self.lobes()
        ]
        total_weight = sum(sampling_weights)
        picked = LobeSample.zero()
        probability = 1.0
        enters_subsurface = False
        remaining = u.z * total_weight
        for lobe, sampling_weight in static(zip(self.lobes(), sampling_weights, strict=True)):
            if 0.0 <= remaining < sampling_weight:
                probability = sampling_weight / total_weight
                enters_subsurface = isinstance(lobe, Subsurface)
                picked = lobe.sample(self.wo, vec3(u.xy, min(remaining / sampling_weight, BELOW_ONE)))
            remaining -= sampling_weight

        # No other lobe could have sampled the direction of a delta lobe.
        result = BsdfSample(picked.wi, vec3(0.0), DELTA_PDF, picked.eta, enters_subsurface)
        if picked.wi.z != 0.0 and picked.is_delta:
            result.weight = picked.delta_weight / probability
        return result, picked.wi.z != 0.0 and not picked.is_delta
