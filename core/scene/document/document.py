"""A document: its nodes, and where they are in the world."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from operator import is_not, ne
from pathlib import Path
from typing import Any, cast

from core.scene.animation import Clip
from core.scene.arrays import Floats
from core.scene.document.node import IDENTITY, Group, Id, Model, Node, Part, inverse, product, transformed
from core.scene.document.tree import Tree, keeps_its_place
from core.scene.lights import Light
from core.scene.material import Material
from core.scene.shapes import SceneObject


@dataclass(frozen=True, eq=False, kw_only=True)
class SourceFile:
    """The file that a document was read from. Saving keeps its wording wherever that is still right."""

    path: Path  # Absolute. The paths in all entries are relative to it.
    content: Mapping[str, Any] = field(default_factory=dict)  # As scene JSON.
    materials: Mapping[str, Material] = field(default_factory=dict)  # Those of `Materials`, by their keys.
    models: Mapping[str, Model] = field(default_factory=dict)  # By the labels that its `FROM` keys use.
    placed: Mapping[Id, Part] = field(default_factory=dict)  # All leaves as they were read.


@dataclass(frozen=True, eq=False, repr=False)
class Document:
    """Start from `Document()`, which is empty, and edit it with its methods. Each gives a new document.

    An edit works out only what it touches. All other objects and lights stay the very same ones, which is how
    a renderer knows what to leave alone. An impossible edit raises `SceneError`.
    """

    nodes: Mapping[Id, Node] = field(default_factory=dict)  # In the order of `objects` and of a saved file.
    source: SourceFile | None = None
    own_clips: tuple[Clip, ...] = ()  # The user's. They all play, beside the chosen one of the models' clips.
    looping: frozenset[str] = frozenset()  # The names of the models' clips that are set to loop.

    # What follows from the nodes.
    tree: Tree = field(default_factory=lambda: Tree({}))
    # For each group, the transform from its children's space to world space.
    frames: Mapping[Id | None, Floats] = field(default_factory=lambda: {None: IDENTITY})
    placed: Mapping[Id, Part] = field(default_factory=dict)  # Each leaf in world space, hidden or not.
    objects: tuple[SceneObject, ...] = ()  # Those that show.
    lights: tuple[Light, ...] = ()

    def with_nodes(self, nodes: Iterable[Node], exactly: Mapping[Id, Part] | None = None) -> "Document":
        """Put each node in the place of the one with its id, or else at the end.

        `exactly` has leaves in world space, to take as they are and not with the rounding of their parents.
        """
        changed = {node.id: node for node in nodes}
        table = {**self.nodes, **changed}
        has_same_tree = all(keeps_its_place(self.nodes.get(id), node) for id, node in changed.items())
        return self._evaluated(table, self.tree if has_same_tree else Tree(table), changed, exactly or {})

    def with_only(self, nodes: Iterable[Node]) -> "Document":
        """Give the document with just these nodes, in this order."""
        table = {node.id: node for node in nodes}
        changed = [id for id, node in table.items() if node is not self.nodes.get(id)]
        return self._evaluated(table, Tree(table), changed, {})

    def with_clips(self, clips: Iterable[Clip]) -> "Document":
        """Give the document with these as its `own_clips`."""
        return replace(self, own_clips=tuple(clips))

    def without(self, ids: Iterable[Id]) -> "Document":
        """Delete these nodes and all below them."""
        gone = set(self.tree.below(ids))
        return self.with_only(node for id, node in self.nodes.items() if id not in gone)

    def with_parts(self, parts: Mapping[Id, Part]) -> "Document":
        """Give leaves new contents, which are in world space."""
        nodes = [self._holding(self.nodes[id], part) for id, part in parts.items()]
        # A file states a model's changed parts in world space, so they must not be rounded on the way.
        return self.with_nodes(nodes, {node.id: parts[node.id] for node in nodes if node.owner is not None})

    def _holding(self, node: Node, part: Part) -> Node:
        """Give the leaf with a new content. Its unchanged fields are spared the way into its space."""
        old = self.placed[node.id]
        content = transformed(part, inverse(self.frames[node.parent]))
        if content is not part and type(part) is type(old):
            differ = is_not if isinstance(part, SceneObject) else ne
            changed = [f.name for f in fields(part) if differ(getattr(part, f.name), getattr(old, f.name))]
            content = replace(cast(Part, node.content), **{name: getattr(content, name) for name in changed})
        return replace(node, name=node.name if part.name == old.name else part.name, content=content)

    def _evaluated(
        self, nodes: Mapping[Id, Node], tree: Tree, changed: Iterable[Id], exactly: Mapping[Id, Part]
    ) -> "Document":
        # Forget the nodes that have gone.
        frames = dict(self.frames)
        placed = dict(self.placed)
        for id in () if tree is self.tree else self.nodes.keys() - nodes.keys():
            frames.pop(id, None)
            placed.pop(id, None)

        # Go down from the changed nodes, and place those that have a new content or a new space. One that
        # has left its model is saved in its parent's space, and so must be rounded as it will load.
        for id in tree.below(changed):
            node = nodes[id]
            old = self.nodes.get(id)
            frame = frames[node.parent]
            if id in exactly:
                placed[id] = exactly[id]
            elif (
                old
                and old.content is node.content
                and old.owner == node.owner
                and self.frames[old.parent] is frame
            ):
                continue
            elif isinstance(node.content, Group):
                frames[id] = product(frame, node.content.transform)
            else:
                placed[id] = transformed(node.content, frame)

        objects = _flattened(placed, tree.objects, self.objects)
        lights = _flattened(placed, tree.lights, self.lights)
        return replace(
            self, nodes=nodes, tree=tree, frames=frames, placed=placed, objects=objects, lights=lights
        )


def _flattened(placed: Mapping[Id, Part], ids: list[Id], before: tuple[Part, ...]) -> tuple[Any, ...]:
    """List these leaves. If nothing has changed, that is the very tuple from before."""
    parts = tuple(map(placed.__getitem__, ids))
    return before if parts == before else parts
