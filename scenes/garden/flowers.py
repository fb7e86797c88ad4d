"""Flowers, in beds and on water."""

import numpy as np

from core.scene import SceneObject
from core.scene.arrays import Floats
from scenes.modelling.foliage import greenery, leaf_material, leaves
from scenes.modelling.meshes import grid
from scenes.modelling.placing import Parts
from scenes.modelling.vectors import UP, random_directions, unit, vectors


def lavender(rng: np.random.Generator) -> Parts:
    """A row of bushes, 4 m long, along Z."""
    bushes, stems = 7, 90
    roots = vectors(rng.normal(0, 0.05, bushes), 0, np.linspace(-1.7, 1.7, bushes))[:, None, None]
    directions = unit(random_directions(rng, bushes, stems, 1) + 1.25 * UP)
    shoots = directions * rng.uniform(0.45, 0.62, (bushes, stems, 1, 1))
    green = leaves(rng, roots + shoots * np.linspace(0.15, 0.7, 5)[:, None], 0.13, towards=3 * directions)
    spikes = leaves(rng, roots + shoots * np.linspace(0.85, 1.1, 6)[:, None], 0.05, towards=2 * directions)
    petals = leaf_material("lavender", (0.24, 0.12, 0.5), (0.46, 0.3, 0.74), (0.7, 0.55, 0.86))
    return [
        SceneObject(green, greenery(), name="lavender leaves"),
        SceneObject(spikes, petals, name="lavender"),
    ]


def water_lilies(rng: np.random.Generator, spots: Floats) -> Parts:
    """A pad at each of `spots`, and a flower on every fourth."""
    count = len(spots)
    angles = rng.uniform(0, 2 * np.pi, (count, 1, 1)) + np.linspace(0.15, 2 * np.pi - 0.15, 17)
    radii = rng.uniform(0.1, 0.21, (count, 1, 1)) * np.array([[1], [0.85], [0]])
    # Pads differ in height, so that those which overlap do not lie in one plane.
    heights = rng.uniform(0.003, 0.012, (count, 1, 1)) + np.array([[0.008], [0], [0]])
    points = spots[:, None, None] + vectors(radii * np.sin(angles), heights, radii * np.cos(angles))
    pads = grid(points, uvs=vectors(rng.uniform(0.45, 0.95, (count, 1, 1)), 0.5))

    inwards = np.linspace(0, 1, 28)
    spiral = 2.4 * np.arange(len(inwards))  # The golden angle.
    petal_directions = unit(vectors(np.sin(spiral), 0.2 + 2 * inwards**2, np.cos(spiral)))
    stalks = spots[::4, None] + 0.02 * (UP + petal_directions)
    flowers = leaves(
        rng, stalks, 0.13 - 0.04 * inwards, towards=12 * petal_directions, facing=8 * UP, shade=inwards
    )
    petals = leaf_material("water lily", (0.95, 0.85, 0.85), (0.95, 0.5, 0.62), (0.95, 0.3, 0.45))
    return [
        SceneObject(pads, greenery(), name="lily pads"),
        SceneObject(flowers, petals, name="water lilies"),
    ]
