"""Lambertian transmission through a thin wall (KHR_materials_diffuse_transmission)."""

from core.device import Record, func
from core.device.language import vec3
from core.shading.lobes.diffuse import Diffuse
from core.shading.lobes.lobe import Evaluation, LobeSample


class Translucent(Record):
    """The mirror image of a diffuse lobe."""

    lobe: Diffuse

    @func
    def sampling_weight(self, wo: vec3) -> float:
        return self.lobe.sampling_weight(wo)

    def is_rough(self) -> bool:
        return True

    @func
    def evaluate(self, wo: vec3, wi: vec3) -> Evaluation:
        return self.lobe.evaluate(wo, vec3(wi.xy, -wi.z))

    @func
    def sample(self, wo: vec3, u: vec3) -> LobeSample:
        result = self.lobe.sample(wo, u)
        result.wi.z = -result.wi.z
        return result
