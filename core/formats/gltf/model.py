"""A glTF file as objects to place in a scene."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from core.formats.gltf import schema
from core.formats.gltf.cameras import read_cameras
from core.formats.gltf.document import Document
from core.formats.gltf.extensions import UNSUPPORTED_MATERIALS
from core.formats.gltf.glass import GlassRule
from core.formats.gltf.materials import DEFAULT_MATERIAL, Look, read_looks
from core.formats.gltf.meshes import has_triangles, read_mesh
from core.formats.gltf.nodes import Hierarchy, instance_transforms
from core.formats.gltf.options import GltfOptions
from core.formats.gltf.posing import joint_matrices
from core.formats.gltf.size import drawn_size
from core.formats.gltf.variants import material_index, variant_names
from core.formats.reading import located
from core.scene import Camera, Material, Mesh, SceneObject
from core.scene.arrays import Floats
from core.scene.transforms import is_invertible


class _Part(NamedTuple):
    """One primitive, in its pose."""

    mesh: Mesh
    look: Look
    is_skinned: bool  # Then its joints have put it in the model's space, and its node does not move it.


class Model:
    """An open glTF file. However often it is placed, its meshes and materials are read once and shared.

    Arithmetic on a file's numbers may overflow. numpy is kept quiet about that, since results are checked.
    """

    def __init__(self, path: Path, options: GltfOptions | None = None) -> None:
        self._options = options or GltfOptions()
        with located(path), np.errstate(all="ignore"):
            self._document = Document(path)
            self._hierarchy = Hierarchy(self._document)
            self.size = drawn_size(self._document, self._hierarchy.drawn)
        self.variants = variant_names(self._document.root)
        wanted = self._options.variant
        self._variant = self.variants.index(wanted) if wanted in self.variants else None
        self._parts: dict[object, list[_Part]] = {}
        self._document.ignore(*(self._document.unsupported_extensions - UNSUPPORTED_MATERIALS))

    def objects(self, transform: Floats, override: Material | None = None) -> list[SceneObject]:
        """One object for each primitive drawn. An `override` replaces materials and vertex colours unread."""
        document = self._document
        objects: list[SceneObject] = []
        with located(document.path), np.errstate(all="ignore"):
            node_transforms = transform @ self._hierarchy.transforms
            for index in self._hierarchy.drawn:
                node = document.root.nodes[index]
                if node.mesh is None or not (parts := self._parts_of(node.mesh, node, override)):
                    continue
                name = node.name or document.root.meshes[node.mesh].name or f"node {index}"
                with located(f"nodes[{index}]"):
                    for instance in instance_transforms(document, node, node_transforms[index]):
                        for part in parts:
                            placement = transform if part.is_skinned else instance
                            objects += _place(part.mesh, override or part.look.material, placement, name)
        if not objects:
            document.warn("has no triangles to draw")
        return objects

    def cameras(self, bounds: tuple[Floats, Floats]) -> list[Camera]:
        with located(self._document.path):
            return read_cameras(self._document, self._hierarchy, bounds)

    @cached_property
    def _looks(self) -> dict[int | None, Look]:
        """The materials of all that is drawn, read together so that their images decode in parallel."""
        root = self._document.root
        meshes = {root.nodes[index].mesh for index in self._hierarchy.drawn}
        primitives = [p for index, mesh in enumerate(root.meshes) if index in meshes for p in mesh.primitives]
        drawn = [p for p in primitives if has_triangles(self._document, p)]
        return read_looks(self._document, [material_index(p, self._variant) for p in drawn])

    def _parts_of(self, mesh: int, node: schema.Node, override: Material | None) -> list[_Part]:
        """The primitives of a node's mesh. Of an `override`, only the UV sets that it needs matter here."""
        uv_sets = None
        if override is not None:
            uv_sets = (0, 1) if any(texture.uv_set for texture in override.textures.values()) else (0,)
        key = mesh, node.skin, node.weights, uv_sets
        if key not in self._parts:
            stand_in = None if uv_sets is None else Look(DEFAULT_MATERIAL, uv_sets)
            self._parts[key] = self._with_glass_decided(list(self._read_parts(mesh, node, stand_in)))
        return self._parts[key]

    def _read_parts(self, index: int, node: schema.Node, stand_in: Look | None) -> Iterator[_Part]:
        document, source = self._document, self._document.root.meshes[index]
        joints = (
            None if node.skin is None else joint_matrices(document, node.skin, self._hierarchy.transforms)
        )
        for number, primitive in enumerate(source.primitives):
            if not has_triangles(document, primitive):
                continue
            look = stand_in or self._looks[material_index(primitive, self._variant)]
            is_skinned = joints is not None and "JOINTS_0" in primitive.attributes
            with located(f"meshes[{index}].primitives[{number}]"):
                mesh = read_mesh(
                    document,
                    primitive,
                    weights=node.weights or source.weights,
                    joints=joints if is_skinned else None,
                    uv_sets=look.uv_sets,
                    with_colors=stand_in is None,
                )
            if mesh is not None:
                yield _Part(mesh, look, is_skinned)

    def _with_glass_decided(self, parts: list[_Part]) -> list[_Part]:
        if not any(part.look.material.transmission for part in parts):
            return parts
        rule = GlassRule(self._document, self._options.glass, [part.mesh for part in parts])
        return [
            part._replace(look=part.look.thin_walled)
            if part.look.material.transmission and not rule.is_solid(part.mesh, part.look.thickness)
            else part
            for part in parts
        ]


def _place(mesh: Mesh, material: Material, transform: Floats, name: str) -> list[SceneObject]:
    if is_invertible(transform):
        return [SceneObject(mesh, material, transform, name)]
    # glTF allows a scale of zero. On one axis it leaves a flat shape, and on more it hides the node.
    linear, offset = transform[:3, :3], transform[:3, 3]
    if np.linalg.matrix_rank(linear) < 2:
        return []
    flat = replace(mesh, positions=mesh.positions @ linear.T + offset, normals=None, tangents=None)
    return [SceneObject(flat, material, name=name)]
