"""A transform as the numbers that people think in, and the point that it turns about."""

import math
from dataclasses import dataclass

import numpy as np

from core.scene.arrays import Floats, Vector, as_vector
from core.scene.transforms import compose, euler_rotation

FAR_OUTSIDE = 0.1  # Of the diagonal of an object's box.


@dataclass(frozen=True, eq=False)
class Placement:
    """Scale, then shear, then rotate, then translate. Every invertible affine transform has this form."""

    position: Vector
    angles: Vector  # Degrees, as `euler_rotation` takes them.
    scale: Vector  # A mirror makes one of them negative.
    shear: Floats  # Upper triangular, with ones on the diagonal.

    @staticmethod
    def of(transform: Floats) -> "Placement":
        rotation, rest = _split(transform[:3, :3])
        scale = np.diag(rest)
        return Placement(as_vector(transform[:3, 3]), _angles(rotation), as_vector(scale), rest / scale)

    @property
    def is_sheared(self) -> bool:
        return not np.allclose(self.shear, np.eye(3), atol=1e-4)

    def transform(self) -> Floats:
        return compose(self.position, euler_rotation(self.angles) @ self.shear, self.scale)


def axes_of(transform: Floats) -> Floats:
    """Its rotation, without scale, shear or mirror."""
    return _split(transform[:3, :3])[0]


def axes_along(direction: Vector) -> Floats:
    """A rotation that turns -Z to `direction`, and keeps X level."""
    bearing = math.radians(height_and_bearing(direction)[1])
    back = -np.array(direction) / math.hypot(*direction)
    right = np.array([math.cos(bearing), 0, -math.sin(bearing)])
    return np.column_stack([right, np.cross(back, right), back])


def height_and_bearing(direction: Vector) -> tuple[float, float]:
    """Where light that travels in `direction` comes from: degrees above the level, and from +Z towards +X."""
    x, y, z = (0.0 - component for component in direction)
    return math.degrees(math.atan2(y, math.hypot(x, z))), math.degrees(math.atan2(x, z))


def direction_from(height: float, bearing: float) -> Vector:
    """The inverse of `height_and_bearing`."""
    up, around = math.radians(height), math.radians(bearing)
    return -math.cos(up) * math.sin(around), -math.sin(up), -math.cos(up) * math.cos(around)


def pivot_in(box: Floats, origin: Floats) -> Floats:
    """The origin of what is in a box, or the box's centre if the origin lies far outside it."""
    low, high = box
    is_near = math.dist(np.clip(origin, low, high), origin) <= FAR_OUTSIDE * math.dist(low, high)
    return origin if is_near else (low + high) / 2


def _split(linear: Floats) -> tuple[Floats, Floats]:
    """A rotation and an upper triangle. A mirror goes to the axis that leaves the least rotation."""
    rotation, rest = np.linalg.qr(linear.astype(float))
    signs = np.sign(np.diag(rest))
    if np.linalg.det(rotation * signs) < 0:
        signs[np.argmin(np.diag(rotation) * signs)] *= -1
    return rotation * signs, signs[:, None] * rest


def _angles(rotation: Floats) -> Vector:
    level = math.hypot(rotation[0, 0], rotation[0, 1])
    y = math.atan2(rotation[0, 2], level)
    if level > 1e-7:
        x, z = math.atan2(-rotation[1, 2], rotation[2, 2]), math.atan2(-rotation[0, 1], rotation[0, 0])
    else:  # Gimbal lock: X and Z turn about the same line.
        x, z = math.atan2(rotation[2, 1], rotation[1, 1]), 0.0
    return as_vector(np.degrees([x, y, z]).round(10) + 0.0)  # Adding zero turns -0 into 0.
