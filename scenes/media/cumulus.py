"""The densities of a fair-weather cloud: billows upon billows, over a flat base."""

import numpy as np

from core.scene.arrays import Floats
from scenes.modelling.noise import fractal_volume, smoothstep
from scenes.modelling.vectors import random_directions

VOXELS = np.array([192, 120, 144])  # Along x, y and z. All lengths here are in voxels.
BASE = 10.0  # The height at which rising air condenses.
EDGE = 1.5  # The depth over which the cloud reaches its full density.
MARGIN = 6.0  # How far outside its balls noise can take the cloud.
BILLOWS = (18, 10)  # How many grow on each billow of the generation before.


def cumulus(rng: np.random.Generator) -> Floats:
    """From 0 to 1, indexed by z, y and x. Its box is 8 × 5 × 6."""
    depth = np.full(VOXELS[::-1], -MARGIN, np.float32)
    centres, radii = _towers(rng)
    _carve(depth, centres, radii)
    for count in BILLOWS:
        centres, radii = _billows(rng, centres, radii, count)
        _carve(depth, centres, radii)
    noise = fractal_volume(rng, depth.shape, 16, falloff=2.2)
    fraying = (MARGIN - EDGE) * np.tanh(0.45 * noise)
    heights = np.arange(VOXELS[1], dtype=np.float32)[:, None] + fraying / 2
    return smoothstep(-EDGE, EDGE, depth + fraying) * smoothstep(BASE - 5, BASE + 5, heights)


def _towers(rng: np.random.Generator) -> tuple[Floats, Floats]:
    """A wide ring of low balls, and a stack of larger ones that leans."""
    angles = np.linspace(0, 2 * np.pi, 11, endpoint=False) + rng.uniform(0, 0.4, 11)
    reach = rng.uniform(0.65, 1, 11)
    ring = np.column_stack(
        [58 * reach * np.cos(angles), rng.uniform(16, 26, 11), 38 * reach * np.sin(angles)]
    )
    stack = np.array([(-22, 34, 0), (22, 32, 0), (-6, 56, 4), (26, 52, -6), (-14, 78, 0)])
    centres = np.concatenate([ring, stack + rng.uniform(-4, 4, stack.shape)]) + VOXELS * (0.5, 0, 0.5)
    return centres, np.concatenate([rng.uniform(12, 18, 11), (28, 26, 24, 17, 19)])


def _billows(rng: np.random.Generator, centres: Floats, radii: Floats, count: int) -> tuple[Floats, Floats]:
    """Smaller balls, half sunk into each of these."""
    offsets = 0.85 * radii[:, None, None] * random_directions(rng, len(radii), count)
    sizes = radii[:, None] * rng.uniform(0.28, 0.5, (len(radii), count))
    return (centres[:, None] + offsets).reshape(-1, 3), sizes.ravel()


def _carve(depth: Floats, centres: Floats, radii: Floats) -> None:
    """Raise each voxel to its depth in these balls. One that the box would cut is left out."""
    lows = np.floor(centres - radii[:, None] - MARGIN).astype(int)
    highs = np.ceil(centres + radii[:, None] + MARGIN).astype(int)
    lows[:, 1] = lows[:, 1].clip(0)  # The base cuts them anyway.
    fits = ((lows >= 0) & (lows < highs) & (highs < VOXELS)).all(axis=1)
    for centre, radius, low, high in zip(centres[fits], radii[fits], lows[fits], highs[fits], strict=True):
        x, y, z = (np.arange(low[axis], high[axis]) - centre[axis] for axis in range(3))
        window = depth[low[2] : high[2], low[1] : high[1], low[0] : high[0]]
        np.maximum(window, radius - np.sqrt(x**2 + y[:, None] ** 2 + z[:, None, None] ** 2), out=window)
