"""What the conversions share: a thing in its place, and the turn from Blender's +Z up to +Y up."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Entry = dict[str, Any]  # An object of a JSON file.
Warn = Callable[[str], None]

Y_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]], float)


@dataclass(frozen=True)
class Placed:
    """One appearance of an object. An instanced object has many."""

    object: Any
    data: Any  # Its mesh, light or camera, at the current frame.
    matrix: Floats  # From Blender's local space to Wavelight's world.
    instancer: Any = None
    key: Hashable = None  # It is the same in every frame.

    @property
    def name(self) -> str:
        return str(self.object.name)

    @property
    def is_shadow_catcher(self) -> bool:
        return any(thing is not None and thing.is_shadow_catcher for thing in (self.object, self.instancer))

    @property
    def position(self) -> Floats:
        return self.matrix[:3, 3]

    @property
    def scale(self) -> Floats:
        return np.asarray(np.linalg.norm(self.matrix[:3, :3], axis=0))

    @property
    def up(self) -> Floats:
        return np.asarray(self.matrix[:3, 1] / self.scale[1])

    @property
    def forward(self) -> Floats:
        """Cameras look down their −Z, and lights shine down it."""
        return np.asarray(-self.matrix[:3, 2] / self.scale[2])


def to_y_up(matrix_world: Any) -> Floats:
    return np.asarray(Y_UP @ np.array(matrix_world, float))
