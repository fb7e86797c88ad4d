"""Reads small primitives by the hundred.

A file from a CAD program or a city generator has tens of thousands, and a call into numpy costs more than its
work on one of them. Joined, they are checked as one mesh, which is then cut apart. This only saves time:
whatever needs a pose, a repair or an error message is left to `meshes`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from core.errors import SceneError
from core.formats.gltf import schema
from core.formats.gltf.accessors import read_indices, read_stored
from core.formats.gltf.document import Document, look_up
from core.formats.gltf.meshes import are_unit
from core.formats.gltf.vertices import TRIANGLES
from core.scene import Mesh

BATCH_SIZE = 256
MAX_VERTICES = 1024
FIELDS = {  # The field of `Mesh` that each attribute becomes, and its accessor's type.
    "POSITION": ("positions", "VEC3"),
    "NORMAL": ("normals", "VEC3"),
    "TEXCOORD_0": ("uvs", "VEC2"),
    "TANGENT": ("tangents", "VEC4"),
}


def read_small_meshes(
    document: Document, primitives: Iterable[schema.Primitive]
) -> Iterator[tuple[schema.Primitive, Mesh]]:
    """The meshes of those primitives that are small, plain and flawless, with their first set of UVs."""
    alike = defaultdict(list)
    for primitive in primitives:
        if _is_small_and_plain(document, primitive):
            alike[frozenset(primitive.attributes)].append(primitive)
    for names, group in alike.items():
        if names <= FIELDS.keys() and ("NORMAL" in names or "TANGENT" not in names):
            for start in range(0, len(group), BATCH_SIZE):
                batch = group[start : start + BATCH_SIZE]
                with suppress(SceneError):
                    yield from zip(batch, _read_batch(document, batch), strict=False)


def _is_small_and_plain(document: Document, primitive: schema.Primitive) -> bool:
    if primitive.mode != TRIANGLES or primitive.targets or primitive.draco:
        return False
    return (
        look_up("accessors", document.root.accessors, primitive.attributes["POSITION"]).count <= MAX_VERTICES
    )


def _read_batch(document: Document, batch: Sequence[schema.Primitive]) -> list[Mesh]:
    """Empty, or a `SceneError`, if any of them has a flaw."""
    vertex_counts = [document.root.accessors[p.attributes["POSITION"]].count for p in batch]
    attributes = {}
    for name in batch[0].attributes:
        field, kind = FIELDS[name]
        pieces = [read_stored(document, p.attributes[name], kind) for p in batch]
        if list(map(len, pieces)) != vertex_counts or any(piece.dtype.kind != "f" for piece in pieces):
            return []
        attributes[field] = np.concatenate(pieces)

    indices = [
        np.arange(count) if p.indices is None else read_indices(document, p.indices)
        for p, count in zip(batch, vertex_counts, strict=True)
    ]
    if any(len(piece) % 3 for piece in indices):
        return []
    triangle_counts = [len(piece) // 3 for piece in indices]
    first_vertices = (np.cumsum(vertex_counts) - vertex_counts).repeat(triangle_counts)
    triangles = np.concatenate(indices).reshape(-1, 3) + first_vertices[:, None]

    joined = Mesh(triangles=triangles, **attributes)
    if not np.bincount(triangles.ravel(), minlength=len(joined.positions)).all():  # A vertex is unused.
        return []
    if joined.normals is not None and not are_unit(joined.normals):
        return []
    return joined.split(vertex_counts, triangle_counts)
