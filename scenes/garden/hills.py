"""A valley of fields and woods, ringed by mountains.

Heights and colours are images in log-polar coordinates: columns go around, and rows go outwards in steps
that grow with the distance. That map keeps shapes, so noise is not stretched, and detail is finest close by.
"""

import numpy as np

from core.scene import Material, SceneObject
from core.scene.arrays import Floats
from scenes.modelling.foliage import leaf_material, leaves
from scenes.modelling.meshes import smooth_grid
from scenes.modelling.noise import fractal_noise, smoothstep
from scenes.modelling.placing import Parts
from scenes.modelling.textures import color_texture, mix
from scenes.modelling.vectors import UP, random_directions, vectors

INNER, OUTER = 18.0, 400.0  # Their ratio is about e^π, so an image is half as high as it is wide.
LEVEL_RADIUS = 32.0
HAZE = (0.27, 0.33, 0.47)  # The air is clear, so distance is painted on.


def hills(rng: np.random.Generator) -> Parts:
    points = _terrain(rng, columns=256)
    rows, columns, _ = points.shape
    uvs = vectors(np.linspace(0, 1, columns), np.linspace(0.002, 0.998, rows)[:, None])
    woodland = fractal_noise(rng, 768, 12)[:384]
    land = Material(
        name="land",
        base_color=(1, 1, 1),
        specular=0,
        base_color_texture=color_texture(_colors(rng, woodland)),
    )
    is_wooded = woodland[::3, ::3] > 0.6
    return [SceneObject(smooth_grid(points, uvs), land, name="hills"), _woods(rng, points[:, :-1][is_wooded])]


def _radii(rows: int) -> Floats:
    return np.geomspace(INNER, OUTER, rows)[:, None]


def _terrain(rng: np.random.Generator, columns: int) -> Floats:
    """Rows × columns of points, with the first column repeated at the end."""
    rows = columns // 2
    radius = _radii(rows)
    rolling = fractal_noise(rng, columns, 7, falloff=3)[:rows]
    ridges = 1 - 0.4 * np.abs(fractal_noise(rng, columns, 4, falloff=2.1)[:rows])
    foothills = smoothstep(LEVEL_RADIUS, 130, radius) * (0.03 + 0.022 * rolling)
    mountains = smoothstep(170, 340, radius) * smoothstep(OUTER + 60, 340, radius) * 0.15 * ridges
    heights = np.pad(radius * (foothills + mountains), ((0, 0), (0, 1)), mode="wrap")
    radius[0] = 0.01  # The first ring closes the middle.
    angles = np.linspace(0, -2 * np.pi, columns + 1)
    return vectors(radius * np.sin(angles), heights, radius * np.cos(angles))


def _colors(rng: np.random.Generator, woodland: Floats) -> Floats:
    rows, columns = woodland.shape
    radius = _radii(rows)
    dryness = smoothstep(-1, 1.6, fractal_noise(rng, columns, 9, falloff=1.3)[:rows])
    fields = mix((0.13, 0.22, 0.035), (0.42, 0.36, 0.09), dryness)
    land = mix(fields, (0.04, 0.10, 0.03), smoothstep(0.3, 0.8, woodland) * smoothstep(40, 60, radius))
    return mix(land, HAZE, 0.92 * smoothstep(70, 320, radius))


def _woods(rng: np.random.Generator, ground: Floats) -> SceneObject:
    """Distant trees on some points of the `ground`, each a ball or a spire of a few dozen large leaves."""
    count, leaves_each = 520, 70
    distance = np.hypot(ground[:, 0], ground[:, 2])
    roots = rng.choice(ground[(distance > 55) & (distance < 200)], count)[:, None]
    is_spire = rng.random((count, 1, 1)) < 0.3
    radii = np.where(is_spire, (0.5, 2.8, 0.5), (1.7, 1.4, 1.7)) * rng.uniform(0.6, 1.2, (count, 1, 1))
    outwards = random_directions(rng, count, leaves_each)
    remoteness = np.hypot(roots[..., 0], roots[..., 2]) / 200
    stalks = roots + radii * (outwards + 0.6 * UP)
    crowns = leaves(rng, stalks, 1.1, towards=2 * UP * is_spire, facing=2 * outwards, shade=remoteness)
    colors = leaf_material("woods", (0.03, 0.09, 0.02), (0.10, 0.18, 0.04), (0.13, 0.21, 0.17))
    return SceneObject(crowns, colors, name="woods")
