"""Visiting the surfaces along one ray in order. The ray never moves, so rounding cannot change that order."""

from core.bvh.ray import Hit, Ray
from core.bvh.triangle import RELATIVE_ERROR
from core.device import Record, func
from core.device.language import select
from core.device.math import ROUNDING, dot, length
from core.shading.hit_filters import AlphaFilter
from core.shading.surface import Surface

NO_BULBS = 2**31 - 1  # As `first_bulb`, it lets no object pass.
MAX_CROSSINGS = 256  # Of the boundaries of media, along one ray.
COINCIDENT = 8.0  # Two surfaces are coincident if they are within this many of their rounding errors.


class BoundaryCursor(Record):
    """A `HitFilter` that accepts only the surfaces that a ray has yet to pass."""

    alpha_filter: AlphaFilter
    first_bulb: int  # The objects from here on are ignored.
    passed: int  # The object of the last surface that the ray has passed.
    own_t: float  # From this t on, that object counts again.
    others_t: float  # From this t on, other objects count.

    @staticmethod
    @func
    def at_origin(alpha_filter: AlphaFilter, first_bulb: int) -> "BoundaryCursor":
        return BoundaryCursor(alpha_filter, first_bulb, -1, 0.0, 0.0)

    @func
    def accepts(self, ray: Ray, hit: Hit) -> bool:
        owner = self.alpha_filter.shapes.geometry.at(hit).object
        is_ahead = hit.t > select(owner == self.passed, self.own_t, self.others_t)
        is_ahead = is_ahead or (hit.t == self.others_t and owner > self.passed)  # As traversal breaks ties.
        return is_ahead and owner < self.first_bulb and self.alpha_filter.accepts(ray, hit)

    @func
    def t_min(self) -> float:
        """No surface that it accepts lies before this t, however that surface's own t has been rounded."""
        return min(self.own_t, self.others_t) * (1.0 - 8 * RELATIVE_ERROR)

    @func
    def pass_boundary(self, ray: Ray, hit: Hit, surface: Surface) -> None:
        """Move the cursor past a hit."""
        self.passed = surface.object
        self.own_t = hit.t + t_error(ray, surface)
        self.others_t = hit.t

    @func
    def pass_pane(self, ray: Ray, hit: Hit, surface: Surface) -> None:
        """Move it past a pane and any that is coincident with it, since paths see those as one too."""
        self.pass_boundary(ray, hit, surface)
        self.others_t += COINCIDENT * t_error(ray, surface)


@func
def t_error(ray: Ray, surface: Surface) -> float:
    """The span of t, on either side of a hit, in which the ray is within the surface's rounding error."""
    return surface.error / max(abs(dot(ray.direction, surface.normal)), ROUNDING**0.5 * length(ray.direction))
