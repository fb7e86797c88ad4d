"""A floor for a model to stand on."""

import math
from collections.abc import Sequence

import numpy as np

from core.scene.material import Material
from core.scene.shapes import MAPPED_CUBE, SceneObject, bounds_of
from core.scene.subject import subject_bounds
from core.scene.transforms import compose

FLOOR = Material(name="Floor", base_color=(0.35, 0.365, 0.39), roughness=0.5)
FLOOR_WIDTH = 100  # Times the size of what stands on it, so that its edge is near the horizon.
FLOOR_GAP = 2e-4  # Likewise. It is too small to see, and keeps a model's own ground clear of the floor.


def floor_under(objects: Sequence[SceneObject]) -> SceneObject:
    """Make a wide slab, on which the lowest object stands. Before a picture it is a shadow catcher."""
    standing = [placed for placed in objects if not placed.material.is_backdrop]
    low, high = subject_bounds(standing)
    size = math.dist(low, high) or 1.0
    width = float(f"{FLOOR_WIDTH * size:.1g}")
    thickness = width / FLOOR_WIDTH / 8
    x, _, z = (low + high) / 2
    top = bounds_of(standing)[0][1] - FLOOR_GAP * size if standing else 0.0
    transform = compose((x, top - thickness / 2, z), np.eye(3), (width, thickness, width))
    return SceneObject(MAPPED_CUBE, FLOOR, transform, FLOOR.name, shadow_catcher="auto")
