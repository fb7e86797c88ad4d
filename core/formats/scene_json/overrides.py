"""`BY_MATERIAL`, `BY_PART` and `BY_LIGHT`: changes to what a model or a generator brings."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from core.errors import located
from core.formats.colors import factors
from core.formats.scene_json.entry import keys_of
from core.formats.scene_json.keys import KeyChecker
from core.formats.scene_json.labels import labels, users_by_label
from core.formats.scene_json.light_schema import LIGHT_TYPES, light_keys
from core.formats.scene_json.materials import Materials
from core.formats.scene_json.object_schema import (
    AssemblyEntry,
    ObjectEntry,
    OverrideEntry,
    PartOverrideEntry,
    affine,
)
from core.formats.validation import excerpt, format_place
from core.scene import Light, SceneObject
from core.scene.origin import Placed
from core.util.text import logger

log = logger(__name__)

MAX_LISTED = 5

Place = tuple[str | int, ...]


class Overrides:
    """Applies those of one file. One that matches nothing is only a warning, since models change."""

    def __init__(self, path: Path, keys: KeyChecker, materials: Materials) -> None:
        self._path = path
        self._keys = keys
        self._materials = materials

    def apply(self, index: int, entry: ObjectEntry, placed: Placed) -> Placed:
        if not isinstance(entry, AssemblyEntry):
            return placed
        objects, place = list(placed.objects), ("Objects", index)
        if entry.by_material:
            users = users_by_label(placed.objects)
            self._change(objects, users, entry.by_material, (*place, "BY_MATERIAL"))
        if entry.by_part:
            parts = {label: [i] for i, label in enumerate(labels(part.name for part in objects))}
            self._change(objects, parts, entry.by_part, (*place, "BY_PART"))
        return Placed(tuple(objects), self._lights(placed.lights, entry.by_light, (*place, "BY_LIGHT")))

    def _change(
        self,
        objects: list[SceneObject],
        targets: dict[str, list[int]],
        overrides: Mapping[str, OverrideEntry],
        place: Place,
    ) -> None:
        self._warn_of_unmatched(overrides, targets, place)
        for label, override in overrides.items():
            changes: dict[str, Any] = {"light_group": override.light_group, "light_mask": override.light_mask}
            if override.material is not None:
                changes["material"] = self._materials.find(override.material, format_place((*place, label)))
            if isinstance(override, PartOverrideEntry) and override.matrix:
                changes["transform"] = affine(override.matrix)
            changes = {field: change for field, change in changes.items() if change is not None}
            for index in targets.get(label, ()):
                objects[index] = replace(objects[index], **changes)

    def _lights(
        self, lights: tuple[Light, ...], values: dict[str, dict[str, Any] | None], place: Place
    ) -> tuple[Light, ...]:
        if not values:
            return lights
        by_label = dict(zip(labels(light.name for light in lights), lights, strict=True))
        self._warn_of_unmatched(values, by_label, place)
        return tuple(
            self._changed_light(light, changes, (*place, label)) if changes else light
            for label, light in by_label.items()
            if (changes := values.get(label, {})) is not None
        )

    def _changed_light(self, light: Light, changes: dict[str, Any], place: Place) -> Light:
        own = light_keys(light)
        if "RGB" in changes or "INTENSITY" in changes:
            own["RGB"], own["INTENSITY"] = factors(getattr(light, LIGHT_TYPES[light.kind].color_field))
        if model := LIGHT_TYPES.get(str(changes.get("TYPE")).lower()):
            own = {key: value for key, value in own.items() if key in keys_of(model).values()}
        entry = self._keys.typed_entry(LIGHT_TYPES, own | changes, *place)
        with located(format_place(place)):
            return entry.light(light.name)

    def _warn_of_unmatched(self, wanted: Iterable[str], present: Collection[str], place: Place) -> None:
        if lost := [label for label in wanted if label not in present]:
            listed = ", ".join(map(excerpt, lost[:MAX_LISTED]))
            more = f" and {len(lost) - MAX_LISTED:,} more" if len(lost) > MAX_LISTED else ""
            log.warning(
                "%s: %s: nothing is called %s%s; such an override has no effect, and is kept on saving",
                *(self._path, format_place(place), listed, more),
            )
