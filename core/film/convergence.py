"""The error of a render as it converges, estimated from snapshots of its film and without a reference image.

The mean squared error is the variance plus the squared bias. A pixel's sample variance cannot give the first,
since Sobol points are not independent. So an early image is compared with a much later one of the same film.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.film.film import Film
from core.film.pixel import DARK
from core.scene.arrays import LUMINANCE

MAX_PIXELS = 2**16  # Of a snapshot.
LEAD = 8  # An image is measured once the film has this many times its samples.
RUN = 16  # Errors are relative to the mean of this many pixels, since a pixel's own would hide its fireflies.
SIGNIFICANCE = 3  # A bias counts from this many standard errors on.

Values = NDArray[np.float64]  # One for each pixel of a snapshot.


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The luminance of some evenly spaced rows of a film that is sampled uniformly."""

    totals: Values
    counts: Values

    @staticmethod
    def of(film: Film) -> "Snapshot":
        stride = -(-len(film.pixels) // MAX_PIXELS)
        rows = range(min(stride, film.height) // 2, film.height, stride)
        pixels = np.concatenate([film.pixels.part(row * film.width, film.width).to_numpy() for row in rows])
        return Snapshot(pixels["total"].astype(float) @ np.array(LUMINANCE), pixels["samples"].astype(float))

    @property
    def means(self) -> Values:
        return self.totals / np.maximum(self.counts, 1)

    def since(self, earlier: "Snapshot") -> "Snapshot":
        """Give only the samples that came after an earlier snapshot."""
        return Snapshot(self.totals - earlier.totals, self.counts - earlier.counts)


def error_weights(reference: Snapshot) -> Values:
    """Give the factors that make each pixel's squared error relative."""
    runs = np.arange(len(reference.totals)) // RUN
    brightness = np.bincount(runs, reference.means) / np.bincount(runs)
    return np.asarray(1 / (brightness[runs] ** 2 + DARK**2))


def variance(early: Snapshot, late: Snapshot, weights: Values) -> float:
    """Estimate the mean relative variance of the early image's pixels.

    The late image holds the early samples too, so their squared difference is the difference of their
    variances. The late one's is taken to have fallen as 1/n. Where Sobol points do better than that, the
    result is too high by at most 1/(`LEAD` − 1).
    """
    unshared = 1 - early.counts / np.maximum(late.counts, early.counts + 1)
    return float(np.mean(weights * (early.means - late.means) ** 2 / unshared))


def squared_bias(a: Sequence[Snapshot], b: Sequence[Snapshot], weights: Values) -> float:
    """Estimate the mean relative squared difference between the images that two films converge to.

    Squaring the films' difference would add their noise. The product of the differences of their earlier and
    of their later samples does not. The result is 0 unless it stands out from its own uncertainty.
    """
    (early_a, late_a), (early_b, late_b) = _halves(a), _halves(b)
    products = weights * (early_a.means - early_b.means) * (late_a.means - late_b.means)
    products *= (late_a.counts > 0) & (late_b.counts > 0)
    standard_error = products.std() / np.sqrt(len(products))
    return float(products.mean()) if products.mean() > SIGNIFICANCE * standard_error else 0.0


def _halves(snapshots: Sequence[Snapshot]) -> tuple[Snapshot, Snapshot]:
    """Split a film's samples at the snapshot that is nearest to their middle."""
    *earlier, last = snapshots
    middle = min(earlier, key=lambda snapshot: abs(snapshot.counts.mean() - last.counts.mean() / 2))
    return middle, last.since(middle)
