"""How a file points at one of several things that may share a name: "leg", "leg#2", "leg#3".

Only things of the same name are counted, so a label outlasts the adding and reordering of all others. For
the nodes that share a name, or have none, a fingerprint goes with the label.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from core.formats.models import BY_INDEX
from core.scene import Light, Material, Mesh, SceneObject
from core.scene.document import Group, Id, Model, Node
from core.scene.shapes import materials_of

NUMBERED = re.compile(r"#[0-9]+\Z")
SECTIONS: dict[str, type] = {"BY_GROUP": Group, "BY_PART": SceneObject, "BY_LIGHT": Light}


def labels(names: Iterable[str]) -> list[str]:
    """One for each name, all different. A name that ends like a label always gets its number."""
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        seen[name] += 1
        result.append(f"{name}#{seen[name]}" if seen[name] > 1 or NUMBERED.search(name) else name)
    return result


def distinct_materials(objects: Iterable[SceneObject]) -> list[Material]:
    """List the materials that differ in value, in the order of their first use."""
    return list(dict.fromkeys(materials_of(objects)))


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
    """Each model's index, by the name of its file or generator. Those with a `MATERIAL` count last."""
    models = [index for index, entry in enumerate(entries) if entry["TYPE"].lower() in ("mesh", "procedural")]
    models.sort(key=lambda index: not keeps_its_materials(entries[index]))
    names = (
        PureWindowsPath(entry["FILE"]).name if entry["TYPE"].lower() == "mesh" else entry["GENERATOR"]
        for entry in map(entries.__getitem__, models)
    )
    return dict(zip(labels(names), models, strict=True))


def keeps_its_materials(entry: Mapping[str, Any]) -> bool:
    return entry.get("MATERIAL") is None


class NodeLabels:
    """The labels of a model's nodes, in each of the sections that can override them."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.nodes: dict[str, dict[str, Node]] = {}
        self._uses: dict[str, Counter[str]] = {}  # Of each name.
        for section, kind in SECTIONS.items():
            nodes = [node for node in model.nodes if isinstance(node.content, kind)]
            self.nodes[section] = dict(zip(labels(map(_name, nodes)), nodes, strict=True))
            self._uses[section] = Counter(map(_name, nodes))

    def fingerprint(self, section: str, label: str) -> str | None:
        """Give the fingerprint of a node whose label depends on the order of the file, if it has its own."""
        node = self.nodes[section][label]
        if self._uses[section][_name(node)] == 1 and not BY_INDEX.match(_name(node)):
            return None
        fingerprint = self._fingerprints[node.id]
        return fingerprint if self.find(section, fingerprint) else None

    def find(self, section: str, fingerprint: str) -> str | None:
        """Give the label of the only node with that fingerprint."""
        found = self._by_fingerprint.get((section, fingerprint), [])
        return found[0] if len(found) == 1 else None

    @cached_property
    def _fingerprints(self) -> dict[Id, str]:
        fingerprints = {}
        below: defaultdict[Id | None, list[str]] = defaultdict(list)
        for node in reversed(self._model.nodes):
            traits = *_traits(node), sorted(below[node.id])
            fingerprints[node.id] = hashlib.sha256(ascii(traits).encode()).hexdigest()[:12]
            below[node.parent].append(fingerprints[node.id])
        return fingerprints

    @cached_property
    def _by_fingerprint(self) -> dict[tuple[str, str], list[str]]:
        found = defaultdict(list)
        for section, nodes in self.nodes.items():
            for label, node in nodes.items():
                found[section, self._fingerprints[node.id]].append(label)
        return found


def _name(node: Node) -> str:
    return node.name if isinstance(node.content, Group) else node.content.name


def _traits(node: Node) -> tuple[object, ...]:
    """What a node keeps when its file is exported in another order. Files hold these, so they must stay."""
    content = node.content
    if isinstance(content, Group):
        return (_rounded(content.pivot),)
    name = BY_INDEX.sub("", content.name)
    if isinstance(content, Light):
        return name, content.kind, _rounded(content.location or ()), _rounded(content.axis or ())
    faces = len(content.shape.triangles) if isinstance(content.shape, Mesh) else 0
    return name, faces, _rounded(content.shape.box), _rounded(content.transform)


def _rounded(values: Any) -> list[float]:
    return list((np.ravel(values).astype(np.float32) + 0.0).tolist())
