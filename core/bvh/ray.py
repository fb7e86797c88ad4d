"""Rays, and where they end."""

from core.device import Record, func
from core.device.language import vec3

MISS = -1


class Ray(Record):
    """The points origin + t · direction for 0 < t < t_max. The direction need not be of unit length."""

    origin: vec3
    direction: vec3
    t_max: float


class Hit(Record):
    t: float
    u: float  # On a triangle, the weights of its second and third corners.
    v: float
    primitive: int  # Or `MISS`.

    @staticmethod
    @func
    def none(t_max: float) -> "Hit":
        return Hit(t_max, 0.0, 0.0, MISS)

    @func
    def offer(self, t: float, u: float, v: float, primitive: int) -> None:
        """Keep the nearer hit. At a tie the lower index wins, so the order of testing never matters."""
        if t > 0.0 and (t < self.t or (t == self.t and primitive < self.primitive)):
            self.t, self.u, self.v, self.primitive = t, u, v, primitive
