"""From images of floats to the 8-bit textures that materials take."""

import numpy as np
from numpy.typing import ArrayLike

from core.scene import Texture
from core.scene.arrays import Color, Floats
from core.scene.color import to_srgb
from scenes.modelling.vectors import unit, vectors


def texel_centres(size: int) -> tuple[Floats, Floats]:
    """u and v for each texel of a square image."""
    centres = (np.arange(size, dtype=np.float32) + 0.5) / size
    u, v = np.meshgrid(centres, centres)
    return u, v


def mix(first: ArrayLike, second: ArrayLike, share: Floats) -> Floats:
    """Blend two colours, or images of them, by an image of the second's share."""
    start, end = np.asarray(first, np.float32), np.asarray(second, np.float32)
    return np.asarray(start + (end - start) * share[..., None], np.float32)


def color_texture(linear: Floats) -> Texture:
    linear = np.clip(linear, 0, 1, dtype=np.float32)
    return _texture(to_srgb(linear))


def palette_texture(*colors: Color) -> Texture:
    """A gradient along u, with which each part of a merged mesh can have a colour of its own."""
    steps, stops = np.linspace(0, 1, 64), np.linspace(0, 1, len(colors))
    return color_texture(
        vectors(*(np.interp(steps, stops, channel) for channel in np.transpose(colors)))[None]
    )


def roughness_texture(roughness: ArrayLike, metallic: ArrayLike = 1) -> Texture:
    """Both multiply the material's own values."""
    return _texture(vectors(0, roughness, metallic))


def normal_texture(heights: Floats, size: float) -> Texture:
    """The normals of a height field that tiles, and is `size` across in the unit of its heights."""
    step = 2 * size / len(heights)
    along_u, along_v = ((np.roll(heights, -1, axis) - np.roll(heights, 1, axis)) / step for axis in (1, 0))
    return _texture(0.5 + 0.5 * unit(vectors(-along_u, along_v, 1)))  # Green is up, and v runs down.


def _texture(rgb: Floats) -> Texture:
    pixels = np.full((*rgb.shape[:2], 4), 255, np.uint8)
    pixels[..., :3] = np.clip(255 * rgb + 0.5, 0, 255)
    return Texture(pixels)
