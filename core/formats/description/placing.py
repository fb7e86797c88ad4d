"""The transforms that both formats spell out, as 4×4 matrices."""

import math

import numpy as np

from core.errors import SceneError
from core.scene.arrays import Floats
from core.scene.transforms import axis_rotation, compose, is_invertible


def rotation(degrees: float, axis: Floats) -> Floats:
    if not degrees:
        return np.eye(4)
    turn = axis_rotation(unit(axis, "the axis of a rotation"), math.radians(degrees))
    return compose(np.zeros(3), turn, np.ones(3))


def looking_at(eye: Floats, target: Floats, up: Floats | None = None) -> Floats:
    """Give the rotation and translation that put the origin at the eye, and turn +z to the target."""
    forward = unit(target - eye, "the direction to look in")
    if up is None:
        up = np.eye(3)[abs(forward).argmin()]
    side = unit(np.cross(up, forward), "the part of the up direction that is across the view")
    return compose(eye, np.column_stack([side, np.cross(forward, side), forward]), np.ones(3))


def affine(matrix: Floats) -> Floats:
    if matrix[3, :3].any() or not matrix[3, 3]:
        raise SceneError("a transform must be affine, with a last row of (0, 0, 0, 1)")
    return np.asarray(matrix / matrix[3, 3])


def inverse(transform: Floats) -> Floats:
    if not is_invertible(transform):
        raise SceneError("the transform has a scale of zero")
    result = np.eye(4)
    result[:3, :3] = np.linalg.inv(transform[:3, :3])
    result[:3, 3] = -result[:3, :3] @ transform[:3, 3]
    return result


def mirrors(transform: Floats) -> bool:
    return bool(np.linalg.det(transform[:3, :3]) < 0)


def unit(vector: Floats, what: str) -> Floats:
    if not 0 < (length := math.hypot(*vector)) < math.inf:
        raise SceneError(f"{what} must not be zero")
    return vector / length
