"""Things of wax and jade. Each is made of closed meshes, which may overlap, and stands on the origin."""

import numpy as np

from core.scene import Material, Mesh, SceneObject
from scenes.modelling.meshes import merge, moved, smooth_grid
from scenes.modelling.placing import Parts, around, at
from scenes.modelling.sweeps import arc, lathe, rounded
from scenes.modelling.vectors import unit, vectors

WAX = Material(
    name="wax",
    base_color=(0.94, 0.82, 0.58),
    roughness=0.4,
    subsurface=1,
    subsurface_radius=(0.09, 0.055, 0.035),
)
JADE = Material(
    name="jade",
    base_color=(0.16, 0.6, 0.3),
    roughness=0.14,
    subsurface=1,
    subsurface_radius=(0.06, 0.12, 0.07),
)
FLAME = Material.emitter((48, 21, 5), "flame")
SIDES = 64


def candles(rng: np.random.Generator) -> Parts:
    """Three, each burnt down into a hollow. The seed places their drips."""
    sizes = [(0, -0.3, 0.42, 1.75), (-0.8, 0.2, 0.38, 1.15), (0.15, 0.65, 0.36, 0.7)]
    return [part for x, z, radius, height in sizes for part in _candle(rng, x, z, radius, height)]


def jade_knot(_rng: np.random.Generator) -> Parts:
    """A trefoil with a fluted section, which is thin at its ridges. It is the same for every seed."""
    t = np.linspace(0, 2 * np.pi, 321)[:, None] % (2 * np.pi)
    path = 0.24 * vectors(np.sin(t) + 2 * np.sin(2 * t), 2 * np.cos(2 * t) - np.cos(t), -1.2 * np.sin(3 * t))
    along = unit(vectors(np.cos(t) + 4 * np.cos(2 * t), np.sin(t) - 4 * np.sin(2 * t), -3.6 * np.cos(3 * t)))
    across = unit(np.cross(along, (0, 0, 1)))
    angles = np.linspace(0, 2 * np.pi, 49) % (2 * np.pi)
    radius = 0.14 + 0.03 * np.cos(4 * angles + 9 * t)
    offsets = np.cos(angles)[:, None] * across + np.sin(angles)[:, None] * np.cross(along, across)
    points = path + radius[..., None] * offsets
    return [SceneObject(smooth_grid(points), JADE, at(y=-points[..., 1].min()), "knot")]


def jade_bowl(_rng: np.random.Generator) -> Parts:
    """Its wall thins towards the rim. It is the same for every seed."""
    outside = [(0.2, 0), (0.22, 0.06), (0.42, 0.14), (0.52, 0.4), (0.56, 0.45)]
    inside = [(0.535, 0.46), (0.49, 0.4), (0.37, 0.18), (0.1, 0.1), (0, 0.1)]
    return [SceneObject(lathe([(0, 0), *rounded(outside + inside, 3)], SIDES), JADE, name="bowl")]


def _candle(rng: np.random.Generator, x: float, z: float, radius: float, height: float) -> Parts:
    pool = height - 0.55 * radius
    rim = [
        (radius, height - 0.1),
        (radius, height),
        (0.86 * radius, height),
        (0.75 * radius, pool),
        (0, pool),
    ]
    body = lathe([(0, 0), (radius, 0), (radius, 0.05), *rounded(rim, 3)], SIDES)
    turns = [turn @ at(turn=rng.uniform(0, 30)) @ at(radius - 0.01, height - 0.02) for turn in around(9)]
    drips = [moved(_drip(rng.uniform(0.15, 0.6) * height), turn) for turn in turns]
    wick = lathe([(0.008, 0), (0.008, 0.1), (0, 0.1)], sides=6)
    flame = lathe(rounded([(0, 0.07), (0.06, 0.12), (0.04, 0.25), (0, 0.42)]), sides=12)
    return [
        SceneObject(merge(body, *drips), WAX, at(x, 0, z), "candle"),
        SceneObject(wick, Material.diffuse((0.02, 0.02, 0.02), "wick"), at(x, pool, z), "wick"),
        SceneObject(flame, FLAME, at(x, pool, z), "flame"),
    ]


def _drip(length: float) -> Mesh:
    """It hangs from the origin, and ends in a bead."""
    return lathe(
        [*arc(0.04, -90, 20, 6, 0.04 - length), *rounded([(0.026, -0.6 * length), (0.03, -0.04), (0, 0)])], 12
    )
