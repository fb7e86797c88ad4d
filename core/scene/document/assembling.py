"""The edits with which a scene is put together. Each takes a document, and gives a new one."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np

from core.errors import SceneError
from core.scene.arrays import Floats
from core.scene.document.document import Document
from core.scene.document.node import IDENTITY, Group, Id, Node, inverse, new_id, product, transformed
from core.scene.lights import Light
from core.scene.transforms import is_invertible


def moved(document: Document, ids: Iterable[Id], change: Floats) -> Document:
    """Apply a transform of world space to these nodes, and so to all below them."""
    return moved_apart(document, dict.fromkeys(document.tree.topmost(ids), change))


def moved_apart(document: Document, changes: Mapping[Id, Floats]) -> Document:
    """Do the same with a transform for each. None of them may be below another."""
    frames, placed = document.frames, document.placed
    groups = [_framed(document, id, change @ frames[id]) for id, change in changes.items() if id in frames]
    leaves = {id: transformed(placed[id], change) for id, change in changes.items() if id in placed}
    document = document.with_nodes(groups) if groups else document
    return document.with_parts(leaves) if leaves else document


def with_frame(document: Document, id: Id, frame: Floats) -> Document:
    """Give a group this transform from its children's space to world space."""
    return document.with_nodes([_framed(document, id, frame)])


def renamed(document: Document, names: Mapping[Id, str]) -> Document:
    """A leaf's object or light gets the name too."""
    document = document.with_nodes(replace(document.nodes[id], name=name) for id, name in names.items())
    leaves = {
        id: replace(document.placed[id], name=name) for id, name in names.items() if id in document.placed
    }
    return document.with_parts(leaves) if leaves else document


def with_visibility(document: Document, ids: Iterable[Id], visible: bool) -> Document:
    nodes = (document.nodes[id] for id in ids)
    return document.with_nodes(replace(node, visible=visible) for node in nodes if node.visible != visible)


def duplicated(document: Document, ids: Iterable[Id]) -> tuple[Document, list[Id]]:
    """Add a copy beside each node, which shares its meshes, materials and keys. Also give their ids."""
    tops = document.tree.topmost(ids)
    new_ids: dict[Id | None, Id] = {id: new_id() for id in document.tree.below(tops)}
    copies = []
    for node in (node for id, node in document.nodes.items() if id in new_ids):
        parent = new_ids.get(node.parent, node.parent)
        copy = replace(node, id=new_ids[node.id], parent=parent, copy_of=node.id)
        copies.append(replace(copy, owner=new_ids[node.owner]) if node.owner in new_ids else detached(copy))
    return with_duplicates(document, copies), [new_ids[id] for id in tops]


def with_duplicates(document: Document, copies: Collection[Node]) -> Document:
    """Add these nodes, each with the user's keys of the one that it is a copy of."""
    new_ids = {copy.copy_of: copy.id for copy in copies}
    clips = []
    for clip in document.own_clips:
        keyed = [track for track in clip.tracks if track.subject != "camera" and track.target in new_ids]
        tracks = [replace(track, target=new_ids[track.target]) for track in keyed]
        clips.append(replace(clip, tracks=(*clip.tracks, *tracks)) if tracks else clip)
    return document.with_nodes(copies).with_clips(clips)


def reparented(document: Document, ids: Iterable[Id], parent: Id | None) -> Document:
    """Put nodes into a group, or with None at the top. They stay where they are in the world."""
    if parent not in document.frames:
        raise SceneError("only a group or a model can hold other nodes")
    tops = [id for id in document.tree.topmost(ids) if document.nodes[id].parent != parent]
    return _with_parents(document, dict.fromkeys(tops, parent))


def grouped(document: Document, ids: Collection[Id], name: str) -> tuple[Document, Id]:
    """Put nodes into a new group, in the innermost one that holds them all. Also give its id."""
    tops = document.tree.topmost(ids)
    first, *others = ([*document.tree.above(id), None] for id in tops)
    shared = set(first).intersection(*others)
    group = Node(name, Group(), parent=next(id for id in first if id in shared))
    return reparented(document.with_nodes([group]), tops, group.id), group.id


def ungrouped(document: Document, groups: Collection[Id]) -> tuple[Document, list[Id]]:
    """Replace groups, of which none is below another, by their children. Also give the ids of those."""
    children = document.tree.children
    parents = {child: document.nodes[id].parent for id in groups for child in children[id]}
    return _with_parents(document, parents).without(groups), list(parents)


def detached(node: Node) -> Node:
    """Give the node as one that belongs to no model."""
    return node if node.owner is None else replace(node, owner=None, original=None)


def _with_parents(document: Document, parents: Mapping[Id, Id | None]) -> Document:
    if not parents:
        return document

    # What leaves its place in a model is no longer that model's, and so comes after it.
    nodes = document.nodes
    moving = set(document.tree.below(parents))
    leaving = {id for id in moving if nodes[id].owner is not None and nodes[id].owner not in moving}
    table = {id: node for id, node in nodes.items() if id not in leaving}
    table |= {id: detached(node) for id, node in nodes.items() if id in leaving}

    for id, parent in parents.items():
        table[id] = _in_space_of(document, table[id], parent)
    return document.with_only(table.values())


def _framed(document: Document, id: Id, frame: Floats) -> Node:
    node = document.nodes[id]
    assert isinstance(node.content, Group)
    if not (np.isfinite(frame).all() and is_invertible(frame)):
        raise SceneError("the transform has a scale of zero, which flattens the group")
    transform = product(inverse(document.frames[node.parent]), frame)
    return replace(node, content=replace(node.content, transform=transform))


def _in_space_of(document: Document, node: Node, parent: Id | None) -> Node:
    old = document.frames[node.parent]
    new = document.frames[parent]
    change = IDENTITY if np.array_equal(old, new) else product(inverse(new), old)
    content = node.content
    if isinstance(content, Light) and node.binding:
        node = replace(node, model_space=product(change, node.model_space))
    if not isinstance(content, Group):
        content = transformed(content, change)
    elif change is not IDENTITY:
        content = replace(content, transform=product(change, content.transform))
    return replace(node, parent=parent, content=content)
