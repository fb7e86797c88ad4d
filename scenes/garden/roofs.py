"""Roofs of barrel tiles."""

import numpy as np

from core.scene import Mesh
from scenes.modelling.meshes import grid
from scenes.modelling.vectors import vectors

TILE_WIDTH = 0.3
TILE_LENGTH = 0.45


def tiled_slope(width: float, run: float, rise: float, taper: float = 0) -> Mesh:
    """A slope that falls towards +Z from its ridge on the X axis. A `taper` of 1 cuts it to a triangle."""
    courses = round(np.hypot(run, rise) / TILE_LENGTH)
    # Each course has a lower and an upper row of points, and its lower edge rests on the course below.
    down = np.repeat(np.linspace(1, 0, courses + 1), 2)[1:-1, None]
    overlap = np.tile([0.04, 0], courses)[:, None]
    reach = width / 2 * (1 - taper * (1 - down))
    x = np.clip(np.linspace(-width / 2, width / 2, 4 * round(width / TILE_WIDTH) + 1), -reach, reach)
    barrels = 0.08 * np.abs(np.sin(np.pi * x / TILE_WIDTH))
    return grid(vectors(x, barrels + overlap - rise * down, run * down), uvs=vectors(x / 3, down))
