"""Which row of the material table each object uses. Equal materials share one."""

from collections.abc import Sequence
from copy import copy
from itertools import count

import numpy as np

from core.scene import Material, SceneObject

NO_SLOT = -1


class MaterialSlots:
    def __init__(self, objects: Sequence[SceneObject]) -> None:
        self.materials: list[Material] = []
        self.of_objects = np.full(len(objects), NO_SLOT)
        self._assign(objects, range(len(objects)))

    def edited(self, objects: Sequence[SceneObject], which: Sequence[int]) -> "MaterialSlots":
        """Objects keep their slot where all its users change alike, so that they need no new labels."""
        new = copy(self)
        new.materials, new.of_objects = list(self.materials), self.of_objects.copy()
        new._assign(objects, which)
        return new

    def _assign(self, objects: Sequence[SceneObject], which: Sequence[int]) -> None:
        before = self.of_objects[which].tolist()
        self.of_objects[which] = NO_SLOT
        taken = {NO_SLOT, *np.unique(self.of_objects).tolist()}
        slots = {self.materials[slot]: slot for slot in taken if slot != NO_SLOT}
        free = (slot for slot in count() if slot not in taken)
        by_identity: dict[int, int] = {}  # Hashing a material takes far longer.
        for index, old_slot in zip(which, before, strict=True):
            material = objects[index].material
            if id(material) not in by_identity:
                if material not in slots:
                    slot = slots[material] = next(free) if old_slot in taken else old_slot
                    self.materials[slot : slot + 1] = [material]
                    taken.add(slot)
                by_identity[id(material)] = slots[material]
        self.of_objects[which] = [by_identity[id(objects[index].material)] for index in which]
