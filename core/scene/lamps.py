"""Where a scene's lamps are, for finding the glass around them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.scene.arrays import Floats
from core.scene.lights import Light, local_lights
from core.scene.shapes import Mesh, SceneObject, rough_boxes_of
from core.scene.shells import shells_of
from core.scene.winding import points_in_boxes


class Lamps(NamedTuple):
    """The emissive objects and the local lights, each as a cube in world space."""

    centers: Floats
    radii: Floats  # Half of each cube's side.

    @staticmethod
    def of(objects: Sequence[SceneObject], lights: Sequence[Light]) -> "Lamps":
        local = local_lights(lights)
        emitters = [placed for placed in objects if any(placed.material.emission)]
        lows, highs = rough_boxes_of(emitters) if emitters else np.zeros((2, 0, 3))
        return Lamps(
            np.r_[(lows + highs) / 2, np.reshape([light.position for light in local], (-1, 3))],
            np.r_[(highs - lows).max(axis=1) / 2, [light.bounding_radius for light in local]],
        )


def may_hold_a_lamp(objects: Sequence[SceneObject], lamps: Lamps) -> bool:
    """Whether a lamp is in the box of any solid glass among these, or under an open one, such as a pool's."""
    solids = [placed for placed in objects if placed.material.is_solid_glass]
    if not (solids and len(lamps.centers)):
        return False
    shells = shells_of([(placed.shape,) for placed in solids if isinstance(placed.shape, Mesh)])
    is_open = [isinstance(placed.shape, Mesh) and not shells[placed.shape,].is_closed for placed in solids]
    lows, highs = rough_boxes_of(solids)
    lows[is_open, 1] = -np.inf
    return any(len(inside) for inside, _ in points_in_boxes(lamps.centers, lows, highs))
