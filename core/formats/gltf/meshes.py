"""Mesh primitives as triangle meshes, with the flaws that exporters leave in them repaired."""

from collections.abc import Sequence

import numpy as np

from core.formats import limits
from core.formats.gltf import schema
from core.formats.gltf.document import Document
from core.formats.gltf.materials import Look
from core.formats.gltf.posing import Surface, bend, morph, read_influences
from core.formats.gltf.vertices import POINTS, TRIANGLES, Vertices, renumber
from core.formats.points import mesh_of_points
from core.scene import Mesh
from core.scene.arrays import Floats, Integers
from core.scene.checks import LARGEST, extremes, is_within
from core.scene.deformation import Deformer, blended

UNIT_TOLERANCE = 1e-3  # A normal whose squared length is this close to 1 is left as it is.


def has_triangles(document: Document, primitive: schema.Primitive) -> bool:
    if POINTS < primitive.mode < TRIANGLES:
        document.notes.notice("lines have no surface, so they are skipped")
        return False
    return "POSITION" in primitive.attributes  # The specification says to skip it otherwise.


def read_mesh(
    document: Document,
    primitive: schema.Primitive,
    look: Look,
    weights: Sequence[float],
    joints: Floats | None,
) -> Mesh | None:
    """A primitive with what its `look` needs, morphed by `weights` and bent by `joints`; None if empty."""
    vertices = Vertices(document, primitive)
    if len(vertices.triangles) == 0:
        return None
    normals = vertices.attribute("NORMAL", "VEC3")
    # Without normals, the specification asks for flat shading, and to ignore the tangents.
    tangents = None if normals is None else vertices.attribute("TANGENT", "VEC4")
    surface = Surface(vertices.triangles, vertices.positions, normals, tangents)
    if primitive.targets:
        morph(surface, vertices, primitive.targets, weights)
    if joints is not None:
        bend(surface, vertices, joints)

    attributes = {
        "normals": None if surface.normals is None else _unit_normals(surface.normals, surface),
        "tangents": surface.tangents,
        "uvs": _read_uvs(vertices, look.uv_sets[0]),
        "second_uvs": _read_uvs(vertices, look.uv_sets[1]) if len(look.uv_sets) > 1 else None,
        "colors": _read_colors(vertices) if look.has_vertex_colors else None,
    }
    if primitive.mode == POINTS:
        return mesh_of_points(surface.positions, attributes, document.notes)
    if is_within(surface.positions):
        return Mesh(surface.positions, surface.triangles, **attributes)
    document.notes.warn("triangles with non-finite positions are dropped")
    return _finite_part(surface.positions, surface.triangles, attributes)


def read_deformer(document: Document, primitive: schema.Primitive, joints: Floats | None) -> Deformer:
    """The vertices of `read_mesh` before their pose, with their targets, and with a skin for any `joints`."""
    vertices = Vertices(document, primitive)
    normals = vertices.attribute("NORMAL", "VEC3")
    tangents = None if normals is None else vertices.attribute("TANGENT", "VEC4")
    if normals is not None:
        normals = _unit_normals(normals, Surface(vertices.triangles, vertices.positions, normals, tangents))
    influences = is_mirrored = None
    if joints is not None:
        influences = read_influences(vertices, len(joints)).normalized()
        if (np.linalg.det(joints[:, :3, :3]) < 0).any():
            is_mirrored = np.linalg.det(blended(influences, joints)[..., :3]) < 0

    def targets(name: str, values: Floats | None) -> Floats | None:
        is_moved = name == "POSITION" or any(name in target for target in primitive.targets)
        if values is None or not (primitive.targets and is_moved):
            return None
        limits.MORPHED_VERTICES.check(len(primitive.targets) * len(values))
        still = np.zeros((len(values), 3), np.float32)
        steps = np.stack([vertices.displacement(name, t) if name in t else still for t in primitive.targets])
        return steps if is_within(steps) else np.where(np.abs(steps) < LARGEST, steps, 0)

    moves = targets("POSITION", vertices.positions), targets("NORMAL", normals), targets("TANGENT", tangents)
    return Deformer(vertices.positions, normals, tangents, influences, *moves, is_mirrored)


def _read_uvs(vertices: Vertices, uv_set: int) -> Floats | None:
    """The first set stands in for one that is missing."""
    name = f"TEXCOORD_{uv_set}"
    uvs = vertices.attribute(name if name in vertices.accessors else "TEXCOORD_0", "VEC2")
    return uvs if uvs is None or is_within(uvs) else np.where(np.abs(uvs) < LARGEST, uvs, 0)


def _read_colors(vertices: Vertices) -> Floats | None:
    """None for plain white, which many exporters write, and which would only cost time."""
    colors = vertices.attribute("COLOR_0", "VEC3", "VEC4")
    if colors is None:
        return None
    rgba = np.ones((len(colors), 4), np.float32)
    rgba[:, : colors.shape[1]] = np.nan_to_num(colors, nan=1).clip(0, 1)
    return rgba if rgba.min() < 1 else None


def _finite_part(positions: Floats, triangles: Integers, attributes: dict[str, Floats | None]) -> Mesh | None:
    is_finite = np.abs(positions) < LARGEST
    triangles, used = renumber(triangles[is_finite[triangles].all(axis=(1, 2))], len(positions))
    if len(triangles) == 0:
        return None
    kept = {name: values[used] for name, values in attributes.items() if values is not None}
    return Mesh(positions[used], triangles, **kept)


def are_unit(normals: Floats) -> bool:
    least, most = extremes(np.einsum("ij,ij->i", normals, normals))
    return 1 - UNIT_TOLERANCE < least <= most < 1 + UNIT_TOLERANCE


def _unit_normals(normals: Floats, surface: Surface) -> Floats:
    """Exporters write zero or NaN where they found no normal. There, that of an adjoining face is used."""
    if are_unit(normals):
        return normals
    invalid = ~_has_direction(normals)
    if invalid.any():
        adjoining = surface.triangles[invalid[surface.triangles].any(axis=1)]
        a, b, c = surface.positions[adjoining.T].astype(float)
        faces = np.cross(b - a, c - a)
        has_area = _has_direction(faces)
        substitutes = np.tile((0.0, 1.0, 0.0), (len(normals), 1))  # Stays only where no ray can hit.
        substitutes[adjoining[has_area]] = faces[has_area, None]
        normals = np.where(invalid[:, None], substitutes, normals)
    return (normals / _lengths(normals)[:, None]).astype(np.float32)


def _has_direction(vectors: Floats) -> np.ndarray:
    lengths = _lengths(vectors)
    return np.asarray((lengths > 0) & (lengths < np.inf))


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=float)))
