"""A hot-air balloon, whose cloth lets diffuse light through. The origin is under its basket."""

from colorsys import hsv_to_rgb

import numpy as np

from core.scene import SPHERE, Material, Mesh, SceneObject
from scenes.modelling.meshes import box, repeated, smooth_grid
from scenes.modelling.placing import Parts, around, at
from scenes.modelling.sweeps import arc, rounded, tube
from scenes.modelling.vectors import vectors

GORES = 16
MOUTH_RADIUS, MOUTH_HEIGHT = 1.6, 3.6


def balloon(rng: np.random.Generator) -> Parts:
    """The seed picks the two colours of its stripes."""
    gore, places, hue = _gore(), around(GORES), rng.random()
    stripes = [
        SceneObject(repeated(gore, places[first::2]), _cloth((hue + 0.37 * first) % 1), name="envelope")
        for first in (0, 1)
    ]
    rope = tube(np.array([(0.85, 1.1, 0), (MOUTH_RADIUS, MOUTH_HEIGHT, 0)]), 0.04, sides=4)
    wicker = Material.diffuse((0.25, 0.13, 0.05), "wicker")
    return [
        *stripes,
        SceneObject(box((-0.7, 0, -0.7), (0.7, 1.1, 0.7)), wicker, name="basket"),
        SceneObject(repeated(rope, around(4, start=45)), wicker, name="ropes"),
        SceneObject(
            SPHERE, Material.emitter((30, 12, 2), "burner"), at(y=3.2, scale=(0.5, 1.6, 0.5)), "flame"
        ),
    ]


def _gore() -> Mesh:
    """One panel, which bulges between its seams."""
    outline = rounded([(MOUTH_RADIUS, MOUTH_HEIGHT), *arc(8, -35, 89.9, 10, height=15)])
    radius, height = outline.T[..., None]
    across = np.linspace(0, 1, 6)
    radius, angles = radius * (1 + 0.04 * np.sin(np.pi * across)), 2 * np.pi / GORES * across
    return smooth_grid(vectors(radius * np.sin(angles), height, radius * np.cos(angles)))


def _cloth(hue: float) -> Material:
    color = hsv_to_rgb(hue, 0.95, 0.75)
    return Material(
        name="cloth", base_color=color, specular=0, diffuse_transmission=0.4, diffuse_transmission_color=color
    )
