"""Mesh primitives as triangle meshes."""

from dataclasses import dataclass

import numpy as np

from core.errors import SceneError
from core.formats.gltf import schema
from core.formats.gltf.accessors import read_floats, read_indices
from core.formats.gltf.document import Document, look_up
from core.formats.reading import located
from core.scene import Mesh
from core.scene.arrays import Floats, Integers
from core.scene.checks import LARGEST, check_indices

TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = 4, 5, 6  # The modes below these are points and lines.
ATTRIBUTE_WIDTHS = {"POSITION": 3, "NORMAL": 3, "TEXCOORD_0": 2, "TANGENT": 4}


@dataclass(frozen=True)
class Part:
    """One primitive: triangles that share a material."""

    mesh: Mesh
    material: int | None


def read_parts(document: Document, index: int) -> list[Part]:
    """The primitives of a mesh that have triangles to draw."""
    parts = []
    for number, primitive in enumerate(look_up("meshes", document.root.meshes, index).primitives):
        with located(f"meshes[{index}].primitives[{number}]"):
            if mesh := _read_primitive(document, primitive):
                parts.append(Part(mesh, primitive.material))
    return parts


def _read_primitive(document: Document, primitive: schema.Primitive) -> Mesh | None:
    if primitive.mode < TRIANGLES:
        document.ignore("points and lines")
        return None
    if "POSITION" not in primitive.attributes:  # The specification says to skip it.
        return None
    if "COLOR_0" in primitive.attributes:
        document.ignore("vertex colours")
    if primitive.targets:
        document.ignore("morph targets")

    attributes = _read_attributes(document, primitive)
    vertex_count = len(attributes["POSITION"])
    indices = (
        np.arange(vertex_count) if primitive.indices is None else read_indices(document, primitive.indices)
    )
    if len(indices) < 3:
        return None
    check_indices(indices, vertex_count)
    triangles = _triangulate(indices.astype(np.int32), primitive.mode)
    triangles = _finite_triangles(document, triangles, attributes["POSITION"])
    if len(triangles) == 0:
        return None
    return _mesh(*_without_unused_vertices(triangles, attributes))


def _read_attributes(document: Document, primitive: schema.Primitive) -> dict[str, Floats]:
    attributes = {
        name: read_floats(document, primitive.attributes[name], width)
        for name, width in ATTRIBUTE_WIDTHS.items()
        if name in primitive.attributes
    }
    vertex_count = len(attributes["POSITION"])
    for name, values in attributes.items():
        if len(values) != vertex_count:
            raise SceneError(f"{name} has {len(values):,} elements, but POSITION has {vertex_count:,}")
    return attributes


def _triangulate(indices: Integers, mode: int) -> Integers:
    if mode == TRIANGLE_STRIP:
        triangles = np.stack([indices[:-2], indices[1:-1], indices[2:]], axis=1)
        triangles[1::2] = triangles[1::2, (0, 2, 1)]  # Every other one would face backwards.
        return triangles
    if mode == TRIANGLE_FAN:
        return np.stack([indices[1:-1], indices[2:], np.full_like(indices[2:], indices[0])], axis=1)
    return indices[: len(indices) // 3 * 3].reshape(-1, 3)


def _finite_triangles(document: Document, triangles: Integers, positions: Floats) -> Integers:
    finite = np.abs(positions) < LARGEST
    if finite.all():
        return triangles
    document.warn("triangles with non-finite positions are dropped")
    return triangles[finite[triangles].all(axis=(1, 2))]


def _without_unused_vertices(
    triangles: Integers, attributes: dict[str, Floats]
) -> tuple[Integers, dict[str, Floats]]:
    """Primitives may share one array, and the vertices of the others would inflate their bounds."""
    used = np.zeros(len(attributes["POSITION"]), bool)
    used[triangles] = True
    if used.all():
        return triangles, attributes
    new_index = np.cumsum(used, dtype=np.int32) - 1
    return new_index[triangles], {name: values[used] for name, values in attributes.items()}


def _mesh(triangles: Integers, attributes: dict[str, Floats]) -> Mesh:
    positions, normals, uvs = attributes["POSITION"], attributes.get("NORMAL"), attributes.get("TEXCOORD_0")
    if uvs is not None:
        uvs = np.where(np.abs(uvs) < LARGEST, uvs, 0)
    if normals is None:  # The specification asks for flat shading then, and to ignore the tangents.
        return Mesh(positions, triangles, uvs=uvs)
    return Mesh(
        positions, triangles, _unit_normals(normals, positions, triangles), uvs, attributes.get("TANGENT")
    )


def _unit_normals(normals: Floats, positions: Floats, triangles: Integers) -> Floats:
    """Exporters write zero or NaN where they found no normal. There, that of an adjoining face is used."""
    lengths = _lengths(normals)
    invalid = ~(np.isfinite(lengths) & (lengths > 0))
    if invalid.any():
        adjoining = triangles[invalid[triangles].any(axis=1)]
        a, b, c = positions[adjoining.T].astype(float)
        faces = np.cross(b - a, c - a)
        has_area = _lengths(faces) > 0
        substitutes = np.tile((0.0, 1.0, 0.0), (len(normals), 1))  # Stays only where no ray can hit.
        substitutes[adjoining[has_area]] = faces[has_area, None]
        normals = np.where(invalid[:, None], substitutes, normals)
        lengths = _lengths(normals)
    return (normals / lengths[:, None]).astype(np.float32)


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=float)))
