"""The keys of a light, in `Lights` and in `BY_LIGHT`."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from core.formats.scene_json.entry import keys_of
from core.formats.scene_json.light_schema import LIGHT_TYPES, light_keys
from core.formats.scene_json.saving.entries import Json, updated, without
from core.formats.validation import validate
from core.scene import Light

ALL_KEYS = {key for model in LIGHT_TYPES.values() for key in keys_of(model).values()}


def light_entry(source: Mapping[str, Any] | None, light: Light) -> Json:
    """Give the entry that makes a light, but for its name. `source` is the one that it was read from."""
    if source is None or source["TYPE"].lower() != light.kind:
        keys = light_keys(light)
        return updated(without(source or {}, ALL_KEYS), keys, _switched_off(light.kind, frozenset(keys)))
    stated = validate(LIGHT_TYPES[light.kind], source).light(light.name)
    return {**source, **changed_keys(stated, light, light)}


def changed_keys(old: Light, new: Light, shown: Light) -> Json:
    """Give the keys in which two lights differ, with the values of `shown`: the new one in some space."""
    if old == new:
        return {}
    if old.kind != new.kind:
        return light_keys(shown)
    before, after = light_keys(old), light_keys(new)
    changed = {key for key in after if before[key] != after[key]}
    changed = changed.union(*(keys for keys in LIGHT_TYPES[new.kind].linked_keys if keys & changed))
    return {key: value for key, value in light_keys(shown).items() if key in changed}


@cache
def _switched_off(kind: str, keys: frozenset[str]) -> Json:
    """The defaults that are zero or null. A new entry leaves those out, and spells out all others."""
    defaults = {name.upper(): field.default for name, field in LIGHT_TYPES[kind].model_fields.items()}
    return {key: default for key, default in defaults.items() if key in keys and default in (0, None)}
