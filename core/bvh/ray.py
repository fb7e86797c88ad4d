"""Rays, hits, and the any-hit filter."""

from typing import Protocol

from core.device import Record, func
from core.device.language import vec3

MISS = -1
BAKED = -1  # The instance of a primitive that is stored where it is drawn.


class Ray(Record):
    """The points origin + t · direction for 0 < t < t_max. The direction need not be of unit length."""

    origin: vec3
    direction: vec3
    t_max: float


class Hit(Record):
    t: float
    u: float  # With `v`, the barycentric coordinates of a triangle's second and third vertices.
    v: float
    primitive: int  # Or `MISS`.
    instance: int  # Or `BAKED`.

    @staticmethod
    @func
    def none(t_max: float) -> "Hit":
        return Hit(t_max, 0.0, 0.0, MISS, BAKED)

    @func
    def is_on_surface(self) -> bool:
        return self.primitive >= 0

    @func
    def update_if_closer(self, candidate: "Hit", wins_tie: bool, ray: Ray, hit_filter: "HitFilter") -> None:
        """Changes this hit to the candidate, if that is closer and passes the any-hit filter.

        Ties have a rule of their own, so the order of testing never matters.
        """
        t = candidate.t
        if t > 0.0 and (t < self.t or (t == self.t and wins_tie)):
            accepts = hit_filter.accepts(ray, candidate)
            if accepts:
                self.t = t
                self.u = candidate.u
                self.v = candidate.v
                self.primitive = candidate.primitive
                self.instance = candidate.instance


class HitFilter(Protocol):
    """An any-hit test: a ray passes the surfaces that it rejects. It is called in no particular order."""

    def accepts(self, ray: Ray, hit: Hit) -> bool: ...
