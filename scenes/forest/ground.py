"""What is not alive: the land in its colours, the lake and boulders."""

from dataclasses import replace

import numpy as np

from core.scene import Material, Mesh, SceneObject
from core.scene.arrays import Floats
from scenes.forest.colors import HAZE, haziness
from scenes.forest.valley import Valley, from_map
from scenes.materials.natural import water
from scenes.modelling.meshes import box_mapped, grid
from scenes.modelling.noise import fractal_noise, smoothstep
from scenes.modelling.sweeps import arc, lathe
from scenes.modelling.textures import color_texture, mix, normal_texture, texel_centres
from scenes.modelling.vectors import random_directions, vectors


def land(rng: np.random.Generator, valley: Valley, texels: int) -> SceneObject:
    texture = color_texture(_colors(rng, valley, texels))
    material = Material(name="land", base_color=(1, 1, 1), specular=0, base_color_texture=texture)
    return SceneObject(valley.mesh(), material, name="land")


def lake(rng: np.random.Generator) -> SceneObject:
    """A little rough, which dims the specks of sunlight that it throws on the trees."""
    surface = grid(vectors(np.array([-160, 100]), 0, np.array([[10], [-330]])))
    material = replace(water(rng), base_color=(0, 0.002, 0.002), ior=2, roughness=0.13, normal_scale=0.7)
    return SceneObject(box_mapped(surface, 9), material, name="lake")


def boulder(rng: np.random.Generator) -> Mesh:
    """A ball of radius 1, chipped by planes."""
    ball = lathe(arc(1, -90, 90, 32), sides=48)
    cosines = ball.positions @ random_directions(rng, 30).T
    # A soft minimum of the distances to the planes wears the edges round.
    nearness = np.maximum(cosines, 0) / rng.uniform(0.65, 1, 30)
    radii = (nearness**24).sum(axis=1, keepdims=True) ** (-1 / 24)
    return box_mapped(Mesh(ball.positions * radii, ball.triangles), 2)


def granite(rng: np.random.Generator) -> Material:
    grain = fractal_noise(rng, 256, 6, falloff=1.1)
    stone = mix((0.12, 0.115, 0.11), (0.36, 0.34, 0.31), smoothstep(-2.5, 2.5, grain))
    moss = smoothstep(0.3, 1, fractal_noise(rng, 256, 3))
    return Material(
        name="granite",
        base_color=(1, 1, 1),
        specular=0,
        base_color_texture=color_texture(mix(stone, (0.09, 0.13, 0.02), moss)),
        normal_texture=normal_texture(0.012 * fractal_noise(rng, 256, 6, falloff=1.9), size=2),
    )


def _colors(rng: np.random.Generator, valley: Valley, texels: int) -> Floats:
    x, z = from_map(*texel_centres(texels))
    height, grain = valley.height(x, z), fractal_noise(rng, texels, 40, falloff=1.1)
    colors = mix((0.025, 0.04, 0.012), (0.07, 0.06, 0.02), smoothstep(-1, 2, grain))
    colors = mix(colors, (0.09, 0.12, 0.025), smoothstep(8, 0, valley.beyond_glade(x, z)))
    colors = mix(colors, (0.06, 0.05, 0.035), smoothstep(0.25, 0.05, height))
    strata = valley.patches(x, z + 2 * height, 70)
    rock = mix((0.02, 0.025, 0.03), (0.24, 0.2, 0.17), smoothstep(-2, 2, strata))
    colors = mix(colors, rock, smoothstep(220, 330, height + 25 * strata))
    colors = mix(colors, HAZE, 0.8 * haziness(np.hypot(x, z)))
    return mix(colors, (0.7, 0.72, 0.8), smoothstep(455, 485, height + 35 * strata))
