"""Thousands of copies of a small mesh, made at once and merged into one."""

import numpy as np
from numpy.typing import ArrayLike

from core.scene import Mesh
from core.scene.arrays import Floats
from scenes.modelling.vectors import random_directions, unit

# The cheapest solid that passes for a ball. Its corners are 1 from the origin.
OCTAHEDRON = Mesh(
    np.vstack([np.eye(3), -np.eye(3)]),
    np.array([(0, 1, 2), (2, 1, 3), (3, 1, 5), (5, 1, 0), (2, 4, 0), (3, 4, 2), (5, 4, 3), (0, 4, 5)]),
)


def scattered(mesh: Mesh, spots: Floats, scale: ArrayLike = 1, axes: Floats | None = None) -> Mesh:
    """A copy at each of `spots`, scaled along X, Y and Z, which then turn into the rows of `axes`.

    `scale` broadcasts against `spots`, and `axes` has a 3×3 matrix for each.
    """
    scales = np.broadcast_to(scale, spots.shape).reshape(-1, 1, 3)
    turns = np.eye(3) if axes is None else axes.reshape(-1, 3, 3)
    positions = ((mesh.positions * scales) @ turns + spots.reshape(-1, 1, 3)).reshape(-1, 3)
    starts = np.arange(0, len(positions), len(mesh.positions))
    return Mesh(
        positions,
        (starts[:, None, None] + mesh.triangles).reshape(-1, 3),
        None if mesh.normals is None else unit((mesh.normals / scales) @ turns).reshape(-1, 3),
        None if mesh.uvs is None else np.tile(mesh.uvs, (len(starts), 1)),
    )


def pointing(rng: np.random.Generator, directions: Floats) -> Floats:
    """Axes for `scattered` that turn Y towards each direction, with a random spin about it."""
    y = unit(directions)
    x = unit(np.cross(y, random_directions(rng, *y.shape[:-1])))
    return np.stack([x, y, np.cross(x, y)], axis=-2)
