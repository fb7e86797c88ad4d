"""`BY_LIGHT` and `Lights`.

The order of lights decides which random numbers pick them, so it is kept: the first lights are matched, in
order, to those that models and generators bring, and the rest are the file's own.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from itertools import takewhile

from core.formats.scene_json.entry import keys_of
from core.formats.scene_json.labels import labels
from core.formats.scene_json.light_schema import LIGHT_TYPES, light_keys
from core.formats.scene_json.saving.entries import Json, updated, without
from core.scene import Light
from core.scene.origin import Origin

ALL_KEYS = {key for model in LIGHT_TYPES.values() for key in keys_of(model).values()}

# What shows that a light is another one, or an edit of it, from the surest sign to the weakest.
LIKENESSES: tuple[Callable[[Light], Hashable], ...] = (
    lambda light: light,
    lambda light: (light.name, light.location),
    lambda light: light.name,
)


def light_entries(origin: Origin, lights: Sequence[Light]) -> tuple[list[Json], list[Json]]:
    """The `BY_LIGHT` of each of `Objects`, and `Lights`."""
    brought = [light for placed in origin.placed for light in placed.lights]
    own = set(origin.lights) - set(brought)
    successors = _successors(brought, list(takewhile(lambda light: light not in own, lights)))
    sections, slot = [], 0
    for source, placed in zip(origin.content["Objects"], origin.placed, strict=True):
        after = [successors.get(slot + index) for index in range(len(placed.lights))]
        is_assembly = source["TYPE"].lower() in ("mesh", "procedural")
        sections.append(_overrides(source.get("BY_LIGHT", {}), placed.lights, after) if is_assembly else {})
        slot += len(placed.lights)
    return sections, _own_entries(origin, lights[len(successors) :])


def _successors(before: Sequence[Light], after: Sequence[Light]) -> dict[int, Light]:
    """The first few of `after`, each by the index of the light in `before` whose place it takes."""
    slots: list[int | None] = [None] * len(after)
    for likeness in LIKENESSES:
        _match(list(map(likeness, before)), list(map(likeness, after)), slots)
    while slots and slots[-1] is None:
        slots.pop()
    _match([0] * len(before), [0] * len(slots), slots)  # A renamed light takes any place that is free.
    matched = takewhile(lambda pair: pair[0] is not None, zip(slots, after, strict=False))
    return {slot: light for slot, light in matched if slot is not None}


def _match(before: Sequence[Hashable], after: Sequence[Hashable], slots: list[int | None]) -> None:
    """Fill gaps in `slots` with the indices of equal values in `before`, so that they keep increasing."""
    places = defaultdict(list)
    for index, value in enumerate(before):
        places[value].append(index)
    taken, last = [*(slot for slot in slots if slot is not None), len(before)], -1
    for index, value in enumerate(after):
        candidates = places[value]
        first = bisect_right(candidates, last)
        if (slot := slots[index]) is not None:
            last = slot
        elif first < len(candidates) and candidates[first] < taken[bisect_right(taken, last)]:
            last = slots[index] = candidates[first]


def _overrides(source: Json, before: Sequence[Light], after: Sequence[Light | None]) -> Json:
    """Those of `source` that match nothing are kept, as are unknown keys."""
    overrides = dict(source)
    for label, old, new in zip(labels(light.name for light in before), before, after, strict=True):
        if new is None:
            overrides[label] = None
        elif changes := _changed(without(source.get(label) or {}, ALL_KEYS), old, new):
            overrides[label] = changes
        else:
            overrides.pop(label, None)
    return overrides


def _own_entries(origin: Origin, lights: Sequence[Light]) -> list[Json]:
    sources = list(zip(origin.content.get("Lights", []), origin.lights, strict=True))
    by_value = {light: (entry, light) for entry, light in sources}
    by_name = {light.name: (entry, light) for entry, light in sources}
    entries = []
    for index, light in enumerate(lights):
        source = by_value.get(light) or by_name.get(light.name)
        entry = _changed(*source, light) if source else _whole(light)
        if entry.get("NAME") is None and light.name != f"{entry['TYPE'].lower()} {index}":
            entry["NAME"] = light.name
        entries.append(entry)
    return entries


def _changed(entry: Json, old: Light, new: Light) -> Json:
    """`entry`, with the keys in which two lights differ."""
    if old == new:
        return dict(entry)
    if old.kind != new.kind:
        return without(entry, ALL_KEYS) | light_keys(new)
    before, after = light_keys(old), light_keys(new)
    changed = {key for key in after if before[key] != after[key]}
    changed = changed.union(*(keys for keys in LIGHT_TYPES[new.kind].linked_keys if keys & changed))
    return entry | {key: value for key, value in after.items() if key in changed}


def _whole(light: Light) -> Json:
    return updated({}, light_keys(light), _switched_off(light.kind))


@cache
def _switched_off(kind: str) -> Json:
    """The defaults that are zero or null. A new entry leaves those out, and spells out all others."""
    fields = LIGHT_TYPES[kind].model_fields.items()
    return {name.upper(): field.default for name, field in fields if field.default in (0, None)}
