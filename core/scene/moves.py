"""Moving objects, and recognising that nothing else has changed, which is far cheaper to follow."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from itertools import compress, count
from operator import attrgetter, is_not

import numpy as np

from core.scene.arrays import Floats
from core.scene.shapes import SceneObject

_all_but_the_place = attrgetter(*(field.name for field in fields(SceneObject) if field.name != "transform"))


def with_transforms(
    objects: tuple[SceneObject, ...], transforms: Mapping[int, Floats]
) -> tuple[SceneObject, ...]:
    moved = list(objects)
    for index, transform in transforms.items():
        moved[index] = replace(objects[index], transform=np.array(transform, float))
    return tuple(moved) if transforms else objects


def moved_objects(before: Sequence[SceneObject], after: Sequence[SceneObject]) -> list[int] | None:
    """The indices of those that differ, or None if anything but a transform does."""
    if before is after:
        return []
    if len(before) != len(after):
        return None
    changed = list(compress(count(), map(is_not, before, after)))
    only_moved = all(_all_but_the_place(before[i]) == _all_but_the_place(after[i]) for i in changed)
    return changed if only_moved else None
