"""A model's overrides: how its nodes in the document differ from those that it brings."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

import numpy as np

from core.formats.scene_json.labels import SECTIONS, NodeLabels, users_by_label
from core.formats.scene_json.object_schema import SHARED_FIELDS
from core.formats.scene_json.saving.entries import Json, with_sections, without
from core.formats.scene_json.saving.lights import ALL_KEYS, changed_keys
from core.formats.scene_json.saving.materials import MaterialTable
from core.scene import Light, Material, SceneObject
from core.scene.document import IDENTITY, Document, Group, Id, Node

SHARED_KEYS = ("MATERIAL", *map(str.upper, SHARED_FIELDS))  # In lower case, they are fields of an object.
KNOWN_KEYS = {
    "BY_GROUP": ("NAME", "ID", "MATRIX", "VISIBLE"),
    "BY_PART": (*SHARED_KEYS, "NAME", "MATRIX", "VISIBLE"),
    "BY_LIGHT": ALL_KEYS,
}


class OverrideWriter:
    """What most users of a material agree on goes into `BY_MATERIAL`, and the rest into `BY_PART`.

    Overrides that match nothing are kept as they are, and so are unknown keys.
    """

    def __init__(self, document: Document, root: Node, brought: Sequence[Node], labels: NodeLabels) -> None:
        assert root.entry and root.model
        self._document = document
        self._source = root.entry
        self._labels = labels
        self._present = {node.original: node for node in brought}
        self._users = users_by_label(root.model.objects)
        self._parts = list(labels.nodes["BY_PART"].items())
        self._by_material = _cleared(self._source.get("BY_MATERIAL", {}), self._users, SHARED_KEYS)
        self._sections = {
            section: _cleared(self._source.get(section, {}), labels.nodes[section], KNOWN_KEYS[section])
            for section in SECTIONS
        }

    def entry(self, materials: MaterialTable, ids: Mapping[Id | None, str | int]) -> Json:
        for label, users in self._users.items():
            parts = [self._parts[index] for index in users if self._parts[index][1] in self._present]
            for key in SHARED_KEYS if parts else ():
                self._share(label, parts, key, materials)

        # An `ID` is of no use to a group that the model has lost, and may be another's now.
        groups = self._sections["BY_GROUP"]
        groups |= {label: without(value, ["ID"]) for label, value in groups.items() if value}

        # Deleting a group deletes all below it.
        parents = {None, *(original.id for original in self._present if original)}
        for section, overrides in self._sections.items():
            for label, original in self._labels.nodes[section].items():
                if node := self._present.get(original):
                    if changes := self._changes(original, node, ids):
                        overrides[label] = overrides.get(label, {}) | changes
                elif original.parent in parents:
                    overrides[label] = None
        return with_sections(self._source, {"BY_MATERIAL": self._by_material} | self._sections)

    def _changes(self, original: Node, node: Node, ids: Mapping[Id | None, str | int]) -> Json:
        """Give the keys for all that differs, but for the `SHARED_KEYS` of an object."""
        before, after = original.content, node.content
        changes: Json = {} if node.name == original.name else {"NAME": node.name}
        if isinstance(after, Light):
            changes |= changed_keys(cast(Light, before), after, cast(Light, self._document.placed[node.id]))
            return changes if node.visible else changes | {"ENABLED": False}
        if isinstance(after, Group):
            if node.id in ids:
                changes["ID"] = ids[node.id]
            if not np.array_equal(after.transform, IDENTITY):
                changes["MATRIX"] = after.transform[:3]
        elif after is not before:
            assert isinstance(before, SceneObject)
            if after.name != before.name:
                changes["NAME"] = after.name
            if after.transform is not before.transform and not np.array_equal(
                after.transform, before.transform
            ):
                changes["MATRIX"] = cast(SceneObject, self._document.placed[node.id]).transform[:3]
        return changes if node.visible else changes | {"VISIBLE": False}

    def _share(self, label: str, parts: list[tuple[str, Node]], key: str, materials: MaterialTable) -> None:
        """Give the users of one material their values of one key."""
        old = [getattr(original.content, key.lower()) for _, original in parts]
        new = [getattr(self._present[original].content, key.lower()) for _, original in parts]
        material = cast(SceneObject, parts[0][1].content).material
        if key == "MATERIAL":
            if self._source.get(key) is not None:  # Its entry may have been changed in place.
                material = materials.by_key[self._source[key]]
            old, new = [material] * len(parts), _one_instance_each(material, new)
        identity = id if key == "MATERIAL" else str
        olds, news = list(map(identity, old)), list(map(identity, new))
        changed = [n for n in range(len(parts)) if olds[n] != news[n]]
        if not changed:
            return

        def written(value: Material | int) -> str | int:
            return materials.key(value, material) if isinstance(value, Material) else value

        common, agreeing = Counter(news).most_common(1)[0]
        others = len(parts) - agreeing
        was_shared = key in self._source.get("BY_MATERIAL", {}).get(label, {})
        was_own = key in (self._source.get("BY_PART", {}).get(parts[0][0]) or {})
        is_natural = not others and (was_shared or (key == "MATERIAL" and not was_own))
        if is_natural or 1 + others < len(changed) + was_shared:
            self._by_material.setdefault(label, {})[key] = written(new[news.index(common)])
            changed = [n for n in range(len(parts)) if news[n] != common]
        for n in changed:
            self._sections["BY_PART"].setdefault(parts[n][0], {})[key] = written(new[n])


def with_fingerprints(entry: Json, labels: NodeLabels, copied_parts: Iterable[str]) -> Json:
    """Give a model's entry with the fingerprints of the nodes that it overrides, or that a `part` names."""
    fingerprints = {}
    for section in SECTIONS:
        kept = entry.get("FINGERPRINTS", {}).get(section, {})
        used = [*entry.get(section, {}), *sorted(copied_parts if section == "BY_PART" else ())]
        present = labels.nodes[section]
        found = {key: labels.fingerprint(section, key) if key in present else kept.get(key) for key in used}
        fingerprints[section] = {label: value for label, value in found.items() if value}
    return with_sections(entry, {"FINGERPRINTS": with_sections({}, fingerprints)})


def _cleared(overrides: Mapping[str, Any], present: Mapping[str, object], keys: Iterable[str]) -> Json:
    """What is kept as it is: overrides that match nothing, and unknown keys."""
    kept = {
        label: without(value or {}, keys) if label in present else value for label, value in overrides.items()
    }
    return {label: value for label, value in kept.items() if value != {}}


def _one_instance_each(first: Material, materials: list[Material]) -> list[Material]:
    """Makes equal materials identical, to `first` if they equal it. Those are far quicker to compare."""
    distinct = {first: first}
    instances = {id(material): material for material in materials}
    chosen = {identity: distinct.setdefault(material, material) for identity, material in instances.items()}
    return [chosen[id(material)] for material in materials]
