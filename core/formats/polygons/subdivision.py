"""Catmull-Clark subdivision, with the semi-sharp creases of DeRose, Kass and Truong (1998).

An attribute is subdivided as a mesh of its own, in which a seam is a border.
"""

from dataclasses import dataclass

import numpy as np

from core.formats.polygons.polygon_mesh import Attribute, PolygonMesh
from core.scene.arrays import Floats, Integers
from core.scene.topology import weld


@dataclass(frozen=True)
class Sharpness:
    """For how many more levels the vertex at each corner stays sharp, and the edge that leaves it."""

    vertices: Floats
    edges: Floats


def subdivide(cage: PolygonMesh, levels: int, sharpness: Sharpness, pins_corners: bool) -> PolygonMesh:
    """Each level turns every corner into a quad, in their order. Every face must have three corners or more.

    A border is a crease. With `pins_corners`, a vertex of only one face stays where it is.
    """
    meshes = {"positions": (cage.positions.astype(float), cage.vertices)}
    meshes |= {name: _as_mesh(attribute, cage.vertices) for name, attribute in cage.attributes.items()}
    sizes = cage.sizes
    for _ in range(levels):
        faces = _Faces(sizes)
        meshes = {
            name: _refine(values, indices, faces, sharpness, pins_corners or name != "positions")
            for name, (values, indices) in meshes.items()
        }
        none = np.zeros(len(faces.of_corner))
        sharpness = Sharpness(
            np.column_stack([sharpness.vertices - 1, none, none, none]).ravel().clip(min=0),
            np.column_stack([sharpness.edges - 1, none, none, sharpness.edges[faces.before] - 1])
            .ravel()
            .clip(min=0),
        )
        sizes = np.full(len(none), 4)
    positions, vertices = meshes.pop("positions")
    attributes = {name: Attribute(*each) for name, each in meshes.items()}
    return PolygonMesh(positions.astype(cage.positions.dtype), sizes, vertices, attributes)


def following_corners(sizes: Integers) -> Integers:
    """The next corner of each, around its face."""
    following = np.arange(1, sizes.sum() + 1)
    following[np.cumsum(sizes) - 1] -= sizes
    return following


def edge_keys(starts: Integers, ends: Integers) -> Integers:
    """A number for each edge, whichever way it runs."""
    return np.asarray(np.minimum(starts, ends).astype(np.int64) << 32 | np.maximum(starts, ends))


class _Faces:
    def __init__(self, sizes: Integers) -> None:
        self.count = len(sizes)
        self.of_corner = np.arange(len(sizes)).repeat(sizes)
        self.after = following_corners(sizes)
        self.before = np.empty_like(self.after)
        self.before[self.after] = np.arange(len(self.after))


def _as_mesh(attribute: Attribute, vertices: Integers) -> tuple[Floats, Integers]:
    """Corners share a value only where they share a vertex too."""
    if attribute.indices is None:
        return attribute.values, vertices
    keys = vertices.astype(np.int64) << 32 | weld(attribute.values)[attribute.indices]
    _, firsts, indices = np.unique(keys, return_index=True, return_inverse=True)
    return attribute.values[attribute.indices[firsts]], indices


def _refine(
    points: Floats, vertices: Integers, faces: _Faces, sharpness: Sharpness, pins_corners: bool
) -> tuple[Floats, Integers]:
    """Subdivide once. The new points are those of the old vertices, then of the edges, then of the faces."""
    count = len(points)
    keys = edge_keys(vertices, vertices[faces.after])
    _, firsts, edges, faces_at_edge = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    ends = np.array([vertices[firsts], vertices[faces.after[firsts]]])
    edge_sharpness = np.where(faces_at_edge == 2, sharpness.edges[firsts], np.inf)

    # A face's point is its centroid. An edge's lies between its middle and the points of its two faces.
    face_points = _means(faces.of_corner, points[vertices], faces.count)
    middles = points[ends].mean(axis=0)
    smooth_edges = (middles + _means(edges, face_points[faces.of_corner], len(firsts))) / 2
    edge_points = _blend(smooth_edges, middles, edge_sharpness)

    # A vertex moves towards its faces and edges.
    valences = np.bincount(ends.ravel(), minlength=count).clip(min=1)[:, None]
    around = _means(vertices, face_points[faces.of_corner], count)
    along = _means(ends.ravel(), np.tile(middles, (2, 1)), count)
    smooth = (around + 2 * along + (valences - 3) * points) / valences

    # Between two sharp edges it moves only along those, and among more it stays.
    is_sharp = edge_sharpness > 0
    sharp_ends = ends[:, is_sharp].ravel()
    creases = np.bincount(sharp_ends, minlength=count)
    on_crease = (points + _means(sharp_ends, np.tile(middles[is_sharp], (2, 1)), count)) / 2
    crease_sharpness = _means(sharp_ends, np.tile(edge_sharpness[is_sharp], 2)[:, None], count)[:, 0]
    moved = _blend(
        smooth, np.where(creases[:, None] == 2, on_crease, points), crease_sharpness * (creases >= 2)
    )
    pinned = np.zeros(count)
    pinned[vertices] = sharpness.vertices
    if pins_corners:
        pinned[np.bincount(vertices, minlength=count) == 1] = 1
    vertex_points = _blend(moved, points, pinned)

    quads = [vertices, count + edges, count + len(firsts) + faces.of_corner, count + edges[faces.before]]
    return np.concatenate([vertex_points, edge_points, face_points]), np.column_stack(quads).ravel()


def _means(owners: Integers, rows: Floats, count: int) -> Floats:
    sums = np.column_stack([np.bincount(owners, column, count) for column in rows.T])
    return np.asarray(sums / np.bincount(owners, minlength=count).clip(min=1)[:, None])


def _blend(smooth: Floats, sharp: Floats, sharpness: Floats) -> Floats:
    return np.asarray(smooth + (sharp - smooth) * sharpness.clip(0, 1)[:, None])
