"""How far light flies between collisions, when each colour channel collides at a rate of its own."""

from core.device import Record, func
from core.device.language import exp, log, select, vec2, vec3
from core.device.math import HUGE, TINY, dot, largest

DIM = 1 / 32  # Light that is dimmer than this goes on by chance.
MIN_RATE = 1e-24


class DistanceSampler(Record):
    """One channel picks the distance, and all of them weigh it by the balance heuristic.

    Channels are picked in proportion to the throughput, whose sum then never grows (Chiang et al. 2016).
    """

    shares: vec3
    rate: vec3  # Collisions for each unit of length.

    @staticmethod
    @func
    def of(throughput: vec3, rate: vec3) -> "DistanceSampler":
        return DistanceSampler(throughput / max(throughput.x + throughput.y + throughput.z, TINY), rate)

    @func
    def sample(self, u: vec2) -> float:
        later = select(u.y < 1.0 - self.shares.z, self.rate.y, self.rate.z)
        rate = select(u.y < self.shares.x, self.rate.x, later)
        return select(rate > MIN_RATE, -log(1.0 - u.x) / max(rate, MIN_RATE), HUGE)

    @func
    def weight(self, distance: float, collides: bool) -> vec3:
        """The chance to get that far, over the pdf of colliding there or else the chance of flying on."""
        left = exp(-distance * self.rate)
        return left / max(dot(self.shares, select(collides, self.rate * left, left)), TINY)


@func
def roulette_if_dim(light: vec3, u: float) -> vec3:
    """Russian roulette, without which light that only fades would be followed for ever."""
    probability = min(largest(light) * (1.0 / DIM), 1.0)
    return select(u < probability, light / max(probability, TINY), 0.0)
