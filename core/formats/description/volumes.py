"""Media, and how they come to fill an object."""

import math
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from core.formats.description.placing import inverse
from core.formats.description.shaders import SurfaceShader
from core.formats.notes import Notes
from core.scene import DensityGrid, Medium
from core.scene.arrays import Floats, as_vector
from core.scene.medium import MAX_ANISOTROPY
from core.scene.transforms import scaling, transform_points, translation

MAX_RESAMPLED_VOXELS = 2**23
SAME_BOX = 0.02  # As a share of its side. Files often leave a small gap between a grid and its boundary.


@dataclass(frozen=True, eq=False)
class Volume:
    medium: Medium
    grid_to_world: Floats  # From the unit cube that its grid fills. There is no matter outside that.


def mean_cosine(g: float) -> float:
    return min(max(g, -MAX_ANISOTROPY), MAX_ANISOTROPY)


def filled(
    shader: SurfaceShader, volume: Volume, box: Floats, transform: Floats, notes: Notes
) -> SurfaceShader:
    """Give the shader of an object with a medium inside. `box` is around its shape, in object space."""
    medium = volume.medium
    if medium.grid:
        box_to_world = transform @ translation(box[0]) @ scaling(box[1] - box[0])
        grid = _fitted(medium.grid, inverse(volume.grid_to_world) @ box_to_world, notes)
        return shader.with_constants(medium=replace(medium, grid=grid))
    absorption = medium.density * np.array(medium.sigma_a)
    if shader.is_surfaceless or any(medium.sigma_s) or medium.glows:
        return shader.with_constants(medium=medium)
    if not absorption.any():
        return shader
    # Glass absorbs by itself, which is cheaper than a medium.
    distance = float(1 / absorption.max())
    color = as_vector(np.exp(-absorption * distance))
    return shader.with_constants(attenuation_distance=distance, attenuation_color=color)


def _fitted(grid: DensityGrid, box_to_grid: Floats, notes: Notes) -> DensityGrid:
    """Give the grid that fills an object's box, as Wavelight's do. Both spaces are unit cubes."""
    if abs(box_to_grid - np.eye(4)).max() <= SAME_BOX:
        return grid
    notes.approximate("density grids, which are resampled to the boxes of their objects")
    sizes = np.array(grid.values.shape[::-1])
    counts = np.linalg.norm(box_to_grid[:3, :3] * sizes[:, None], axis=0)
    counts = np.nan_to_num(counts).clip(32, 1024)
    counts *= min(MAX_RESAMPLED_VOXELS / math.prod(counts), 1) ** (1 / 3)
    x, y, z = ((np.arange(count) + 0.5) / count for count in counts.round())
    layers = (np.stack(np.broadcast_arrays(x, y[:, None], height), axis=-1) for height in z)
    values = [_trilinear(grid.values, transform_points(layer, box_to_grid)) for layer in layers]
    return DensityGrid(np.array(values, np.float32))


def _trilinear(values: Floats, points: Floats) -> Floats:
    sizes = np.array(values.shape[::-1])
    voxels = np.nan_to_num(points * sizes - 0.5).clip(0, sizes - 1)
    low = voxels.astype(int)
    total = np.zeros(points.shape[:-1])
    for corner in product((0, 1), repeat=3):
        x, y, z = np.moveaxis(np.minimum(low + corner, sizes - 1), -1, 0)
        total += values[z, y, x] * np.where(corner, voxels - low, 1 - (voxels - low)).prod(axis=-1)
    return np.where((abs(points - 0.5) <= 0.5).all(axis=-1), total, 0)
