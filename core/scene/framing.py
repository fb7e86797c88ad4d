"""A camera for a model that has none."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from core.scene.arrays import Floats, as_vector
from core.scene.camera import Camera
from core.scene.shapes import Mesh, SceneObject, rough_boxes_of
from core.scene.subject import SAMPLED_FACES, SAMPLED_OBJECTS, face_boxes, subject_bounds

VIEWPOINT = (0.35, 0.3, 1.0)  # In front, where glTF models face, and far enough aside to show their depth.
FILL = 0.9  # How much of the image's width or height the box may span.
CLOSE_FOV = 28.0  # From the viewpoint, this leaves the horizon just out of the image.
CLOSE_FILL = 0.8
MIN_BOX_SHARE = 0.75


def frame_box(low: Floats, high: Floats, aspect: float) -> Camera:
    """Make the camera that looks at the centre of a box, from as near as shows all of it."""
    return _frame_boxes(np.array([(low, high)]), (low + high) / 2, aspect, Camera.fov_y, FILL)


def frame_closely(objects: Sequence[SceneObject], aspect: float) -> Camera:
    """Make a product photographer's camera: a longer lens, which the subject's own outline fills."""
    low, high = subject_bounds(objects)
    return _frame_boxes(outline_boxes(objects, low, high), (low + high) / 2, aspect, CLOSE_FOV, CLOSE_FILL)


def outline_boxes(objects: Sequence[SceneObject], low: Floats, high: Floats) -> Floats:
    """Give small boxes that follow the shape of the subject with those bounds."""
    boxes = np.array([(low, high)])
    if 0 < len(objects) <= SAMPLED_OBJECTS:
        faces = sum(len(placed.shape.triangles) for placed in objects if isinstance(placed.shape, Mesh))
        stride = max(math.ceil(faces / SAMPLED_FACES), 1)
        sampled = _within(low, high, np.concatenate([face_boxes(placed, stride) for placed in objects]))
        # The sample may lack the outermost faces, so most of the subject's box must fit anyway.
        margin = (1 - MIN_BOX_SHARE) * (high - low) / 2
        boxes = np.r_[sampled, [(low + margin, high - margin)]]
    elif objects:
        boxes = _within(low, high, np.stack(rough_boxes_of(objects), axis=1))
    return boxes


def box_corners(boxes: Floats) -> Floats:
    sides = np.array(list(itertools.product((0, 1), repeat=3)))
    return boxes[:, sides, range(3)].reshape(-1, 3)


def _within(low: Floats, high: Floats, boxes: Floats) -> Floats:
    """Clip boxes to the subject's, and drop those that lie outside it, as a floor does."""
    reaches_in = ((boxes[:, 0] <= high) & (boxes[:, 1] >= low)).all(axis=1)
    return np.asarray(boxes[reaches_in].clip(low, high))


def _frame_boxes(boxes: Floats, middle: Floats, aspect: float, fov_y: float, fill: float) -> Camera:
    right, up, forward = Camera(eye=VIEWPOINT, look_at=(0.0, 0.0, 0.0)).basis()
    corners = box_corners(boxes) - middle
    slope = fill * math.tan(math.radians(fov_y) / 2)
    # The depth at which each corner just fits, less how far it lies behind the middle.
    depths = np.maximum(np.abs(corners @ right) / aspect, np.abs(corners @ up)) / slope
    distance = (depths - corners @ forward).max() or 1.0
    return Camera(eye=as_vector(middle - distance * forward), look_at=as_vector(middle), fov_y=fov_y)
