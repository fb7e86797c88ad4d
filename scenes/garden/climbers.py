"""Bougainvillea, trained up a column and along the eaves."""

import numpy as np

from core.scene import SceneObject
from scenes.garden.trees import BARK
from scenes.modelling.foliage import greenery, leaf_material, leaves
from scenes.modelling.placing import Parts
from scenes.modelling.sweeps import tube
from scenes.modelling.vectors import UP, in_ball, vectors

COLUMN_X = -1.5


def climber(rng: np.random.Generator, width: float, height: float) -> Parts:
    """It winds around a column at `COLUMN_X`, and hangs in strands from the top of a wall that faces +Z."""
    y = np.linspace(0, height, 48)
    wound = y < 0.5 * height
    stem = vectors(COLUMN_X + 0.2 * np.sin(5 * y), y, np.where(wound, 0.2 * np.cos(5 * y), 0.3))

    strands, clumps = 30, 7
    offset = rng.uniform(-1, 1, (strands, 1))
    drop = rng.uniform(0.3, 1, (strands, 1)) * (0.6 + 2.0 * np.exp(-6 * np.abs(offset)))
    fall = np.linspace(0, 1, clumps)
    centres = vectors(COLUMN_X + offset * width / 2, height + 0.25 - drop * fall, 0.62 - 0.22 * fall)
    spread = (0.3 - 0.18 * fall)[:, None, None]

    outwards = vectors(0, 0.6, 1)
    green = leaves(
        rng,
        centres[:, :, None] + spread * in_ball(rng, strands, clumps, 7),
        0.15,
        towards=-UP,
        facing=outwards,
    )
    blooms = (centres + 0.1 * outwards)[rng.random((strands, clumps)) < 0.6, None]
    pink = leaves(rng, blooms + 0.19 * in_ball(rng, len(blooms), 22), 0.1, facing=outwards)
    petals = leaf_material("bougainvillea", (0.55, 0.01, 0.16), (0.85, 0.04, 0.32), (0.95, 0.22, 0.5))
    return [
        SceneObject(tube(stem, 0.03, sides=5), BARK, name="climber stem"),
        SceneObject(green, greenery(), name="climber leaves"),
        SceneObject(pink, petals, name="climber flowers"),
    ]
