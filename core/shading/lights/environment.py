"""The environment light: a latitude-longitude image, infinitely far away, with +Y up.

It is importance sampled as a piecewise-constant distribution: a row by the marginal CDF, and then a texel by
that row's conditional CDF. `core/upload/environment.py` makes those.
"""

from math import pi, tau

from core.device import Array, Record, func
from core.device.backend import driver
from core.device.intrinsics import prefetch, sqrt
from core.device.language import atan2, cos, floor, select, sin, static, u32, uvec4, vec2, vec3
from core.shading.lights.sample import LightSample
from core.shading.sampling.cdf import Cdfs

NEAR_POLE = 1e-6  # The least sine of a polar angle.


class Texel(Record):
    radiance: vec3
    density: float  # The pdf of sampling it, by area of the image as a unit square.


class EnvironmentLight(Record):
    """Every scene has one. It samples from whole random words, since a float has too few values."""

    texels: Array[Texel]
    rows: Cdfs
    columns: Cdfs  # For each row.
    width: int
    height: int
    strength: float
    turn: float  # The rotation, as a share of a full turn from 0 to 1.

    @func
    def sample(self, bits: uvec4) -> LightSample:
        # Choose a texel, and a position within it.
        row, down = self.rows.sample(0, bits.y)
        self._prefetch(row, down, bits.x)
        column, across = self.columns.sample(row, bits.x)
        position = vec2(column + across, row + down)
        texel = row * self.width + column

        # Map that position to a direction.
        azimuth = tau * (position.x / self.width + self.turn - 0.5)
        polar = pi * position.y / self.height
        sine = sin(polar)
        wi = vec3(sine * cos(azimuth), cos(polar), sine * sin(azimuth))
        return LightSample(wi, self._radiance(position), self._pdf(texel, sine), True, vec3(0.0), True)

    @func
    def evaluate(self, wi: vec3) -> tuple[vec3, float]:
        """The radiance from a direction, and the solid-angle pdf with which `sample` gives it."""
        sine = sqrt(wi.x * wi.x + wi.z * wi.z)
        across = 0.5 + atan2(wi.z, wi.x) / tau - self.turn
        position = vec2((across - floor(across)) * self.width, atan2(sine, wi.y) / pi * self.height)
        texel = self._index(int(position.x), int(position.y))
        return self._radiance(position), self._pdf(texel, sine)

    @func
    def _prefetch(self, row: int, down: float, bits: u32) -> None:
        """A CPU fetches the likely texels while it searches the row, and so waits for both misses at once."""
        if static(driver().arch == "cpu"):
            column = self.columns.guess(row, bits)
            upper = row - int(down < 0.5)
            for below in static((0, 1)):
                prefetch(self.texels.from_(self._index(column, upper + below)).address)

    @func
    def _pdf(self, texel: int, sine: float) -> float:
        """The pdf by solid angle. The map from the unit square has the Jacobian 2π² sin(polar angle)."""
        return self.texels[texel].density / (tau * pi * max(sine, NEAR_POLE))

    @func
    def _radiance(self, position: vec2) -> vec3:
        """The radiance is interpolated bilinearly, at a position in texels."""
        corner = floor(position - 0.5)
        blend = position - 0.5 - corner
        total = vec3(0.0)
        for right, below in static(((0, 0), (1, 0), (0, 1), (1, 1))):
            weight = select(right, blend.x, 1.0 - blend.x) * select(below, blend.y, 1.0 - blend.y)
            total += weight * self.texels[self._index(int(corner.x) + right, int(corner.y) + below)].radiance
        return self.strength * total

    @func
    def _index(self, column: int, row: int) -> int:
        """The image wraps around at its sides, and stops at the poles."""
        column = self.width - 1 if column < 0 else (0 if column >= self.width else column)
        return min(max(row, 0), self.height - 1) * self.width + column
