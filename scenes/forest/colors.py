"""The colours of plants. A palette has a row for each part, so that a whole plant is one object."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from core.scene import Material, Mesh, Texture
from core.scene.arrays import Color, Floats
from scenes.modelling.textures import mix, palette_texture
from scenes.modelling.vectors import vectors

Gradient = tuple[Color, ...]

WOOD, LEAVES, PETALS = 1 / 6, 1 / 2, 5 / 6  # The v of each row.
HAZE = (0.19, 0.27, 0.43)  # The air is clear, so distance is painted on.

BROWN_BARK: Gradient = ((0.03, 0.02, 0.015), (0.17, 0.11, 0.07))
RED_BARK: Gradient = ((0.05, 0.03, 0.02), (0.36, 0.16, 0.07))
WHITE_BARK: Gradient = ((0.02, 0.018, 0.015), (0.05, 0.04, 0.03), (0.55, 0.52, 0.46), (0.7, 0.67, 0.6))

DARK_GREEN: Gradient = ((0.025, 0.06, 0.03), (0.06, 0.13, 0.045), (0.14, 0.22, 0.06))
MOSS_GREEN: Gradient = ((0.04, 0.08, 0.02), (0.12, 0.19, 0.04), (0.26, 0.31, 0.07))
GREEN: Gradient = ((0.04, 0.12, 0.015), (0.15, 0.29, 0.03), (0.38, 0.45, 0.06))
STRAW: Gradient = ((0.06, 0.12, 0.015), (0.3, 0.32, 0.05), (0.66, 0.5, 0.16))
GOLD: Gradient = ((0.3, 0.24, 0.02), (0.72, 0.45, 0.025), (0.88, 0.66, 0.07))
ORANGE: Gradient = ((0.3, 0.07, 0.01), (0.7, 0.21, 0.015), (0.85, 0.42, 0.03))
RED: Gradient = ((0.16, 0.025, 0.015), (0.44, 0.08, 0.025), (0.68, 0.22, 0.04))

VIOLET: Gradient = ((0.12, 0.05, 0.45), (0.36, 0.18, 0.75), (0.7, 0.55, 0.9))
PINK: Gradient = ((0.45, 0.04, 0.2), (0.8, 0.2, 0.45), (0.9, 0.6, 0.7))


def haziness(distance: Floats) -> Floats:
    """The share of `HAZE` in what lies this far from the glade."""
    return np.asarray(1 - np.exp(-((distance / 1500) ** 1.25)))


def palette(
    name: str, leaves: Gradient, *, wood: Gradient = BROWN_BARK, petals: Gradient = VIOLET, haze: float = 0
) -> Material:
    rows = [palette_texture(*mix(row, HAZE, np.array(haze))).pixels for row in (wood, leaves, petals)]
    return Material(name=name, base_color=(1, 1, 1), specular=0, base_color_texture=Texture(np.vstack(rows)))


def painted(mesh: Mesh, row: float, shades: ArrayLike) -> Mesh:
    """The mesh in colours from a row of a palette, with one shade from 0 to 1 or one for each vertex."""
    u = np.broadcast_to(np.clip(shades, 0.02, 0.98), len(mesh.positions))
    return replace(mesh, uvs=vectors(u, row))
