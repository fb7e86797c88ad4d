"""A scene's objects and lights on the device, without trees for rays."""

from collections.abc import Sequence
from copy import copy

import numpy as np

from core.errors import SceneError
from core.scene import Material, Mesh, PointLight, Scene
from core.scene.arrays import Floats
from core.scene.bulbs import bulbs_of
from core.scene.instancing import FARTHEST_POINT, SMALLEST_SPACE
from core.scene.shapes import rough_bounds_of
from core.scene.storage import Storage
from core.scene.traits import Traits
from core.upload.lighting import Lighting
from core.upload.local_lights import Emitters
from core.upload.materials import upload_materials
from core.upload.shapes import UploadedShapes


class UploadedObjects:
    def __init__(self, scene: Scene, shared: Sequence[Mesh]) -> None:
        lamps = [light for light in scene.lights if isinstance(light, PointLight)]
        self._bounds = _checked(rough_bounds_of(scene.objects), scene.name, lamps)
        objects, traits = scene.objects + bulbs_of(lamps), Traits.of(scene, shared)
        storage = Storage(objects, shared)
        self.first_bulb = storage.primitives - (len(objects) - len(scene.objects))

        indices: dict[Material, int] = {}
        materials = np.array([indices.setdefault(o.material, len(indices)) for o in objects], int)
        self.materials = upload_materials(list(indices), traits)
        self.has_unlit = any(material.unlit for material in indices)

        self._emitters = Emitters(objects, storage, lamps)
        self.shapes = UploadedShapes(objects, storage, materials, self._emitters.first_lights, traits)
        self._groups = self._emitters.upload_groups(self.shapes.with_instances(), self.materials)
        self.lighting = Lighting(*self._emitters.upload(self._groups), scene.lights, objects)

    @property
    def diameter(self) -> float:
        """An upper bound."""
        return float(np.linalg.norm(self._bounds[1] - self._bounds[0]))

    def moved(self, scene: Scene, which: list[int]) -> "UploadedObjects":
        """It shares its shapes with this one, which is whole again once they are put back."""
        moved, objects = copy(self), [scene.objects[index] for index in which]
        low, high = rough_bounds_of(objects)
        grown = np.array([np.fmin(low, self._bounds[0]), np.fmax(high, self._bounds[1])])
        moved._bounds = _checked(grown, scene.name)
        self.shapes.place(scene.objects, np.array(which))
        if numbers := {placed.light_group for placed in objects if any(placed.material.emission)}:
            fresh = self._emitters.upload_groups(self.shapes.with_instances(), self.materials, numbers)
            moved._groups = self._groups | fresh
            moved.lighting = self.lighting.with_local(*self._emitters.upload(moved._groups))
        return moved


def _checked(bounds: Floats, name: str, lamps: Sequence[PointLight] = ()) -> Floats:
    size = float(np.linalg.norm(bounds[1] - bounds[0]))
    reach = max([np.abs(bounds).max(), *(max(map(abs, lamp.position)) + lamp.radius for lamp in lamps)])
    if reach > FARTHEST_POINT:
        raise SceneError(f"{name} reaches {reach:.3g} units from the origin; the limit is {FARTHEST_POINT:g}")
    if 0 < size < SMALLEST_SPACE:
        raise SceneError(f"{name} is only {size:.3g} units across; the least is {SMALLEST_SPACE:g}")
    return bounds
