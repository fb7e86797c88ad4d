"""`Objects` and `Lights`: an entry for each node that no model has brought."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

import numpy as np

from core.formats.scene_json.labels import NodeLabels, keeps_its_materials, source_labels
from core.formats.scene_json.materials import needs_uvs
from core.formats.scene_json.nodes import default_name
from core.formats.scene_json.object_schema import NodeEntry
from core.formats.scene_json.saving.entries import Json, updated, without
from core.formats.scene_json.saving.lights import light_entry
from core.formats.scene_json.saving.materials import MaterialTable
from core.formats.scene_json.saving.overrides import OverrideWriter, with_fingerprints
from core.formats.scene_json.saving.paths import Paths
from core.formats.validation import validate
from core.scene import Light, Mesh, SceneObject
from core.scene.animation import Binding
from core.scene.arrays import Floats
from core.scene.document import IDENTITY, Document, Id, Node, SourceFile
from core.scene.links import ALL_GROUPS
from core.scene.shapes import CUBE, MAPPED_CUBE, Shape

SHAPE_KEYS = ("TYPE", "UVS", "FILE", "FROM", "PART")


class NodeWriter:
    """Paths in what it gives are still relative to the source, or absolute."""

    def __init__(self, document: Document, source: SourceFile, paths: Paths) -> None:
        self._document = document
        self._source = source
        self._paths = paths
        self._labels = cache(NodeLabels)
        self._own = [node for node in document.nodes.values() if node.owner is None]
        self._brought: defaultdict[Id | None, list[Node]] = defaultdict(list)
        for node in document.nodes.values():
            self._brought[node.owner].append(node)

        # The roots of the models, by their labels.
        roots = [node for node in self._own if node.model]
        indices = source_labels([node.entry or {} for node in roots])
        self._sources = {label: roots[index] for label, index in indices.items()}
        self._copied_parts: defaultdict[Id, set[str]] = defaultdict(set)  # The labels, by their model's root.

        self._ids = _ids_of_parents(document)
        models = {
            label: root.model
            for label, root in self._sources.items()
            if root.model and keeps_its_materials(root.entry or {})
        }
        self.materials = MaterialTable(document, source, models, paths)

    def objects(self) -> list[Json]:
        nodes = [node for node in self._own if not isinstance(node.content, Light)]
        entries = [self._object_entry(node, index) for index, node in enumerate(nodes)]
        for index, node in enumerate(nodes):
            if node.model and node.model.files:  # A generator's parts have no other order.
                labels = self._labels(node.model)
                entries[index] = with_fingerprints(entries[index], labels, self._copied_parts[node.id])
        return entries

    def lights(self) -> list[Json]:
        entries: list[Json] = []
        for node in self._own:
            if isinstance(node.content, Light):
                entry = _named(light_entry(node.entry, node.content), node, len(entries))
                model, part = self._animated_lights.get(node.binding, (None, None))
                is_in_other_space = model and not np.array_equal(node.model_space, IDENTITY)
                links: Json = {"PARENT": self._ids.get(node.parent), "FROM": model, "PART": part}
                links["MODEL_SPACE"] = node.model_space[:3].tolist() if is_in_other_space else None
                defaults = {**dict.fromkeys(links), "ENABLED": True}
                entries.append(updated(entry, {**links, "ENABLED": node.visible}, defaults))
        return entries

    def _object_entry(self, node: Node, index: int) -> Json:
        content = node.content
        assert not isinstance(content, Light)
        if isinstance(content, SceneObject):
            entry = self._shape_entry(node, content)
        elif content.model:
            labels = self._labels(content.model)
            brought = self._brought[node.id]
            entry = OverrideWriter(self._document, node, brought, labels).entry(self.materials, self._ids)
        else:
            entry = dict(node.entry or {"TYPE": "group"})

        # An `ID` that nothing needs is kept, unless a parent has the same.
        stated = entry.get("ID")
        own_id = self._ids.get(node.id, None if stated in self._taken_ids else stated)
        values = {"ID": own_id, "PARENT": self._ids.get(node.parent), "VISIBLE": node.visible}
        entry = updated(_named(entry, node, index), values, {"ID": None, "PARENT": None, "VISIBLE": True})
        return _with_transform(entry, content.transform)

    def _shape_entry(self, node: Node, placed: SceneObject) -> Json:
        source = dict(node.entry or {})
        shape = self._shape_keys(placed.shape, node.binding, source)
        if source.get("TYPE", "").lower() == shape["TYPE"]:
            source |= without(shape, ["TYPE"])
        else:
            source = shape | without(source, SHAPE_KEYS)

        read = self._source.placed.get(node.id)
        before = read.material if isinstance(read, SceneObject) else None
        values: Json = {"MATERIAL": self.materials.key(placed.material, before, source.get("MATERIAL"))}
        defaults: Json = {}
        for key, default in (("LIGHT_GROUP", 0), ("LIGHT_MASK", ALL_GROUPS), ("SHADOW_CATCHER", False)):
            if read is None or not node.entry or getattr(placed, key.lower()) != getattr(read, key.lower()):
                values[key] = getattr(placed, key.lower())
                defaults[key] = default
        if shape["TYPE"] == "cube":
            values["UVS"] = placed.shape is MAPPED_CUBE
            defaults["UVS"] = needs_uvs(placed.material)
        return updated(source, values, defaults)

    def _shape_keys(self, shape: Shape, binding: Binding | None, source: Json) -> Json:
        """A model's part brings its animation, so of those that share the mesh it must be the right one."""
        is_part = (shape, binding) in self._parts
        if not (is_part and binding):
            if not isinstance(shape, Mesh):
                return {"TYPE": "sphere"}
            if shape in (CUBE, MAPPED_CUBE):
                return {"TYPE": "cube"}
            if source.get("TYPE", "").lower() == "triangles":  # No edit gives a leaf another mesh.
                return {"TYPE": "triangles"}
            if not is_part:
                return {"TYPE": "triangles", "FILE": str(self._paths.assets.mesh(shape))}
        model, part = self._parts[shape, binding]
        self._copied_parts[self._sources[model].id].add(part)
        return {"TYPE": "part", "FROM": model, "PART": part}

    @cached_property
    def _parts(self) -> dict[tuple[Shape, Binding | None], tuple[str, str]]:
        """The labels of a model and of its part, for each mesh and animation that the models bring."""
        parts: dict[tuple[Shape, Binding | None], tuple[str, str]] = {}
        for node, labels in self._originals("BY_PART"):
            assert isinstance(node.content, SceneObject)
            parts.setdefault((node.content.shape, node.binding), labels)
        return parts

    @cached_property
    def _animated_lights(self) -> dict[Binding | None, tuple[str, str]]:
        """The labels of a model and of its light, for each animation of one."""
        return {node.binding: labels for node, labels in self._originals("BY_LIGHT") if node.binding}

    def _originals(self, section: str) -> Iterator[tuple[Node, tuple[str, str]]]:
        """Yield the nodes of that section in all models, each with its model's label and its own."""
        for model, source in {root.model: label for label, root in reversed(self._sources.items())}.items():
            for label, node in self._labels(model).nodes[section].items():
                yield node, (source, label)

    @cached_property
    def _taken_ids(self) -> set[str | int]:
        return set(self._ids.values())


def _ids_of_parents(document: Document) -> dict[Id | None, str | int]:
    """Give an `ID` to each group that an entry must name: the one that it was read with, or else its name."""
    parents = dict.fromkeys(n.parent for n in document.nodes.values() if n.owner is None and n.parent)
    ids: dict[Id | None, str | int] = {}
    taken: set[str | int] = set()
    uses: Counter[str | int] = Counter()
    for node in (document.nodes[parent] for parent in parents if parent):
        stated = (node.entry or {}).get("ID")
        key = stem = node.name if stated is None else stated
        while key in taken:
            uses[stem] += 1
            key = f"{stem} {uses[stem] + 1}"
        ids[node.id] = key
        taken.add(key)
    return ids


def _named(entry: Json, node: Node, index: int) -> Json:
    is_implied = entry.get("NAME") is None and node.name == default_name(entry, index)
    return entry if is_implied else entry | {"NAME": node.name}


def _with_transform(entry: Json, transform: Floats) -> Json:
    """Keep the entry's own keys if they give just that transform, and use the plainest that do if not."""
    keys = ("TRANS", "ROTAT", "SCALE", "MATRIX")
    stated = validate(NodeEntry, {key: entry[key] for key in ("TYPE", *keys) if key in entry}).transform()
    if np.array_equal(transform, stated):
        return entry
    linear = transform[:3, :3]
    if entry.get("MATRIX") is None and np.array_equal(linear, stated[:3, :3]):
        return entry | {"TRANS": transform[:3, 3]}
    if np.array_equal(linear, np.diag(np.diag(linear))):
        return without(entry, keys) | {"TRANS": transform[:3, 3], "SCALE": np.diag(linear)}
    return without(entry, keys) | {"MATRIX": transform[:3]}
