"""The geometry of equirectangular (latitude-longitude) images.

A direction d lies at u = 0.5 + atan2(dz, dx) / 2π from the left, and v = acos(dy) / π from the top.
"""

import numpy as np

from core.scene.arrays import Floats


def polar_angles(height: int) -> Floats:
    """Give the angle from +Y to the middle of each row."""
    return (np.arange(height) + 0.5) * (np.pi / height)


def solid_angles(height: int, width: int) -> Floats:
    """Give the solid angle of one texel in each row."""
    edges = np.cos(np.linspace(0, np.pi, height + 1))
    return np.asarray((edges[:-1] - edges[1:]) * (2 * np.pi / width))


def cosines_to(direction: Floats, height: int, width: int) -> Floats:
    """Give the cosine between a unit vector and the middle of each texel, as height × width."""
    x, y, z = direction
    theta = polar_angles(height)[:, None]
    phi = ((np.arange(width) + 0.5) / width - 0.5) * (2 * np.pi)
    return np.asarray(np.sin(theta) * (x * np.cos(phi) + z * np.sin(phi)) + np.cos(theta) * y)
