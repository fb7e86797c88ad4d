"""Moving objects."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from core.scene.arrays import Floats
from core.scene.shapes import SceneObject


def with_transforms(
    objects: tuple[SceneObject, ...], transforms: Mapping[int, Floats]
) -> tuple[SceneObject, ...]:
    moved = list(objects)
    for index, transform in transforms.items():
        moved[index] = replace(objects[index], transform=np.array(transform, float))
    return tuple(moved) if transforms else objects
