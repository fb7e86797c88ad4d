"""How a file points at one of several things that may share a name: "leg", "leg#2", "leg#3".

Only things of the same name are counted, so a label outlasts the adding and reordering of all others.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Any

from core.scene import Material, SceneObject

NUMBERED = re.compile(r"#[0-9]+\Z")


def labels(names: Iterable[str]) -> list[str]:
    """One for each name, all different. A name that ends like a label always gets its number."""
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        seen[name] += 1
        result.append(f"{name}#{seen[name]}" if seen[name] > 1 or NUMBERED.search(name) else name)
    return result


def distinct_materials(objects: Iterable[SceneObject]) -> list[Material]:
    """In the order of their first use. Hashing a material is slow, so each instance is hashed once."""
    return list(dict.fromkeys({id(part.material): part.material for part in objects}.values()))


def material_labels(objects: Iterable[SceneObject]) -> dict[str, Material]:
    materials = distinct_materials(objects)
    return dict(zip(labels(material.name for material in materials), materials, strict=True))


def users_by_label(objects: Sequence[SceneObject]) -> dict[str, list[int]]:
    """The indices of the objects that have each material."""
    label_of = {material: label for label, material in material_labels(objects).items()}
    instances = {id(part.material): part.material for part in objects}
    label_of_id = {identity: label_of[material] for identity, material in instances.items()}
    users: dict[str, list[int]] = {}
    for index, part in enumerate(objects):
        users.setdefault(label_of_id[id(part.material)], []).append(index)
    return users


def source_labels(entries: Sequence[Mapping[str, Any]]) -> dict[str, int]:
    """The index of each of `Objects` that has no `MATERIAL`, by the name of its model's file or generator."""
    names = {
        index: PureWindowsPath(entry["FILE"]).name if entry["TYPE"].lower() == "mesh" else entry["GENERATOR"]
        for index, entry in enumerate(entries)
        if entry.get("MATERIAL") is None
    }
    return dict(zip(labels(names.values()), names, strict=True))
