"""The shape of the cave: a winding chamber along Z, closed at both ends, with a lake at y = 0.

A place on its wall is (u, v). u runs around it, from the lake's bed at 0 by the roof at 0.5 to the bed at 1,
and is on the side of +X first. v runs from the end at +Z to the one at −Z.
"""

import numpy as np

from core.scene import Mesh
from core.scene.arrays import Floats
from scenes.modelling.meshes import smooth_grid
from scenes.modelling.noise import fractal_noise, looked_up, smoothstep
from scenes.modelling.vectors import unit, vectors

HALF_LENGTH = 42.0
BANK, BED = 1.7, -1.1  # The heights at which the floor meets the walls, and of its middle.
CELLS = 512  # Along u and v, of the map by which things are spread over the wall.


class Cave:
    def __init__(self, rng: np.random.Generator) -> None:
        self._bulges = fractal_noise(rng, 256, 7, falloff=3.2)
        self._crags = np.abs(fractal_noise(rng, 512, 7, falloff=2.3))
        self._strata = fractal_noise(rng, 256, 9, falloff=2.6, stretch=9)
        self._patches = fractal_noise(rng, 256, 14, falloff=2.2)
        self._cells = np.meshgrid(np.arange(CELLS) / CELLS, np.arange(16, CELLS - 16) / CELLS)
        self._is_dry = self.points(*self._cells)[..., 1] > 0.02

    def points(self, u: Floats, v: Floats) -> Floats:
        z = HALF_LENGTH * (1 - 2 * v)
        across, up = np.sin(2 * np.pi * (u % 1)), -np.cos(2 * np.pi * (u % 1))
        dome = np.exp(-(((z + 2) / 17) ** 2))
        half_width, height = 8.5 + 7 * dome, 6 + 7 * dome
        y = BANK + np.where(up > 0, height * up, (BED - BANK) * up**2)

        relief = 0.75 * looked_up(self._bulges, u, v) - 0.3 * looked_up(self._crags, 3 * u, 4 * v)
        relief *= 0.4 + 0.6 * smoothstep(-0.4, 0.3, up)
        ledges = 0.22 * np.tanh(2 * looked_up(self._strata, 2 * v, (y + relief) / 14)) * (up > -0.2)
        x, y = across * (half_width + relief + ledges), y + np.tanh(3 * up + 0.5) * relief

        # Each end narrows to a small hole under the water, since a point would have no normal.
        opening = np.sqrt(1.0001 - (z / HALF_LENGTH) ** 12)
        return vectors(2.5 * np.sin(z / 11) + opening * x, BED + opening * (y - BED), z)

    def normals(self, u: Floats, v: Floats) -> Floats:
        """They point into the cave, and follow its bulges more than its crags."""
        step = 0.004
        around = self.points(u + step, v) - self.points(u - step, v)
        along = self.points(u, v + step) - self.points(u, v - step)
        return unit(np.cross(around, along))

    def mesh(self, triangles: float) -> Mesh:
        """With about that many triangles, and UVs for a texture some 8 m across."""
        steps = round(np.sqrt(triangles / 2))
        u, v = np.linspace(0, 1, steps + 1)[None], np.linspace(0, 1, steps + 1)[:, None]
        return smooth_grid(self.points(u, v), vectors(10 * v, 8 * u))

    def patches(
        self, rng: np.random.Generator, count: int, band: tuple[float, float], contrast: float
    ) -> tuple[Floats, Floats]:
        """u and v of places above the water, which crowd into fewer patches as `contrast` rises.

        They lie on both sides of the cave, between the two values of u in `band` and their mirror images.
        """
        u, v = self._cells
        side = np.minimum(u, 1 - u)
        is_allowed = (band[0] <= side) & (side <= band[1]) & self._is_dry
        u, v = u[is_allowed], v[is_allowed]
        shift_u, shift_v = rng.random(2)
        density = np.minimum(looked_up(self._patches, u + shift_u, v + shift_v), 1.8)
        chances = np.exp(contrast * density)
        chosen = rng.choice(chances.size, count, p=chances / chances.sum())
        within_u, within_v = rng.random((count, 2)).T / CELLS
        return u[chosen] + within_u, v[chosen] + within_v
