"""Trees. Each stands on the origin."""

import numpy as np

from core.scene import SPHERE, Material, Mesh, SceneObject
from core.scene.arrays import Floats
from scenes.materials.natural import terracotta
from scenes.modelling.foliage import greenery, leaf_material, leaves
from scenes.modelling.meshes import merge
from scenes.modelling.placing import Parts, at
from scenes.modelling.sweeps import lathe, rounded, tube
from scenes.modelling.vectors import UP, in_ball, random_directions, unit, vectors

BARK = Material.diffuse((0.13, 0.08, 0.05), "bark")
ORANGE = Material(name="orange", base_color=(0.95, 0.3, 0.01), roughness=0.5)
FORK = 3  # The branches that grow from the end of each.


def cherry_tree(rng: np.random.Generator) -> Parts:
    wood, twigs = _branches(rng, length=1.9, radius=0.2, levels=6)
    stalks = twigs[:, 1:, None] + 0.3 * in_ball(rng, len(twigs), twigs.shape[1] - 1, 20)
    blossom = leaves(rng, stalks, 0.14, shade=rng.uniform(0.3, 0.8, (len(twigs), 1, 1)))
    petals = leaf_material("blossom", (0.85, 0.22, 0.38), (0.95, 0.52, 0.62), (0.97, 0.82, 0.82))
    return [SceneObject(wood, BARK, name="cherry trunk"), SceneObject(blossom, petals, name="cherry blossom")]


def orange_tree(rng: np.random.Generator) -> Parts:
    """Clipped to a ball, in a clay pot."""
    centre, radius = 1.85 * UP, 0.62
    belly = rounded([(0.22, 0), (0.24, 0.1), (0.4, 0.35), (0.38, 0.56)])
    pot = lathe([*belly, (0.43, 0.57), (0.43, 0.65), (0.36, 0.65), (0.35, 0.55)])
    trunk = tube(np.linspace(0.5 * UP, centre, 6) + rng.normal(0, 0.015, (6, 3)), np.linspace(0.05, 0.03, 6))
    soil = lathe([(0.36, 0.56), (0, 0.58)])
    tufts = random_directions(rng, 70, 1) * rng.uniform(0.55, 1, (70, 1, 1))
    crown = leaves(
        rng, centre + radius * tufts + 0.2 * in_ball(rng, 70, 36), 0.12, towards=tufts, facing=tufts + UP
    )
    fruit = centre + (radius + 0.1) * random_directions(rng, 30)
    return [
        SceneObject(pot, terracotta(rng), name="pot"),
        SceneObject(merge(trunk, soil), BARK, name="orange trunk"),
        SceneObject(crown, greenery(), name="orange leaves"),
        *(SceneObject(SPHERE, ORANGE, at(*spot, scale=0.1), "orange") for spot in fruit),
    ]


def cypress(rng: np.random.Generator) -> Parts:
    """Sprays of needles around a solid core, which spares rays a long search through the crown."""
    height, count = 10.0, 4000
    rise = np.linspace(0, 1, 12)
    core = lathe(
        [(0.14, 0), *vectors(0.8 * _cypress_radius(rise) + 0.01, 0.6 + rise * (height - 1))], sides=8
    )
    rise, angle = rng.random(count) ** 1.2, rng.uniform(0, 2 * np.pi, count)
    outwards = vectors(np.sin(angle), 0, np.cos(angle))
    lumps = np.sin(3 * angle + 17 * rise) * np.sin(2 * angle - 29 * rise)
    reach = _cypress_radius(rise) * (rng.uniform(0.8, 1, count) + 0.12 * lumps)
    stalks = outwards * reach[:, None] + UP * (0.6 + rise[:, None] * (height - 0.9))
    sprays = leaves(
        rng, stalks, 0.3, towards=2.5 * UP + 0.7 * outwards, facing=2 * outwards, shade=0.5 + 0.2 * lumps
    )
    needles = leaf_material("needles", (0.02, 0.06, 0.02), (0.07, 0.15, 0.035), (0.18, 0.26, 0.05))
    return [
        SceneObject(core, Material.diffuse((0.02, 0.04, 0.015), "cypress core"), name="cypress core"),
        SceneObject(sprays, needles, name="cypress"),
    ]


def _cypress_radius(rise: Floats) -> Floats:
    """A flame: widest a quarter of the way up."""
    return np.asarray(1.5 * rise**0.3 * (1 - rise) ** 0.8)


def _branches(rng: np.random.Generator, length: float, radius: float, levels: int) -> tuple[Mesh, Floats]:
    """The wood of a tree, grown a level at a time, and the paths of the branches on its last two levels."""
    starts, directions = np.zeros((1, 3)), UP[None]
    along = np.linspace(0, 1, 4)[:, None]
    paths, wood = [], []
    for level in range(levels):
        count = len(starts)
        bend = 0.2 * random_directions(rng, count, 1)
        lengths = length * 0.76**level * rng.uniform(0.8, 1.2, (count, 1, 1))
        paths.append(starts[:, None] + lengths * (along * directions[:, None] + along**2 * bend))
        wood.append(tube(paths[-1], radius * 0.58 ** (level + along[:, 0]), sides=max(3, 10 - 2 * level)))
        starts, directions = paths[-1][:, -1].repeat(FORK, axis=0), _forked(rng, directions)
    return merge(*wood), np.concatenate(paths[-2:])


def _forked(rng: np.random.Generator, directions: Floats) -> Floats:
    """`FORK` directions for each, spread evenly around it, and drawn a little towards the light."""
    across = unit(np.cross(directions, random_directions(rng, len(directions))))[:, None]
    beside = np.cross(directions[:, None], across)
    angles = np.linspace(0, 2 * np.pi, FORK, endpoint=False)[:, None]
    spread = rng.uniform(0.5, 1.1, (len(directions), FORK, 1)) * (
        np.cos(angles) * across + np.sin(angles) * beside
    )
    return unit(directions[:, None] + spread + 0.1 * UP).reshape(-1, 3)
