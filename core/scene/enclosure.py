"""Whether meshes close, which way they face, and what they surround."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from core.scene.arrays import Floats, Integers, Vector
from core.scene.shapes import Mesh, SceneObject
from core.scene.topology import GOLDEN_RATIO_64, vertex_hashes

BATCH = 2**14  # So many faces' numbers stay in the processor's cache.


class Closure(NamedTuple):
    """For each mesh, sums over its faces. Those of meshes in one space add up."""

    border: Integers  # A hash of its unpaired edges: 0 if it runs along each as often one way as the other.
    volume: Floats  # Between its faces and the plane z = `level`. It is negative if they face inwards.
    level: Floats
    area: Floats  # Signed, as seen along z. Moving the plane changes the volume by this for each unit.


def closure_of(meshes: Sequence[Mesh]) -> Closure:
    """It needs no sorting, and takes small meshes by the thousand."""
    counts = np.cumsum([len(mesh.triangles) for mesh in meshes])
    cuts = [0, *(np.flatnonzero(np.diff(counts // BATCH)) + 1).tolist(), len(meshes)]
    batches = [_closure_of_batch(meshes[start:stop]) for start, stop in pairwise(cuts)]
    return Closure(*map(np.concatenate, zip(*batches, strict=True)))


def _closure_of_batch(meshes: Sequence[Mesh]) -> Closure:
    vertex_counts = np.array([len(mesh.positions) for mesh in meshes])
    face_counts = np.array([len(mesh.triangles) for mesh in meshes])
    first_vertices, first_faces = (np.cumsum(counts) - counts for counts in (vertex_counts, face_counts))
    positions = np.concatenate([mesh.positions for mesh in meshes])
    triangles = np.concatenate([mesh.triangles for mesh in meshes])
    offsets = first_vertices.repeat(face_counts)

    # An edge from p to q counts f(p) g(q) - f(q) g(p), so the same edge backwards cancels it.
    f = vertex_hashes(positions)
    g = (f ^ f >> np.uint64(29)) * GOLDEN_RATIO_64
    x, y, z = positions.T.astype(float, order="C")
    level = np.add.reduceat(z, first_vertices) / vertex_counts
    z -= level.repeat(vertex_counts)

    border = np.empty(len(triangles), np.uint64)
    volume, area = np.empty((2, len(triangles)))
    for start in range(0, len(triangles), BATCH):
        faces = slice(start, start + BATCH)
        corners = np.add(triangles[faces].T, offsets[faces], order="C")
        (fa, fb, fc), (ga, gb, gc) = f.take(corners), g.take(corners)
        border[faces] = fa * (gb - gc) + fb * (gc - ga) + fc * (ga - gb)
        (xa, xb, xc), (ya, yb, yc) = x.take(corners), y.take(corners)
        area[faces] = ((xb - xa) * (yc - ya) - (xc - xa) * (yb - ya)) / 2
        volume[faces] = area[faces] * z.take(corners).mean(axis=0)
    border, volume, area = (np.add.reduceat(terms, first_faces) for terms in (border, volume, area))
    return Closure(border, volume, level, area)


def faces_around(placed: SceneObject, point: Floats | Vector) -> Iterator[Floats]:
    """Yield a mesh's corners in batches of 3 × faces × 3, in world space but relative to a point.

    They are counter-clockwise from the front, even if the transform mirrors.
    """
    assert isinstance(placed.shape, Mesh)
    linear = placed.transform[:3, :3]
    positions = placed.shape.positions @ linear.T.astype(float) + (placed.transform[:3, 3] - point)
    triangles = placed.shape.triangles[:, :: -1 if np.linalg.det(linear) < 0 else 1]
    for start in range(0, len(triangles), BATCH):
        yield positions[triangles[start : start + BATCH].T]


def solid_angles(corners: Floats) -> Floats:
    """Of each face from the origin, which is positive from behind (Van Oosterom and Strackee 1983)."""
    a, b, c = corners
    la, lb, lc = np.linalg.norm(corners, axis=2)
    below = la * lb * lc + (a * b).sum(axis=1) * lc + (b * c).sum(axis=1) * la + (c * a).sum(axis=1) * lb
    return np.asarray(2 * np.arctan2((a * np.cross(b, c)).sum(axis=1), below))


def winding_number(placed: SceneObject, point: Floats | Vector) -> float:
    """It is 1 inside a closed mesh, -1 inside one that faces inwards, and 0 outside."""
    return sum(float(solid_angles(corners).sum()) for corners in faces_around(placed, point)) / (4 * np.pi)


def volume_around(placed: SceneObject, point: Floats) -> float:
    """The signed volume of the cones from a point to the faces."""
    return sum(float((a * np.cross(b, c)).sum()) for a, b, c in faces_around(placed, point)) / 6
