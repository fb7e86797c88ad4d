"""Baking meshes into triangles in world space.

The device does it, so that a moved object is quick to redo.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.bvh.geometry import NO_LIGHT, Primitive
from core.device import Array, Record, func, kernel
from core.device.language import dvec4, ivec3, select, vec2, vec3
from core.device.math import Matrix, normalize
from core.scene import Mesh
from core.scene.arrays import Floats
from core.shading.shapes import Corners

NO_HANDEDNESS = Array[float](0)


class Source(Record):
    """A mesh in object space."""

    faces: Array[ivec3]
    positions: Array[vec3]
    normals: Array[vec3]
    uvs: Array[vec2]
    handedness: Array[float]  # Of each vertex, if a pose may have turned its faces over.


class Piece(Record):
    """One mesh to bake, and where."""

    # The rows of its transform. In 32 bits, a mesh far from its own origin would not meet its neighbours.
    x: dvec4
    y: dvec4
    z: dvec4
    source: Source
    for_normals: Matrix  # The inverse transpose, at any scale.
    handedness: float
    first_face: int  # Among those of all pieces.
    padding: vec3
    first_primitive: int
    object: int
    material: int
    first_light: int  # Or `NO_LIGHT`.

    @func
    def point(self, p: vec3) -> vec3:
        return vec3([float(r.x * p.x + r.y * p.y + r.z * p.z + r.w) for r in (self.x, self.y, self.z)])


def bake(
    meshes: Sequence[Mesh],
    transforms: Floats,
    pieces: NDArray[Any],
    primitives: Array[Primitive],
    corners: Array[Corners],
) -> None:
    """Write the meshes' triangles into `primitives` and `corners`. Changes `pieces`, too.

    The caller has filled the last four fields of `pieces`. There may be a million, so little is done for
    each.
    """
    if not meshes:
        return

    # Upload the vertices of each mesh once, however many pieces use it.
    distinct = dict.fromkeys(meshes)
    starts = dict(zip(distinct, np.cumsum([0, *(len(m.positions) for m in distinct)]), strict=False))
    first_vertices = np.array([starts[mesh] for mesh in meshes])
    face_counts = [len(mesh.triangles) for mesh in meshes]
    joined = Source(
        Array[ivec3].of(_joined([mesh.triangles for mesh in meshes])),
        Array[vec3].of(_joined([mesh.positions for mesh in distinct])),
        Array[vec3].of(_joined([or_zeros(mesh.normals, mesh, 3) for mesh in distinct])),
        Array[vec2].of(_joined([or_zeros(mesh.uvs, mesh, 2) for mesh in distinct])),
        NO_HANDEDNESS,
    )
    for name in ("faces", "positions", "normals", "uvs"):
        array = getattr(joined, name)
        first = np.cumsum([0, *face_counts[:-1]]) if name == "faces" else first_vertices
        pieces["source"][name]["address"] = array.address + first * array.element_size
    bake_pieces(pieces, transforms, face_counts, primitives, corners)


def bake_pieces(
    pieces: NDArray[Any],
    transforms: Floats,
    face_counts: Sequence[int],
    primitives: Array[Primitive],
    corners: Array[Corners],
) -> None:
    """Do the same for pieces that have their sources."""
    linear = transforms[:, :3, :3]
    inverses = np.linalg.inv(linear)
    inverses /= np.abs(inverses).max(axis=(1, 2), keepdims=True)  # Only the directions of normals matter.
    for row, axis in enumerate("xyz"):
        pieces[axis] = transforms[:, row]
        pieces["for_normals"][axis] = inverses[:, :, row]
    pieces["handedness"] = np.sign(np.linalg.det(linear))
    pieces["first_face"] = np.cumsum([0, *face_counts[:-1]])
    _bake(primitives, corners, sum(face_counts), Array[Piece].of(pieces), len(pieces))


def or_zeros(values: Floats | None, mesh: Mesh, width: int) -> Floats:
    return np.zeros((len(mesh.positions), width), np.float32) if values is None else values


def _joined(arrays: list[NDArray[Any]]) -> NDArray[Any]:
    return np.concatenate(arrays) if len(arrays) > 1 else arrays[0]


@kernel
def _bake(
    primitives: Array[Primitive],
    corners: Array[Corners],
    face_count: int,
    pieces: Array[Piece],
    piece_count: int,
) -> None:
    for face in range(face_count):
        piece = pieces[_piece_of(face, pieces, piece_count)]
        source = piece.source
        rank = face - piece.first_face
        vertices = source.faces[rank]
        a, b, c = [piece.point(source.positions[vertices[i]]) for i in (0, 1, 2)]
        light = select(piece.first_light == NO_LIGHT, NO_LIGHT, piece.first_light + rank)
        primitives[piece.first_primitive + rank] = Primitive(a, piece.object, b, piece.material, c, light)

        a, b, c = [normalize(piece.for_normals.times(source.normals[vertices[i]])) for i in (0, 1, 2)]
        uv_a, uv_b, uv_c = [source.uvs[vertices[i]] for i in (0, 1, 2)]
        handedness = piece.handedness
        if source.handedness.address != 0:
            handedness *= source.handedness[vertices.x]
        corners[piece.first_primitive + rank] = Corners(a, b, c, handedness, uv_a, uv_b, uv_c)


@func
def _piece_of(face: int, pieces: Array[Piece], piece_count: int) -> int:
    """Find the piece that a face belongs to, by binary search."""
    low, high = 0, piece_count
    while high - low > 1:
        middle = (low + high) >> 1
        if pieces[middle].first_face <= face:
            low = middle
        else:
            high = middle
    return low
