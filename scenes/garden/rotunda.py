"""A round temple: steps, a ring of columns and a glazed dome."""

from dataclasses import replace

import numpy as np

from core.scene import Material, Mesh, SceneObject
from scenes.garden.lanterns import hanging_lantern
from scenes.materials.crafted import GOLD, star_tiles
from scenes.materials.natural import limestone, mottled
from scenes.modelling.meshes import box_mapped, merge, repeated
from scenes.modelling.placing import Parts, around, at, placed
from scenes.modelling.stonework import column, column_blocks
from scenes.modelling.sweeps import arc, lathe, rounded, tube
from scenes.modelling.vectors import vectors

RADIUS = 2.7  # Of the ring of columns.
FLOOR, EAVES, DOME_FOOT = 0.48, 4.5, 5.7
SIDES = 64


def rotunda(rng: np.random.Generator) -> Parts:
    stone = limestone(rng)
    shaft_height, girth = (EAVES - FLOOR) / 1.25, 1.25
    pillar = [
        SceneObject(column(shaft_height), stone, name="column"),
        SceneObject(box_mapped(column_blocks(shaft_height), 3), stone, name="column"),
    ]
    steps = [(3.9, 0), (3.9, 0.16), (3.55, 0.16), (3.55, 0.32), (3.2, 0.32), (3.2, FLOOR), (0, FLOOR)]
    beam = [
        (-0.3, 0),
        (0.3, 0),
        (0.3, 0.2),
        (0.26, 0.2),
        (0.26, 0.7),
        (0.36, 0.74),
        (0.55, 0.86),
        (0.55, 0.96),
    ]
    drum = [(0.1, 1.02), (0.1, DOME_FOOT - EAVES), (-0.3, DOME_FOOT - EAVES), (-0.3, 0)]
    entablature = np.array([*beam, *drum]) + np.array([RADIUS, EAVES])
    return [
        SceneObject(merge(lathe(steps, SIDES), lathe(entablature, SIDES)), stone, name="rotunda"),
        SceneObject(_frieze(), star_tiles(), name="frieze"),
        *placed(pillar, (turn @ at(0, FLOOR, RADIUS, scale=girth) for turn in around(10, start=18))),
        *placed(_dome(rng), [at(y=DOME_FOOT)]),
        *placed(hanging_lantern(drop=3.2), [at(y=DOME_FOOT + RADIUS - 0.2)]),
    ]


def _frieze() -> Mesh:
    """A band one star high."""
    band = lathe([(RADIUS + 0.27, EAVES + 0.2), (RADIUS + 0.27, EAVES + 0.7)], SIDES)
    return replace(band, uvs=vectors(np.linspace(0, 9, SIDES + 1), [[0.375], [0.125]]).reshape(-1, 2))


def _dome(rng: np.random.Generator) -> Parts:
    profile = arc(RADIUS - 0.05, 0, 90, 17)
    rib = tube(vectors(*profile.T, 0), 0.05, sides=6)
    finial = rounded([(0.45, -0.08), (0.1, 0.1), (0.08, 0.25), (0.32, 0.45), (0.05, 0.7), (0, 1.3)])
    gilding = merge(repeated(rib, around(20)), lathe(finial + np.array([0, RADIUS - 0.05]), sides=16))
    glaze = replace(mottled(rng, "glaze", (0.03, 0.46, 0.48), (0.01, 0.22, 0.32)), specular=1, roughness=0.4)
    return [
        SceneObject(lathe(profile, SIDES), glaze, name="dome"),
        SceneObject(gilding, Material.metal(GOLD, roughness=0.45, name="gilding"), name="dome ribs"),
    ]
