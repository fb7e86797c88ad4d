"""`BY_GROUP`, `BY_MATERIAL`, `BY_PART` and `BY_LIGHT`: changes to what a model or a generator brings."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

from core.errors import located
from core.formats.colors import factors
from core.formats.scene_json.entry import keys_of
from core.formats.scene_json.keys import KeyChecker
from core.formats.scene_json.labels import SECTIONS, NodeLabels, users_by_label
from core.formats.scene_json.light_schema import LIGHT_TYPES, LightEntry, light_keys
from core.formats.scene_json.materials import Materials
from core.formats.scene_json.matrix import affine
from core.formats.scene_json.object_schema import (
    SHARED_FIELDS,
    AssemblyEntry,
    OverrideEntry,
    PartOverrideEntry,
)
from core.formats.validation import excerpt, format_place
from core.scene import Light, SceneObject
from core.scene.document import Document, Group, Id, Node, Part
from core.util.text import logger

log = logger(__name__)

MAX_LISTED = 5

Place = tuple[str | int, ...]
Value = TypeVar("Value")


def has_overrides(entry: AssemblyEntry) -> bool:
    return any((entry.by_group, entry.by_material, entry.by_part, entry.by_light, entry.fingerprints))


class Overrides:
    """The overrides of one entry. One that matches nothing is only a warning, since models change."""

    def __init__(self, entry: AssemblyEntry, labels: NodeLabels, nodes: Iterable[Node], place: Place) -> None:
        """`nodes` are those that the entry has brought."""
        self._entry = entry
        self._place = place
        made_of = {node.original: node for node in nodes}
        self._nodes = {
            section: {label: made_of[original] for label, original in originals.items()}
            for section, originals in labels.nodes.items()
        }
        # The label that a node has now, by the one that the file knows it by.
        self.relabelled = {
            section: {
                label: found
                for label, fingerprint in entry.fingerprints.get(section, {}).items()
                if (found := labels.find(section, fingerprint))
            }
            for section in SECTIONS
        }
        self._groups = self._relabel("BY_GROUP", entry.by_group)
        self._parts = self._relabel("BY_PART", entry.by_part)
        self._lights = self._relabel("BY_LIGHT", entry.by_light)

    def with_present_labels(self, value: Mapping[str, Any]) -> Mapping[str, Any]:
        """Give the entry as it would be written for the model as that is now."""
        return {**value, **{s: self._relabel(s, value[s]) for s in SECTIONS if s in value}}

    def group_ids(self, root: Id) -> list[tuple[str | int, Id]]:
        """List the `ID` of each group that has one. The model's root stands in for one that it has lost."""
        groups = self._nodes["BY_GROUP"]
        named = ((label, override.id) for label, override in self._groups.items() if override)
        return [
            (key, groups[label].id if label in groups else root) for label, key in named if key is not None
        ]

    def changed_groups(self) -> Iterable[Node]:
        for node, override in self._matched("BY_GROUP", self._groups):
            if override:
                assert isinstance(node.content, Group)
                content = node.content
                if override.matrix:
                    content = replace(content, transform=affine(override.matrix))
                name = node.name if override.name is None else override.name
                yield replace(node, name=name, content=content, visible=override.visible)

    def changed_objects(self, document: Document, materials: Materials) -> dict[Id, Part]:
        """Give them in world space. `BY_PART` has the last word."""
        ids = [node.id for node in self._nodes["BY_PART"].values()]
        changes: dict[Id, dict[str, Any]] = {}
        for label, override in self._entry.by_material.items():
            shared = _changes(override, materials, (*self._place, "BY_MATERIAL", label))
            changes |= {ids[index]: shared for index in self._users.get(label, ())}
        for label, own in self._parts.items():
            if own:
                values = _changes(own, materials, (*self._place, "BY_PART", label))
                if node := self._nodes["BY_PART"].get(label):
                    changes[node.id] = changes.get(node.id, {}) | values
        return {id: replace(document.placed[id], **values) for id, values in changes.items() if values}

    def changed_lights(self, document: Document, keys: KeyChecker) -> dict[Id, LightEntry]:
        """Give the whole entry of each, in world space."""
        entries = {}
        for label, changes in self._lights.items():
            if changes and (node := self._nodes["BY_LIGHT"].get(label)):
                light = document.placed[node.id]
                assert isinstance(light, Light)
                place = (*self._place, "BY_LIGHT", label)
                entries[node.id] = keys.typed_entry(LIGHT_TYPES, _merged(light, changes), *place)
                with located(format_place(place)):
                    entries[node.id].light(light.name)  # It may have values that no light can have.
        return entries

    def hidden_objects(self) -> list[Id]:
        return [node.id for node, own in self._matched("BY_PART", self._parts) if own and not own.visible]

    def deleted(self) -> list[Id]:
        matched: list[tuple[Node, object]] = [
            *self._matched("BY_GROUP", self._groups),
            *self._matched("BY_PART", self._parts),
            *self._matched("BY_LIGHT", self._lights),
        ]
        return [node.id for node, override in matched if override is None]

    def warn_of_unmatched(self, path: Path) -> None:
        checks: list[tuple[str, Iterable[str], Collection[str]]] = [
            ("BY_GROUP", self._groups, self._nodes["BY_GROUP"]),
            ("BY_MATERIAL", self._entry.by_material, self._users),
            ("BY_PART", self._parts, self._nodes["BY_PART"]),
            ("BY_LIGHT", self._lights, self._nodes["BY_LIGHT"]),
        ]
        for section, wanted, present in checks:
            if lost := [label for label in wanted if label not in present]:
                listed = ", ".join(map(excerpt, lost[:MAX_LISTED]))
                more = f" and {len(lost) - MAX_LISTED:,} more" if len(lost) > MAX_LISTED else ""
                log.warning(
                    "%s: %s: nothing is called %s%s; such an override has no effect, and is kept on saving",
                    *(path, format_place((*self._place, section)), listed, more),
                )

    @cached_property
    def _users(self) -> dict[str, list[int]]:
        return users_by_label([cast(SceneObject, node.content) for node in self._nodes["BY_PART"].values()])

    def _relabel(self, section: str, overrides: Mapping[str, Value]) -> dict[str, Value]:
        """Where two would get one label, it goes to the one whose fingerprint was found."""
        found = self.relabelled[section]
        taken = {found[label] for label in overrides if label in found}
        return {found.get(k, k): value for k, value in overrides.items() if k in found or k not in taken}

    def _matched(self, section: str, overrides: Mapping[str, Value]) -> list[tuple[Node, Value]]:
        nodes = self._nodes[section]
        return [(nodes[label], value) for label, value in overrides.items() if label in nodes]


def _changes(override: OverrideEntry, materials: Materials, place: Place) -> dict[str, Any]:
    """Give the fields of an object that an override sets."""
    changes: dict[str, Any] = {name: getattr(override, name) for name in SHARED_FIELDS}
    if override.material is not None:
        changes["material"] = materials.find(override.material, format_place(place))
    if isinstance(override, PartOverrideEntry):
        changes["name"] = override.name
        changes["transform"] = affine(override.matrix) if override.matrix else None
    return {field: change for field, change in changes.items() if change is not None}


def _merged(light: Light, changes: dict[str, Any]) -> dict[str, Any]:
    own = light_keys(light)
    if "RGB" in changes or "INTENSITY" in changes:
        own["RGB"], own["INTENSITY"] = factors(getattr(light, LIGHT_TYPES[light.kind].color_field))
    if model := LIGHT_TYPES.get(str(changes.get("TYPE")).lower()):
        own = {key: value for key, value in own.items() if key in keys_of(model).values()}
    return own | changes
