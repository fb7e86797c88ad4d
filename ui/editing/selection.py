"""What is selected, and what it is called."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.scene import Light, Material, SceneObject
from core.scene.arrays import Floats, Vector
from core.scene.document import Document, Group, Id, Node
from core.scene.shapes import rough_bounds_of

Kind = Literal["object", "light"]


@dataclass(frozen=True)
class Selection:
    """One of a scene's `objects` or `lights`, as a click on the image finds it."""

    kind: Kind
    index: int

    def leaf_in(self, document: Document) -> Id:
        return (document.tree.objects if self.kind == "object" else document.tree.lights)[self.index]

    @staticmethod
    def of(document: Document, id: Id | None) -> "Selection | None":
        """Find a node among a scene's objects and lights. A group or a hidden leaf is not there."""
        if id in document.tree.object_indices:
            return Selection("object", document.tree.object_indices[id])
        if id in document.tree.light_indices:
            return Selection("light", document.tree.light_indices[id])
        return None


def node_for_click(document: Document, leaf: Id, selected: Iterable[Id], eye: Vector) -> Id:
    """A click takes the whole that a leaf is part of, and each further click a smaller part of that.

    It skips the groups that the camera is in or that hold the selection, since the user is working inside.
    """
    entered = {group for id in selected for group in (id, *document.tree.above(id))}
    for group in reversed(list(document.tree.above(leaf))):
        if group not in entered:
            objects = objects_below(document, [group])
            low, high = rough_bounds_of(objects)
            if not (objects and ((low < eye) & (eye < high)).all()):
                return group
    return leaf


def objects_below(document: Document, ids: Iterable[Id]) -> list[SceneObject]:
    """List the objects that show at or below these nodes."""
    return [document.objects[index] for index in indices_below(document, ids)]


def indices_below(document: Document, ids: Iterable[Id]) -> list[int]:
    indices = document.tree.object_indices
    return [indices[id] for id in document.tree.below(ids) if id in indices]


def box_of(document: Document, ids: Iterable[Id]) -> Floats | None:
    """Give the corners of a box around all that has a place at or below these nodes, hidden or not."""
    parts = [document.placed[id] for id in document.tree.below(ids) if id in document.placed]
    objects = [part for part in parts if isinstance(part, SceneObject)]
    if objects:
        return rough_bounds_of(objects)
    places = [part.location for part in parts if isinstance(part, Light) and part.location is not None]
    return np.array([np.min(places, axis=0), np.max(places, axis=0)]) if places else None


def node_title(node: Node) -> str:
    if node.name:
        return node.name
    if isinstance(node.content, Light):
        return kind_title(node.content.kind)
    return "Group" if isinstance(node.content, Group) else node.content.material.name or "Object"


def kind_title(kind: str) -> str:
    """What the window calls a `Light.kind`."""
    return f"{kind.capitalize()} light"


def material_title(material: Material) -> str:
    return material.name or "Unnamed"
