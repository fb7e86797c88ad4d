"""`Objects`: a shape's own keys, and the overrides of a model's or a generator's parts."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from core.errors import SceneError
from core.formats.scene_json.labels import labels, users_by_label
from core.formats.scene_json.materials import needs_uvs
from core.formats.scene_json.saving.entries import Json, updated, with_sections, without
from core.formats.scene_json.saving.materials import MaterialTable
from core.formats.validation import excerpt
from core.scene import Material, SceneObject
from core.scene.links import ALL_GROUPS
from core.scene.shapes import CUBE, MAPPED_CUBE

SHARED_KEYS = ("MATERIAL", "LIGHT_GROUP", "LIGHT_MASK")  # In lower case, they are fields of an object.


def object_entry(
    source: Json, before: Sequence[SceneObject], after: Sequence[SceneObject], materials: MaterialTable
) -> Json:
    """`before` is what the entry `source` brings without its overrides, and `after` what it must bring."""
    kind = source["TYPE"].lower()
    for old, new in zip(before, after, strict=True):
        if new.shape != old.shape and not (kind == "cube" and new.shape in (CUBE, MAPPED_CUBE)):
            raise SceneError(f"the object {excerpt(old.name)} has a new shape, which cannot be saved")
    if kind in ("cube", "sphere"):
        return _shape_entry(source, before[0], after[0], materials)
    return _Assembly(source, before, after, materials).entry()


def _shape_entry(source: Json, old: SceneObject, new: SceneObject, materials: MaterialTable) -> Json:
    values: Json = {"MATERIAL": materials.key(new.material, old.material, source["MATERIAL"])}
    defaults: Json = {}
    for key, default in (("LIGHT_GROUP", 0), ("LIGHT_MASK", ALL_GROUPS)):
        if getattr(new, key.lower()) != getattr(old, key.lower()):
            values[key], defaults[key] = getattr(new, key.lower()), default
    if source["TYPE"].lower() == "cube":
        values["UVS"], defaults["UVS"] = new.shape is MAPPED_CUBE, needs_uvs(new.material)
    entry = updated(source, values, defaults)

    if np.array_equal(new.transform, old.transform):
        return entry
    if source.get("MATRIX") is None and np.array_equal(new.transform[:, :3], old.transform[:, :3]):
        return entry | {"TRANS": new.transform[:3, 3]}
    return without(entry, ("TRANS", "ROTAT", "SCALE")) | {"MATRIX": new.transform[:3]}


class _Assembly:
    """What most users of a material agree on goes into `BY_MATERIAL`, and the rest into `BY_PART`."""

    def __init__(
        self,
        source: Json,
        before: Sequence[SceneObject],
        after: Sequence[SceneObject],
        materials: MaterialTable,
    ) -> None:
        self._source, self._before, self._after, self._materials = source, before, after, materials
        self._users = users_by_label(before)
        self._labels = labels(part.name for part in before)
        self._by_material = _cleared(source.get("BY_MATERIAL", {}), list(self._users), SHARED_KEYS)
        self._by_part = _cleared(source.get("BY_PART", {}), self._labels, (*SHARED_KEYS, "MATRIX"))

    def entry(self) -> Json:
        for label, users in self._users.items():
            for key in SHARED_KEYS:
                self._override(label, users, key)
        for label, old, new in zip(self._labels, self._before, self._after, strict=True):
            if new.transform is not old.transform and not np.array_equal(new.transform, old.transform):
                self._by_part.setdefault(label, {})["MATRIX"] = new.transform[:3]
        return with_sections(self._source, {"BY_MATERIAL": self._by_material, "BY_PART": self._by_part})

    def _override(self, label: str, users: list[int], key: str) -> None:
        """Give the users of one material their values of one key."""
        old, new = ([getattr(parts[i], key.lower()) for i in users] for parts in (self._before, self._after))
        original = self._before[users[0]].material
        if key == "MATERIAL":
            if self._source.get(key) is not None:  # Its entry may have been changed in place.
                original = self._materials.by_key[self._source[key]]
            old, new = [original] * len(users), _one_instance_each(original, new)
        identity = id if key == "MATERIAL" else int
        olds, news = list(map(identity, old)), list(map(identity, new))
        changed = [n for n in range(len(users)) if olds[n] != news[n]]
        if not changed:
            return

        common, agreeing = Counter(news).most_common(1)[0]
        others = len(users) - agreeing
        was_shared = key in self._source.get("BY_MATERIAL", {}).get(label, {})
        was_own = key in self._source.get("BY_PART", {}).get(self._labels[users[0]], {})
        is_natural = not others and (was_shared or (key == "MATERIAL" and not was_own))
        if is_natural or 1 + others < len(changed) + was_shared:
            value = new[news.index(common)]
            self._by_material.setdefault(label, {})[key] = self._written(value, original)
            changed = [n for n in range(len(users)) if news[n] != common]
        for n in changed:
            self._by_part.setdefault(self._labels[users[n]], {})[key] = self._written(new[n], original)

    def _written(self, value: Material | int, original: Material) -> str | int:
        return self._materials.key(value, original) if isinstance(value, Material) else value


def _cleared(overrides: dict[str, Any], present: Sequence[str], keys: Sequence[str]) -> dict[str, Json]:
    """What is kept as it is: overrides that match nothing, and unknown keys."""
    matched = set(present)
    kept = {label: without(value, keys if label in matched else ()) for label, value in overrides.items()}
    return {label: value for label, value in kept.items() if value}


def _one_instance_each(first: Material, materials: list[Material]) -> list[Material]:
    """Makes equal materials identical, to `first` if they equal it. Those are far quicker to compare."""
    distinct = {first: first}
    instances = {id(material): material for material in materials}
    chosen = {identity: distinct.setdefault(material, material) for identity, material in instances.items()}
    return [chosen[id(material)] for material in materials]
