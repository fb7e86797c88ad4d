"""Recognising a small edit: one that leaves all tables on the device their size, and is quick to follow."""

from dataclasses import dataclass
from itertools import compress, count
from operator import is_not
from typing import Any

from core.scene.bulbs import has_bulb
from core.scene.medium import Medium
from core.scene.scene import Scene
from core.scene.shapes import SceneObject


@dataclass(frozen=True)
class Edit:
    objects: list[int]  # The indices of those that differ.
    lights: bool

    def __bool__(self) -> bool:
        return bool(self.objects) or self.lights


def small_edit(before: Scene, after: Scene) -> Edit | None:
    """None if objects, lights or bulbs come or go, or an object changes its shape, textures or glowing.

    Nor may the scene's medium, a grid or the surface of an object come or go.
    """
    if medium_demands(before.medium) != medium_demands(after.medium):
        return None
    if (len(before.objects), len(before.lights)) != (len(after.objects), len(after.lights)):
        return None
    objects, lights = _differing(before.objects, after.objects), _differing(before.lights, after.lights)
    pairs = [(before.objects[index], after.objects[index]) for index in objects]
    by_materials = {(id(old.material), id(new.material)): (old, new) for old, new in pairs}
    is_small = (
        all(old.shape == new.shape for old, new in pairs)
        and all(_demands(old) == _demands(new) for old, new in by_materials.values())
        and all(has_bulb(before.lights[index]) == has_bulb(after.lights[index]) for index in lights)
    )
    return Edit(objects, bool(lights)) if is_small else None


def medium_demands(medium: Medium | None) -> tuple[object, ...]:
    """What a change of its numbers leaves as it is."""
    return () if medium is None else (medium.grid,)


def _differing(before: tuple[Any, ...], after: tuple[Any, ...]) -> list[int]:
    return [] if before is after else list(compress(count(), map(is_not, before, after)))


def _demands(placed: SceneObject) -> tuple[object, ...]:
    material = placed.material
    volume = material.surfaceless, material.filling and material.filling.grid
    return material.textures, bool(material.anisotropy), any(material.emission), *volume
