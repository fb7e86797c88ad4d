"""The nodes of a document. A leaf holds an object or a light, and a group holds other nodes."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from core.scene.animation import Binding, ModelAnimation
from core.scene.arrays import Floats
from core.scene.lights import Light
from core.scene.shapes import SceneObject

Id = int
Part = SceneObject | Light
AnyPart = TypeVar("AnyPart", bound=Part)

IDENTITY: Floats = np.eye(4)  # Nothing is computed for a transform that is this very array.
IDENTITY.flags.writeable = False

new_id = count(secrets.randbits(48)).__next__  # A document from another process must not meet its own ids.


@dataclass(frozen=True, eq=False, slots=True)
class Group:
    """What a node with children holds.

    All of a model's nodes start out in the model's space, and so with no `transform` of their own. That keeps
    a part exactly where its file puts it, even below a node that is scaled to nothing.
    """

    transform: Floats = field(default_factory=lambda: IDENTITY)  # From its children's space to its parent's.
    pivot: Floats = field(default_factory=lambda: IDENTITY)  # Its origin and axes, in its children's space.
    model: "Model | None" = None  # If it is the root of one.


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    """A node keeps its `id` through all edits. A leaf's content is in the space of its parent's children."""

    name: str
    content: Part | Group
    parent: Id | None = None
    id: Id = field(default_factory=new_id)
    visible: bool = True  # A hidden group hides all below it.
    # For a node that a model has brought: that model's root, and the node as the `Model` has it.
    owner: Id | None = None
    original: "Node | None" = field(default=None, repr=False)
    # For any other: the entry of a scene file that it was read from. Saving keeps what it can of that.
    entry: Mapping[str, Any] | None = field(default=None, repr=False)
    binding: Binding | None = field(default=None, repr=False)  # What it follows while a model's clip plays.
    # From the space in which its binding moves a light to its parent's. An object has a transform of its own.
    model_space: Floats = field(default_factory=lambda: IDENTITY, repr=False)
    copy_of: Id | None = field(default=None, repr=False)  # The node that it is a duplicate of.

    @property
    def model(self) -> "Model | None":
        """The model whose root it is."""
        return self.content.model if isinstance(self.content, Group) else None


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    """What a model's file or a generator brings, before any edit. Many nodes may place the same one."""

    nodes: tuple[Node, ...] = field(repr=False)  # Parents come first, and the topmost have none.
    variants: tuple[str, ...] = ()
    animation: ModelAnimation | None = field(default=None, repr=False)
    files: tuple[Path, ...] = ()  # All that it was read from.
    # What its entry stated for the keys that the options of loading have replaced. None is for no value.
    overruled: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def objects(self) -> list[SceneObject]:
        return [node.content for node in self.nodes if isinstance(node.content, SceneObject)]

    @cached_property
    def lights(self) -> list[Light]:
        return [node.content for node in self.nodes if isinstance(node.content, Light)]

    def below(self, root: Id) -> list[Node]:
        """Make new nodes of it, to go below `root`."""
        ids: dict[Id | None, Id] = {None: root} | {node.id: new_id() for node in self.nodes}
        return [
            Node(n.name, n.content, ids[n.parent], ids[n.id], owner=root, original=n, binding=n.binding)
            for n in self.nodes
        ]


def product(outer: Floats, inner: Floats) -> Floats:
    return inner if outer is IDENTITY else outer if inner is IDENTITY else outer @ inner


def inverse(transform: Floats) -> Floats:
    if transform is IDENTITY:
        return IDENTITY
    undoing = np.linalg.inv(transform)
    undoing[3] = IDENTITY[3]  # Rounding must not make it projective.
    return undoing


def transformed(part: AnyPart, transform: Floats) -> AnyPart:
    if transform is IDENTITY:
        return part
    if isinstance(part, SceneObject):
        return cast(AnyPart, replace(part, transform=transform @ part.transform))
    return cast(AnyPart, part.transformed(transform))
