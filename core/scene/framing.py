"""A camera for a model that has none, and a subject and a near plane for a file's camera."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.scene.arrays import Floats, Integers, as_vector
from core.scene.camera import Camera
from core.scene.enclosure import faces_around
from core.scene.shapes import Mesh, SceneObject, bounds_of, rough_boxes_of

VIEWPOINT = (0.35, 0.3, 1.0)  # In front, where glTF models face, and far enough aside to show their depth.
FILL = 0.9  # How much of the image's width or height the box may span.
CLOSE_FOV = 28.0  # From the viewpoint, this leaves the horizon just out of the image.
CLOSE_FILL = 0.8
MIN_BOX_SHARE = 0.75

FLAT = 0.02  # The height of a ground, over its width.
HUGE_GROUND = 8  # A ground that is this many times as wide as what stands on it is not the subject.
STRAY_GAP = 4  # A lesser part is stray if it is this many times the subject's size away.
STRAY_SHARE = 0.1  # A part is lesser with this share of the faces, or with half the size and no more faces.
MAX_STRAYS = 32
SAMPLED_OBJECTS, SAMPLED_FACES = 256, 2**15  # With few objects, a stray part may be within a mesh.
WIDEST_VIEW = 3.0  # The aspect of any image that a camera may be used for.


def frame_box(low: Floats, high: Floats, aspect: float) -> Camera:
    """Make the camera that looks at the centre of a box, from as near as shows all of it."""
    return _frame_boxes(np.array([(low, high)]), (low + high) / 2, aspect, Camera.fov_y, FILL)


def frame_closely(objects: Sequence[SceneObject], aspect: float) -> Camera:
    """Make a product photographer's camera: a longer lens, which the subject's own outline fills."""
    low, high = subject_bounds(objects)
    boxes = np.array([(low, high)])
    if 0 < len(objects) <= SAMPLED_OBJECTS:
        faces = sum(len(placed.shape.triangles) for placed in objects if isinstance(placed.shape, Mesh))
        stride = max(math.ceil(faces / SAMPLED_FACES), 1)
        sampled = np.concatenate([_face_boxes(placed, stride) for placed in objects]).clip(low, high)
        # The sample may lack the outermost faces, so most of the subject's box must fit anyway.
        margin = (1 - MIN_BOX_SHARE) * (high - low) / 2
        boxes = np.r_[sampled, [(low + margin, high - margin)]]
    elif objects:
        boxes = np.stack(rough_boxes_of(objects), axis=1).clip(low, high)
    return _frame_boxes(boxes, (low + high) / 2, aspect, CLOSE_FOV, CLOSE_FILL)


def _frame_boxes(boxes: Floats, middle: Floats, aspect: float, fov_y: float, fill: float) -> Camera:
    right, up, forward = Camera(eye=VIEWPOINT, look_at=(0.0, 0.0, 0.0)).basis()
    sides = np.array(list(itertools.product((0, 1), repeat=3)))
    corners = boxes[:, sides, range(3)].reshape(-1, 3) - middle
    slope = fill * math.tan(math.radians(fov_y) / 2)
    # The depth at which each corner just fits, less how far it lies behind the middle.
    depths = np.maximum(np.abs(corners @ right) / aspect, np.abs(corners @ up)) / slope
    distance = (depths - corners @ forward).max() or 1.0
    return Camera(eye=as_vector(middle - distance * forward), look_at=as_vector(middle), fov_y=fov_y)


def subject_distance(eye: Floats, forward: Floats, bounds: tuple[Floats, Floats]) -> float:
    """Give the depth of a model's middle. Files have no point to look at, but orbiting needs one.

    A camera inside a room may have that behind it, so it looks at least a part of the model's size ahead.
    """
    low, high = bounds
    return max(float(((low + high) / 2 - eye) @ forward), math.dist(low, high) / 8) or 1.0


def subject_bounds(objects: Sequence[SceneObject]) -> tuple[Floats, Floats]:
    """Give the box around what a model is of: all but a backdrop, a huge ground and stray parts."""
    objects = [placed for placed in objects if not placed.material.is_backdrop] or objects
    if not objects:
        return bounds_of(objects)
    boxes = np.stack(rough_boxes_of(objects), axis=1)
    faces = np.array([len(o.shape.triangles) if isinstance(o.shape, Mesh) else 1 for o in objects])
    kept = _without_strays(boxes, faces, _without_ground(boxes, faces))
    objects = [objects[index] for index in kept]

    if len(objects) <= SAMPLED_OBJECTS:
        stride = math.ceil(faces[kept].sum() / SAMPLED_FACES)
        boxes = np.concatenate([_face_boxes(placed, stride) for placed in objects])
        kept = _without_strays(boxes, np.ones(len(boxes), int), np.arange(len(boxes)))
        if len(kept) < len(boxes) or STRAY_GAP * _size(boxes) < math.dist(*bounds_of(objects)):
            return boxes[kept, 0].min(axis=0), boxes[kept, 1].max(axis=0)
    return bounds_of(objects)


def _face_boxes(placed: SceneObject, stride: int) -> Floats:
    if not isinstance(placed.shape, Mesh):
        return np.array([placed.bounds()])
    corners = placed.shape.positions[placed.shape.triangles[::stride]] @ placed.transform[:3, :3].T
    return np.asarray(np.stack([corners.min(axis=1), corners.max(axis=1)], axis=1) + placed.transform[:3, 3])


def _size(boxes: Floats) -> float:
    return math.dist(boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0))


def _without_ground(boxes: Floats, faces: Integers) -> Integers:
    """Give the indices of the boxes that remain."""
    sides = boxes[:, 1] - boxes[:, 0]
    is_flat = sides[:, 1] <= FLAT * sides[:, ::2].min(axis=1)
    if is_flat.any() and not is_flat.all():
        standing = boxes[_without_strays(boxes, faces, np.flatnonzero(~is_flat))]
        low, high, size = standing[:, 0].min(axis=0), standing[:, 1].max(axis=0), _size(standing)
        is_ground = is_flat & (boxes[:, 0, 1] < (low[1] + high[1]) / 2)
        if is_ground.any() and _size(boxes[is_ground]) > HUGE_GROUND * size:
            is_close = ((boxes[:, 0] > low - size) & (boxes[:, 1] < high + size)).all(axis=1)
            return np.flatnonzero(~is_ground | is_close)
    return np.arange(len(boxes))


def _without_strays(boxes: Floats, faces: Integers, kept: Integers) -> Integers:
    """Give those of the indices `kept` that remain, once no wide gap has a lesser part on one side."""
    for _ in range(MAX_STRAYS):
        sides = (side for axis in range(3) for side in _beside_widest_gap(boxes, kept, axis))
        subject = next((side[0] for side in sides if _outweighs(boxes, faces, *side)), None)
        if subject is None:
            break
        kept = np.sort(subject)
    return kept


def _beside_widest_gap(boxes: Floats, kept: Integers, axis: int) -> list[tuple[Integers, Integers, float]]:
    """Give the boxes on one side, those on the other and the gap's width, both ways round."""
    order = kept[np.argsort(boxes[kept, 0, axis])]
    gaps = boxes[order[1:], 0, axis] - np.maximum.accumulate(boxes[order[:-1], 1, axis])
    if gaps.max(initial=0) <= 0:
        return []
    before, after = np.split(order, [gaps.argmax() + 1])
    return [(before, after, gaps.max()), (after, before, gaps.max())]


def _outweighs(boxes: Floats, faces: Integers, main: Integers, other: Integers, gap: float) -> bool:
    """Other strays may still be with the subject, so its size is that of the bulk of its faces."""
    share = faces[other].sum() / faces[main].sum()
    if share > 1:
        return False
    size = _size(boxes[main])
    if share > STRAY_SHARE:
        return bool(_size(boxes[other]) < size / 2 and gap > STRAY_GAP * size)
    distances = np.linalg.norm(boxes[main].mean(axis=1) - np.median(boxes[main].mean(axis=1), axis=0), axis=1)
    nearest = main[np.argsort(distances)]
    bulk = nearest[: np.searchsorted(np.cumsum(faces[nearest]), (1 - STRAY_SHARE) * faces[main].sum()) + 1]
    return bool(gap > STRAY_GAP * _size(boxes[bulk]) > 0 and _size(boxes[other]) < gap)


def without_idle_near_planes(cameras: Sequence[Camera], objects: Sequence[SceneObject]) -> tuple[Camera, ...]:
    """A rasteriser needs a near plane, so every file states one. Keep those that may hide something."""
    if not any(camera.near for camera in cameras):
        return tuple(cameras)
    boxes = rough_boxes_of(objects) if objects else (np.empty((0, 3)), np.empty((0, 3)))
    return tuple(c if c.near and _clips(c, objects, *boxes) else replace(c, near=0.0) for c in cameras)


def _clips(camera: Camera, objects: Sequence[SceneObject], lows: Floats, highs: Floats) -> bool:
    """Whether a face may reach into the box around the part of the view that is before the near plane."""
    basis = np.array(camera.basis())
    height = camera.half_height * (1 if camera.view_height else camera.near)
    half = np.array([(camera.aspect or WIDEST_VIEW) * height, height, camera.near / 2])
    half[:2] += 2 * height * np.abs(camera.shift)
    center = camera.eye + half[2] * basis[2]
    reach = half @ abs(basis)
    for index in np.flatnonzero(((lows <= center + reach) & (highs >= center - reach)).all(axis=1)).tolist():
        if not isinstance(objects[index].shape, Mesh):
            return True
        for corners in faces_around(objects[index], center):
            # The box's axes, or the face's normal, may separate the two.
            local = corners @ basis.T
            a, b, c = local[:, ((local.min(axis=0) < half) & (local.max(axis=0) > -half)).all(axis=1)]
            normals = np.cross(b - a, c - a)
            if (abs((a * normals).sum(axis=1)) < abs(normals) @ half).any():
                return True
    return False
