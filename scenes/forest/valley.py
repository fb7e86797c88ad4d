"""The shape of the land: a lake at y = 0, a glade at the origin, hills, and a ring of mountains.

Heights are kept on a square map whose middle is magnified, so that detail is finest around the glade.
"""

from dataclasses import replace

import numpy as np

from core.scene import Mesh
from core.scene.arrays import Floats
from scenes.modelling.meshes import smooth_grid
from scenes.modelling.noise import fractal_noise, looked_up, smoothstep
from scenes.modelling.vectors import vectors

RADIUS = 2800.0
WOODS_RADIUS = 1300.0
CELLS = 400  # Across the map.
ZOOM = 5.0  # Cells are about e to this power times as long at the rim as in the middle.

# Outlines are discs that run together, as (x, z, radius).
LAKE = np.array(
    [(-5, -34, 27), (-50, -45, 36), (-95, -60, 40), (-15, -110, 72), (-15, -190, 62), (25, -255, 50)]
)
ISLANDS = np.array([(42, -84, 17), (64, -78, 24), (-36, -88, 13)])
GLADE = np.array([(-2, 0, 14), (-28, 12, 22), (-60, 28, 22)])  # It opens towards the sun.


class Valley:
    """Its methods take arrays of x and z."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rolling = fractal_noise(rng, 256, 6, falloff=3.2)
        self._crags = fractal_noise(rng, 256, 9, falloff=6)
        self._patches = fractal_noise(rng, 256, 16, falloff=2.2)
        x, z = from_map(*np.meshgrid(*2 * [np.linspace(0, 1, CELLS + 1)]))
        self._points = vectors(x, self._relief(x, z), z)

    def mesh(self) -> Mesh:
        """A disc, whose UVs are places on the map."""
        uvs = vectors(*np.meshgrid(*2 * [np.linspace(0, 1, CELLS + 1)]))
        square = smooth_grid(self._points, uvs)
        is_inside = np.hypot(*(uvs.reshape(-1, 2) - 0.5).T) <= 0.5
        triangles = square.triangles[is_inside[square.triangles].all(axis=1)]
        # The vertices that are left over move to the origin, where they do not widen the bounds.
        return replace(square, positions=square.positions * is_inside[:, None], triangles=triangles)

    def height(self, x: Floats, z: Floats) -> Floats:
        """Of the mesh, which is smoother than the relief that it samples."""
        u, v = to_map(x, z)
        return looked_up(self._points[..., 1], u * CELLS / (CELLS + 1), v * CELLS / (CELLS + 1))

    def slope(self, x: Floats, z: Floats) -> Floats:
        """The rise for a metre along X, and for one along Z."""
        here = self.height(x, z)
        return vectors(self.height(x + 1, z) - here, self.height(x, z + 1) - here)

    def patches(self, x: Floats, z: Floats, size: float) -> Floats:
        """Noise of deviation 1, in blobs about `size` across. Each size has a pattern of its own."""
        return looked_up(self._patches, x / (32 * size) + np.sqrt(size), z / (32 * size))

    def beyond_glade(self, x: Floats, z: Floats) -> Floats:
        """The distance from its edge, which is negative inside."""
        return _distance(GLADE, x, z)

    def above_tree_line(self, x: Floats, z: Floats) -> Floats:
        """Negative where trees grow. The line is ragged, and closes before `WOODS_RADIUS`."""
        beyond = np.hypot(x, z) - WOODS_RADIUS + 90 + 40 * np.clip(self.patches(x, z, 130), -2, 2)
        return np.asarray(np.maximum(beyond, self.height(x, z) - 240))

    def _relief(self, x: Floats, z: Floats) -> Floats:
        radius = np.hypot(x, z)
        inland = np.maximum(_distance(LAKE, x, z), -_distance(ISLANDS, x, z))
        inland += self.patches(x, z, 22) * 2.5 * smoothstep(10, 70, radius) + 0.4 * self.patches(x, z, 4)
        bank = 1.3 * np.tanh(inland / 9)
        rolling = np.tanh(0.6 * looked_up(self._rolling, x / 3000, z / 3000))
        hills = 105 * (1 - np.exp(-((np.maximum(inland, 0) / 330) ** 1.5))) * (1 + 0.6 * rolling)
        hills *= smoothstep(0, 160, self.beyond_glade(x, z))
        # Folding noise at 0 makes ridges, and finer ones ride on the high ground.
        ridges, weight = np.zeros_like(x), np.ones_like(x)
        for size in (11000, 4700, 2100, 900):
            ridge = np.exp(-0.7 * np.abs(looked_up(self._crags, x / size + 0.3, z / size)))
            ridges += weight * ridge
            weight *= 0.6 * ridge
        mountains = smoothstep(900, 2200, radius) * (170 + 230 * ridges)
        return np.asarray(bank + (hills + mountains) * smoothstep(RADIUS, 2250, radius))


def from_map(u: Floats, v: Floats) -> tuple[Floats, Floats]:
    """x and z for places on the map, which run from 0 to 1."""
    reach = np.maximum(np.hypot(u - 0.5, v - 0.5), 1e-9)
    scale = RADIUS * np.sinh(2 * ZOOM * reach) / np.sinh(ZOOM) / reach
    return scale * (u - 0.5), scale * (0.5 - v)


def to_map(x: Floats, z: Floats) -> tuple[Floats, Floats]:
    radius = np.maximum(np.hypot(x, z), 1e-9)
    scale = np.arcsinh(radius / RADIUS * np.sinh(ZOOM)) / (2 * ZOOM) / radius
    return 0.5 + scale * x, 0.5 - scale * z


def _distance(discs: Floats, x: Floats, z: Floats) -> Floats:
    return np.asarray(np.min([np.hypot(x - a, z - b) - radius for a, b, radius in discs], axis=0))
