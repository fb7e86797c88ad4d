"""What is selected, and what it is called."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.scene import Light, Material, Scene, SceneObject

Kind = Literal["object", "light"]


@dataclass(frozen=True)
class Selection:
    """One of a scene's `objects` or `lights`."""

    kind: Kind
    index: int

    def exists_in(self, scene: Scene) -> bool:
        return self.index < len(scene.objects if self.kind == "object" else scene.lights)


def node_of(objects: Sequence[SceneObject], index: int) -> range:
    """The objects that move as one. A glTF node has one for each material, with its name and transform."""
    chosen = objects[index]

    def belongs(other: int) -> bool:
        if not (0 <= other < len(objects) and objects[other].name == chosen.name):
            return False
        return np.array_equal(objects[other].transform, chosen.transform)

    start, stop = index, index + 1
    if chosen.name:  # Nameless objects that were modelled in place have nothing to do with each other.
        while belongs(start - 1):
            start -= 1
        while belongs(stop):
            stop += 1
    return range(start, stop)


def object_title(placed: SceneObject, index: int) -> str:
    return placed.name or f"Object {index}"


def light_title(light: Light, index: int) -> str:
    return light.name or f"{kind_title(light.kind)} {index}"


def kind_title(kind: str) -> str:
    """What the window calls a `Light.kind`."""
    return f"{kind.capitalize()} light"


def material_title(material: Material) -> str:
    return material.name or "Unnamed"
