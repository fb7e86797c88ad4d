"""Affine transforms, as 4×4 matrices that multiply column vectors."""

import math
from collections.abc import Sequence

import numpy as np

from core.scene.arrays import Floats
from core.scene.checks import LARGEST


def compose(translation: Sequence[float], rotation: Floats, scale: Sequence[float]) -> Floats:
    """Scale, then rotate by a 3×3 matrix, then translate."""
    matrix = np.eye(4)
    matrix[:3, :3] = rotation * scale
    matrix[:3, 3] = translation
    return matrix


def euler_rotation(degrees: Sequence[float]) -> Floats:
    """Rx · Ry · Rz, which turns about Z first."""
    (cx, cy, cz), (sx, sy, sz) = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    about_x = np.array([(1, 0, 0), (0, cx, -sx), (0, sx, cx)])
    about_y = np.array([(cy, 0, sy), (0, 1, 0), (-sy, 0, cy)])
    about_z = np.array([(cz, -sz, 0), (sz, cz, 0), (0, 0, 1)])
    return np.asarray(about_x @ about_y @ about_z)


def quaternion_rotation(quaternion: Sequence[float]) -> Floats:
    """The rotation of (x, y, z, w). Files round their numbers, so it is normalised first."""
    length = math.hypot(*quaternion) or 1.0
    x, y, z, w = (component / length for component in quaternion)
    return np.array(
        [
            (1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
            (2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
            (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
        ]
    )


def is_invertible(transform: Floats) -> bool:
    """Whether the axes still span a volume, whatever their lengths are."""
    axes = transform[:3, :3].T.tolist()  # This runs for every object, and plain floats are faster here.
    (a, b, c), (d, e, f), (g, h, i) = axes
    volume: float = abs(a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g))
    lengths = [math.hypot(*axis) for axis in axes]
    return min(lengths) > 1 / LARGEST and volume > 1e-12 * math.prod(lengths)
