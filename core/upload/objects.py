"""A scene's objects and lights on the device, without trees for rays."""

from collections.abc import Collection, Hashable, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

from core.device import Array
from core.errors import SceneError
from core.scene import Light, Scene, SceneObject
from core.scene.arrays import Floats, Integers, Vector
from core.scene.boundaries import as_drawn
from core.scene.bulbs import bulbs_of
from core.scene.casters import casts_caustics
from core.scene.catchers import is_lighting
from core.scene.change import Change
from core.scene.features import SceneFeatures
from core.scene.instancing import FARTHEST_POINT, SMALLEST_SPACE
from core.scene.lamps import Lamps, may_hold_a_lamp
from core.scene.lights import local_lights
from core.scene.nesting import check_nesting, closed_solid_boxes
from core.scene.panes import NOT_A_PANE, pane_kinds
from core.scene.shapes import CatcherMode, materials_of, rough_bounds_of
from core.scene.storage import Storage
from core.shading.casters import Casters
from core.shading.catchers import Catchers
from core.shading.material import Materials
from core.upload.casters import CurvesOnDevice, upload_casters
from core.upload.catchers import upload_catchers
from core.upload.lighting import Lighting
from core.upload.local_lights import Emitters
from core.upload.material_slots import MaterialSlots
from core.upload.materials import upload_materials
from core.upload.shapes import Labels, UploadedShapes


class Rewrites(NamedTuple):
    """The objects whose primitives an edit changes."""

    moved: Integers
    relabelled: Integers  # Their material or their first light has another index.


class UploadedObjects:
    def __init__(self, scene: Scene, storage: Storage, previous: "UploadedObjects | None" = None) -> None:
        """Triangles that `previous` has are copied from there, and not uploaded again."""
        self._bounds = _checked(rough_bounds_of(scene.objects), scene.name, scene.lights)
        self._bulbs = bulbs_of(scene.lights)
        objects = (*map(as_drawn, scene.objects), *self._bulbs)
        self._objects: tuple[SceneObject, ...] = objects
        self.first_bulb = len(scene.objects)

        self._slots = MaterialSlots(objects)
        self.materials = self._upload_materials(SceneFeatures.of(scene, storage.shared))
        self._survey_solids(scene.name)
        self._find_panes(scene)
        self._survey_materials()
        self._casters: Casters | None = None
        self._curves: CurvesOnDevice = {}
        self._catchers: tuple[Materials, Hashable, Catchers] | None = None
        self._emitters = Emitters(objects, storage, scene.lights)
        earlier = (previous.shapes, previous._objects) if previous else ()
        self.shapes: UploadedShapes = UploadedShapes(
            objects, storage, self._labels, self.materials.features, *earlier
        )
        self._groups = self._emitters.upload_groups(self.shapes.with_instances(), self.materials)
        self.lighting = Lighting(*self._emitters.upload(self._groups), scene.lights, objects)

    @property
    def diameter(self) -> float:
        """An upper bound on the distance between any two points of the objects."""
        return float(np.linalg.norm(self._bounds[1] - self._bounds[0]))

    @property
    def glows_without_lights(self) -> bool:
        return any(m.unlit or (m.filling and m.filling.glows) for m in self._slots.materials)

    @property
    def filled_by_slot(self) -> list[list[SceneObject]]:
        return self._slots.filled(self._objects)

    @property
    def has_casters(self) -> bool:
        return bool(self._caster_slots)

    @property
    def casters(self) -> Casters:
        """They are uploaded when the first photons need them."""
        if self._casters is None:
            which = np.flatnonzero(np.isin(self._slots.of_objects, self._caster_slots))
            self._casters = upload_casters(self._objects, which, self.shapes.storage, self._curves)
        return self._casters

    def catching_slots(self, modes: Collection[CatcherMode]) -> tuple[int, ...]:
        return tuple(slot for slot, mode in self._catcher_modes.items() if mode in modes)

    def catchers(self, materials: Materials, slots: tuple[int, ...]) -> Catchers:
        """They are kept until the materials change, since every change of a setting asks for them."""
        key = materials.features, slots
        if self._catchers is None or self._catchers[0] is not self.materials or self._catchers[1] != key:
            bulbs = self._slots.of_objects[self.first_bulb :].tolist()
            lamps = [slot for slot, material in enumerate(self._slots.materials) if is_lighting(material)]
            self._catchers = self.materials, key, upload_catchers(materials, slots, bulbs + lamps)
        return self._catchers[2]

    def may_be_in_glass(self, point: Vector) -> bool:
        lows, highs = self._solid_boxes
        return bool(((lows < point) & (highs > point)).all(axis=1).any())

    def edited(self, scene: Scene, change: Change) -> tuple["UploadedObjects", Rewrites]:
        """Give the state after a change, and the objects that must be placed again before it holds."""
        # Take over the objects and bulbs that have changed.
        new = copy(self)
        which = change.objects
        if change.lights:
            new._bulbs = bulbs_of(scene.lights)
            which = [*which, *range(len(scene.objects), len(self._objects))]
        objects = list(self._objects[: len(scene.objects)])
        for index in change.objects:
            objects[index] = as_drawn(scene.objects[index])
        new._objects = (*objects, *new._bulbs)
        pairs = {index: (self._objects[index], new._objects[index]) for index in which}

        # Grow the bounds around what has moved.
        moved = [i for i, (old, now) in pairs.items() if not _is_in_place(old, now)]
        low, high = rough_bounds_of(
            [scene.objects[i] for i in moved if i < len(scene.objects)] or scene.objects[:1]
        )
        grown = np.array([np.fmin(low, self._bounds[0]), np.fmax(high, self._bounds[1])])
        new._bounds = _checked(grown, scene.name, scene.lights if change.lights else ())

        # Assign materials and emitters anew, where those have changed.
        repainted = [
            i
            for i, (old, now) in pairs.items()
            if old.material is not now.material
            or now.material.filling
            or old.shadow_catcher != now.shadow_catcher
        ]
        if repainted:
            new._slots = self._slots.edited(new._objects, repainted)
            new._survey_materials()
        edited_materials = materials_of(placed for pair in pairs.values() for placed in pair)
        if any(map(casts_caustics, edited_materials)):
            new._casters = None
        if change.lights or any(m.is_solid_glass or any(m.emission) for m in edited_materials):
            new._find_panes(scene)
        if repainted or (new.pane_kinds is None) != (self.pane_kinds is None):
            new.materials = new._upload_materials(SceneFeatures.of(scene, self.shapes.storage.shared))
        if any(material.is_solid_glass or material.surfaceless for material in edited_materials):
            new._survey_solids(scene.name)
        if change.lights or any(old.light_group != now.light_group for old, now in pairs.values()):
            new._emitters = Emitters(new._objects, self.shapes.storage, scene.lights)
            new._groups = {}
        relabelled = (np.array(new._labels) != np.array(self._labels)).any(axis=0)
        return new, Rewrites(np.array(moved, int), np.flatnonzero(relabelled))

    def place(self, which: Integers) -> None:
        """Write some objects into the shapes, which all states share."""
        self.shapes.place(self._objects, which, self._labels, self.materials.features)

    def relight(self, scene: Scene, change: Change, before: "UploadedObjects") -> None:
        """Measure again the groups of lights that an edit has touched, once it is placed."""
        changed = [(before._objects[index], self._objects[index]) for index in change.objects]
        numbers = {now.light_group for _, now in changed if any(now.material.emission)}
        is_afresh = self._emitters is not before._emitters
        if numbers or is_afresh:
            shapes = self.shapes.with_instances()
            only = None if is_afresh else numbers
            self._groups = self._groups | self._emitters.upload_groups(shapes, self.materials, only)
        if numbers or is_afresh or any(old.light_mask != now.light_mask for old, now in changed):
            self.lighting = Lighting(*self._emitters.upload(self._groups), scene.lights, self._objects)

    def _find_panes(self, scene: Scene) -> None:
        """Upload each object's kind of solid pane, if there is any, and look for lamps in other glass."""
        self.pane_kinds: Array[int] | None = None
        self.lamp_may_be_in_glass = False
        if any(material.is_solid_glass for material in self._slots.materials):
            kinds = pane_kinds(scene.objects, scene.lights)
            if kinds.any():
                self.pane_kinds = Array[int].of(np.pad(kinds, (0, len(self._bulbs))))
            others = [scene.objects[index] for index in np.flatnonzero(kinds == NOT_A_PANE).tolist()]
            self.lamp_may_be_in_glass = may_hold_a_lamp(others, Lamps.of(scene.objects, scene.lights))

    def _survey_materials(self) -> None:
        used = {slot: self._slots.materials[slot] for slot in np.unique(self._slots.of_objects).tolist()}
        self._caster_slots = [slot for slot, material in used.items() if casts_caustics(material)]
        self._catcher_modes = self._slots.catcher_modes
        self.has_solid_glass = any(material.is_solid_glass for material in used.values())
        self.has_backdrop = any(material.is_backdrop for material in used.values())

    def _survey_solids(self, scene_name: str) -> None:
        check_nesting(self._objects, self.materials.stack_codes.capacity, scene_name)
        self._solid_boxes = closed_solid_boxes(self._objects)

    def _upload_materials(self, features: SceneFeatures) -> Materials:
        return upload_materials(self._slots.materials, features, self._slots.with_holes(self._objects))

    @property
    def _labels(self) -> Labels:
        return Labels(self._slots.of_objects, self._emitters.first_lights)


def _is_in_place(old: SceneObject, now: SceneObject) -> bool:
    has_same_transform = old.transform is now.transform or old.transform.tobytes() == now.transform.tobytes()
    return has_same_transform and old.pose is now.pose


def _checked(bounds: Floats, name: str, lights: Sequence[Light]) -> Floats:
    size = float(np.linalg.norm(bounds[1] - bounds[0]))
    reaches = (max(map(abs, light.position)) + light.bounding_radius for light in local_lights(lights))
    reach = max([np.abs(bounds).max(), *reaches])
    if reach > FARTHEST_POINT:
        raise SceneError(f"{name} reaches {reach:.3g} units from the origin; the limit is {FARTHEST_POINT:g}")
    if 0 < size < SMALLEST_SPACE:
        raise SceneError(f"{name} is only {size:.3g} units across; the least is {SMALLEST_SPACE:g}")
    return bounds
