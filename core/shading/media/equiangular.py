"""Equiangular sampling: distances along a ray that a lamp sees at equal angles (Kulla and Fajardo 2012).

Their pdf follows the inverse square of the distance to the lamp, which exponential sampling leaves as noise.
"""

from core.bvh.ray import Ray
from core.device import Record, func
from core.device.language import atan2, cos, sin, vec3
from core.device.math import HUGE, TINY, clamp, dot, length

NO_LAMP = HUGE  # In place of each coordinate of its position.
MIN_MISS = 2.0**-12  # Over the lamp's distance. A ray straight at it would have no angles to sample.


class Equiangular(Record):
    """The distribution over one segment of a ray with a unit direction. Its pdf is by length."""

    closest: float  # The t at which the ray passes the lamp.
    miss: float  # The distance between them there.
    first_angle: float
    angles: float  # That the segment subtends.
    end: float

    @staticmethod
    @func
    def towards(lamp: vec3, ray: Ray) -> "Equiangular":
        offset = lamp - ray.origin
        closest = dot(offset, ray.direction)
        miss = max(length(offset - closest * ray.direction), MIN_MISS * length(offset), TINY)
        first_angle = atan2(-closest, miss)
        return Equiangular(
            closest, miss, first_angle, atan2(ray.t_max - closest, miss) - first_angle, ray.t_max
        )

    @func
    def sample(self, u: float) -> float:
        angle = self.first_angle + u * self.angles
        return clamp(self.closest + self.miss * sin(angle) / max(cos(angle), TINY), 0.0, self.end)

    @func
    def pdf(self, t: float) -> float:
        across = (t - self.closest) / self.miss
        return 1.0 / max(self.angles * self.miss * (1.0 + across * across), TINY)
