"""Strings of small bulbs, which a wide aperture turns into discs."""

import numpy as np

from core.scene import SPHERE, Material, SceneObject
from scenes.modelling.placing import Parts, at
from scenes.modelling.sweeps import tube
from scenes.modelling.vectors import vectors

STRINGS, BULBS, LENGTH, DIAMETER = 4, 12, 4.0, 0.05
COLORS = ((1.0, 0.45, 0.12), (1.0, 0.62, 0.26), (1.0, 0.22, 0.06), (0.12, 0.6, 0.8))
COLOR_CHANCES = (0.45, 0.3, 0.13, 0.12)
RADIANCE = 14.0


def fairy_lights(rng: np.random.Generator) -> Parts:
    """The strings run along X, and sag to between 0 and 1 above the origin."""
    across = np.linspace(-1, 1, BULBS) + rng.uniform(-0.07, 0.07, (STRINGS, BULBS))
    lowest = np.linspace(0.05, 0.75, STRINGS)[:, None]
    sag, middle, depth = rng.uniform((0.15, -0.5, -0.6), (0.45, 0.5, 0.6), (STRINGS, 3)).T[..., None]
    wires = vectors(across * LENGTH / 2, lowest + sag * (across - middle) ** 2, depth)
    glows = [Material.emitter((RADIANCE * r, RADIANCE * g, RADIANCE * b), "bulb") for r, g, b in COLORS]
    choices = rng.choice(len(glows), STRINGS * BULBS, p=COLOR_CHANCES)
    bulbs = [
        SceneObject(SPHERE, glows[choice], at(x, y - DIAMETER / 2, z, scale=DIAMETER), "bulb")
        for (x, y, z), choice in zip(wires.reshape(-1, 3), choices, strict=True)
    ]
    wire = Material.diffuse((0.02, 0.03, 0.02), "wire")
    return [SceneObject(tube(wires, 0.002, sides=4), wire, name="wires"), *bulbs]
