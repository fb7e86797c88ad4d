"""Meeting the surfaces along one ray in turn. The ray itself stays, so that their order is never in doubt."""

from core.bvh.ray import Hit, Ray
from core.device import Record, func
from core.device.language import select
from core.device.math import ROUNDING, dot, length
from core.integrator.transmission.resolve_coincident import TOUCHING
from core.shading.hit_filters import Visibility
from core.shading.surface import Surface

NO_BULBS = 2**31 - 1
MAX_CROSSINGS = 256  # Of the boundaries of media, along one ray.


class Beyond(Record):
    """A `HitFilter`: the surfaces that a ray has yet to pass."""

    visibility: Visibility
    first_bulb: int  # From which primitive on all are passed.
    passed: int  # The object of the last surface.
    own_t: float  # Where the ray has left that surface.
    others_t: float  # From where other objects count.

    @staticmethod
    @func
    def origin(visibility: Visibility, first_bulb: int) -> "Beyond":
        return Beyond(visibility, first_bulb, -1, 0.0, 0.0)

    @func
    def stops(self, ray: Ray, hit: Hit) -> bool:
        owner = self.visibility.shapes.geometry.at(hit).object
        is_ahead = hit.t > select(owner == self.passed, self.own_t, self.others_t)
        is_ahead = is_ahead or (hit.t == self.others_t and owner > self.passed)  # As ties are broken.
        return is_ahead and hit.primitive < self.first_bulb and self.visibility.stops(ray, hit)

    @func
    def pass_pane(self, ray: Ray, hit: Hit, surface: Surface) -> None:
        """Objects that touch are one pane, as they are for paths."""
        self.pass_boundary(ray, hit, surface)
        self.others_t += TOUCHING * doubt(ray, surface)

    @func
    def pass_boundary(self, ray: Ray, hit: Hit, surface: Surface) -> None:
        self.passed, self.own_t, self.others_t = surface.object, hit.t + doubt(ray, surface), hit.t


@func
def doubt(ray: Ray, surface: Surface) -> float:
    """For how long, in t, a ray is within the rounding error of a surface on either side."""
    return surface.error / max(abs(dot(ray.direction, surface.normal)), ROUNDING**0.5 * length(ray.direction))
