"""The triangles of one primitive and the attributes of their vertices, compressed or not."""

import numpy as np

from core.errors import SceneError
from core.formats.gltf import schema
from core.formats.gltf.accessors import WIDTHS, read_indices, read_stored, to_floats
from core.formats.gltf.compression import DracoMesh, decode_draco
from core.formats.gltf.document import Document, look_up
from core.formats.points import triangles_for_points
from core.scene.arrays import Floats, Integers
from core.scene.checks import check_indices

POINTS, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = 0, 4, 5, 6  # The modes between these are lines.


class Vertices:
    """Only the vertices that the triangles use are read, since many primitives may share one large array."""

    def __init__(self, document: Document, primitive: schema.Primitive) -> None:
        self._document = document
        self.accessors = primitive.attributes  # By the name of the attribute.
        self._draco: DracoMesh | None = None
        if layout := primitive.draco:
            self._draco = decode_draco(document.view_bytes(layout.buffer_view), layout)
        positions = self._stored("POSITION", ("VEC3",))
        self._count = len(positions)
        self.triangles, self._used = renumber(self._read_triangles(primitive), self._count)
        self.positions = self._floats("POSITION", self.accessors["POSITION"], positions)

    def attribute(self, name: str, *types: str) -> Floats | None:
        if name not in self.accessors:
            return None
        return self._floats(name, self.accessors[name], self._stored(name, types))

    def displacement(self, name: str, target: dict[str, int]) -> Floats:
        """How far a morph target moves an attribute."""
        stored = read_stored(self._document, target[name], "VEC3")
        return self._floats(f"a morph target's {name}", target[name], stored)

    def _stored(self, name: str, types: tuple[str, ...]) -> np.ndarray:
        if self._draco is None or name not in self._draco.attributes:
            return read_stored(self._document, self.accessors[name], *types)
        stored = self._draco.attributes[name]
        if stored.shape[1:] not in [(WIDTHS[kind],) for kind in types]:
            raise SceneError(f"{name} must be {' or '.join(types)} in its Draco data")
        return stored

    def _floats(self, name: str, accessor: int, stored: np.ndarray) -> Floats:
        if len(stored) != self._count:
            raise SceneError(f"{name} has {len(stored):,} elements, but POSITION has {self._count:,}")
        normalized = look_up("accessors", self._document.root.accessors, accessor).normalized
        return to_floats(stored[self._used], normalized)

    def _read_triangles(self, primitive: schema.Primitive) -> Integers:
        if self._draco is not None:  # Draco gives separate triangles, even for a strip.
            triangles = self._draco.triangles
        elif primitive.indices is None:
            triangles = _triangulate(np.arange(self._count), primitive.mode)
        else:
            triangles = _triangulate(read_indices(self._document, primitive.indices), primitive.mode)
        if len(triangles):
            check_indices(triangles, self._count)
        return triangles.astype(np.int32)


def triangle_count(index_count: int, mode: int) -> int:
    if mode == POINTS:
        return triangles_for_points(index_count)
    return index_count // 3 if mode == TRIANGLES else max(index_count - 2, 0)


def renumber(triangles: Integers, vertex_count: int) -> tuple[Integers, Integers | slice]:
    """The triangles with their vertices numbered without gaps, and what selects those vertices."""
    if vertex_count > 8 * triangles.size:  # Sorting a few indices is quicker than a pass over all vertices.
        used, renumbered = np.unique(triangles.ravel(), return_inverse=True)
        return renumbered.astype(np.int32).reshape(-1, 3), used
    is_used = np.zeros(vertex_count, bool)
    is_used.put(triangles, True)
    if np.count_nonzero(is_used) == vertex_count:
        return triangles, slice(None)
    return (np.cumsum(is_used, dtype=np.int32) - 1)[triangles], np.flatnonzero(is_used)


def _triangulate(indices: Integers, mode: int) -> Integers:
    if mode == POINTS:  # Until it has a shape, each is a triangle without area.
        return indices[:, None].repeat(3, axis=1)
    if mode == TRIANGLES or len(indices) < 3:
        return indices[: len(indices) // 3 * 3].reshape(-1, 3)
    if mode == TRIANGLE_FAN:
        return np.stack([indices[1:-1], indices[2:], np.full_like(indices[2:], indices[0])], axis=1)
    triangles = np.stack([indices[:-2], indices[1:-1], indices[2:]], axis=1)
    triangles[1::2] = triangles[1::2, (0, 2, 1)]  # Every other one of a strip would face backwards.
    return triangles
