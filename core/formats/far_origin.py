"""Models at map or Earth coordinates. Kernels work in 32 bits, which there resolve only half a metre."""

import math

import numpy as np

from core.scene.arrays import Floats
from core.scene.transforms import translation

# A model is far if its distance from the origin is this many times its size,
FAR_RATIO = 4096
# or this many times, at a distance at which 32 bits no longer resolve a millimetre.
MAP_RATIO = 16
MAP_DISTANCE = 2**14


def far_origin(low: Floats, high: Floats) -> Floats:
    """Give a round point near a box that is far from the origin. For any other box it is zero."""
    center, size = (low + high) / 2, math.dist(low, high)
    distance = math.hypot(*center)
    if not 0 < size * (MAP_RATIO if distance > MAP_DISTANCE else FAR_RATIO) < distance < math.inf:
        return np.zeros(3)
    step = 10.0 ** math.floor(math.log10(size))
    return np.asarray(np.rint(center / step) * step)


def near_origin(positions: Floats) -> tuple[Floats, Floats]:
    """Give 64-bit positions that 32 bits can hold, and the transform that puts them back."""
    if positions.dtype != np.float64 or not len(positions):
        return positions, np.eye(4)
    by_axis = np.ascontiguousarray(positions.T)
    origin = far_origin(np.fmin.reduce(by_axis, axis=1), np.fmax.reduce(by_axis, axis=1))
    return (positions - origin if origin.any() else positions), translation(origin)
