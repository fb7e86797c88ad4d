"""Affine transforms, as 4×4 matrices that multiply column vectors."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from core.scene.arrays import Floats, Vector
from core.scene.checks import LARGEST, ROUNDING, check_values


def compose(translation: ArrayLike, rotation: Floats, scale: ArrayLike) -> Floats:
    """Scale, then rotate by a 3×3 matrix, then translate. Stacks of the three give a stack of transforms."""
    matrix = np.zeros((*rotation.shape[:-2], 4, 4))
    matrix[..., :3, :3] = rotation * np.expand_dims(scale, -2)
    matrix[..., :3, 3] = translation
    matrix[..., 3, 3] = 1
    return matrix


def translation(offset: ArrayLike) -> Floats:
    return compose(offset, np.eye(3), np.ones(3))


def scaling(factors: ArrayLike) -> Floats:
    """Give the transform that scales by one factor, or by one for each axis."""
    return compose(np.zeros(3), np.eye(3), np.broadcast_to(factors, 3))


def decompose(transform: Floats) -> tuple[Floats, Floats, Floats]:
    """Undo `compose`, also for a stack. A mirror goes to the x scale, and shear to the rotation."""
    linear = transform[..., :3, :3]
    scale = np.linalg.norm(linear, axis=-2)
    scale[..., 0] *= np.where(np.linalg.det(linear) < 0, -1, 1)
    by_column = np.expand_dims(scale, -2)
    rotation = np.where(by_column != 0, linear / np.where(by_column != 0, by_column, 1), np.eye(3))
    return transform[..., :3, 3].copy(), rotation, scale


def transform_points(points: Floats, transform: Floats) -> Floats:
    return np.asarray(points @ transform[:3, :3].T + transform[:3, 3])


def normalized(vectors: Floats) -> Floats:
    """Scale vectors, which lie along the last axis, to unit length. A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))


def with_volume(transform: Floats) -> Floats | None:
    """Give a transform that an object can have, or None if it leaves no surface.

    One that flattens gets the least thickness that float32 can tell from none.
    """
    check_values("an animated transform", transform)
    transform[3] = 0, 0, 0, 1  # Rounding must not make it projective.
    if is_invertible(transform):
        return transform
    left, scales, right = np.linalg.svd(transform[:3, :3])
    least = ROUNDING * scales[0]
    thickened = transform.copy()
    thickened[:3, :3] = left * np.maximum(scales, least) @ right
    return thickened if scales[1] > least and is_invertible(thickened) else None


def euler_rotation(degrees: Sequence[float]) -> Floats:
    """Give Rx · Ry · Rz, which turns about Z first."""
    (cx, cy, cz), (sx, sy, sz) = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    about_x = np.array([(1, 0, 0), (0, cx, -sx), (0, sx, cx)])
    about_y = np.array([(cy, 0, sy), (0, 1, 0), (-sy, 0, cy)])
    about_z = np.array([(cz, -sz, 0), (sz, cz, 0), (0, 0, 1)])
    return np.asarray(about_x @ about_y @ about_z)


def axis_rotation(axis: Floats, radians: float) -> Floats:
    """Give the matrix of a right-handed turn about a unit axis."""
    return quaternion_rotation([*(math.sin(radians / 2) * axis), math.cos(radians / 2)])


def quaternion_rotation(quaternion: ArrayLike) -> Floats:
    """Give the matrix of (x, y, z, w), or of each in a stack. It is normalised, as files round numbers."""
    x, y, z, w = np.moveaxis(normalized(np.asarray(quaternion, float)), -1, 0)
    rows = [
        (1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
        (2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
        (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
    ]
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))


def quaternion_of(rotation: Floats) -> Floats:
    """Undo `quaternion_rotation`, also for a stack. It is the nearest one (Bar-Itzhack 2000)."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(rotation, (-2, -1), (0, 1))
    rows = [
        (xx - yy - zz, xy + yx, xz + zx, zy - yz),
        (xy + yx, yy - xx - zz, yz + zy, xz - zx),
        (xz + zx, yz + zy, zz - xx - yy, yx - xy),
        (zy - yz, xz - zx, yx - xy, xx + yy + zz),
    ]
    _, vectors = np.linalg.eigh(np.moveaxis(np.array(rows), (0, 1), (-2, -1)))
    return np.asarray(vectors[..., -1] * np.copysign(1, vectors[..., 3:, -1]))


def uv_transform(offset: Sequence[float], radians: float, scale: Sequence[float]) -> tuple[Vector, Vector]:
    """Give the two rows that scale UVs, turn them and move them, as KHR_texture_transform does.

    The turn is counter-clockwise in the image, where v points down.
    """
    cos, sin = math.cos(radians), math.sin(radians)
    return (cos * scale[0], sin * scale[1], offset[0]), (-sin * scale[0], cos * scale[1], offset[1])


def is_invertible(transform: Floats) -> bool:
    """Whether the axes still span a volume, whatever their lengths are."""
    # This runs for every object, and plain floats are faster here.
    (a, d, g, _), (b, e, h, _), (c, f, i, _), _ = transform.tolist()
    volume: float = abs(a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g))
    lengths = math.hypot(a, b, c), math.hypot(d, e, f), math.hypot(g, h, i)
    return min(lengths) > 1 / LARGEST and volume > 1e-12 * math.prod(lengths)
