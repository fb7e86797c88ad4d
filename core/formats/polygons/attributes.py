"""From the conventions of most files to those of a `Mesh`."""

import numpy as np

from core.scene.arrays import Floats
from core.scene.color import from_srgb


def top_down(uvs: Floats) -> Floats:
    """Most formats count v from the bottom of an image, and a `Mesh` from the top."""
    return np.column_stack([uvs[:, 0], 1 - uvs[:, 1]])


def linear_colors(encoded: np.ndarray, white: float = 1.0) -> Floats:
    """Opaque linear RGBA, from rows of sRGB that run from 0 to `white`."""
    colors = np.ones((len(encoded), 4), np.float32)
    if encoded.dtype == np.uint8:
        colors[:, :3] = from_srgb(np.arange(256, dtype=np.float32) / white).clip(0, 1)[encoded]
    else:
        colors[:, :3] = from_srgb(np.nan_to_num(encoded / white, nan=1).clip(0, 1))
    return colors
