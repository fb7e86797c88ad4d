"""Objects that only bound a medium, with a null surface, as rays find them."""

from dataclasses import replace

import numpy as np

from core.scene.arrays import Floats
from core.scene.material import Material
from core.scene.shapes import SceneObject, rough_bounds_of

# A boundary grows by this share of its distance from the origin. Fog that is flush with a floor or a window
# then lies clearly around it, and rounding cannot decide which of the two a ray meets first.
MARGIN = 2e-5
MAX_GROWTH = 0.01
CLEAR = replace(Material.glass((1.0, 1.0, 1.0), ior=1.0), specular=0.0, thin_walled=True, surfaceless=True)


def as_drawn(placed: SceneObject) -> SceneObject:
    """Turn a boundary into a perfectly clear pane, for all that knows nothing of media.

    Other objects stay.
    """
    if not placed.material.surfaceless:
        return placed
    return replace(placed, material=replace(CLEAR, medium=placed.material.medium))


def drawn_transform(placed: SceneObject) -> Floats:
    """Give an object's transform, which for a boundary includes its growth by `MARGIN`."""
    if not placed.material.surfaceless:
        return placed.transform
    box = placed.local_box
    linear = placed.transform[:3, :3]
    margin = MARGIN * np.abs(rough_bounds_of([placed])).max()
    half_sides = np.ptp(box, axis=0) / 2 * np.linalg.norm(linear, axis=0)
    growth = margin / np.maximum(half_sides, margin / MAX_GROWTH)
    grown = np.diag([*(1 + growth), 1.0])
    grown[:3, 3] = -growth * box.mean(axis=0)
    return np.asarray(placed.transform @ grown)
