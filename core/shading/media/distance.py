"""Free-flight distance sampling in a chromatic medium, where each channel has its own rate of collisions."""

from core.device import Record, func
from core.device.language import exp, log, select, vec2, vec3
from core.device.math import HUGE, TINY, dot, largest

DIM = 1 / 32  # Below this throughput, Russian roulette starts.
MIN_RATE = 1e-24


class DistanceSampler(Record):
    """One channel samples the distance, and all weigh it by the balance heuristic: spectral MIS.

    Channels are picked in proportion to the throughput, whose sum then never grows (Chiang et al. 2016).
    """

    channel_pmf: vec3  # The probability that each channel is the one.
    rate: vec3  # Collisions for each unit of length.

    @staticmethod
    @func
    def of(throughput: vec3, rate: vec3) -> "DistanceSampler":
        return DistanceSampler(throughput / max(throughput.x + throughput.y + throughput.z, TINY), rate)

    @func
    def sample(self, u: vec2) -> float:
        """Pick a channel by `u.y`, and sample its exponential distribution by `u.x`."""
        later = select(u.y < 1.0 - self.channel_pmf.z, self.rate.y, self.rate.z)
        rate = select(u.y < self.channel_pmf.x, self.rate.x, later)
        return select(rate > MIN_RATE, -log(1.0 - u.x) / max(rate, MIN_RATE), HUGE)

    @func
    def weight(self, distance: float, collides: bool) -> vec3:
        """Give the transmittance over the pdf, by length, of a collision at that distance.

        Without a collision, the divisor is the probability of getting that far.
        """
        transmittance = exp(-distance * self.rate)
        return transmittance / max(
            dot(self.channel_pmf, select(collides, self.rate * transmittance, transmittance)), TINY
        )


@func
def roulette_if_dim(throughput: vec3, u: float) -> vec3:
    """Give the throughput after Russian roulette, without which a fading walk would never end."""
    probability = min(largest(throughput) * (1.0 / DIM), 1.0)
    return select(u < probability, throughput / max(probability, TINY), 0.0)
