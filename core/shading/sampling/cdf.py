"""Sampling a discrete distribution by inverting its CDF, with a guide table (Chen and Asau 1974).

Unlike an alias table, this preserves the stratification of its random numbers.
"""

from core.device import Array, Record, func
from core.device.language import select, u32
from core.device.math import BELOW_ONE

POINT_BITS = 30  # The CDF is in fixed point, so that each item's probability is exactly known.


class Cdfs(Record):
    """Several distributions over the same number of items, one after another."""

    edges: Array[int]  # The CDF: for each item the first point that gives it, and then the end.
    guides: Array[int]  # For each of 2^guide_bits equal intervals the first item, and then the last item.
    items: int
    guide_bits: int

    @func
    def sample(self, which: int, bits: u32) -> tuple[int, float]:
        """Sample an item of the distribution `which`.

        Also returns what is left of `bits`, uniform in [0, 1).
        """
        point = int(bits >> 32 - POINT_BITS)
        edges = self.edges.from_(which * (self.items + 1))

        # The guide table narrows the range, and a binary search does the rest.
        guide = self._guide(which, point)
        low, high = self.guides[guide], self.guides[guide + 1]
        while low < high:
            middle = low + high >> 1
            is_later = edges[middle + 1] <= point
            low, high = select(is_later, middle + 1, low), select(is_later, high, middle)
        start, end = edges[low], edges[low + 1]
        return low, min((point - start + 0.5) / (end - start), BELOW_ONE)

    @func
    def guess(self, which: int, bits: u32) -> int:
        """Give the item that `sample` will, or one a little before it, from the guide table alone."""
        return self.guides[self._guide(which, int(bits >> 32 - POINT_BITS))]

    @func
    def _guide(self, which: int, point: int) -> int:
        return which * ((1 << self.guide_bits) + 1) + (point >> POINT_BITS - self.guide_bits)
