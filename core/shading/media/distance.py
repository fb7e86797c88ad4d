"""Free-flight distance sampling in a chromatic medium, where each channel has its own rate of collisions."""

from core.device import Record, func
from core.device.language import exp, log, select, vec2, vec3, vec4
from core.device.math import HUGE, TINY, clamp, dot, largest
from core.shading.media.equiangular import Equiangular

DIM = 1 / 32  # Below this throughput, Russian roulette starts.
MIN_RATE = 1e-24
EQUIANGULAR_SHARE = 0.7
# Below these, rounding would spoil a segment's angle and its probability of a collision.
MIN_ANGLE = 0.05
MIN_COLLISIONS = 1e-4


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
        rate = self._rate_of(u.y)
        return select(rate > MIN_RATE, -log(1.0 - u.x) / max(rate, MIN_RATE), HUGE)

    @func
    def moved(self, distance: float, equiangular: Equiangular, u: vec4) -> tuple[float, float]:
        """Keep the collision that `u.xy` has sampled, or by `u.w` move it to an equiangular distance.

        Also returns the factor on its `weight`, by one-sample MIS. The probability of a collision stays as it
        is, so the surface behind gets no noise from this.
        """
        # A lamp that the medium hides gets no samples, and neither does one that the segment is a speck to.
        nearest = clamp(equiangular.closest, 0.0, equiangular.end)
        share = EQUIANGULAR_SHARE * dot(self.channel_pmf, exp(-nearest * self.rate))
        collisions = 1.0 - dot(self.channel_pmf, exp(-equiangular.end * self.rate))
        share = select(equiangular.angles > MIN_ANGLE and collisions > MIN_COLLISIONS, share, 0.0)

        if u.w < share:
            # Given that there is a collision, `u.x` is uniform below its channel's probability of one.
            of_channel = 1.0 - exp(-equiangular.end * self._rate_of(u.y))
            distance = equiangular.sample(min(u.x / max(of_channel, TINY), 1.0))
        pdf = dot(self.channel_pmf, self.rate * exp(-distance * self.rate))
        mixed = (1.0 - share) * pdf + select(share > 0.0, share * collisions * equiangular.pdf(distance), 0.0)
        return distance, pdf / max(mixed, TINY)

    @func
    def _rate_of(self, u: float) -> float:
        later = select(u < 1.0 - self.channel_pmf.z, self.rate.y, self.rate.z)
        return select(u < self.channel_pmf.x, self.rate.x, later)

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
