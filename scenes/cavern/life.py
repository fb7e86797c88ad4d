"""What lives in the cave, and glows: worms on its roof and mushrooms on its banks."""

import numpy as np

from core.scene import Material, Mesh, SceneObject
from core.scene.arrays import Floats
from scenes.cavern.cave import Cave
from scenes.cavern.groups import CRYSTALS, GLOW_WORMS, MUSHROOMS, all_but
from scenes.modelling.placing import Parts
from scenes.modelling.scattering import OCTAHEDRON, pointing, scattered
from scenes.modelling.sweeps import lathe, rounded, tube
from scenes.modelling.textures import color_texture, mix, texel_centres
from scenes.modelling.vectors import GOLDEN_ANGLE, UP, in_ball, vectors

BEADS = 10  # On a glow-worm's thread.
CAP = lathe([(0.42, 0.9), (0.36, 1.04), (0.21, 1.15), (0, 1.19)], sides=10)
STEM = lathe([(0.08, -0.2), (0.05, 0.5), (0.045, 1.15)], sides=5)
FLESH = Material.diffuse((0.8, 0.7, 0.55), "mushroom stems")


def glow_worms(rng: np.random.Generator, cave: Cave, count: int, brightness: float) -> SceneObject:
    """Each lets down a thread of beads, of which the lowest is the largest."""
    tops = cave.points(*cave.patches(rng, count, (0.35, 0.5), contrast=1.8))
    drops = rng.lognormal(np.log(0.6), 0.5, (count, 1)) * np.linspace(0.15, 1, BEADS)
    radii = rng.lognormal(0, 0.3, (count, 1)) * np.append(np.full(BEADS - 1, 0.003), 0.008)
    beads = scattered(OCTAHEDRON, tops[:, None] - drops[..., None] * UP, radii[..., None])
    glow = Material.emitter((1.5 * brightness, 16 * brightness, 24 * brightness), "glow-worms")
    return SceneObject(beads, glow, name="glow-worms", light_group=GLOW_WORMS)


def mushrooms(rng: np.random.Generator, cave: Cave, count: int, brightness: float) -> Parts:
    feet = cave.points(*cave.patches(rng, count, (0.05, 0.22), contrast=2))
    heights = np.minimum(rng.lognormal(np.log(0.11), 0.6, (count, 1)), 0.7)
    return _mushrooms(rng, (CAP, STEM), feet, heights, 5 * brightness)


def giant_mushrooms(rng: np.random.Generator) -> Parts:
    """A clump around the origin, round enough to be seen from close by."""
    count = 16
    cap = lathe(rounded([(0.44, 0.88), (0.38, 1.04), (0.16, 1.18), (0, 1.19)]), sides=32)
    stem = tube(rounded([(0.12, -0.5, 0), (0.1, 0.2, 0), (0, 0.7, 0), (0, 1.15, 0)]), 0.035, sides=10)
    reach, angles = np.sqrt(np.linspace(0, 1, count)), np.arange(count) * GOLDEN_ANGLE
    feet = 1.5 * vectors(reach * np.sin(angles), 0, reach * np.cos(angles))
    heights = (1.6 - 1.3 * reach) * rng.uniform(0.7, 1.1, count)
    return _mushrooms(rng, (cap, stem), feet, heights[:, None], 4)


def _mushrooms(
    rng: np.random.Generator, meshes: tuple[Mesh, Mesh], feet: Floats, heights: Floats, radiance: float
) -> Parts:
    """The crystals do not light them, so that they keep their own colour."""
    axes = pointing(rng, UP + 0.35 * in_ball(rng, len(feet)))
    caps, stems = (scattered(mesh, feet, heights, axes) for mesh in meshes)
    mask = all_but(CRYSTALS)
    return [
        SceneObject(caps, _cap(radiance), name="mushrooms", light_group=MUSHROOMS, light_mask=mask),
        SceneObject(stems, FLESH, name="mushroom stems", light_mask=mask),
    ]


def _cap(radiance: float) -> Material:
    """Red at the crown, and yellow at the rim, where the gills show through."""
    u, v = texel_centres(128)
    gills = 0.6 + 0.4 * np.cos(2 * np.pi * 20 * u)
    return Material(
        name="mushroom caps",
        base_color=(0.3, 0.1, 0.03),
        specular=0,
        emission=(radiance, radiance, radiance),
        emission_texture=color_texture(mix((0.12, 0.008, 0.002), (1, 0.36, 0.04), v**3 * gills)),
        double_sided=True,
    )
