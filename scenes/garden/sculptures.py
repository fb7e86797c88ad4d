"""Metal sculptures on stone pedestals."""

import numpy as np

from core.scene import SPHERE, Material, Mesh, SceneObject
from scenes.materials.crafted import GOLD, weathered_bronze
from scenes.materials.natural import limestone
from scenes.modelling.meshes import merge, moved
from scenes.modelling.placing import Parts, at, placed
from scenes.modelling.sweeps import lathe, rounded, tube
from scenes.modelling.vectors import vectors

# A polished surface would throw the sun onto the walls around it, along paths that are rarely found.
SATIN_GOLD = Material.metal(GOLD, roughness=0.38, name="satin gold")


def armillary(rng: np.random.Generator) -> Parts:
    """A model of the heavens: the equator, tropics, meridians and ecliptic around a tilted axis."""
    radius, foot, obliquity = 1.05, 1.6, 23.4
    tropic, tropic_height = radius * np.cos(np.radians(obliquity)), radius * np.sin(np.radians(obliquity))
    arrow = [(0, -1.5), (0.02, -1.45), (0.02, 1.4), (0.08, 1.38), (0, 1.68)]
    heavens = merge(
        _band(radius, 0.07),
        *(moved(_band(tropic, 0.04), at(y=y)) for y in (-tropic_height, tropic_height)),
        *(moved(_band(radius + 0.01, 0.07), at(tilt=90, turn=turn)) for turn in (0, 90)),
        moved(_band(radius + 0.045, 0.22), at(tilt=obliquity, turn=40)),
        lathe(arrow, sides=12),
    )
    sphere = [
        SceneObject(heavens, SATIN_GOLD, at(tilt=35, turn=90), "armillary rings"),
        SceneObject(_band(radius + 0.12, 0.1), SATIN_GOLD, at(tilt=90), "armillary frame"),
        SceneObject(SPHERE, SATIN_GOLD, at(scale=0.5), "armillary globe"),
    ]
    return [_pedestal(rng, foot), *placed(sphere, [at(y=foot + radius + 0.13)])]


def knot(rng: np.random.Generator) -> Parts:
    """A trefoil in weathered bronze."""
    t = np.linspace(0, 2 * np.pi, 161)
    path = 0.27 * vectors(np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), -np.sin(3 * t))
    # The path runs on for a step, so that the two open ends of the tube overlap.
    loop = tube(np.concatenate([path, path[1:2]]), 0.14, sides=16)
    return [_pedestal(rng, 1.0), SceneObject(loop, weathered_bronze(rng), at(y=1.92), "knot")]


def _band(radius: float, width: float) -> Mesh:
    """A flat ring around Y."""
    inner, half = radius - 0.03, width / 2
    return lathe([(inner, -half), (radius, -half), (radius, half), (inner, half), (inner, -half)], sides=72)


def _pedestal(rng: np.random.Generator, height: float) -> SceneObject:
    vase = rounded([(0.42, 0.2), (0.16, 0.27), (0.36, 0.45), (0.14, 0.72), (0.14, 0.88), (0.3, 0.94)])
    profile = np.array([(0.55, 0), (0.55, 0.14), (0.42, 0.14), *vase, (0.3, 1), (0, 1)])
    return SceneObject(lathe(profile * (1, height), sides=32), limestone(rng), name="pedestal")
