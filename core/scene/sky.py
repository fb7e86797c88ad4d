"""A procedural daylight sky with a sun. It is made to look right, and is not a model of the atmosphere."""

import math
from dataclasses import dataclass

import numpy as np

from core.scene import panorama
from core.scene.arrays import Floats
from core.scene.checks import LARGEST, settle_number

HEIGHT = 512  # Of the map, which is twice as wide.
SUN_RADIUS = math.radians(0.5)
SUN_IRRADIANCE = 3.5  # Above the atmosphere. Under the default sky, a level white floor shows about 0.9.
OPTICAL_DEPTH = np.array([0.07, 0.15, 0.30])  # Straight up. Air scatters blue most, so a low sun is red.
ZENITH = np.array([0.10, 0.22, 0.52])
HORIZON = np.array([0.60, 0.68, 0.80])
GROUND_ALBEDO = np.array([0.24, 0.22, 0.20])


@dataclass(frozen=True, kw_only=True)
class Sky:
    """A clear sky over a plain ground."""

    sun_elevation: float = 40.0  # Degrees above the horizon.
    sun_azimuth: float = 50.0  # Degrees around +Y: 0 is towards +Z, and 90 towards +X.

    def __post_init__(self) -> None:
        settle_number(self, "sun_elevation", "the sun's elevation", 0, 90)
        settle_number(self, "sun_azimuth", "the sun's azimuth", -LARGEST, LARGEST)

    @property
    def sun_direction(self) -> Floats:
        """The unit vector towards the sun."""
        elevation = math.radians(self.sun_elevation)
        azimuth = math.radians(self.sun_azimuth)
        level = math.cos(elevation)
        return np.array([level * math.sin(azimuth), math.sin(elevation), level * math.cos(azimuth)])

    @property
    def sun_irradiance(self) -> Floats:
        """The sun's light on a surface that faces it, as RGB."""
        # The air on the way, relative to straight up. The offset stands in for the curve of the Earth.
        air_mass = 1.1 / (math.sin(math.radians(self.sun_elevation)) + 0.1)
        return np.asarray(SUN_IRRADIANCE * np.exp(-OPTICAL_DEPTH * air_mass))

    def radiance_map(self) -> Floats:
        """Give the sky as a float32 equirectangular image."""
        heights = np.cos(panorama.polar_angles(HEIGHT))
        cosines = panorama.cosines_to(self.sun_direction, HEIGHT, 2 * HEIGHT)
        sunlight = self.sun_irradiance.astype(np.float32)

        pixels = _glow(heights, cosines)[..., None] * sunlight
        pixels += self._gradient(heights)[:, None].astype(np.float32)
        rows, columns, radiance = _sun_disc(cosines)
        pixels[rows, columns] += radiance[:, None] * sunlight
        return pixels

    def _gradient(self, heights: Floats) -> Floats:
        """Give the colour of each row: blue above, lit ground below, and haze where they meet."""
        sun_height = self.sun_direction[1]
        daylight = 0.3 + 0.7 * math.sqrt(sun_height)
        sky = daylight * ZENITH
        ground = GROUND_ALBEDO * (
            self.sun_irradiance * sun_height / math.pi + daylight * (ZENITH + HORIZON) / 2
        )
        above = heights[:, None] > 0
        haze = np.exp(-np.abs(heights[:, None]) * np.where(above, 4.5, 18))
        return np.asarray(haze * daylight * HORIZON + (1 - haze) * np.where(above, sky, ground))


def _glow(heights: Floats, cosines: Floats) -> Floats:
    """Give the halo of forward scattering around the sun, per unit irradiance. It fades into the ground."""
    fade = np.exp(18 * np.minimum(heights, 0)).astype(np.float32)
    return np.asarray(fade[:, None] * 0.012 / (1.06 - cosines.astype(np.float32)))


def _sun_disc(cosines: Floats) -> tuple[np.ndarray, np.ndarray, Floats]:
    """Give the rows and columns that the sun covers, and their radiance for an irradiance of 1.

    The disc is only three texels across. Dividing by the solid angle that it covers in this map, and not by
    that of a true disc, gives it the same power wherever it falls.
    """
    height, width = cosines.shape
    texel = math.pi / height
    rows, columns = np.nonzero(cosines > math.cos(SUN_RADIUS + texel / 2))
    angles = np.arccos(np.minimum(cosines[rows, columns], 1))
    coverage = np.clip(0.5 + (SUN_RADIUS - angles) / texel, 0, 1)
    return rows, columns, coverage / (coverage @ panorama.solid_angles(height, width)[rows])
