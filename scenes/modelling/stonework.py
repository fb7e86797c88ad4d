"""Columns, arches and balustrades."""

from itertools import pairwise

import numpy as np

from core.scene import Mesh
from core.scene.arrays import Floats
from scenes.modelling.meshes import box, grid, merge, repeated
from scenes.modelling.placing import at
from scenes.modelling.sweeps import arc, lathe, rounded
from scenes.modelling.vectors import vectors


def column(height: float) -> Mesh:
    """A base, a tapering shaft and a bell-shaped capital, without the square blocks of `column_blocks`."""
    base = rounded([(0.2, 0.16), (0.27, 0.17), (0.27, 0.26), (0.18, 0.27), (0.23, 0.34), (0.175, 0.36)], 1)
    shaft = [(0.17, 0.42), (0.168, 0.4 * height), (0.14, height - 0.58)]
    collar = [(0.175, -0.56), (0.175, -0.52), (0.14, -0.5)]
    capital = np.concatenate(
        [collar, rounded([(0.14, -0.46), (0.16, -0.28), (0.27, -0.2), (0.27, -0.12)], 1)]
    )
    return lathe(np.concatenate([base, shaft, capital + np.array([0, height])]), sides=16)


def column_blocks(height: float) -> Mesh:
    """The plinth under a column, and the slab on top of it."""
    return merge(
        box((-0.29, 0, -0.29), (0.29, 0.16, 0.29)), box((-0.3, height - 0.12, -0.3), (0.3, height, 0.3))
    )


def arched_wall(
    width: float, top: float, depth: float, radius: float, spring: float, foot: float = 0
) -> Mesh:
    """A wall along X from `foot` to `top`, with an opening whose round head starts at the height `spring`."""
    head = arc(radius, 180, 0, 17, spring)
    above = vectors(head[:, 0], top)
    left, right = np.array([(-width / 2, -radius), (radius, width / 2)])
    piers = (box((low, foot, -depth / 2), (high, top, depth / 2)) for low, high in (left, right))
    return merge(_slab(head, above, depth), *piers)


def arch_stones(radius: float, spring: float, width: float, depth: float) -> tuple[Mesh, Mesh]:
    """The wedges around an arch, as two alternating sets that can take different colours."""
    edges = np.linspace(180, 0, 16)
    stones = [
        _slab(arc(radius, start, stop, 3, spring), arc(radius + width, start, stop, 3, spring), depth)
        for start, stop in pairwise(edges)
    ]
    return merge(*stones[::2]), merge(*stones[1::2])


def balustrade(length: float) -> Mesh:
    """A rail on balusters along X, with a post at each end."""
    profile = [(0.07, 0.12), (0.03, 0.2), (0.12, 0.32), (0.04, 0.58), (0.035, 0.7), (0.07, 0.8)]
    half = length / 2
    spots = np.linspace(-half, half, round(length / 0.3))[1:-1]
    return merge(
        repeated(lathe(rounded(profile, 1), sides=8), (at(x) for x in spots)),
        box((-half, 0, -0.12), (half, 0.12, 0.12)),
        box((-half, 0.8, -0.13), (half, 0.92, 0.13)),
        repeated(box((-0.18, 0, -0.18), (0.18, 1.05, 0.18)), (at(-half), at(half))),
    )


def _slab(lower: Floats, upper: Floats, depth: float) -> Mesh:
    """The solid between two curves of (x, y) points that run from left to right, open at its two ends."""
    front, back = depth / 2, -depth / 2
    loop = [(lower, front), (upper, front), (upper, back), (lower, back), (lower, front)]
    return grid(np.array([vectors(*curve.T, z) for curve, z in loop]))
