"""A photographer's backdrop, in which the floor curves up into the wall and leaves no horizon."""

import numpy as np

from core.scene import Material, SceneObject
from scenes.modelling.meshes import smooth_grid
from scenes.modelling.placing import Parts
from scenes.modelling.sweeps import arc
from scenes.modelling.vectors import vectors

HALF_WIDTH, WALL_DISTANCE, HEIGHT, BEND = 20.0, 6.0, 12.0, 3.0


def backdrop(_rng: np.random.Generator) -> Parts:
    """It is the same for every seed."""
    bend = arc(BEND, -90, 0, 24, height=BEND) + np.array([WALL_DISTANCE - BEND, 0])
    # Points just beyond the bend keep its normals from spreading over the floor and the wall.
    floor, wall = [(-20, 0), (bend[0, 0] - 0.2, 0)], [(WALL_DISTANCE, BEND + 0.2), (WALL_DISTANCE, HEIGHT)]
    behind, height = np.concatenate([floor, bend, wall]).T[..., None]
    sheet = smooth_grid(vectors([-HALF_WIDTH, HALF_WIDTH], height, -behind))
    return [SceneObject(sheet, Material.diffuse((0.5, 0.5, 0.5), "backdrop"), name="backdrop")]
