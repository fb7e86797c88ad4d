"""A closed body of water, with ripples that focus sunlight."""

import numpy as np

from core.scene import Material, Mesh
from core.scene.arrays import Floats
from scenes.modelling.meshes import merge, smooth_grid
from scenes.modelling.vectors import GOLDEN_ANGLE, unit, vectors

WATER = Material(
    name="water",
    base_color=(1, 1, 1),
    roughness=0,
    transmission=1,
    ior=1.33,
    attenuation_color=(0.52, 0.9, 0.95),
    attenuation_distance=1.0,
)
WAVES = 28
WAVELENGTHS = 0.22, 0.5  # The shortest and the longest, in metres.


def ripples(rng: np.random.Generator, x: Floats, z: Floats) -> Floats:
    """Give the heights of waves from all directions, whose curvature has a root mean square of 1 per metre.

    A crest of curvature κ focuses light about 4 / κ below it, and a trough 1 / (2κ) above it.
    """
    heights = np.zeros(np.broadcast_shapes(x.shape, z.shape))
    for index, wavenumber in enumerate(2 * np.pi / np.geomspace(*WAVELENGTHS, WAVES)):
        heading = GOLDEN_ANGLE * index + rng.uniform(-0.3, 0.3)
        phase = wavenumber * (x * np.cos(heading) + z * np.sin(heading)) + rng.uniform(0, 2 * np.pi)
        heights += np.sin(phase) / wavenumber**2
    return np.asarray(heights * np.sqrt(2 / WAVES))


def body_of_water(surface: Floats, bottom: float) -> Mesh:
    """Close a `grid` of points that faces up, with upright sides and a level bottom."""
    rim = np.concatenate([surface[0, :-1], surface[:-1, -1], surface[-1, :0:-1], surface[:0:-1, 0]])
    foot = vectors(rim[:, 0], bottom, rim[:, 2])
    centre = foot.mean(axis=0, keepdims=True)

    top = np.arange(len(rim))
    next_top = np.roll(top, -1)
    low, next_low = top + len(rim), next_top + len(rim)
    middle = np.full(len(rim), 2 * len(rim))
    triangles = np.c_[top, low, next_low, top, next_low, next_top, low, middle, next_low].reshape(-1, 3)

    # Each of these triangles has corners of its own, so that it is shaded flat.
    corners = np.concatenate([rim, foot, centre])[triangles]
    normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    tank = Mesh(corners.reshape(-1, 3), np.arange(triangles.size).reshape(-1, 3), normals.repeat(3, axis=0))
    return merge(smooth_grid(surface), tank)
