"""Baking objects into world-space primitives."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.bvh.ellipsoid import Ellipsoid
from core.bvh.geometry import NO_LIGHT, Geometry, Primitive
from core.device import Array
from core.scene import Mesh, SceneObject
from core.scene.arrays import Floats
from core.scene.tangents import corner_tangents
from core.shading.shapes import ABSENT, Attribute, AttributeOffsets, Corners, Shapes

Table = NDArray[Any]

# A mirror turns counter-clockwise into clockwise, so it swaps two corners to keep the front in front.
MIRRORED = [0, 2, 1]


@dataclass(frozen=True)
class BakedShapes:
    """The tables of `Shapes`, still on the host."""

    primitives: Table
    spheres: Table
    corners: Table
    offsets: Table
    attributes: Table

    def upload(self, textured: bool) -> Shapes:
        geometry = Geometry(
            Array[Primitive].of(self.primitives), Array[Ellipsoid].of(self.spheres), len(self.corners)
        )
        offsets, attributes = Array[AttributeOffsets].of(self.offsets), Array[Attribute].of(self.attributes)
        return Shapes(geometry, Array[Corners].of(self.corners), offsets, attributes, textured)


def bake_shapes(objects: Sequence[SceneObject], material_indices: Sequence[int]) -> BakedShapes:
    """`material_indices` has one for each object. No primitive is a light yet."""
    transforms = np.array([placed.transform for placed in objects], float).reshape(-1, 4, 4)
    meshes = {index: placed.shape for index, placed in enumerate(objects) if isinstance(placed.shape, Mesh)}
    spheres = [index for index in range(len(objects)) if index not in meshes]
    counts = [len(mesh.triangles) for mesh in meshes.values()]

    primitives, corners = Primitive.table(sum(counts) + len(spheres)), Corners.table(sum(counts))
    primitives["object"] = np.repeat([*meshes, *spheres], counts + [1] * len(spheres))
    primitives["material"] = np.array(material_indices, np.int32)[primitives["object"]]
    primitives["light"] = NO_LIGHT
    _bake_meshes(list(meshes.values()), transforms[list(meshes)], primitives[: len(corners)], corners)
    return BakedShapes(primitives, _bake_spheres(transforms[spheres]), corners, *_bake_attributes(objects))


def _bake_meshes(meshes: Sequence[Mesh], transforms: Floats, primitives: Table, corners: Table) -> None:
    """A scene may have a hundred thousand meshes, so as little as possible is done for each."""
    vertex_count = sum(len(mesh.positions) for mesh in meshes)
    positions, normals, uvs = (np.zeros((vertex_count, width), np.float32) for width in (3, 3, 2))
    triangles = np.empty((len(corners), 3), np.intp)
    linear = transforms[:, :3, :3]
    inverses, mirrors = np.linalg.inv(linear), np.linalg.det(linear) < 0
    inverses /= np.abs(inverses).max(axis=(1, 2), keepdims=True)  # Only the directions of normals matter.
    vertices = rows = slice(0, 0)
    for mesh, transform, inverse, mirrored in zip(meshes, transforms, inverses, mirrors, strict=True):
        vertices = slice(vertices.stop, vertices.stop + len(mesh.positions))
        rows = slice(rows.stop, rows.stop + len(mesh.triangles))
        positions[vertices] = mesh.positions @ transform[:3, :3].T + transform[:3, 3]
        triangles[rows] = mesh.triangles[:, MIRRORED] if mirrored else mesh.triangles
        triangles[rows] += vertices.start
        if mesh.normals is not None:
            normals[vertices] = mesh.normals @ inverse
        if mesh.uvs is not None:
            uvs[vertices] = mesh.uvs
    normals = _unit(normals)
    for name, corner in zip("abc", triangles.T, strict=True):
        primitives[name] = positions.take(corner, axis=0)
        corners[f"normal_{name}"], corners[f"uv_{name}"] = (
            normals.take(corner, axis=0),
            uvs.take(corner, axis=0),
        )


def _bake_attributes(objects: Sequence[SceneObject]) -> tuple[Table, Table]:
    offsets = AttributeOffsets.table(len(objects))
    offsets[:] = ABSENT
    blocks = [np.zeros((0, 3, 4), np.float32)]
    tangents_of = cache(corner_tangents)
    first_triangle = first_attribute = 0
    for index, placed in enumerate(objects):
        if isinstance(mesh := placed.shape, Mesh):
            for name, values in _attributes(mesh, placed, tangents_of):
                offsets[name][index] = first_attribute - first_triangle
                blocks.append(values[:, MIRRORED] if np.linalg.det(placed.transform) < 0 else values)
                first_attribute += len(values)
            first_triangle += len(mesh.triangles)
    return offsets, np.concatenate(blocks, dtype=np.float32).reshape(-1).view(Attribute.table(0).dtype)


def _attributes(
    mesh: Mesh, placed: SceneObject, tangents_of: Callable[[Mesh, int], Floats]
) -> Iterator[tuple[str, Floats]]:
    """Those that the object needs, each as triangles × 3 × 4."""
    material, linear = placed.material, placed.transform[:3, :3]
    oriented = material.normal_texture or material.clearcoat_normal_texture or material.anisotropy_texture
    if oriented or material.anisotropy:
        frames = tangents_of(mesh, oriented.uv_set if oriented else 0)
        along = _unit(frames[..., :3].reshape(-1, 3) @ linear.T).reshape(-1, 3, 3)
        yield "tangent", np.dstack([along, frames[..., 3] * np.sign(np.linalg.det(linear))])
    if mesh.colors is not None:
        yield "color", mesh.colors.clip(0)[mesh.triangles]
    if mesh.second_uvs is not None and any(texture.uv_set for texture in material.textures.values()):
        yield "second_uv", np.pad(mesh.second_uvs, ((0, 0), (0, 2)))[mesh.triangles]


def _bake_spheres(transforms: Floats) -> Table:
    table = Ellipsoid.table(len(transforms))
    # A scene's sphere has radius 0.5, and an ellipsoid's has radius 1.
    to_world = 0.5 * transforms[:, :3, :3]
    for name, matrices in (("to_world", to_world), ("to_local", np.linalg.inv(to_world))):
        for row, axis in enumerate("xyz"):
            table[name][axis] = matrices[:, row]
    determinants = np.linalg.det(to_world)
    table["center"] = transforms[:, :3, 3]
    table["volume_scale"], table["handedness"] = abs(determinants), np.sign(determinants)
    return table


def _unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1), np.float32)
