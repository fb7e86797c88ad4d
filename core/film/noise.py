"""An estimate of an image's noise, from the variance of its samples."""

import numpy as np

from core.device import Array, kernel
from core.film.pixel import DARK, Pixel

TILE = 8


def relative_noise(pixels: Array[Pixel], width: int, height: int) -> float:
    """Estimate the relative RMS error of the pixels, as if their samples were independent."""
    sums = Array[float].empty(-(-width // TILE) * -(-height // TILE))
    _sum_squared_errors(sums, pixels, width, height)
    return float(np.sqrt(sums.to_numpy().sum(dtype=float) / len(pixels)))


@kernel
def _sum_squared_errors(sums: Array[float], pixels: Array[Pixel], width: int, height: int) -> None:
    """Sum the variances of each tile's pixels, relative to the tile's mean luminance.

    A pixel's own mean is too noisy, and would hide its rare bright samples.
    """
    for tile in range((width + TILE - 1) // TILE * ((height + TILE - 1) // TILE)):
        across = (width + TILE - 1) // TILE
        left = tile % across * TILE
        top = tile // across * TILE
        squared_errors = 0.0
        total = 0.0
        right, bottom = min(left + TILE, width), min(top + TILE, height)
        for row in range(top, bottom):
            for column in range(left, right):
                pixel = pixels[row * width + column]
                squared_errors += pixel.variance() / max(pixel.samples, 1)
                total += pixel.luminance()
        sums[tile] = squared_errors / ((total / ((right - left) * (bottom - top))) ** 2 + DARK**2)
