"""A long reflecting pool with water lilies."""

import numpy as np

from core.scene import Mesh, SceneObject
from scenes.garden.flowers import water_lilies
from scenes.materials.crafted import star_tiles
from scenes.materials.natural import limestone, water
from scenes.modelling.meshes import box, box_mapped, grid, merge, repeated
from scenes.modelling.placing import Parts, around
from scenes.modelling.vectors import vectors

HALF_WIDTH, HALF_LENGTH = 2.8, 9.0
WATER_LEVEL = 0.1
RIM_HEIGHT = 0.26


def pool(rng: np.random.Generator) -> Parts:
    """It stands on the floor, so the floor needs no hole."""
    surface = grid(vectors([-HALF_WIDTH, HALF_WIDTH], WATER_LEVEL, [[HALF_LENGTH], [-HALF_LENGTH]]))
    colonies = vectors([-1.9, 1.9, -0.2, 1.8, -1.7, -1.9], WATER_LEVEL, [4.6, 2.2, 6.6, -6.5, -1.5, -7])
    spots = colonies[:, None] + rng.uniform(-1, 1, (len(colonies), 16, 3)) * (0.65, 0, 0.9)
    return [
        SceneObject(box_mapped(surface, 4), water(rng), name="water"),
        SceneObject(box_mapped(_rim(0.04, 0.36, 0, RIM_HEIGHT - 0.07), 0.75), star_tiles(), name="pool wall"),
        SceneObject(
            box_mapped(_rim(0, 0.4, RIM_HEIGHT - 0.07, RIM_HEIGHT), 2), limestone(rng), name="coping"
        ),
        *water_lilies(rng, spots.reshape(-1, 3)),
    ]


def _rim(inner: float, outer: float, bottom: float, top: float) -> Mesh:
    """A frame around the water. `inner` and `outer` count from the edge of the coping that overhangs it."""
    x, z = HALF_WIDTH - 0.05, HALF_LENGTH - 0.05
    side = box((x + inner, bottom, -z - inner), (x + outer, top, z + inner))
    end = box((-x - outer, bottom, z + inner), (x + outer, top, z + outer))
    return repeated(merge(side, end), around(2))
