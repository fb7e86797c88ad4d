"""A camera for a model that has none, and a subject for a file's camera."""

import itertools
import math

import numpy as np

from core.scene.arrays import Floats, as_vector
from core.scene.camera import Camera

VIEWPOINT = (0.35, 0.3, 1.0)  # In front, where glTF models face, and far enough aside to show their depth.
FILL = 0.9  # How much of the image's width or height the box may span.


def frame_box(low: Floats, high: Floats, aspect: float) -> Camera:
    """Make the camera that looks at the centre of a box, from as near as shows all of it."""
    right, up, forward = Camera(eye=VIEWPOINT, look_at=(0.0, 0.0, 0.0)).basis()
    middle = (low + high) / 2
    corners = np.array(list(itertools.product(*zip(low, high, strict=True)))) - middle
    slope = FILL * math.tan(math.radians(Camera.fov_y) / 2)
    # The depth at which each corner just fits, less how far it lies behind the middle.
    depths = np.maximum(np.abs(corners @ right) / aspect, np.abs(corners @ up)) / slope
    distance = (depths - corners @ forward).max() or 1.0
    return Camera(eye=as_vector(middle - distance * forward), look_at=as_vector(middle))


def subject_distance(eye: Floats, forward: Floats, bounds: tuple[Floats, Floats]) -> float:
    """Give the depth of a model's middle. Files have no point to look at, but orbiting needs one.

    A camera inside a room may have that behind it, so it looks at least a part of the model's size ahead.
    """
    low, high = bounds
    return max(float(((low + high) / 2 - eye) @ forward), math.dist(low, high) / 8) or 1.0
