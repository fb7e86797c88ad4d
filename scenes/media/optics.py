"""Cut glass, which is closed and shaded flat, and lamps to see through it. The seed changes nothing."""

from dataclasses import replace

import numpy as np

from core.scene import CUBE, Material, Mesh, SceneObject
from scenes.modelling.placing import Parts, at
from scenes.modelling.sweeps import lathe
from scenes.modelling.vectors import vectors

FLINT = replace(Material.glass((1, 1, 1), ior=1.62, name="flint glass"), dispersion=0.55)
DIAMOND = replace(Material.glass((1, 1, 1), ior=2.42, name="diamond"), dispersion=0.36)
PRISM_RADIUS = 1 / np.sqrt(3)


def prism(_rng: np.random.Generator) -> Parts:
    """It is 1 high, and stands on an equilateral triangle with sides of 1 and a corner towards +Z."""
    return _prism_up_to((PRISM_RADIUS, 1))


def bevelled_prism(_rng: np.random.Generator) -> Parts:
    """A bevel around the prism's top catches highlights."""
    return _prism_up_to((PRISM_RADIUS, 0.976), (PRISM_RADIUS - 0.06, 1))


def _prism_up_to(*rim: tuple[float, float]) -> Parts:
    turned = lathe([(0, 0), (PRISM_RADIUS, 0), *rim, (0, 1)], sides=3)
    return [SceneObject(Mesh(turned.positions, turned.triangles), FLINT, name="prism")]


def brilliant(_rng: np.random.Generator) -> Parts:
    """A round gem, 1 across, with its point on the origin. Each ring of corners is turned by half a facet."""
    rings = [(0, 0), (0.27, 0.215), (0.5, 0.43), (0.5, 0.45), (0.41, 0.53), (0.28, 0.6), (0, 0.6)]
    facets, (radius, height) = 12, np.array(rings).T[..., None]
    angles = 2 * np.pi / facets * (np.arange(facets) + np.arange(len(rings))[:, None] / 2)
    corners = vectors(radius * np.sin(angles), height, radius * np.cos(angles))
    index = np.arange(len(rings) * facets).reshape(-1, facets)
    following = np.roll(index, -1, axis=1)
    # The first ring and the last are single points, so no facet has an edge in them.
    pointing_up = np.stack([index[1:-1], following[1:-1], index[2:]], axis=-1)
    pointing_down = np.stack([following[:-2], following[1:-1], index[1:-1]], axis=-1)
    triangles = np.concatenate([pointing_up, pointing_down]).reshape(-1, 3)
    return [SceneObject(Mesh(corners.reshape(-1, 3), triangles), DIAMOND, name="brilliant")]


def light_bars(_rng: np.random.Generator) -> Parts:
    """A ring of thin upright lamps, open towards −Z. A prism spreads each into a spectrum."""
    lamp, bar = Material.emitter((10, 10, 10), "light bar"), at(0, 5, 12, scale=(0.3, 10, 0.3))
    return [SceneObject(CUBE, lamp, at(turn=turn) @ bar, "light bar") for turn in range(-140, 141, 20)]
