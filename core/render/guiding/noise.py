"""How bright and how noisy an image is, from the pixels of a training pass."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from core.guiding.field import TILES
from core.render.guiding.passes import SAMPLES
from core.scene.arrays import Floats

COARSE = 4  # Tiles along the side of a block, for the few pixels of the pilot.
DARK = 0.25  # Of the typical brightness. Noise in anything darker shows no more.
ROUNDING = 1e-4  # Of a pixel's sums. What it leaves of the sky is no reflected light.
OUTLIERS = 0.001  # The share of the pixels whose fireflies would decide the variance alone.


@dataclass(frozen=True)
class Noise:
    """Variances for each sample, relative to the brightness of their pixels."""

    variance: float  # Among the few stratified samples of half a pixel.
    unstratified: float

    @staticmethod
    def of(pixels: NDArray[Any], importances: Floats, brightness: float) -> "Noise":
        scale = brightness / importances[pixels["tile"]].astype(float) + pixels["emitted"]
        differences = (pixels["halves"][:, 0] - pixels["halves"][:, 1]) / scale
        return Noise(
            _robust_mean(differences**2) * SAMPLES / 4, _robust_mean((pixels["deviation"] / scale) ** 2)
        )

    @property
    def in_long_render(self) -> float:
        """The variance with many samples, where stratification gains more unless guiding spoils it."""
        return self.variance * math.sqrt(self.variance / max(self.unstratified, self.variance))


def typical_brightness(pixels: NDArray[Any]) -> float:
    """Give the median of the reflected light over the parts of the image that have any, or else 0."""
    row, column = divmod(pixels["tile"], TILES)
    blocks = _mean_reflected(pixels, row // COARSE * TILES + column // COARSE)
    return float(np.median(blocks[blocks > 0])) if (blocks > 0).any() else 0.0


def tile_importances(pixels: NDArray[Any], brightness: float) -> Floats:
    """Weigh each tile by one over its darkest neighbour's brightness, since a part of it may be as dark."""
    tiles = _mean_reflected(pixels, pixels["tile"]).reshape(TILES, TILES)
    darkest = sliding_window_view(np.pad(tiles, 1, "edge"), (TILES, TILES)).min(axis=(0, 1))
    return np.asarray(1 / (darkest.ravel() / brightness + DARK), np.float32)


def _mean_reflected(pixels: NDArray[Any], groups: NDArray[np.int32]) -> Floats:
    means = (pixels["halves"][:, 0].astype(float) + pixels["halves"][:, 1]) / 2
    reflected = np.maximum(means - (1 + ROUNDING) * pixels["emitted"], 0)
    counts = np.bincount(groups, minlength=TILES**2)
    return np.asarray(np.bincount(groups, reflected, TILES**2) / np.maximum(counts, 1))


def _robust_mean(values: Floats) -> float:
    kept = int((1 - OUTLIERS) * len(values))
    return float(np.minimum(values, np.partition(values, kept)[kept]).mean())
