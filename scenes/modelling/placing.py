"""Putting parts in their places."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from core.scene import SceneObject
from core.scene.arrays import Floats, Vector
from core.scene.transforms import compose, euler_rotation

Parts = list[SceneObject]


def at(
    x: float = 0, y: float = 0, z: float = 0, *, turn: float = 0, tilt: float = 0, scale: float | Vector = 1
) -> Floats:
    """The transform that scales, tilts about X, turns about Y, and then moves. Angles are in degrees."""
    rotation = euler_rotation((0, turn, 0)) @ euler_rotation((tilt, 0, 0))
    return compose((x, y, z), rotation, np.broadcast_to(scale, 3).tolist())


def around(count: int, start: float = 0) -> list[Floats]:
    """Evenly spaced turns about Y, from an angle in degrees."""
    return [at(turn=start + 360 * index / count) for index in range(count)]


def placed(parts: Parts, transforms: Iterable[Floats]) -> Parts:
    """The parts once for each transform. The copies share their meshes."""
    return [replace(part, transform=transform @ part.transform) for transform in transforms for part in parts]
