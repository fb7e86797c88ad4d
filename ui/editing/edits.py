"""Changes to a scene. Whatever an edit leaves alone stays the same object, which is how a renderer knows."""

from collections.abc import Container, Iterable
from dataclasses import replace
from itertools import count
from typing import Any

from core.scene import Light, Material, Scene
from core.scene.arrays import Floats
from ui.editing.light import LIGHT_CONTROLS
from ui.editing.selection import kind_title, material_title

FIRST_IRRADIANCE = 3.0  # About π, in which a white surface shows white.


def with_objects_changed(scene: Scene, indices: Iterable[int], **changes: Any) -> Scene:
    objects = list(scene.objects)
    for index in indices:
        objects[index] = replace(objects[index], **changes)
    return replace(scene, objects=tuple(objects))


def with_material_replaced(scene: Scene, old: Material, new: Material) -> Scene:
    """On every object that shares it."""
    users = (index for index, placed in enumerate(scene.objects) if placed.material is old)
    return with_objects_changed(scene, users, material=new)


def with_own_material(scene: Scene, index: int) -> Scene:
    """The object at `index` gets a copy of its material, under a new name."""
    material = scene.objects[index].material
    name = _unused(material_title(material), {placed.material.name for placed in scene.objects})
    return with_objects_changed(scene, [index], material=replace(material, name=name))


def with_light(scene: Scene, index: int, light: Light) -> Scene:
    return replace(scene, lights=(*scene.lights[:index], light, *scene.lights[index + 1 :]))


def without_light(scene: Scene, index: int) -> Scene:
    return replace(scene, lights=scene.lights[:index] + scene.lights[index + 1 :])


def with_new_light(scene: Scene, kind: str, position: Floats, target: Floats, exposure: float) -> Scene:
    """The new light comes last, and is bright enough to show on `target` at that exposure."""
    name = _unused(kind_title(kind), {light.name for light in scene.lights}, first=1)
    light = LIGHT_CONTROLS[kind].new(position, target, FIRST_IRRADIANCE / (exposure or 1))
    return replace(scene, lights=(*scene.lights, replace(light, name=name)))


def _unused(stem: str, taken: Container[str], first: int = 2) -> str:
    return next(name for number in count(first) if (name := f"{stem} {number}") not in taken)
