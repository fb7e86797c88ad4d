"""A glTF file as objects and lights to place in a scene."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np

from core.errors import located
from core.formats import limits
from core.formats.gltf import schema
from core.formats.gltf.animations import read_clips
from core.formats.gltf.cameras import read_cameras, viewpoints
from core.formats.gltf.document import Document
from core.formats.gltf.lights import Lights
from core.formats.gltf.materials import DEFAULT_MATERIAL, POINT_MATERIAL, Look, Materials
from core.formats.gltf.meshes import has_triangles
from core.formats.gltf.nodes import Hierarchy, instance_transforms, model_nodes
from core.formats.gltf.parts import Parts
from core.formats.gltf.rasterized import AsRasterized
from core.formats.gltf.rigging import Binder, Drawn, Rigging
from core.formats.gltf.size import drawn_size
from core.formats.gltf.variants import material_index, variant_names
from core.formats.gltf.vertices import POINTS
from core.formats.hierarchy import Holders
from core.formats.import_options import Glass, ImportOptions
from core.formats.importers import Importer
from core.scene import Camera, Environment, Light, Material, Mesh, SceneObject
from core.scene.animation import ModelAnimation
from core.scene.arrays import Floats
from core.scene.transforms import is_invertible, transform_points
from core.settings import RenderSettings

SCATTERING_DEPTH = 256  # A dense medium is dark if its paths are cut short.


class GltfImporter(Importer):
    """An open glTF file. However often it is placed, its meshes and materials are read once and shared.

    Arithmetic on a file's numbers may overflow. numpy is kept quiet about that, since results are checked.
    """

    format_name = "glTF"

    def __init__(self, path: Path) -> None:
        with located(path), np.errstate(all="ignore"):
            self._document = Document(path)
            self._hierarchy = Hierarchy(self._document)
            self._lights = Lights(self._document, self._hierarchy.drawn)
            clips = read_clips(self._document)
            self._rigging = Rigging(self._document, self._hierarchy, clips) if clips else None
            self._may_be_drawn = self._hierarchy.drawn + (self._rigging.hidden if self._rigging else [])
            self.size = drawn_size(self._document, self._may_be_drawn) + self._lights.size
        self.files = self._document.files
        self.variants = variant_names(self._document.root)
        self._materials = Materials(self._document)
        self._parts_with_looks: dict[tuple[Glass | None, str | None], Parts] = {}
        self._as_rasterized: dict[tuple[Parts, bool], AsRasterized] = {}
        self._flat_triangles = 0
        self._drawn: list[Drawn] = []  # For each object that `objects` has given last.
        self._bare_parts: dict[tuple[int, ...], Parts] = {}  # By their UV sets.
        self._document.notes.ignore(*self._document.unsupported_extensions)

    def objects(
        self, transform: Floats, override: Material | None, options: ImportOptions
    ) -> list[SceneObject]:
        """One object for each primitive drawn. An `override` replaces materials and vertex colours unread."""
        document = self._document
        objects: list[SceneObject] = []
        self._drawn = []
        flat: dict[int, Floats] = {}  # glTF allows a scale of zero. On one axis it leaves a flat shape.
        with located(document.path), np.errstate(all="ignore"):
            all_parts = self._parts_for(override) if override else self._parts_as(options)
            node_transforms = transform @ self._hierarchy.transforms
            for index in self._hierarchy.drawn:
                node = document.root.nodes[index]
                if node.mesh is None or not (parts := all_parts.of(node.mesh, node.skin, node.weights)):
                    continue
                name = node.name or document.root.meshes[node.mesh].name or f"node {index}"
                with located(f"nodes[{index}]"):
                    for number, instance in enumerate(
                        instance_transforms(document, node, node_transforms[index])
                    ):
                        for part in parts:
                            placement = transform if part.is_skinned else instance
                            material = override or part.look.material
                            if not is_invertible(placement):
                                if np.linalg.matrix_rank(placement[:3, :3]) < 2:
                                    continue
                                flat[len(objects)] = placement
                                placement = np.eye(4)
                            links = node.extras.of_object
                            objects.append(SceneObject(part.mesh, material, placement, name, *links))
                            self._drawn.append(Drawn(index, part, number))
            self._flatten(objects, flat)
            if objects and not override and options.back_faces != "show":
                objects = self._rasterized(all_parts, objects, transform, options.back_faces == "cutaway")
        if not (objects or self.size.lights):
            document.notes.warn("has no triangles to draw")
        return objects

    def lights(self, transform: Floats, options: ImportOptions) -> list[Light]:
        if not self.size.lights:
            return []
        with located(self._document.path), np.errstate(all="ignore"):
            return self._lights.placed(transform @ self._hierarchy.transforms, options.light_scale)

    def holders(self) -> Holders:
        nodes = model_nodes(self._document.root, self._hierarchy)
        return Holders(
            [nodes[drawn.node] for drawn in self._drawn], [nodes[i] for i in self._lights.placed_by]
        )

    def animation(
        self, objects: Sequence[SceneObject], space: Floats, override: Material | None, options: ImportOptions
    ) -> ModelAnimation | None:
        if self._rigging is None:
            return None
        parts = self._parts_for(override) if override else self._parts_as(options)
        variant = self.variants.index(options.variant) if options.variant in self.variants else None
        with located(self._document.path), np.errstate(all="ignore"):
            binder = Binder(self._rigging, self._lights, space, override, variant, options.light_scale)
            return binder.animation(objects, self._drawn, parts)

    def cameras(self, bounds: tuple[Floats, Floats]) -> list[Camera]:
        with located(self._document.path):
            return read_cameras(self._document, self._hierarchy, bounds)

    def environment(self) -> Environment | None:
        """A file with a camera and real lights is a finished scene. Weak emission is only a model's glow."""
        has_camera = bool(viewpoints(self._document, self._hierarchy))
        has_emitters = any(max(material.emission) > 1 for material in self._materials.read)
        if not (has_camera and (has_emitters or self._lights.any_shines)):
            return None
        return Environment()

    def settings(self) -> RenderSettings:
        scatters = any(material.filling for material in self._materials.read)
        return RenderSettings(depth=SCATTERING_DEPTH) if scatters else RenderSettings()

    def _rasterized(
        self, parts: Parts, objects: list[SceneObject], transform: Floats, is_cutaway: bool
    ) -> list[SceneObject]:
        if (parts, is_cutaway) not in self._as_rasterized:
            eyes = viewpoints(self._document, self._hierarchy)
            self._as_rasterized[parts, is_cutaway] = AsRasterized(objects, transform, eyes, is_cutaway)
        objects = self._as_rasterized[parts, is_cutaway].applied(objects)
        if dome := next((placed for placed in objects if placed.material.is_backdrop), None):
            self._document.notes.notice(f"{dome.name!r:.80} is a sky dome, which hides the environment")
        return objects

    def _flatten(self, objects: list[SceneObject], transforms: dict[int, Floats]) -> None:
        """Each needs a mesh of its own, so they are counted before any is made."""
        meshes = {index: cast(Mesh, objects[index].shape) for index in transforms}
        self._flat_triangles += sum(len(mesh.triangles) for mesh in meshes.values())
        limits.TRIANGLES.check(self.size.triangles + self._flat_triangles)
        for index, transform in transforms.items():
            positions = transform_points(meshes[index].positions, transform)
            flat = replace(meshes[index], positions=positions, normals=None, tangents=None)
            objects[index] = replace(objects[index], shape=flat)

    def _parts_as(self, options: ImportOptions) -> Parts:
        key = options.glass, options.variant
        if key not in self._parts_with_looks:
            variant = self.variants.index(options.variant) if options.variant in self.variants else None
            indices = {p: material_index(p, variant) for p in self._drawn_primitives()}
            table = self._materials.looks(indices.values())  # Together, so that images decode in parallel.
            looks = {primitive: table[index] for primitive, index in indices.items()}
            bare_points = (p for p, index in indices.items() if index is None and p.mode == POINTS)
            looks |= dict.fromkeys(bare_points, Look(POINT_MATERIAL))
            self._parts_with_looks[key] = Parts(
                self._document, self._hierarchy.transforms, looks, options.glass
            )
        return self._parts_with_looks[key]

    def _parts_for(self, override: Material) -> Parts:
        """Overrides that need the same UV sets share their meshes."""
        uv_sets = (0, 1) if any(texture.uv_set for texture in override.textures.values()) else (0,)
        if uv_sets not in self._bare_parts:
            looks = dict.fromkeys(
                self._drawn_primitives(), Look(DEFAULT_MATERIAL, uv_sets, has_vertex_colors=False)
            )
            self._bare_parts[uv_sets] = Parts(self._document, self._hierarchy.transforms, looks, None)
        return self._bare_parts[uv_sets]

    def _drawn_primitives(self) -> list[schema.Primitive]:
        root = self._document.root
        drawn = {root.nodes[index].mesh for index in self._may_be_drawn}
        meshes = [mesh for index, mesh in enumerate(root.meshes) if index in drawn]
        return [p for mesh in meshes for p in mesh.primitives if has_triangles(self._document, p)]
