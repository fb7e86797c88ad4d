"""Winding numbers on the host: how many times closed surfaces enclose a point.

A surface that faces outwards counts 1, and one that faces inwards -1. The count is that of the faces which a
ray straight up from the point leaves, less those that it enters.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from core.scene.arrays import Floats, Integers
from core.scene.shapes import Mesh, SceneObject, Shape
from core.scene.shells import face_corners

MAX_PAIRS = 2**13  # Of points and boxes, to compare at once.


def points_in_boxes(points: Floats, lows: Floats, highs: Floats) -> Iterator[tuple[Integers, Integers]]:
    """Yield, in batches, the indices of a point and of a box for every box that holds a point."""
    pending = [(np.arange(len(points)), np.arange(len(lows)))] if len(points) else []
    while pending:
        # Keep the boxes that reach these points, and halve the points while there are too many pairs.
        which, boxes = pending.pop()
        some = points[which]
        boxes = boxes[((lows[boxes] <= some.max(axis=0)) & (some.min(axis=0) <= highs[boxes])).all(axis=1)]
        if len(which) > 1 and len(which) * len(boxes) > MAX_PAIRS:
            order = np.argsort(some[:, np.ptp(some, axis=0).argmax()])
            pending += [(half, boxes) for half in np.array_split(which[order], 2)]
        else:
            holds = (lows[boxes] <= some[:, None]) & (some[:, None] <= highs[boxes])
            point, box = np.nonzero(holds.all(axis=2))
            yield which[point], boxes[box]


def crossings(corners: Floats, points: Floats) -> Iterator[tuple[Integers, Integers, Integers]]:
    """Yield, in batches, a point and a face above it, with 1 if that faces up and -1 if it faces down."""
    lows = corners.min(axis=1)
    lows[:, 1] = -np.inf
    for point, face in points_in_boxes(points, lows, corners.max(axis=1)):
        # Seen from above, the point is in the face if it is on the same side of all three edges.
        starts = corners[face] - points[point, None]
        ends = np.roll(starts, -1, axis=1)
        areas = starts[..., 2] * ends[..., 0] - starts[..., 0] * ends[..., 2]
        # A point on an edge is taken as moved a little along x, and less along z, so that it is in one face.
        along = ends - starts
        on_edge = np.where(along[..., 2] != 0, along[..., 2], -along[..., 0])
        sides = np.sign(np.where(areas != 0, areas, on_edge)).astype(int)
        is_above = (areas * np.roll(starts[..., 1], 1, axis=1)).sum(axis=1) * sides[:, 0] > 0
        crosses = (abs(sides.sum(axis=1)) == 3) & is_above
        yield point[crosses], face[crosses], sides[crosses, 0]


def windings(objects: Sequence[SceneObject], which: Integers, points: Floats) -> Integers:
    """Give the winding number of the closed object `which[i]` around `points[i]`, which is in world space."""
    used, index = np.unique(which, return_inverse=True)
    to_local = np.linalg.inv(np.array([objects[i].transform for i in used]).reshape(-1, 4, 4))[index]
    local = np.einsum("nij,nj->ni", to_local[:, :3, :3], points) + to_local[:, :3, 3]
    by_shape: dict[Shape, list[int]] = defaultdict(list)
    for row, number in enumerate(which.tolist()):
        by_shape[objects[number].shape].append(row)

    result = np.zeros(len(points), int)
    for shape, rows in by_shape.items():
        if isinstance(shape, Mesh):
            counts = np.zeros(len(rows), int)
            for point, _, sign in crossings(face_corners([shape]), local[rows]):
                np.add.at(counts, point, sign)
            result[rows] = counts
        else:
            result[rows] = np.linalg.norm(local[rows], axis=1) < 0.5
    return result
