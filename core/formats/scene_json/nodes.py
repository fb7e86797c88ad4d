"""From the `Objects` and `Lights` of a scene file to the nodes of a document."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any, cast

import numpy as np

from core.errors import SceneError, located
from core.formats.mesh_files import load_mesh
from core.formats.references import beside
from core.formats.scene_json.keys import KeyChecker
from core.formats.scene_json.labels import NodeLabels, keeps_its_materials, source_labels
from core.formats.scene_json.light_schema import LightEntry
from core.formats.scene_json.materials import Materials, needs_uvs
from core.formats.scene_json.matrix import affine
from core.formats.scene_json.object_schema import (
    AssemblyEntry,
    CubeEntry,
    GroupEntry,
    MeshEntry,
    NodeEntry,
    ObjectEntry,
    PartEntry,
    ProceduralEntry,
    ShapeEntry,
    TrianglesEntry,
)
from core.formats.scene_json.overrides import Overrides, has_overrides
from core.formats.scene_json.placing import Models, linked
from core.formats.validation import excerpt
from core.scene import CUBE, SPHERE, Material, SceneObject
from core.scene.animation import Binding
from core.scene.arrays import Floats
from core.scene.document import IDENTITY, Document, Group, Id, Model, Node, Part
from core.scene.document.assembling import with_visibility
from core.scene.shapes import MAPPED_CUBE, Shape
from core.util.text import logger

log = logger(__name__)

Json = Mapping[str, Any]


class NodeReader:
    """Reads those of one file. Add the objects, then the lights, and then ask for the document."""

    def __init__(self, path: Path, keys: KeyChecker, models: Models, materials: Materials) -> None:
        self._path = path
        self._keys = keys
        self._models = models
        self._materials = materials
        self._labels = cache(NodeLabels)
        self._mesh = cache(load_mesh)
        self._nodes: dict[Id, Node] = {}
        self._in_world: dict[Id, Part] = {}
        self._overrides: dict[int, Overrides] = {}  # By the index of their entry.
        self._ids: dict[str | int, list[Id]] = {}  # The nodes that have each `ID`.
        self._parents: dict[Id, tuple[str | int, str]] = {}  # Each `PARENT`, and where it stands.
        self._source_indices: dict[str, int] = {}
        self.sources: dict[str, Model] = {}  # The models, by their labels.
        self.files: list[Path] = []

    def add_objects(self, entries: Sequence[ObjectEntry], values: Sequence[Json]) -> None:
        # Models with materials of their own come first, since other entries may be given one of those.
        self._source_indices = source_labels(values)
        for label, index in self._source_indices.items():
            entry = entries[index]
            assert isinstance(entry, AssemblyEntry)
            if keeps_its_materials(values[index]):
                self.sources[label] = self._models.model(entry, None, f"Objects[{index}]")
        self._materials.make_edited(self.sources)

        # A `part` needs to know which labels of its model have changed.
        made = {
            i: self._model(i, e, values[i]) for i, e in enumerate(entries) if isinstance(e, AssemblyEntry)
        }
        self.sources = {label: cast(Model, made[i][0].model) for label, i in self._source_indices.items()}
        for index, (entry, value) in enumerate(zip(entries, values, strict=True)):
            if isinstance(entry, GroupEntry):
                made[index] = [self._node(index, entry, value, Group(_transform(entry)))]
            elif isinstance(entry, ShapeEntry):
                made[index] = self._shape_nodes(index, entry, value)
            self._nodes |= {node.id: node for node in made[index]}

    def add_lights(self, entries: Sequence[LightEntry], values: Sequence[Json]) -> None:
        for index, (entry, value) in enumerate(zip(entries, values, strict=True)):
            with located(f"Lights[{index}]"):
                light = entry.light(default_name(value, index))
            binding = self._binding_of_light(entry, f"Lights[{index}]")
            node = Node(light.name, light, visible=entry.enabled, entry=value, binding=binding)
            if entry.model_space:
                node = replace(node, model_space=affine(entry.model_space))
            self._nodes[node.id] = node
            if entry.parent is not None:
                self._parents[node.id] = entry.parent, f"Lights[{index}].PARENT"

    def document(self) -> Document:
        # Hang the nodes together, and place them.
        for id, (key, place) in self._parents.items():
            with located(place):
                self._nodes[id] = replace(self._nodes[id], parent=self._group_called(key))
        with located("Objects"):
            document = Document().with_nodes(self._nodes.values(), self._in_world)

        # Apply the overrides of single parts, which are in world space.
        parts: dict[Id, Part] = {}
        hidden: list[Id] = []
        deleted: list[Id] = []
        for overrides in self._overrides.values():
            overrides.warn_of_unmatched(self._path)
            lights = overrides.changed_lights(document, self._keys)
            parts |= overrides.changed_objects(document, self._materials)
            parts |= {id: entry.light(document.placed[id].name) for id, entry in lights.items()}
            hidden += [
                *overrides.hidden_objects(),
                *(id for id, entry in lights.items() if not entry.enabled),
            ]
            deleted += overrides.deleted()
        document = document.with_parts(parts) if parts else document
        document = with_visibility(document, hidden, False) if hidden else document
        return document.without(deleted) if deleted else document

    def _node(self, index: int, entry: NodeEntry, value: Json, content: Part | Group) -> Node:
        name = default_name(value, index) if entry.name is None else entry.name
        node = Node(name, content, visible=entry.visible, entry=value)
        if entry.id is not None:
            self._ids.setdefault(entry.id, []).append(node.id)
        if entry.parent is not None:
            self._parents[node.id] = entry.parent, f"Objects[{index}].PARENT"
        return node

    def _model(self, index: int, entry: MeshEntry | ProceduralEntry, value: Json) -> list[Node]:
        """Give the root of a model, and all that it brings."""
        place = f"Objects[{index}]"
        override = None if entry.material is None else self._materials.find(entry.material, place)
        model = self._models.model(entry, override, place)
        value = self._models.with_options(value, entry)
        root = self._node(index, entry, value, Group(_transform(entry), model=model))
        nodes = {node.id: node for node in model.below(root.id)}

        if has_overrides(entry):
            overrides = Overrides(entry, self._labels(model), nodes.values(), ("Objects", index))
            self._overrides[index] = overrides
            root = replace(root, entry=overrides.with_present_labels(value))
            nodes |= {node.id: node for node in overrides.changed_groups()}
            for key, id in overrides.group_ids(root.id):
                self._ids.setdefault(key, []).append(id)

        if entry.parent is None and not any(group and group.matrix for group in entry.by_group.values()):
            with located(f"{place}.FILE"):
                parts = self._models.in_world(entry, override)
            leaves = [id for id, node in nodes.items() if not isinstance(node.content, Group)]
            if len(parts) == len(leaves):
                self._in_world.update(zip(leaves, parts, strict=True))
        return [root, *nodes.values()]

    def _shape_nodes(self, index: int, entry: ShapeEntry, value: Json) -> list[Node]:
        """Give the entry's leaf, unless it is a part that its model has lost."""
        place = f"Objects[{index}]"
        material = self._materials.find(entry.material, place)
        name = default_name(value, index) if entry.name is None else entry.name
        with located(place):
            if (shape := self._shape(entry, material, place)) is None:
                return []
            content = linked(SceneObject(shape, material, entry.transform(), name), entry)
        node = self._node(index, entry, value, content)
        original = self._part(entry) if isinstance(entry, PartEntry) else None
        return [replace(node, binding=original.binding) if original else node]

    def _shape(self, entry: ShapeEntry, material: Material, place: str) -> Shape | None:
        if isinstance(entry, CubeEntry):
            return MAPPED_CUBE if (needs_uvs(material) if entry.uvs is None else entry.uvs) else CUBE
        if isinstance(entry, TrianglesEntry):
            self.files.append(beside(self._path, entry.file))
            return self._mesh(self.files[-1])
        return self._shape_of_part(entry, place) if isinstance(entry, PartEntry) else SPHERE

    def _shape_of_part(self, entry: PartEntry, place: str) -> Shape | None:
        if entry.source not in self.sources:
            known = ", ".join(self.sources) or "none"
            raise SceneError(f"FROM: unknown model {excerpt(entry.source)}; the models are {known}")
        if node := self._part(entry):
            assert isinstance(node.content, SceneObject)
            return node.content.shape
        log.warning(
            "%s: %s: %s has no part %s, so it is left out",
            self._path,
            place,
            entry.source,
            excerpt(self._label(entry)),
        )
        return None

    def _part(self, entry: PartEntry) -> Node | None:
        return self._labels(self.sources[entry.source]).nodes["BY_PART"].get(self._label(entry))

    def _label(self, entry: PartEntry) -> str:
        """Give the label that a part has in its model as that is now."""
        overrides = self._overrides.get(self._source_indices[entry.source])
        return overrides.relabelled["BY_PART"].get(entry.part, entry.part) if overrides else entry.part

    def _binding_of_light(self, entry: LightEntry, place: str) -> Binding | None:
        if entry.source is None:
            return None
        model = self.sources.get(entry.source)
        original = self._labels(model).nodes["BY_LIGHT"].get(entry.part or "") if model else None
        if original is None:
            names = excerpt(entry.source), excerpt(entry.part)
            log.warning(
                "%s: %s: no model %s has a light %s, so this one stands still", self._path, place, *names
            )
        return original.binding if original else None

    def _group_called(self, key: str | int) -> Id:
        found = self._ids.get(key, [])
        if len(found) != 1:
            raise SceneError(f"{len(found) or 'no'} objects have the ID {excerpt(key)}")
        if not isinstance(self._nodes[found[0]].content, Group):
            raise SceneError(f"{excerpt(key)} is a shape; only a group or a model can be a parent")
        return found[0]


def default_name(entry: Json, index: int) -> str:
    """Give the name of an object or a light without a `NAME`. `index` is its place in its list."""
    match kind := entry["TYPE"].lower():
        case "mesh":
            return PureWindowsPath(entry["FILE"]).stem
        case "procedural":
            return str(entry["GENERATOR"])
    return f"{kind} {index}"


def _transform(entry: NodeEntry) -> Floats:
    transform = entry.transform()
    return IDENTITY if np.array_equal(transform, IDENTITY) else transform
