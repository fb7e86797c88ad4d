"""A table with drinks. Each liquid reaches halfway into its glass, so that no air is left between them."""

from dataclasses import replace

import numpy as np

from core.scene import SPHERE, Material, SceneObject
from core.scene.arrays import Color, Floats
from scenes.garden.lanterns import IRON
from scenes.garden.trees import ORANGE
from scenes.modelling.placing import Parts, at, placed
from scenes.modelling.sweeps import lathe, rounded
from scenes.modelling.vectors import unit, vectors

GLASS = Material.glass((1, 1, 1), name="clear glass")
TOP, RADIUS = 0.72, 0.42
WALL = 0.003  # The glass's thickness.
SIDES = 48


def drinks_table(_rng: np.random.Generator) -> Parts:
    """It is the same for every seed."""
    rose = _drink("rosé", (0.98, 0.5, 0.42))
    white = _drink("white wine", (0.98, 0.86, 0.36))
    top = lathe([(0, TOP - 0.03), (RADIUS, TOP - 0.03), (RADIUS, TOP), (0, TOP)], sides=96)
    leg = lathe(
        rounded([(0.24, 0), (0.22, 0.03), (0.03, 0.05), (0.02, 0.4), (0.03, TOP - 0.06), (0.12, TOP - 0.03)])
    )
    return [
        SceneObject(top, Material.diffuse((0.44, 0.38, 0.29), "table top"), name="table top"),
        SceneObject(leg, IRON, name="table leg"),
        *placed(_carafe(rose), [at(0.22, TOP, -0.04)]),
        *placed(_goblet(white), [at(-0.13, TOP, 0.12)]),
        *placed(_tumbler(_drink("water", (0.9, 0.98, 1))), [at(0.07, TOP, 0.19)]),
        SceneObject(SPHERE, ORANGE, at(0.25, TOP + 0.036, 0.17, scale=0.075), "orange"),
    ]


def _drink(name: str, color: Color) -> Material:
    """`color` is what remains of white light after 10 cm."""
    return replace(
        Material.glass((1, 1, 1), 1.34, name=name), attenuation_color=color, attenuation_distance=0.1
    )


def _goblet(drink: Material) -> Parts:
    stem = rounded(
        [(0.038, 0), (0.036, 0.004), (0.006, 0.008), (0.005, 0.04), (0.006, 0.068), (0.012, 0.074)]
    )
    bowl = rounded([(0.012, 0.074), (0.048, 0.086), (0.058, 0.138), (0.04, 0.193)], 3)
    return _vessel("goblet", stem[:-1], bowl, drink, level=0.156)


def _tumbler(drink: Material) -> Parts:
    side = rounded([(0.028, 0.012), (0.04, 0.02), (0.046, 0.055), (0.038, 0.105)], 3)
    return _vessel("tumbler", np.array([(0.026, 0)]), side, drink, level=0.08)


def _carafe(drink: Material) -> Parts:
    belly = [(0.04, 0.008), (0.085, 0.03), (0.09, 0.11), (0.022, 0.17), (0.02, 0.25), (0.036, 0.29)]
    return _vessel("carafe", np.array([(0.04, 0)]), rounded(belly, 3), drink, level=0.145)


def _vessel(name: str, foot: Floats, outside: Floats, drink: Material, level: float) -> Parts:
    """A hollow on a solid foot, filled up to `level`. Both profiles are (radius, height) points, upwards."""
    outwards, upwards = unit(np.gradient(outside, axis=0)).T
    inwards = WALL * vectors(-upwards, outwards)
    inside, middle = outside + inwards, outside + inwards / 2
    glass = [(0, 0), *foot, *outside, *inside[::-1], (0, inside[0, 1])]
    brim = np.interp(level, middle[:, 1], middle[:, 0])
    liquid = [(0, middle[0, 1]), *middle[middle[:, 1] < level], (brim, level), (0, level)]
    return [
        SceneObject(lathe(glass, SIDES), GLASS, name=name),
        SceneObject(lathe(liquid, SIDES), drink, name=drink.name),
    ]
