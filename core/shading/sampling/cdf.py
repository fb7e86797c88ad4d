"""Choosing by weight, by inverting a cumulative distribution from a guide table (Chen and Asau 1974).

Unlike an alias table, this keeps numbers that are spread evenly spread evenly.
"""

from core.device import Array, Record, func
from core.device.language import select, u32
from core.device.math import BELOW_ONE

POINT_BITS = 30  # The sums are integers, so that each item's chance is exactly known.


class Cdfs(Record):
    """Several distributions over the same number of items, one after another."""

    edges: Array[int]  # For each item the first point that gives it, and then the end.
    guides: Array[int]  # For each of some equal stretches of points the first item, and then the last.
    items: int
    guide_bits: int

    @func
    def sample(self, which: int, bits: u32) -> tuple[int, float]:
        """An item, and a number that is uniform again."""
        point = int(bits >> 32 - POINT_BITS)
        edges = self.edges.from_(which * (self.items + 1))
        guide = which * ((1 << self.guide_bits) + 1) + (point >> POINT_BITS - self.guide_bits)
        low, high = self.guides[guide], self.guides[guide + 1]
        while low < high:
            middle = low + high >> 1
            is_later = edges[middle + 1] <= point
            low, high = select(is_later, middle + 1, low), select(is_later, high, middle)
        start, end = edges[low], edges[low + 1]
        return low, min((point - start + 0.5) / (end - start), BELOW_ONE)
