"""Normals for a mesh that has none: smooth across an edge, unless its faces meet at more than a crease angle.

A face counts at a vertex by its area times its angle there. The area keeps a large flat face flat beside a
small bevel, and the angle makes it matter little how a polygon was cut into triangles.

Inside this module the component is an array's first axis, so that numpy works on long contiguous rows.
"""

import math

import numpy as np

from core.scene.arrays import Floats, Integers
from core.scene.topology import weld

# In degrees. The sides of no regular prism meet at it, where rounding would decide each edge by itself.
CREASE_ANGLE = 35.0
BLOCK = 16_384  # The temporary arrays for this many triangles stay in the processor's cache.


def crease_normals(
    positions: Floats, triangles: Integers, crease_angle: float, groups: Integers | None = None
) -> tuple[Floats, Integers]:
    """Give unit normals, and the index of each corner's: triangles × 3.

    Vertices at the same place count as one. Triangles of different smoothing `groups` share no normal.
    """
    points = _in_unit_box(positions)
    face_normals, weights = _faces(points, triangles)
    vertices = _welded(points, triangles)
    if groups is not None:
        pairs = vertices + groups[:, None].astype(np.int64) * len(positions)
        vertices = np.unique(pairs.ravel(), return_inverse=True)[1].reshape(-1, 3)

    # Where all faces are within half of the angle of their mean, no two can meet at a crease.
    normals = _mean_normals(vertices.T, face_normals, weights, max(len(positions), vertices.max() + 1))
    may_crease = _strays(normals, vertices, face_normals, weights, math.cos(math.radians(crease_angle) / 2))
    if not may_crease.any():
        return np.ascontiguousarray(normals.T), vertices

    # Around each other vertex, every fan of faces between two creases gets a normal of its own.
    faces, corners = np.nonzero(may_crease[vertices])
    own_normals = face_normals.take(faces, axis=1)
    fans = _fans(vertices, faces, corners, own_normals, math.cos(math.radians(crease_angle)))
    fan_normals = _mean_normals(fans[None], own_normals, weights[corners, faces][None], fans.max() + 1)
    indices = vertices.copy()
    indices[faces, corners] = normals.shape[1] + fans
    return np.concatenate([normals.T, fan_normals.T]), indices


def _in_unit_box(positions: Floats) -> Floats:
    """Scale by a power of two, so that float32 holds the squares of areas at any size and place."""
    points = np.ascontiguousarray(positions.T)
    if points.dtype != np.float32:
        points = points - points[:, :1]
    _, exponent = math.frexp(max(points.max(), -points.min()))
    return np.asarray(np.ldexp(points, -exponent), np.float32)


def _welded(points: Floats, triangles: Integers) -> Integers:
    """Of equal vertices one stands for all. It keeps its number, so that neighbours stay close in memory."""
    places = weld(points.T)
    if places.max() + 1 == len(places):
        return triangles
    chosen = np.empty(len(places), triangles.dtype)
    chosen[places] = np.arange(len(places))
    return np.asarray(chosen[places][triangles])


def _faces(points: Floats, triangles: Integers) -> tuple[Floats, Floats]:
    """Give the unit normal of each triangle, and the weights of its corners. Both are 0 without an area."""
    normals = np.empty((3, len(triangles)), np.float32)
    weights = np.empty((3, len(triangles)), np.float32)
    for start in range(0, len(triangles), BLOCK):
        block = slice(start, start + BLOCK)
        a, b, c = (points.take(column, axis=1) for column in triangles[block].T)
        ab, bc, ca = b - a, c - b, a - c
        normal = np.cross(ab, bc, axis=0)
        area = np.sqrt(_dot(normal, normal))
        normals[:, block] = normal / np.where(area > 0, area, 1)
        for corner, (arriving, leaving) in enumerate([(ca, ab), (ab, bc), (bc, ca)]):
            weights[corner, block] = area * np.arctan2(area, -_dot(arriving, leaving))
    return normals, weights


def _mean_normals(owners: Integers, normals: Floats, weights: Floats, count: int) -> Floats:
    """`owners` and `weights` have a row for each corner of the faces that have these `normals`."""
    sums = np.zeros((3, count), np.float32)
    for start in range(0, normals.shape[1], BLOCK):
        block = slice(start, start + BLOCK)
        block_owners = owners[:, block].astype(np.intp, order="C").ravel()
        for total, component in zip(sums, normals[:, block], strict=True):
            np.add.at(total, block_owners, (weights[:, block] * component).ravel())
    lengths = np.sqrt(_dot(sums, sums))
    sums[1, lengths == 0] = 1  # No ray hits a face without an area, so any direction will do.
    sums /= np.where(lengths > 0, lengths, 1)
    return sums


def _strays(
    normals: Floats, vertices: Integers, face_normals: Floats, weights: Floats, min_cosine: float
) -> np.ndarray:
    """Whether any face at each vertex turns further from the vertex's normal than `min_cosine` allows."""
    strays = np.zeros(normals.shape[1], bool)
    for start in range(0, len(vertices), BLOCK):
        block = slice(start, start + BLOCK)
        for column, weight in zip(vertices[block].T, weights[:, block], strict=True):
            cosines = _dot(normals.take(column, axis=1), face_normals[:, block])
            strays[column[(cosines < min_cosine) & (weight > 0)]] = True
    return strays


def _fans(
    vertices: Integers, faces: Integers, corners: Integers, normals: Floats, min_cosine: float
) -> Integers:
    """Number the corners, giving one number to those that smooth edges join around their vertex."""
    # A corner's neighbour arrives at the vertex along the edge by which the corner leaves it.
    centers = vertices[faces, corners].astype(np.int64)
    leaving = centers << 32 | vertices[faces, (corners + 1) % 3]
    arriving = centers << 32 | vertices[faces, corners - 1]
    order = np.argsort(arriving)
    first = np.searchsorted(arriving[order], leaving)
    neighbours = np.arange(len(faces))
    for candidate in (first, first + 1):  # There are two where a sheet has faces on both of its sides.
        other = order.take(candidate, mode="clip")
        is_smooth = (arriving[other] == leaving) & (_dot(normals, normals.take(other, axis=1)) >= min_cosine)
        neighbours = np.where(is_smooth, other, neighbours)

    # Pointer jumping takes each to the end of its fan, or all the way round if that is closed.
    least = np.arange(len(faces))
    for _ in range(int(np.bincount(centers).max()).bit_length()):
        least = np.minimum(least, least[neighbours])
        neighbours = neighbours[neighbours]
    leaders = least[neighbours]
    return np.asarray(np.cumsum(leaders == np.arange(len(faces)))[leaders] - 1)


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", a, b))
