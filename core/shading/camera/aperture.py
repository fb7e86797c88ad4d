"""The shape of the aperture, which is also that of the bokeh."""

from math import pi, tau

from core.device import Record, func
from core.device.intrinsics import sqrt
from core.device.language import atan2, cos, floor, sin, vec2
from core.shading.sampling.warps import in_disk


class Aperture(Record):
    """The unit disk, or a regular polygon with its corners on the unit circle."""

    blades: int  # 0 for the disk.
    first_corner: float  # Its angle from +x, in radians.

    @func
    def sample(self, u: vec2) -> vec2:
        """Sample it uniformly by area.

        In a polygon, `u.y` runs along the rim and `u.x` out from the centre.
        """
        point = in_disk(u)
        if self.blades > 0:
            blade = floor(u.y * self.blades)
            along = u.y * self.blades - blade
            point = sqrt(u.x) * ((1.0 - along) * self._corner(blade) + along * self._corner(blade + 1.0))
        return point

    @func
    def contains(self, point: vec2) -> bool:
        is_inside = point.dot(point) <= 1.0
        if is_inside and self.blades > 0:
            blade = floor((atan2(point.y, point.x) - self.first_corner) / tau * self.blades)
            is_inside = point.dot(self._corner(blade + 0.5)) <= cos(pi / self.blades)
        return is_inside

    @func
    def _corner(self, number: float) -> vec2:
        angle = self.first_corner + tau * number / self.blades
        return vec2(cos(angle), sin(angle))
