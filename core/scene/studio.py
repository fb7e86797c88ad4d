"""A procedural photographer's studio, as an environment."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.scene import panorama
from core.scene.arrays import Color, Floats

HEIGHT = 256  # Of the map, which is twice as wide.

CEILING = 0.08  # The radiance of the dark room between the lights, which gives metal its contrast.
GROUND = 0.48  # That of `floor.FLOOR` in this light. The walls fade into it, so no horizon shows.
WALL_HEIGHT = 0.35  # The sine of the elevation by which they have faded to the ceiling.
SOFT_EDGE = 0.2  # Of a softbox's half side.


class Softbox(NamedTuple):
    """A rectangle that faces the subject. Angles are in degrees, as the sky's are."""

    azimuth: float
    elevation: float
    size: tuple[float, float]  # Its width and its height, over its distance.
    radiance: Color


# A model is first seen from an azimuth of 19°.
SOFTBOXES = (
    Softbox(-44, 44, (0.65, 0.65), (11.0, 10.7, 10.2)),  # The key.
    Softbox(88, 24, (0.6, 0.8), (1.5, 1.6, 1.8)),  # The fill.
    Softbox(150, 52, (1.0, 0.25), (5.0, 5.1, 5.4)),  # The rim.
)


@dataclass(frozen=True)
class Studio:
    """Three softboxes in a grey room."""

    def radiance_map(self) -> Floats:
        """Give the studio as a float32 equirectangular image."""
        heights = np.cos(panorama.polar_angles(HEIGHT))
        walls = GROUND + (CEILING - GROUND) * _smoothstep(heights / WALL_HEIGHT)
        lights = sum(_coverage(box)[..., None] * box.radiance for box in SOFTBOXES)
        return np.asarray(walls[:, None, None] + lights, np.float32)


def _coverage(box: Softbox) -> Floats:
    """Give the share of its radiance that each texel has."""
    azimuth, elevation = math.radians(box.azimuth), math.radians(box.elevation)
    level = math.cos(elevation)
    towards = np.array([level * math.sin(azimuth), math.sin(elevation), level * math.cos(azimuth)])
    across = np.array([math.cos(azimuth), 0, -math.sin(azimuth)])
    depth, *offsets = (
        panorama.cosines_to(axis, HEIGHT, 2 * HEIGHT) for axis in (towards, across, np.cross(towards, across))
    )
    coverage = (depth > 0).astype(float)
    for offset, side in zip(offsets, box.size, strict=True):
        from_middle = np.abs(offset / depth) / (side / 2)
        coverage *= _smoothstep((1 - from_middle) / SOFT_EDGE + 0.5)
    return np.asarray(coverage)


def _smoothstep(x: Floats) -> Floats:
    x = x.clip(0, 1)
    return np.asarray(x * x * (3 - 2 * x))
