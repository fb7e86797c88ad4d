"""Piecewise-constant densities over the unit square, one for each cell.

A sample is drawn by inverting the marginal CDF and then a row's. That is monotonic, so stratified numbers
stay stratified. The CDFs are in fixed point, so each bin's probability is exactly known.
"""

from typing import NamedTuple

from core.device import Array, Record, Static, func
from core.device.language import select, static, u32
from core.device.math import BELOW_ONE

POINT_BITS = 30
POINTS = 1 << POINT_BITS


class Shape(NamedTuple):
    """The bins of a histogram. Both numbers are powers of two."""

    rows: int
    columns: int

    @property
    def bins(self) -> int:
        return self.rows * self.columns

    @property
    def edges(self) -> int:
        """The marginal CDF comes first, and then each row's."""
        return self.rows + self.bins


class HistogramSample(Record):
    x: u32  # The point, as fractions of 2³².
    y: u32
    bin: int
    density: float  # By area of the unit square.


class Histograms(Record):
    edges: Array[int]  # For each item of each CDF, the first point beyond it.
    shape: Static[Shape]

    @func
    def sample(self, cell: int, x: u32, y: u32) -> HistogramSample:
        """Warp a uniform point."""
        shape = static(self.shape)
        marginal = self.edges.from_(cell * shape.edges)
        row = _invert(marginal, shape.rows, y)
        column = _invert(marginal.from_(shape.rows + row.item * shape.columns), shape.columns, x)
        density = row.density * column.density
        return HistogramSample(column.point, row.point, row.item * shape.columns + column.item, density)

    @func
    def density(self, cell: int, bin: int) -> float:
        """Give a bin's pdf, by area of the unit square."""
        shape = static(self.shape)
        marginal = self.edges.from_(cell * shape.edges)
        row = bin // shape.columns
        conditional = marginal.from_(shape.rows + row * shape.columns)
        return _density(marginal, shape.rows, row) * _density(conditional, shape.columns, bin % shape.columns)

    @func
    def bin_at(self, x: float, y: float) -> int:
        shape = static(self.shape)
        row = min(max(int(y * shape.rows), 0), shape.rows - 1)
        return row * shape.columns + min(max(int(x * shape.columns), 0), shape.columns - 1)


class _Inverted(Record):
    point: u32
    item: int
    density: float  # By length of the unit interval.


@func
def _invert(edges: Array[int], items: Static[int], bits: u32) -> _Inverted:
    if static(items == 1):
        return _Inverted(bits, 0, 1.0)

    # A binary search, which keeps the item's two edges.
    point = int(bits >> 32 - POINT_BITS)
    item = 0
    start = 0
    end = POINTS
    for level in static(range(1, items.bit_length())):
        edge = edges[item + (items >> level) - 1]
        is_later = edge <= point
        item += select(is_later, items >> level, 0)
        start = select(is_later, edge, start)
        end = select(is_later, end, edge)

    within = min((point - start + 0.5) / (end - start), BELOW_ONE)
    warped = u32(item) << 33 - items.bit_length() | u32(within * (2.0**32 / items))
    return _Inverted(warped, item, float(end - start) * (items / POINTS))


@func
def _density(edges: Array[int], items: Static[int], item: int) -> float:
    if static(items == 1):
        return 1.0
    start = select(item > 0, edges[max(item - 1, 0)], 0)
    return float(edges[item] - start) * (items / POINTS)
