"""Bringing a model into a document that is open, and giving one there another of its variants."""

from collections.abc import Mapping
from dataclasses import fields, replace
from operator import is_not, ne
from pathlib import Path
from typing import Any

from core.errors import located
from core.formats.atomic import real_path
from core.formats.import_options import ImportOptions
from core.formats.importers import open_model
from core.formats.models import read_model
from core.formats.scene_json.labels import SECTIONS, NodeLabels
from core.formats.scene_json.object_schema import MeshEntry
from core.formats.scene_json.placing import OPTIONS, with_links
from core.formats.validation import validate
from core.scene import Light
from core.scene.document import Document, Group, Id, Model, Node
from core.util.garbage_collection import collector_paused

MODEL_KEYS = {
    *map(str.upper, OPTIONS),
    "MATERIAL",
    "LIGHT_GROUP",
    "LIGHT_MASK",
}  # They change what it brings.


def import_model(path: Path, document: Document) -> list[Node]:
    """Give the nodes that add a model to a document. The first is its root. Raises `SceneError`.

    If the document has that model already, the two share their meshes and textures.
    """
    with collector_paused():
        model = _plain_model(document, path) or read_model(open_model(path), ImportOptions())
        root = Node(path.stem, Group(model=model), entry={"TYPE": "mesh", "FILE": str(path.absolute())})
        return [root, *model.below(root.id)]


def read_variant(root: Node, variant: str | None) -> Model:
    """Read the model of that root again, with another variant or with None. Raises `SceneError`."""
    assert root.model and root.entry
    path = root.model.files[0]
    entry = validate(MeshEntry, _with_variant(root.entry, variant))
    options = ImportOptions(**{name: getattr(entry, name) for name in OPTIONS})
    with collector_paused():
        importer = open_model(path)
        with located(path):
            options.check_variant(importer.variants)
        model = with_links(read_model(importer, options), entry)
    return replace(model, overruled={k: v for k, v in root.model.overruled.items() if k != "VARIANT"})


def with_variant(document: Document, id: Id, variant: str | None, model: Model) -> Document:
    """Put what `read_variant` gave in the place of a root's model. Edits go over to the same labels."""
    root = document.nodes[id]
    assert isinstance(root.content, Group) and root.model and root.entry
    present = {node.original: node for node in document.nodes.values() if node.owner == id}
    old_labels, new_labels = NodeLabels(root.model).nodes, NodeLabels(model).nodes
    counterparts = {
        new: old_labels[section][label]
        for section in SECTIONS
        for label, new in new_labels[section].items()
        if label in old_labels[section]
    }

    # Make the new nodes. Those that were there before keep their ids, and those that were deleted stay so.
    ids: dict[Id | None, Id] = {None: id}
    nodes = []
    for new in model.nodes:
        edited = present.get(counterparts.get(new))
        if new.parent in ids and (edited or new not in counterparts):
            node = Node(new.name, new.content, ids[new.parent], owner=id, original=new, binding=new.binding)
            nodes.append(_with_edits_of(edited, node) if edited else node)
            ids[new.id] = nodes[-1].id

    # Put them where the old ones were. What hung from a group that has gone now hangs from the root.
    lost = {node.id for node in present.values()} - set(ids.values())
    root = replace(root, content=replace(root.content, model=model), entry=_with_variant(root.entry, variant))
    table = []
    for other in document.nodes.values():
        if other.id == id:
            table += [root, *nodes]
        elif other.owner != id:
            table.append(replace(other, parent=id) if other.parent in lost else other)
    return document.with_only(table)


def _plain_model(document: Document, path: Path) -> Model | None:
    """Find the model of that file, as it comes without any options."""
    file = real_path(path)
    for node in document.nodes.values():
        is_plain = node.entry and node.entry.keys().isdisjoint(MODEL_KEYS)
        if is_plain and node.model and node.model.files and real_path(node.model.files[0]) == file:
            return node.model
    return None


def _with_edits_of(edited: Node, node: Node) -> Node:
    """Give the node with all in which `edited` differs from its own original."""
    assert edited.original
    before, after = edited.original.content, edited.content
    content = after
    if type(before) is type(after):
        differ = ne if isinstance(after, Light) else is_not
        names = [f.name for f in fields(after) if differ(getattr(before, f.name), getattr(after, f.name))]
        content = replace(node.content, **{name: getattr(after, name) for name in names})
    name = node.name if edited.name == edited.original.name else edited.name
    return replace(node, id=edited.id, name=name, content=content, visible=edited.visible)


def _with_variant(entry: Mapping[str, Any], variant: str | None) -> dict[str, Any]:
    others = {key: value for key, value in entry.items() if key != "VARIANT"}
    return others if variant is None else others | {"VARIANT": variant}
