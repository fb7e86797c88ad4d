"""Stone and water: the cave's wall, its dripstones, its pebbles and its lake."""

import numpy as np

from core.scene import Material, Mesh, SceneObject
from core.scene.arrays import Floats
from scenes.cavern.cave import HALF_LENGTH, Cave
from scenes.cavern.groups import GLOW_WORMS, MUSHROOMS, all_but
from scenes.materials.natural import mottled, water
from scenes.modelling.meshes import box, box_mapped, merge, smooth_grid
from scenes.modelling.noise import fractal_noise, looked_up
from scenes.modelling.scattering import OCTAHEDRON, pointing, scattered
from scenes.modelling.vectors import UP, random_directions, vectors

# Where floor and roof have grown together, as (x, z, radius).
COLUMNS = np.array([(-8.2, 9, 0.9), (9.6, 5, 1.1), (-7.5, -6, 1.1), (9, -10, 1.1), (0, -21, 0.8)])


def wall(rng: np.random.Generator, cave: Cave, triangles: float) -> SceneObject:
    """The glow-worms do not light it, so that they stand out against the roof like stars."""
    stone = mottled(rng, "cave rock", (0.4, 0.48, 0.56), (0.16, 0.22, 0.3))
    return SceneObject(cave.mesh(triangles), stone, name="rock", light_mask=all_but(GLOW_WORMS))


def dripstones(rng: np.random.Generator, cave: Cave, stalactites: int, stalagmites: int) -> SceneObject:
    """The mushrooms do not light them, so that they stay cold against the warm banks."""
    calcite = mottled(rng, "calcite", (0.8, 0.82, 0.8), (0.5, 0.52, 0.52))
    flutes = fractal_noise(rng, 128, 5, falloff=2.4)
    x, z, radii = COLUMNS.T
    waist = 0.42 + 2.2 * np.abs(np.linspace(-0.6, 0.9, 96)) ** 2
    meshes = [_spires(rng, flutes, vectors(x, -1, z), np.full(len(x), 16), radii[:, None] * waist, sides=32)]

    taper = np.linspace(1, 0, 13)
    for count, band, direction in ((stalactites, (0.33, 0.5), -1), (stalagmites, (0.12, 0.23), 0.6)):
        lengths = 0.5 + np.minimum(rng.exponential(0.8, count), 4)
        roots = cave.points(*cave.patches(rng, count, band, contrast=1.6)) - 0.3 * direction * UP
        profiles = 0.004 + (0.05 + 0.1 * lengths[:, None]) * (0.55 * taper + 0.6 * taper**4)
        meshes.append(_spires(rng, flutes, roots, direction * lengths, profiles, sides=12))
    return SceneObject(merge(*meshes), calcite, name="dripstones", light_mask=all_but(MUSHROOMS))


def pebbles(rng: np.random.Generator, cave: Cave, count: int) -> SceneObject:
    spots = cave.points(*cave.patches(rng, count, (0.05, 0.22), contrast=0.8))
    sizes = rng.lognormal(np.log(0.04), 0.5, (count, 1)) * rng.uniform(0.6, 1.4, (count, 3))
    mesh = scattered(OCTAHEDRON, spots, sizes, pointing(rng, random_directions(rng, count)))
    return SceneObject(
        mesh, Material(name="flint", base_color=(0.3, 0.28, 0.28), roughness=0.4), name="pebbles"
    )


def lake(rng: np.random.Generator) -> SceneObject:
    mesh = box((-22, -3, -HALF_LENGTH - 1), (22, 0, HALF_LENGTH + 1))
    return SceneObject(box_mapped(mesh, 4), water(rng), name="lake")


def _spires(
    rng: np.random.Generator, flutes: Floats, roots: Floats, rises: Floats, profiles: Floats, sides: int
) -> Mesh:
    """Upright and lumpy, with a row of radii each. One that has a negative rise hangs from its root."""
    u = np.linspace(0, 1, sides + 1)
    y = rises[:, None, None] * np.linspace(0, 1, profiles.shape[1])[:, None]
    v = y / 9 + rng.random((len(roots), 1, 1))
    radii = profiles[..., None] * np.exp(0.2 * looked_up(flutes, u, v))
    angles = 2 * np.pi * (u % 1) * np.sign(rises)[:, None, None]
    points = roots[:, None, None] + vectors(radii * np.sin(angles), y, radii * np.cos(angles))
    return smooth_grid(points, vectors(u, v))
