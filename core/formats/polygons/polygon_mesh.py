"""Faces of any size whose attributes each have their own indices, and the `Mesh`es that they make."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from core.errors import SceneError, located
from core.formats import limits
from core.formats.far_origin import near_origin
from core.formats.notes import Notes
from core.formats.points import mesh_of_points
from core.formats.polygons.smoothing import crease_normals
from core.formats.polygons.triangulation import triangulate
from core.scene import Mesh
from core.scene.arrays import Floats, Integers
from core.scene.checks import LARGEST, check_indices, is_within


@dataclass(frozen=True)
class Attribute:
    values: Floats
    indices: Integers | None = None  # For each corner. Without them there is a value for each position.


@dataclass(frozen=True)
class PolygonMesh:
    positions: Floats
    sizes: Integers  # How many corners each face has.
    vertices: Integers  # The position of each corner, face after face.
    # By the name of a field of `Mesh`. A normal of length 0 is one that the file lacks.
    attributes: dict[str, Attribute] = field(default_factory=dict)
    smoothing_groups: Integers | None = None  # For each face, from 0.

    def __post_init__(self) -> None:
        """Files are not trusted, so this checks all that the other methods will index."""
        if (self.sizes < 0).any() or self.sizes.sum() != len(self.vertices):
            raise SceneError(f"the sizes of its faces do not add up to its {len(self.vertices):,} corners")
        limits.TRIANGLES.check(self.triangle_count)
        if len(self.vertices):
            check_indices(self.vertices, len(self.positions))
        for name, attribute in self.attributes.items():
            given = attribute.values if attribute.indices is None else attribute.indices
            needed = self.positions if attribute.indices is None else self.vertices
            if len(given) != len(needed):
                raise SceneError(f"it has {len(given):,} {name}, and needs {len(needed):,}")
            if attribute.indices is not None and len(given):
                with located(name):
                    check_indices(attribute.indices, len(attribute.values))

    @cached_property
    def triangle_count(self) -> int:
        return int(self.sizes.sum()) - int(np.minimum(self.sizes, 2).sum())

    def points(self, notes: Notes) -> list[Mesh]:
        """The mesh that shows its positions as a point cloud, unless none is finite."""
        attributes = {name: _finite(a.values) for name, a in self.attributes.items() if a.indices is None}
        mesh = mesh_of_points(self.positions, attributes, notes)
        return [mesh] if mesh else []

    def near_origin(self) -> tuple["PolygonMesh", Floats]:
        """Give it without any map coordinates, and the transform that puts it back."""
        positions, transform = near_origin(self.positions)
        return self if positions is self.positions else replace(self, positions=positions), transform

    def mesh(self, notes: Notes, crease_angle: float = 0.0) -> Mesh:
        """All of it as one mesh. Where it lacks normals, an angle above 0 smooths it."""
        meshes = self.meshes(notes, crease_angle)
        if not meshes:
            raise SceneError("has no triangles")
        return meshes[0]

    def meshes(self, notes: Notes, crease_angle: float, parts: Integers | None = None) -> dict[int, Mesh]:
        """A mesh for each number that `parts` gives to a face. They are smoothed as one surface."""
        if not self.triangle_count:
            return {}
        positions, corners, faces = self._triangles(notes)
        triangles = self.vertices[corners].reshape(-1, 3)
        if not len(triangles):
            return {}
        attributes = {
            name: (_finite(each.values), triangles if each.indices is None else each.indices[corners])
            for name, each in self.attributes.items()
        }
        groups = None if self.smoothing_groups is None else self.smoothing_groups[faces]
        if normals := _normals(attributes.get("normals"), positions, triangles, crease_angle, groups):
            attributes["normals"] = normals
        else:
            attributes.pop("normals", None)
        attributes["positions"] = positions, triangles
        if parts is None:
            return {0: _indexed(attributes, triangles)}
        return _indexed_parts(attributes, triangles, parts[faces])

    def _triangles(self, notes: Notes) -> tuple[Floats, Integers | slice, Integers | slice]:
        """Give finite positions, and what selects the corners and the faces of the triangles."""
        is_sound = is_within(self.positions)
        if is_sound and (self.sizes == 3).all():
            return self.positions, slice(None), slice(None)
        if (self.sizes < 3).any():
            notes.notice("points and lines have no surface, so they are skipped")
        if is_sound:
            corners, faces = triangulate(self.positions, self.sizes, self.vertices)
            return self.positions, corners.ravel(), faces
        is_finite = np.abs(self.positions).max(axis=1) < LARGEST
        positions = np.where(is_finite[:, None], self.positions, self.positions[is_finite.argmax()])
        corners, faces = triangulate(positions, self.sizes, self.vertices)
        is_kept = is_finite[self.vertices[corners]].all(axis=1)
        if not is_kept.all():
            notes.warn("triangles with non-finite positions are dropped")
        return positions, corners[is_kept].ravel(), faces[is_kept]


Indexed = tuple[Floats, Integers]  # Values, and the index of one for each corner of each triangle.


def smoothed(mesh: Mesh, crease_angle: float) -> Mesh:
    """The mesh with new normals, which are smooth across edges that bend by no more than so many degrees."""
    arrays = {name: getattr(mesh, name) for name in ("positions", "uvs", "second_uvs", "colors")}
    attributes = {name: (values, mesh.triangles) for name, values in arrays.items() if values is not None}
    attributes["normals"] = crease_normals(mesh.positions, mesh.triangles, crease_angle)
    return _indexed(attributes, mesh.triangles)


def _finite(values: Floats) -> Floats:
    if not is_within(values):
        values = np.where(np.abs(values) < LARGEST, values, 0)
    return np.ascontiguousarray(values, np.float32)


def _normals(
    given: Indexed | None,
    positions: Floats,
    triangles: Integers,
    crease_angle: float,
    groups: Integers | None,
) -> Indexed | None:
    """The file's own at unit length, and new ones wherever it has none. None shades flat."""
    if given is None:
        return crease_normals(positions, triangles, crease_angle, groups) if crease_angle else None
    values, indices = given
    lengths = np.sqrt(np.einsum("ij,ij->i", values, values))
    values = values / np.where(lengths > 0, lengths, 1)[:, None]
    if lengths.all() or not (is_missing := (lengths == 0)[indices].reshape(-1, 3)).any():
        return values, indices
    made, made_indices = crease_normals(positions, triangles, crease_angle, groups)
    return np.r_[values, made], np.where(is_missing, made_indices + len(values), indices.reshape(-1, 3))


def _indexed(attributes: dict[str, Indexed], triangles: Integers) -> Mesh:
    """One index for all attributes. A vertex is repeated where its corners differ in any of them."""
    count = len(attributes["positions"][0])
    if all(indices is triangles for _, indices in attributes.values()):
        is_used = np.zeros(count, bool)
        is_used[triangles] = True
        if is_used.all():
            arrays = {name: values[:count] for name, (values, _) in attributes.items()}
            return Mesh(triangles=triangles.astype(np.int32, copy=False), **arrays)
    return _gathered(attributes, *_distinct_corners(attributes))


def _indexed_parts(attributes: dict[str, Indexed], triangles: Integers, parts: Integers) -> dict[int, Mesh]:
    """Index the corners of each part. One pass serves them all, since a file may have many thousands."""
    if (parts == parts[0]).all():
        return {int(parts[0]): _indexed(attributes, triangles)}
    corner_parts = parts.repeat(3)
    corners, numbers = _distinct_corners(attributes, corner_parts)
    vertex_order = np.argsort(corner_parts[corners], kind="stable")
    ranks = np.empty_like(vertex_order)
    ranks[vertex_order] = np.arange(len(ranks))
    by_part = numbers.reshape(-1, 3)[np.argsort(parts, kind="stable")]
    whole = _gathered(attributes, corners[vertex_order], ranks[by_part])
    names, triangle_counts = np.unique(parts, return_counts=True)
    _, vertex_counts = np.unique(corner_parts[corners], return_counts=True)
    pieces = whole.split(vertex_counts.tolist(), triangle_counts.tolist())
    return dict(zip(names.tolist(), pieces, strict=True))


def _distinct_corners(attributes: dict[str, Indexed], *more: Integers) -> tuple[Integers, Integers]:
    """Give one corner for each distinct set of indices, and the number of each corner among those."""
    values, finest = max(reversed(attributes.values()), key=lambda attribute: len(attribute[0]))
    distinct = {id(indices): indices.ravel() for _, indices in attributes.values() if indices is not finest}
    vertices = finest.ravel()
    others = [*distinct.values(), *more]

    # Most corners that share a value of the finest attribute agree in all, so only the rest need sorting.
    chosen = np.full(len(values), -1, np.int32)
    chosen[vertices] = np.arange(len(vertices), dtype=np.int32)
    differs = np.zeros(len(vertices), bool)
    for indices in others:
        differs |= indices != indices[chosen][vertices]
    rest = np.flatnonzero(differs)
    keys = vertices[rest].astype(np.int64)
    firsts = rest
    for indices in others:
        _, firsts, keys = np.unique(keys << 32 | indices[rest], return_index=True, return_inverse=True)

    is_used = chosen >= 0
    numbers = (np.cumsum(is_used, dtype=np.int32) - 1)[vertices]
    numbers[rest] = np.count_nonzero(is_used) + keys
    return np.r_[chosen[is_used], rest[firsts]], numbers


def _gathered(attributes: dict[str, Indexed], corners: Integers, numbers: Integers) -> Mesh:
    arrays = {
        name: values.take(indices.ravel()[corners], axis=0) for name, (values, indices) in attributes.items()
    }
    return Mesh(triangles=numbers.reshape(-1, 3).astype(np.int32, copy=False), **arrays)
