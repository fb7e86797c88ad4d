"""Lanterns of glowing panels in a frame.

The panels themselves emit: glass around a flame would block every shadow ray. They are large and not very
bright, so that the paths which find them by chance add little noise.
"""

import numpy as np

from core.scene import Material, SceneObject
from scenes.modelling.meshes import merge
from scenes.modelling.placing import Parts, at, placed
from scenes.modelling.sweeps import lathe, rounded, tube
from scenes.modelling.vectors import vectors

GLOW = Material.emitter((6.5, 2.1, 0.35), "lantern glow")
IRON = Material.metal((0.16, 0.11, 0.07), roughness=0.5, name="wrought iron")
SIDES = 6
HEIGHT = 0.7


def lantern(_rng: np.random.Generator | None = None) -> Parts:
    """It stands on the origin, and is the same for every seed."""
    panels = np.array([(0.12, 0.05), (0.17, 0.42)])
    foot = [(0, 0), (0.15, 0), (0.13, 0.06), (0, 0.06)]
    cap = [(0, 0.41), (0.21, 0.41), *rounded([(0.19, 0.45), (0.13, 0.56), (0.03, 0.58), (0, HEIGHT)], 1)]
    angles = np.linspace(0, 2 * np.pi, SIDES, endpoint=False)[:, None]
    radius, height = panels.T
    bars = tube(vectors(radius * np.sin(angles), height, radius * np.cos(angles)), 0.012, sides=4)
    return [
        SceneObject(lathe(panels, SIDES), GLOW, name="lantern"),
        SceneObject(merge(lathe(foot, SIDES), lathe(cap, SIDES), bars), IRON, name="lantern frame"),
    ]


def hanging_lantern(drop: float) -> Parts:
    """A lantern on a rod of length `drop`, which hangs from the origin."""
    rod = SceneObject(tube(vectors(0, [-drop - 0.05, 0], 0), 0.01, sides=4), IRON, name="lantern rod")
    return [rod, *placed(lantern(), [at(y=-drop - HEIGHT)])]
