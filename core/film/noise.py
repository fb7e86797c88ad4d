"""How noisy an image is."""

import numpy as np

from core.device import Array, kernel
from core.film.pixel import DARK, Pixel

TILE = 8


def relative_noise(pixels: Array[Pixel], width: int, height: int) -> float:
    """The root mean square of the pixels' relative errors, if their samples were independent."""
    sums = Array[float].empty(-(-width // TILE) * -(-height // TILE))
    _sum_squared_errors(sums, pixels, width, height)
    return float(np.sqrt(sums.to_numpy().sum(dtype=float) / len(pixels)))


@kernel
def _sum_squared_errors(sums: Array[float], pixels: Array[Pixel], width: int, height: int) -> None:
    """Relative to the mean of a tile. A pixel's own is too noisy, and would hide its rare bright samples."""
    for tile in range((width + TILE - 1) // TILE * ((height + TILE - 1) // TILE)):
        across = (width + TILE - 1) // TILE
        left, top, squared_errors, total = tile % across * TILE, tile // across * TILE, 0.0, 0.0
        right, bottom = min(left + TILE, width), min(top + TILE, height)
        for row in range(top, bottom):
            for column in range(left, right):
                pixel = pixels[row * width + column]
                squared_errors += pixel.variance() / max(pixel.samples, 1)
                total += pixel.luminance()
        sums[tile] = squared_errors / ((total / ((right - left) * (bottom - top))) ** 2 + DARK**2)
