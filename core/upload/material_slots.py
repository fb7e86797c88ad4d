"""Which row of the material table each object uses. Equal materials share one.

A medium has the same row in a table of its own. It obeys a light mask, and its grid lies in an object's
space, so those are part of what must be equal. The parts of one model thus share a grid. A shadow catcher
shares no row with other objects.
"""

from collections.abc import Hashable, Sequence
from copy import copy
from itertools import count

import numpy as np

from core.scene import Material, SceneObject
from core.scene.holes import is_partly_covered, may_have_holes
from core.scene.shapes import CatcherMode

NO_SLOT = -1


class MaterialSlots:
    def __init__(self, objects: Sequence[SceneObject]) -> None:
        self.materials: list[Material] = []
        self._keys: list[tuple[Material, tuple[Hashable, CatcherMode]]] = []
        self.of_objects = np.full(len(objects), NO_SLOT)
        self._assign(objects, range(len(objects)))

    def edited(self, objects: Sequence[SceneObject], which: Sequence[int]) -> "MaterialSlots":
        """Give the slots after an edit.

        Where all users of a slot change alike, they keep it and their labels.
        """
        new = copy(self)
        new.materials = list(self.materials)
        new._keys = list(self._keys)
        new.of_objects = self.of_objects.copy()
        new._assign(objects, which)
        return new

    def filled(self, objects: Sequence[SceneObject]) -> list[list[SceneObject]]:
        """List for each slot its objects, if they hold a medium."""
        return self._users(objects, [material.filling is not None for material in self.materials])

    @property
    def catcher_modes(self) -> dict[int, CatcherMode]:
        """The modes of the slots in use whose objects may catch shadows."""
        return {
            slot: mode
            for slot, (material, (_, mode)) in enumerate(self._keys)
            if mode and slot in self.of_objects and not material.surfaceless
        }

    def with_holes(self, objects: Sequence[SceneObject]) -> list[int]:
        """List the slots of the solid glasses that alpha cuts into."""
        users = self._users(objects, list(map(may_have_holes, self.materials)))
        return [slot for slot, parts in enumerate(users) if parts and is_partly_covered(parts)]

    def _users(self, objects: Sequence[SceneObject], is_wanted: Sequence[bool]) -> list[list[SceneObject]]:
        users: list[list[SceneObject]] = [[] for _ in self.materials]
        for index in np.flatnonzero(np.array(is_wanted, bool)[self.of_objects]).tolist():
            users[self.of_objects[index]].append(objects[index])
        return users

    def _assign(self, objects: Sequence[SceneObject], which: Sequence[int]) -> None:
        """Give objects the slot of an equal material, or else their old one if it is free, or a new one."""
        before = self.of_objects[which].tolist()
        self.of_objects[which] = NO_SLOT
        taken = {NO_SLOT, *np.unique(self.of_objects).tolist()}
        slots = {self._keys[slot]: slot for slot in taken if slot != NO_SLOT}
        free = (slot for slot in count() if slot not in taken)
        by_identity: dict[Hashable, int] = {}  # Hashing a material takes far longer.
        after = []
        for index, old_slot in zip(which, before, strict=True):
            material = objects[index].material
            medium = material.filling
            placed = objects[index]
            volume = medium and (placed.effective_light_mask, medium.grid and placed.transform.tobytes())
            place = volume, placed.shadow_catcher
            if (id(material), place) not in by_identity:
                if (key := (material, place)) not in slots:
                    slot = slots[key] = next(free) if old_slot in taken else old_slot
                    self.materials[slot : slot + 1] = [material]
                    self._keys[slot : slot + 1] = [key]
                    taken.add(slot)
                by_identity[id(material), place] = slots[key]
            after.append(by_identity[id(material), place])
        self.of_objects[which] = after
