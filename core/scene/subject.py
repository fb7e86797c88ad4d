"""Finding the subject of a model: what a camera is to frame and to orbit."""

import math
from collections.abc import Sequence

import numpy as np

from core.scene.arrays import Floats, Integers
from core.scene.shapes import Mesh, SceneObject, bounds_of, rough_boxes_of

FLAT = 0.02  # The height of a ground, over its width.
HUGE_GROUND = 8  # A ground that is this many times as wide as what stands on it is not the subject.
STRAY_GAP = 4  # A lesser part is stray if it is this many times the subject's size away.
STRAY_SHARE = 0.1  # A part is lesser with this share of the faces, or with half the size and no more faces.
MAX_STRAYS = 32
SAMPLED_OBJECTS, SAMPLED_FACES = 256, 2**15  # With few objects, a stray part may be within a mesh.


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
        boxes = np.concatenate([face_boxes(placed, stride) for placed in objects])
        kept = _without_strays(boxes, np.ones(len(boxes), int), np.arange(len(boxes)))
        if len(kept) < len(boxes) or STRAY_GAP * _size(boxes) < math.dist(*bounds_of(objects)):
            return boxes[kept, 0].min(axis=0), boxes[kept, 1].max(axis=0)
    return bounds_of(objects)


def face_boxes(placed: SceneObject, stride: int) -> Floats:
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
