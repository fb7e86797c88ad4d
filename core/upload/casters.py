"""Laying the curve of `core/shading/casters.py` over a scene's casters."""

from collections.abc import Sequence
from math import pi
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from core.bvh.ray import BAKED
from core.device import Array
from core.device.language import f64
from core.scene import Mesh, SceneObject
from core.scene.arrays import Floats, Integers
from core.scene.shapes import Shape
from core.scene.storage import Storage
from core.shading.casters import Caster, Casters

MORTON_BITS = 10  # For each axis.
UNIFORM_SHARE = 0.5  # Of the curve, which all objects share alike. The rest goes by area.
DEFORMED_SHARE = 0.25  # Of the mean area of a deformed mesh's faces, which is added to each.


class _Curve(NamedTuple):
    """The curve over one shape, in object space. Both arrays have one entry more than it has faces."""

    faces: Integers
    edges: Floats
    area: float


_SPHERE = _Curve(np.zeros(2, int), np.array([0.0, 1.0]), pi)
_curves: WeakKeyDictionary[Mesh, dict[bool, _Curve]] = WeakKeyDictionary()

CurveKey = tuple[Shape, bool]  # With whether it is deformed.
CurvesOnDevice = dict[tuple[CurveKey, ...], tuple[Array[int], Array[f64]]]


def upload_casters(
    objects: Sequence[SceneObject], which: Integers, storage: Storage, last: CurvesOnDevice
) -> Casters:
    """`last` has the curves of the last call, which a move leaves as they are. This changes it."""
    # Number the shapes, whose curves all objects share.
    numbers: dict[CurveKey, int] = {}
    keys = ((objects[index].shape, objects[index].pose is not None) for index in which.tolist())
    shapes = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
    curves = [_curve_over(*key) for key in numbers]
    if tuple(numbers) not in last:
        last.clear()
        faces = Array[int].of(np.concatenate([curve.faces for curve in curves]))
        last[tuple(numbers)] = faces, Array[f64].of(np.concatenate([curve.edges for curve in curves]))
    starts = np.cumsum([0] + [len(curve.faces) for curve in curves])

    # Give each object its stretch. A small goblet must get a fair one beside a large floor.
    transforms = np.array([objects[index].transform for index in which.tolist()], float)
    scales = np.abs(np.linalg.det(transforms[:, :3, :3])) ** (2 / 3)
    areas = np.array([curve.area for curve in curves])[shapes] * scales
    shares = UNIFORM_SHARE / len(which) + (1 - UNIFORM_SHARE) * areas / (areas.sum() or 1.0)

    table = Caster.table(len(which))
    table["first_primitive"] = storage.first[which]
    table["instance"] = np.where(storage.mesh[which] >= 0, np.searchsorted(storage.instances, which), BAKED)
    table["first_face"] = starts[shapes]
    table["face_count"] = storage.count[which]
    order = _morton_order(transforms[:, :3, 3])
    return Casters(
        Array[Caster].of(table[order]),
        Array[f64].of(_edges(shares[order])),
        *last[tuple(numbers)],
        len(which),
    )


def _curve_over(shape: Shape, is_deformed: bool) -> _Curve:
    """A pose may give any face an area, so each face of a deformed mesh gets a part of the curve."""
    if not isinstance(shape, Mesh):
        return _SPHERE
    known = _curves.setdefault(shape, {})
    if is_deformed not in known:
        a, b, c = shape.positions.astype(float)[shape.triangles.T]
        areas = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
        order = _morton_order(a + b + c)
        edges = _edges(areas[order] + is_deformed * DEFORMED_SHARE * areas.mean())
        known[is_deformed] = _Curve(np.append(order, 0).astype(np.int32), edges, float(areas.sum()))
    return known[is_deformed]


def _edges(weights: Floats) -> Floats:
    sums = np.append(0.0, weights.cumsum() if weights.any() else np.arange(1, len(weights) + 1))
    return np.asarray(sums / sums[-1])


def _morton_order(points: Floats) -> Integers:
    offsets = points - points.min(axis=0)
    cells = (offsets / (offsets.max() or 1.0) * (2**MORTON_BITS - 1)).astype(int)
    spread = sum((np.arange(2**MORTON_BITS) >> bit & 1) << 3 * bit for bit in range(MORTON_BITS))
    return np.argsort(np.asarray(spread)[cells] @ [1, 2, 4], kind="stable")
