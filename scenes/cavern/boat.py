"""A rowing boat with a lantern, which gives the cave its scale. It floats on the origin, its bow at +X."""

import numpy as np

from core.scene import Material, SceneObject
from scenes.materials.natural import mottled
from scenes.modelling.meshes import box, box_mapped, grid, merge
from scenes.modelling.placing import Parts, at
from scenes.modelling.sweeps import lathe, rounded, tube
from scenes.modelling.vectors import vectors

LANTERN = lathe([(0, -0.3), (0.07, -0.28), (0.11, -0.15), (0.07, -0.02), (0, 0)], sides=8)


def boat(rng: np.random.Generator) -> Parts:
    along, around = np.linspace(-1, 1, 25)[:, None], np.linspace(0, np.pi, 13)
    beam, sheer = 0.62 * (1.02 - np.abs(along) ** 2.4), 0.34 + 0.3 * along**4
    depth = np.sin(around)
    y = np.maximum(sheer - (sheer + 0.1) * depth, 0.005)  # A flat bottom, which keeps the lake out.
    hull = vectors(along * (1.9 - 0.3 * depth), y, beam * np.cos(around))
    pole = rounded([(1.5, 0.2, 0), (1.6, 1.5, 0), (2.0, 1.9, 0), (2.3, 1.7, 0)])
    timber = merge(
        grid(hull),
        tube(hull[:, [0, -1]].swapaxes(0, 1), 0.03, sides=5),
        *(box((x - 0.12, 0.24, -0.54), (x + 0.12, 0.27, 0.54)) for x in (-0.6, 0.5)),
        tube(pole, 0.02, sides=5),
        tube(np.array([(0.2, 0.62, 0), (-1.1, -0.1, 1.6)]), 0.022, sides=5),
    )
    planks = mottled(rng, "planks", (0.8, 0.62, 0.42), (0.5, 0.33, 0.2))
    return [
        SceneObject(box_mapped(timber, 1), planks, name="boat"),
        SceneObject(LANTERN, Material.emitter((110, 52, 14), "lantern"), at(*pole[-1]), "lantern"),
    ]
