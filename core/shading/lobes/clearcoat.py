"""A clear layer with a normal and a roughness of its own (KHR_materials_clearcoat)."""

from core.device import Record, func
from core.device.language import select, vec3
from core.device.math import Matrix
from core.shading.lobes.fresnel import schlick_weight
from core.shading.lobes.lobe import Evaluation, LobeSample
from core.shading.lobes.specular import Specular


@func
def coat_reflectance(cosine: float) -> float:
    """Give the coat's Fresnel term. Its index of refraction is always 1.5."""
    return 0.04 + 0.96 * schlick_weight(cosine)


class Clearcoat(Record):
    """A specular lobe in a tilted frame. It sends no light below the surface that it lies on."""

    lobe: Specular
    to_coat: Matrix  # From the shading frame to that of the coat's own normal.

    @func
    def sampling_weight(self, wo: vec3) -> float:
        return self.lobe.reflectance.f0.x

    @func
    def is_rough(self) -> bool:
        return self.lobe.is_rough()

    @func
    def evaluate(self, wo: vec3, wi: vec3) -> Evaluation:
        result = Evaluation.zero()
        if wi.z > 0.0:
            result = self.lobe.evaluate(self.to_coat.times(wo), self.to_coat.times(wi))
        return result

    @func
    def sample(self, wo: vec3, u: vec3) -> LobeSample:
        result = self.lobe.sample(self.to_coat.times(wo), u)
        wi = self.to_coat.transposed_times(result.wi)
        result.wi = select(wi.z > 0.0, wi, 0.0)
        return result
