"""The entry into a material with subsurface scattering. `subsurface_random_walk` finds the exit."""

from core.device import Record, func
from core.device.intrinsics import sqrt
from core.device.language import vec3
from core.shading.lobes.lobe import Evaluation, LobeSample


class Subsurface(Record):
    """A delta lobe that sends the path straight in. The random walk then gives it its colour."""

    weight: float

    @func
    def sampling_weight(self, wo: vec3) -> float:
        return self.weight

    def is_rough(self) -> bool:
        return False

    @func
    def evaluate(self, wo: vec3, wi: vec3) -> Evaluation:
        return Evaluation.zero()

    @func
    def sample(self, wo: vec3, u: vec3) -> LobeSample:
        return LobeSample(-wo, 1.0, True, vec3(self.weight))


@func
def multiple_scattering_albedo(albedo: float) -> float:
    """Give the diffuse albedo of a thick body, from that of one collision (van de Hulst 1980)."""
    s = sqrt(1.0 - albedo)
    return (1.0 - s) * (1.0 - 0.139 * s) / (1.0 + 1.17 * s)


@func
def single_scattering_albedo(color: float) -> float:
    """Invert `multiple_scattering_albedo`, which is a quadratic equation for its `s`."""
    slope = 1.139 + 1.17 * color
    s = 2.0 * (1.0 - color) / (slope + sqrt(slope * slope - 4.0 * 0.139 * (1.0 - color)))
    return max(1.0 - s * s, 0.0)
