"""Building CDFs and their guide tables."""

import numpy as np
from numpy.typing import NDArray

from core.device import Array
from core.shading.sampling.cdf import POINT_BITS, Cdfs

POINTS = 2**POINT_BITS


def guide_bits(items: int) -> int:
    """Size a guide table, with an entry for every four items or so."""
    return max(items.bit_length() - 3, 0)


def upload_cdfs(weights: NDArray[np.floating]) -> Cdfs:
    """Upload a CDF for each row. Changes `weights` to the exact pmfs. A row of zeros becomes uniform."""
    count, items = weights.shape
    bits = guide_bits(items)
    edges = np.zeros((count, items + 1), np.int32)
    guides = np.empty((count, 2**bits + 1), np.int32)
    starts = np.minimum(np.arange(2**bits + 1) * (POINTS >> bits), POINTS - 1).astype(np.int32)
    for row, row_edges, row_guides in zip(weights, edges, guides, strict=True):
        sums = row.cumsum(dtype=float) if row.any() else np.arange(1.0, items + 1)
        row_edges[1:] = np.rint(sums / sums[-1] * POINTS)
        row_guides[:] = np.searchsorted(row_edges[1:], starts, side="right")
        row[:] = np.diff(row_edges) / POINTS
    return Cdfs(Array[int].of(edges), Array[int].of(guides), items, bits)
