"""Normals for a mesh that has none: smooth across an edge, unless its faces meet at more than a crease angle.

A face counts at a vertex by its area times its angle there. The area keeps a large flat face flat beside a
small bevel, and the angle makes it matter little how a polygon was cut into triangles.

Inside this module the component is an array's first axis, so that numpy works on long contiguous rows.
"""

import math
from collections.abc import Iterator

import numpy as np

from core.scene.arrays import Floats, Integers
from core.scene.topology import vertex_hashes, weld

# In degrees. The sides of no regular prism meet at it, where rounding would decide each edge by itself.
CREASE_ANGLE = 35.0
BLOCK = 16_384  # The temporary arrays for this many triangles stay in the processor's cache.
LOW_WORD = 2**32 - 1
TO_NEXT, TO_PREVIOUS = np.array([(1, 1, -2), (2, -1, -1)])  # From each corner of a triangle, in flat indices.


def crease_normals(
    positions: Floats, triangles: Integers, crease_angle: float, groups: Integers | None = None
) -> tuple[Floats, Integers]:
    """Give unit normals, and the index of each corner's: triangles × 3.

    Vertices at the same place count as one. Triangles of different smoothing `groups` share no normal.
    """
    points = _in_unit_box(positions)
    triangles = np.ascontiguousarray(triangles)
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
    all_normals = [normals.T]
    count = normals.shape[1]
    indices = vertices.copy()
    for centers, corners in _corners_by_vertex(vertices, may_crease):
        faces = corners // 3
        own_normals = face_normals.take(faces, axis=1)
        neighbours = _neighbours(
            vertices, centers, corners, own_normals, math.cos(math.radians(crease_angle))
        )
        fans = _fans(neighbours, centers)
        own_weights = weights.take((corners - 3 * faces) * len(vertices) + faces)
        all_normals.append(_mean_normals(fans[None], own_normals, own_weights[None], fans.max() + 1).T)
        indices.ravel()[corners] = count + fans
        count += len(all_normals[-1])
    return np.concatenate(all_normals), indices


def group_normals(positions: Floats, triangles: Integers, groups: Integers) -> Floats:
    """Give each vertex the mean normal of the faces around all vertices with the same number in `groups`."""
    face_normals, weights = _faces(_in_unit_box(positions), triangles)
    return np.asarray(_mean_normals(groups[triangles].T, face_normals, weights, len(groups)).T[groups])


def _in_unit_box(positions: Floats) -> Floats:
    """Scale by a power of two, so that float32 holds the squares of areas at any size and place."""
    points = np.ascontiguousarray(positions.T)
    if points.dtype != np.float32:
        points = points - points[:, :1]
    _, exponent = math.frexp(max(points.max(), -points.min()))
    return np.asarray(np.ldexp(points, -exponent), np.float32)


def _welded(points: Floats, triangles: Integers) -> Integers:
    """Give the triangles with one vertex for all equal ones. It keeps its number, and so its locality."""
    hashes = np.sort(vertex_hashes(points.T))  # That is quicker than welding, which most files have done.
    if (hashes[1:] != hashes[:-1]).all():
        return triangles
    places = weld(points.T)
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
        normal = _cross(ab, bc)
        area = np.sqrt(_dot(normal, normal))
        normals[:, block] = normal / np.where(area > 0, area, 1)
        first, second = np.arctan2(area, -_dot(ca, ab)), np.arctan2(area, -_dot(ab, bc))
        third = np.maximum(np.pi - first - second, np.finfo(np.float32).eps)
        weights[:, block] = area * np.array([first, second, third])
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


def _corners_by_vertex(vertices: Integers, is_wanted: np.ndarray) -> Iterator[tuple[Integers, Integers]]:
    """Yield blocks of the corners at these vertices: the vertex of each, ascending, and its flat index."""
    keys = np.flatnonzero(is_wanted[vertices])
    for start in range(0, len(keys), BLOCK):
        block = keys[start : start + BLOCK]
        block |= vertices.take(block).astype(np.int64) << 32
    keys.sort()
    cuts = np.searchsorted(keys, keys[::BLOCK] & ~LOW_WORD)  # None parts the corners of one vertex.
    for block in np.split(keys, np.unique(cuts)[1:]):
        yield block >> 32, block & LOW_WORD


def _neighbours(
    vertices: Integers, centers: Integers, corners: Integers, normals: Floats, min_cosine: float
) -> Integers:
    """For each corner, the next one around its vertex, or itself where a crease or a border is between."""
    # A corner's neighbour arrives at the vertex along the edge by which the corner leaves it.
    places = corners - corners // 3 * 3
    leaving = centers << 32 | vertices.take(corners + TO_NEXT.take(places))
    arriving = centers << 32 | vertices.take(corners + TO_PREVIOUS.take(places))
    leavers, arrivers = np.argsort(leaving, kind="stable"), np.argsort(arriving, kind="stable")
    leaving, arriving = leaving.take(leavers), arriving.take(arrivers)

    # Inside a plain surface the same edges leave and arrive, so once sorted they are in pairs.
    own = np.arange(len(corners))
    neighbours = np.empty_like(own)
    neighbours[leavers] = arrivers
    is_smooth = _dot(normals, normals.take(neighbours, axis=1)) >= min_cosine
    neighbours = own + is_smooth * (neighbours - own)

    # Other edges are searched for. There are two where a sheet has faces on both of its sides.
    is_repeated = np.r_[False, arriving[1:] == arriving[:-1], False]
    odd = np.flatnonzero((leaving != arriving) | is_repeated[1:] | is_repeated[:-1])
    if len(odd):
        leavers, leaving = leavers[odd], leaving[odd]
        neighbours[leavers] = leavers
        first = np.searchsorted(arriving, leaving)
        for candidate in (first, first + 1):
            others = arrivers.take(candidate, mode="clip")
            is_smooth = _dot(normals.take(leavers, axis=1), normals.take(others, axis=1)) >= min_cosine
            is_smooth &= arriving.take(candidate, mode="clip") == leaving
            neighbours[leavers[is_smooth]] = others[is_smooth]
    return neighbours


def _fans(neighbours: Integers, centers: Integers) -> Integers:
    """Number the corners, giving one number to those that smooth edges join around their vertex."""
    # Pointer jumping takes each to the end of its fan, or all the way round if that is closed.
    least = own = np.arange(len(neighbours))
    reach = 1
    while (centers[reach:] == centers[:-reach]).any():
        least = np.minimum(least, least.take(neighbours))
        neighbours = neighbours.take(neighbours)
        reach *= 2
    leaders = least.take(neighbours)
    return np.asarray(np.cumsum(leaders == own).take(leaders) - 1)


def _cross(a: Floats, b: Floats) -> Floats:
    """It takes a fraction of the time of numpy's, which moves the components to the last axis."""
    return np.array([a[i] * b[j] - a[j] * b[i] for i, j in ((1, 2), (2, 0), (0, 1))])


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", a, b))
