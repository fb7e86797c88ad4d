"""Building pyramids of sums."""

import numpy as np

from core.device import Array
from core.device.language import vec4
from core.scene.arrays import Floats
from core.shading.pyramid import Pyramid


def pyramid(weights: Floats) -> Pyramid:
    """For an image of weights. No sum has more than four terms, so none loses the small ones."""
    levels = [np.zeros((0, 4), np.float32)]
    while weights.size > 1:
        even = np.pad(weights, [(0, side % 2) for side in weights.shape])
        quarters = [even[row::2, column::2] for row in (0, 1) for column in (0, 1)]
        levels.append(np.stack(quarters, axis=-1, dtype=np.float32).reshape(-1, 4))
        weights = (quarters[0] + quarters[1]) + (quarters[2] + quarters[3])
    return Pyramid(Array[vec4].of(np.concatenate(levels[::-1])), len(levels) - 1)
