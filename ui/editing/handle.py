"""The selection as the gizmo sees it: where it is held, and what can be done to it."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from core.scene import AreaLight, Light, SceneObject
from core.scene.arrays import Floats
from core.scene.document import IDENTITY, Document, Group, Id, assembling
from ui.editing.edits import with_copies
from ui.editing.placement import axes_along, axes_of, pivot_in
from ui.editing.selection import box_of

Tool = Literal["Move", "Rotate", "Scale"]
TOOLS: tuple[Tool, ...] = get_args(Tool)


@dataclass(frozen=True, eq=False)
class Handle:
    document: Document  # As it was when it was taken.
    ids: tuple[Id, ...]
    pivot: Floats
    axes: Floats  # Its own, as the columns of a rotation.
    tools: tuple[Tool, ...] = TOOLS

    def moved(self, change: Floats) -> Document:
        """Give the document with the nodes where a transform of world space takes them from here."""
        return assembling.moved(self.document, self.ids, change)

    def of_copies(self) -> "Handle":
        document, copies = with_copies(self.document, self.ids)
        return replace(self, document=document, ids=tuple(copies))


def handle_of(document: Document, ids: tuple[Id, ...], sun_pivot: Floats) -> Handle:
    """Several nodes turn about their middle, and an infinite light turns about `sun_pivot`."""
    last = document.placed.get(ids[-1])
    if isinstance(last, Light) and len(ids) == 1:
        return _light_handle(document, ids, last, sun_pivot)
    own = own_transform(document, ids[-1])
    pivot = own[:3, 3]
    if (box := box_of(document, ids)) is not None:
        pivot = pivot_in(box, pivot) if len(ids) == 1 else box.mean(axis=0)
    return Handle(document, ids, pivot, axes_of(own))


def own_transform(document: Document, id: Id) -> Floats:
    """Give a node's origin and axes in world space. A light has those of the world."""
    content = document.placed.get(id) or document.nodes[id].content
    if isinstance(content, Group):
        return document.frames[id] if content.pivot is IDENTITY else document.frames[id] @ content.pivot
    return content.transform if isinstance(content, SceneObject) else IDENTITY


def _light_handle(document: Document, ids: tuple[Id, ...], light: Light, sun_pivot: Floats) -> Handle:
    pivot = sun_pivot
    axes: Floats = np.eye(3)
    tools: list[Tool] = []
    if light.location is not None:
        pivot = np.array(light.location)
        tools.append("Move")
    if light.axis is not None:
        axes = axes_along(light.axis)
        tools.append("Rotate")
    if isinstance(light, AreaLight):
        axes = light.axes()
        tools.append("Scale")
    return Handle(document, ids, pivot, axes, tuple(tools))
