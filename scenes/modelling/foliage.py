"""Leaves and petals, thousands to a mesh."""

import numpy as np

from core.scene import Material, Mesh
from core.scene.arrays import Color, Floats
from scenes.modelling.textures import palette_texture
from scenes.modelling.vectors import UP, random_directions, unit, vectors

# A diamond that is folded along its midrib, as (along, across, up) for a length of 1.
LEAF = np.array([(0, 0, 0), (0.42, 0.3, 0.08), (1, 0, 0), (0.42, -0.3, 0.08)])
LEAF_TRIANGLES = np.array([(0, 1, 2), (0, 2, 3)])


def leaves(
    rng: np.random.Generator,
    stalks: Floats,
    length: Floats | float,
    *,
    towards: Floats | float = 0,
    facing: Floats = UP,
    shade: Floats | float = 0.5,
    width: float = 1,
) -> Mesh:
    """A leaf at each of `stalks`. The other arguments hold for all leaves, or broadcast against them.

    Leaves point `towards` a direction and turn their faces to `facing`, more strictly the longer those
    vectors are. `shade`, from 0 to 1, picks their colour from a `leaf_material`, give or take a little.
    A `width` below 1 makes them slender.
    """
    shape = stalks.shape[:-1]
    along = unit(random_directions(rng, *shape) + towards)
    across = unit(np.cross(random_directions(rng, *shape) + facing, along))
    lengths = rng.uniform(0.7, 1.3, shape) * length
    axes = np.stack([along, across, np.cross(along, across)], axis=-2) * lengths[..., None, None]
    positions = (stalks[..., None, :] + (LEAF * (1, width, width)) @ axes).reshape(-1, 3)
    triangles = np.arange(0, len(positions), len(LEAF))[:, None, None] + LEAF_TRIANGLES
    shades = np.clip(rng.normal(0, 0.16, shape) + shade, 0.02, 0.98)
    return Mesh(positions, triangles.reshape(-1, 3), uvs=vectors(shades.repeat(len(LEAF)), 0.5))


def leaf_material(name: str, *colors: Color) -> Material:
    return Material(name=name, base_color=(1, 1, 1), specular=0, base_color_texture=palette_texture(*colors))


def greenery() -> Material:
    return leaf_material("leaves", (0.03, 0.11, 0.02), (0.12, 0.28, 0.035), (0.36, 0.46, 0.06))
