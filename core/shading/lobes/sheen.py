"""The glow of fibres at a cloth's edges: the "Charlie" lobe of KHR_materials_sheen (Conty and Kulla 2017)."""

from math import tau

from core.device import Record, func
from core.device.language import exp, log, select, vec3
from core.device.math import TINY, normalize
from core.shading.lobes.lobe import Evaluation, LobeSample
from core.shading.sampling.warps import on_cap

MIN_ROUGHNESS = 0.07  # The fit to its shadowing holds down to here.


class Sheen(Record):
    color: vec3
    roughness: float
    albedo: float  # The directional albedo for `wo`, in the brightest channel.

    @func
    def sampling_weight(self, wo: vec3) -> float:
        return self.albedo + 0.02 * max(self.color.x, self.color.y, self.color.z)

    def is_rough(self) -> bool:
        return True

    @func
    def evaluate(self, wo: vec3, wi: vec3) -> Evaluation:
        result = Evaluation.zero()
        if wi.z > 0.0:
            alpha = max(self.roughness, MIN_ROUGHNESS) ** 2
            h = normalize(wo + wi)
            distribution = (2.0 + 1.0 / alpha) * _power(h.x * h.x + h.y * h.y, 0.5 / alpha) / tau
            shadowing = 1.0 + _smith_lambda(wo.z, alpha) + _smith_lambda(wi.z, alpha)
            result = Evaluation(self.color * (distribution / (4.0 * wo.z * shadowing)), 1.0 / tau)
        return result

    @func
    def sample(self, wo: vec3, u: vec3) -> LobeSample:
        """Sample the hemisphere uniformly, since most of the light leaves near the horizon."""
        return LobeSample(on_cap(1.0, u.xy), 1.0, False, vec3(0.0))


@func
def _smith_lambda(cosine: float, alpha: float) -> float:
    """Give the paper's fit to Λ. It covers cosines up to a half, and is mirrored about that for the rest."""
    exponent = _fit(min(cosine, 1.0 - cosine), alpha)
    return exp(select(cosine < 0.5, exponent, 2.0 * _fit(0.5, alpha) - exponent))


@func
def _fit(x: float, alpha: float) -> float:
    t = (1.0 - alpha) * (1.0 - alpha)
    fraction = (21.5473 + 3.7772 * t) / (1.0 + (3.82987 - 0.50552 * t) * _power(x, 0.19823 - 0.03022 * t))
    return fraction + (0.70367 * t - 1.97760) * x - 4.32054 - 0.53913 * t


@func
def _power(x: float, exponent: float) -> float:
    return exp(exponent * log(max(x, TINY)))
