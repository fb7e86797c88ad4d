"""What the lights hang on: chandeliers, garlands, lanterns and a fir tree."""

import numpy as np

from core.scene import SPHERE, Material, SceneObject
from core.scene.arrays import Floats
from scenes.garden.trees import BARK
from scenes.hall import lights
from scenes.hall.building import ARCH_RADIUS, BAY, CORNICE, GALLERY, HALF_LENGTH, HALF_WIDTH, SPRING
from scenes.modelling.foliage import leaf_material, leaves
from scenes.modelling.meshes import merge
from scenes.modelling.placing import Parts, at
from scenes.modelling.scattering import scattered
from scenes.modelling.sweeps import arc, lathe, tube
from scenes.modelling.vectors import UP, in_ball, random_directions, vectors

WAX = Material.diffuse((0.9, 0.82, 0.66), "wax")
WIRE = Material.diffuse((0.03, 0.04, 0.03), "wire")
IRON = Material(name="wrought iron", base_color=(0.03, 0.025, 0.02), roughness=0.5)
PAPERS = [Material.emitter(glow, "paper lantern") for glow in ((5, 0.6, 0.2), (5, 3, 1.2), (5, 1.6, 0.3))]
NEEDLES = leaf_material("fir", (0.02, 0.08, 0.03), (0.05, 0.2, 0.06), (0.14, 0.32, 0.09))


def candles(feet: Floats, heights: Floats | float) -> Parts:
    stick = lathe([(0.014, 0), (0.012, 1), (0, 1)], sides=4)
    return [
        SceneObject(scattered(stick, feet, vectors(1, heights, 1)), WAX, name="candles"),
        lights.FLAME.at(feet + vectors(0, heights + 0.036, 0)),
    ]


def chandelier(drop: float) -> Parts:
    """Three hoops of candles, of which the widest and lowest is `drop` below the origin."""
    tiers = ((1.05, -drop, 40), (0.7, 0.5 - drop, 26), (0.38, 1 - drop, 14))
    hoops = [_circle(radius, height, count) for radius, height, count in tiers]
    stays = np.stack(np.broadcast_arrays(hoops[0][:-1:5], (1.7 - drop) * UP), axis=1)
    frame = merge(
        *(tube(hoop, 0.04, sides=6) for hoop in hoops),
        tube(stays, 0.01, sides=3),
        tube(vectors(0, [1.6 - drop, 0], 0), 0.018, sides=4),
    )
    feet = np.concatenate([hoop[:-1] for hoop in hoops])
    return [SceneObject(frame, IRON, name="chandelier"), *candles(feet, 0.2)]


def swags(rng: np.random.Generator) -> Parts:
    """Strings of bulbs that cross one bay of the nave, from cornice to cornice."""
    across = np.linspace(-1, 1, 70)
    sag = rng.uniform(1.0, 1.5, (2, 1)) * (1 - across**2)
    wires = vectors((HALF_WIDTH - 0.4) * across, CORNICE - 0.1 - sag, np.outer([-1, 1], across) * BAY / 2)
    return [SceneObject(tube(wires, 0.003, sides=3), WIRE, name="wires"), lights.FAIRY.at(wires - 0.02 * UP)]


def garlands(rng: np.random.Generator) -> Parts:
    """For one bay: lights around its arch and its column, and a bough that hangs from its gallery."""
    arch = vectors(*arc(ARCH_RADIUS + 0.05, 3, 177, 48, SPRING).T, 0.41)
    y = np.linspace(0.5, SPRING - 0.5, 70)
    spiral = vectors(0.31 * np.sin(16 * y) - BAY / 2, y, 0.31 * np.cos(16 * y))
    x = np.linspace(-BAY / 2, BAY / 2, 44, endpoint=False)
    bough = vectors(x, GALLERY + 0.85 - 0.55 * np.abs(np.sin(2 * np.pi * x / BAY)), 0.56)
    sprigs = leaves(rng, bough[:, None] + 0.06 * in_ball(rng, len(x), 9), 0.16)
    in_bough = bough + 0.06 * in_ball(rng, len(x)) + (0, 0, 0.15)
    return [SceneObject(sprigs, NEEDLES, name="bough"), lights.FAIRY.at(np.vstack([arch, spiral, in_bough]))]


def icicles(rng: np.random.Generator) -> Parts:
    """Strands of cold light that hang from the ceiling of one bay of an aisle."""
    strands = 22
    tops = rng.uniform((-BAY / 2, GALLERY - 0.25, 0.9 - BAY), (BAY / 2, GALLERY - 0.25, -0.7), (strands, 3))
    wires = tops[:, None] - UP * rng.uniform(0.6, 1.7, (strands, 1, 1)) * np.linspace(0, 1, 7)[:, None]
    return [
        SceneObject(tube(wires[:, ::6] + (0.015, 0, 0), 0.002, sides=3), WIRE, name="wires"),
        lights.ICICLE.at(wires[:, 1:]),
    ]


def paper_lanterns(rng: np.random.Generator) -> Parts:
    """For one bay of a gallery."""
    tops = vectors([-1, 0, 1], CORNICE - 0.2, [-0.8, -2.4, -0.8])
    ends = tops - UP * rng.uniform(0.8, 1.3, (len(tops), 1))
    cords = tube(np.stack([tops, ends], axis=1), 0.004, sides=3)
    globes = [
        SceneObject(SPHERE, paper, at(x, y - 0.16, z, scale=0.32), paper.name)
        for (x, y, z), paper in zip(ends, PAPERS, strict=True)
    ]
    return [SceneObject(cords, WIRE, name="wires"), *globes]


def stars(rng: np.random.Generator) -> SceneObject:
    """Just under the paint of the vault."""
    count, radius = 2200, HALF_WIDTH - 0.12
    angles, z = rng.uniform((0.1, 0.4 - HALF_LENGTH), (np.pi - 0.1, HALF_LENGTH - 0.4), (count, 2)).T
    return lights.STAR.at(vectors(radius * np.cos(angles), CORNICE + radius * np.sin(angles), z))


def fir_tree(rng: np.random.Generator) -> Parts:
    """Tiers of drooping boughs with lights at their tips, under a star of lights."""
    height, count = 9.0, 650
    rise, angle = 1 - np.sqrt(rng.random((count, 1))), rng.uniform(0, 2 * np.pi, (count, 1))
    reach = 0.1 + 2.7 * (1 - rise) * (1 - 0.25 * (9 * rise % 1))
    along = np.linspace(0.5, 1, 5)
    outwards = vectors(np.sin(angle), -0.25, np.cos(angle))
    boughs = vectors(0, 1.3 + rise * (height - 1.3), 0) + outwards * (reach * along)[..., None]
    sprays = leaves(
        rng, boughs[:, :, None] + 0.15 * in_ball(rng, count, 5, 4), 0.3, towards=outwards[:, None]
    )
    trunk = lathe([(0.25, 0), (0.22, 1.1), (1.2, 1.1), (0, height)], sides=8)
    tips = boughs[:, -1:] + 0.25 * outwards + 0.2 * in_ball(rng, count, 3)
    star = (height + 0.35) * UP + 0.22 * random_directions(rng, 90)
    gold, red, blue = lights.BAUBLES
    return [
        SceneObject(trunk, BARK, name="fir trunk"),
        SceneObject(sprays, NEEDLES, name="fir"),
        gold.at(np.vstack([tips[:, 0], tips[:, 1], star])),
        red.at(tips[::2, 2]),
        blue.at(tips[1::2, 2]),
    ]


def _circle(radius: float, height: float, steps: int) -> Floats:
    """Its last point repeats the first."""
    x, z = arc(radius, 0, 360, steps + 1).T
    return vectors(x, height, z)
