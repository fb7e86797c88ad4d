"""Baking objects into world-space primitives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.bvh.ellipsoid import Ellipsoid
from core.bvh.geometry import NO_LIGHT, Geometry, Primitive
from core.device import Array
from core.scene import Material, Mesh, SceneObject
from core.scene.arrays import Floats
from core.scene.tangents import corner_tangents
from core.shading.surface import NO_TANGENTS, Corners, Shapes, Tangents

Table = NDArray[Any]


@dataclass(frozen=True)
class BakedShapes:
    """The tables of `Shapes`, still on the host."""

    primitives: Table
    corners: Table
    tangents: Table
    spheres: Table

    def upload(self) -> Shapes:
        geometry = Geometry(
            Array[Primitive].of(self.primitives), Array[Ellipsoid].of(self.spheres), len(self.corners)
        )
        return Shapes(geometry, Array[Corners].of(self.corners), Array[Tangents].of(self.tangents))


def bake_shapes(objects: Sequence[SceneObject], material_indices: Mapping[Material, int]) -> BakedShapes:
    """No primitive is a light yet."""
    meshes = [(i, o, o.shape) for i, o in enumerate(objects) if isinstance(o.shape, Mesh)]
    spheres = [(i, o) for i, o in enumerate(objects) if not isinstance(o.shape, Mesh)]
    triangle_count = sum(len(mesh.triangles) for _, _, mesh in meshes)
    primitives, corners = Primitive.table(triangle_count + len(spheres)), Corners.table(triangle_count)
    primitives["light"], corners["tangents"] = NO_LIGHT, NO_TANGENTS
    tangents, tangent_count = [Tangents.table(0)], 0
    tangents_of = cache(corner_tangents)

    start = 0
    for index, placed, mesh in meshes:
        rows = slice(start, start + len(mesh.triangles))
        primitives["object"][rows], primitives["material"][rows] = index, material_indices[placed.material]
        _bake_mesh(mesh, placed.transform, primitives[rows], corners[rows])
        if placed.material.normal_texture is not None:
            corners["tangents"][rows] = tangent_count + np.arange(len(mesh.triangles))
            tangents.append(_bake_tangents(tangents_of(mesh), placed.transform))
            tangent_count += len(mesh.triangles)
        start = rows.stop

    primitives["object"][start:] = [index for index, _ in spheres]
    primitives["material"][start:] = [material_indices[placed.material] for _, placed in spheres]
    transforms = np.array([placed.transform for _, placed in spheres], float).reshape(-1, 4, 4)
    return BakedShapes(primitives, corners, np.concatenate(tangents), _bake_spheres(transforms))


def _corner_order(transform: Floats) -> dict[str, int]:
    """A mirror turns counter-clockwise into clockwise, so it swaps two corners to keep the front in front."""
    return {"a": 0, "b": 2, "c": 1} if np.linalg.det(transform[:3, :3]) < 0 else {"a": 0, "b": 1, "c": 2}


def _bake_mesh(mesh: Mesh, transform: Floats, primitives: Table, corners: Table) -> None:
    linear = np.asarray(transform[:3, :3], float)
    positions = (mesh.positions @ linear.T + transform[:3, 3]).astype(np.float32)
    normals = None if mesh.normals is None else _unit(mesh.normals @ np.linalg.inv(linear))
    for name, corner in _corner_order(transform).items():
        vertices = mesh.triangles[:, corner]
        primitives[name] = positions.take(vertices, axis=0)
        if normals is not None:
            corners[f"normal_{name}"] = normals.take(vertices, axis=0)
        if mesh.uvs is not None:
            corners[f"uv_{name}"] = mesh.uvs.take(vertices, axis=0)


def _bake_tangents(frames: Floats, transform: Floats) -> Table:
    table = Tangents.table(len(frames))
    for name, corner in _corner_order(transform).items():
        table[name][:, :3] = _unit(frames[:, corner, :3] @ transform[:3, :3].T)
        table[name][:, 3] = frames[:, corner, 3] * np.sign(np.linalg.det(transform[:3, :3]))
    return table


def _bake_spheres(transforms: Floats) -> Table:
    table = Ellipsoid.table(len(transforms))
    to_world = (
        0.5 * transforms[:, :3, :3]
    )  # A scene's sphere has radius 0.5, and an ellipsoid's has radius 1.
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
