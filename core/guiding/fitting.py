"""Turning the moments of training into a field.

The density that leaves the least variance follows the root of the integrand's second moment (Rath et al.
2020), and those of light samples do. Directions have many bins, in which that estimate is too noisy, so they
follow a flattened first moment.
"""

from core.device import Array, Record, func, kernel
from core.device.intrinsics import sqrt
from core.device.language import exp, log, select, static
from core.device.math import TINY
from core.guiding.field import CHOICES, DIRECTIONS, POINTS, Cell, GuidingField
from core.guiding.histogram import POINTS as CDF_POINTS
from core.guiding.histogram import Histograms, Shape
from core.guiding.moments import (
    FIRST_CHOICE,
    FIRST_DIRECTION,
    FIRST_POINT,
    LIT,
    LIT_SQUARED,
    SCATTERED,
    SCATTERED_SQUARED,
    WEIGHT_SQUARED,
    Moments,
)
from core.scene.arrays import Floats

MAX_SHARE = 0.65  # Of a diffuse vertex's directions. The BSDF finds whatever the histogram has missed.
HALF_TRUST = 8.0  # The effective number of samples at which a cell believes half of what they say.
BLUR = 0.02  # The share of a bin's moment that each neighbour gets.

# Roulette, after Rath et al. 2022: a path survives by the deviation of what it would find, over the image's.
SURVIVAL = 3.0
LIGHT_SURVIVAL = 5.0  # A shadow ray costs less than the rest of a path.
MIN_DEVIATION = 0.04  # Of any cell, over the image's. This bounds the weight of the survivors.


class _Kind(Record):
    """How one kind of histogram follows from its moments."""

    first_bin: int
    exponent: float
    uniform: float  # The least share of it that is uniform.
    is_of_lights: bool  # If so, no other technique covers for it, so few samples leave it more uniform.


_DIRECTIONS = _Kind(FIRST_DIRECTION, exponent=0.85, uniform=0.01, is_of_lights=False)
_CHOICES = _Kind(FIRST_CHOICE, exponent=0.5, uniform=0.25, is_of_lights=True)
_POINTS = _Kind(FIRST_POINT, exponent=0.5, uniform=0.25, is_of_lights=True)


class _Fit(Record):
    kind: _Kind
    histograms: Histograms
    weights: Array[float]  # For each row of each cell, its sum.


def fitted(moments: Moments, importances: Floats, variance: float) -> GuidingField:
    """Fit a field. `variance` is that of one sample of a pixel, relative to its brightness."""
    cells = Array[Cell].empty(moments.partition.cells)
    _fit_cells(cells, moments, variance)
    return GuidingField(
        moments.partition,
        cells,
        _histograms(moments, _DIRECTIONS, DIRECTIONS),
        _histograms(moments, _CHOICES, CHOICES),
        _histograms(moments, _POINTS, POINTS),
        Array[float].of(importances),
    )


def _histograms(moments: Moments, kind: _Kind, shape: Shape) -> Histograms:
    cells = moments.partition.cells
    histograms = Histograms(Array[int].empty(cells * shape.edges), shape)
    _fit_histograms(_Fit(kind, histograms, Array[float].empty(cells * shape.rows)), moments)
    return histograms


@kernel
def _fit_cells(cells: Array[Cell], moments: Moments, variance: float) -> None:
    for cell in range(moments.partition.cells):
        fit = Cell.zero()
        if moments.at(cell, WEIGHT_SQUARED) > 0.0:
            scale = 1.0 / max(moments.at(cell, WEIGHT_SQUARED) * variance, TINY)
            fit.share = MAX_SHARE * _trust(moments, cell, SCATTERED, SCATTERED_SQUARED)
            fit.survival = SURVIVAL * sqrt(moments.at(cell, SCATTERED_SQUARED) * scale + MIN_DEVIATION**2)
            fit.light_survival = LIGHT_SURVIVAL * sqrt(
                moments.at(cell, LIT_SQUARED) * scale + MIN_DEVIATION**2
            )
        cells[cell] = fit


@kernel
def _fit_histograms(fit: _Fit, moments: Moments) -> None:
    """Sum the weights of each row, and then write the CDFs. A thread takes one row."""
    for index in range(moments.partition.cells * fit.histograms.shape.rows):
        shape = static(fit.histograms.shape)
        weight = 0.0
        for column in range(shape.columns):
            weight += _weight(fit, moments, index // shape.rows, index % shape.rows, column)
        fit.weights[index] = weight

    for index in range(moments.partition.cells * fit.histograms.shape.rows):
        shape = static(fit.histograms.shape)
        cell = index // shape.rows
        row = index % shape.rows
        total = 0.0
        up_to_row = 0.0
        for other in range(shape.rows):
            total += fit.weights[cell * shape.rows + other]
            up_to_row = select(other == row, total, up_to_row)

        # Mix the weights with a uniform density: `scale` times a bin's weight, plus `floor`, is its pmf.
        trust = select(fit.kind.is_of_lights, _trust(moments, cell, LIT, LIT_SQUARED), 1.0)
        learnt = select(total > 0.0, (1.0 - fit.kind.uniform) * trust, 0.0)
        scale = learnt / max(total, TINY)
        floor = (1.0 - learnt) / shape.bins

        marginal = fit.histograms.edges.from_(cell * shape.edges)
        marginal[row] = _edge(scale * up_to_row + floor * shape.columns * (row + 1), row == shape.rows - 1)
        of_row = scale * fit.weights[index] + floor * shape.columns
        so_far = 0.0
        for column in range(shape.columns):
            so_far += scale * _weight(fit, moments, cell, row, column) + floor
            is_last = column == shape.columns - 1
            marginal[shape.rows + row * shape.columns + column] = _edge(so_far / of_row, is_last)


@func
def _weight(fit: _Fit, moments: Moments, cell: int, row: int, column: int) -> float:
    """Give a bin's blurred moment, since a cell's vertices see a light in slightly different directions."""
    shape = static(fit.histograms.shape)
    moment = moments.at(cell, fit.kind.first_bin + row * shape.columns + column)
    for down, right in static(((-1, 0), (1, 0), (0, -1), (0, 1))):
        near_row = min(max(row + down, 0), shape.rows - 1)
        near_column = column + right & shape.columns - 1
        moment += BLUR * moments.at(cell, fit.kind.first_bin + near_row * shape.columns + near_column)
    return select(moment > 0.0, exp(fit.kind.exponent * log(max(moment, TINY))), 0.0)


@func
def _trust(moments: Moments, cell: int, first_moment: int, second_moment: int) -> float:
    """Give a cell's confidence in its samples, from 0 to 1, by Kish's effective sample size."""
    samples = moments.at(cell, first_moment) ** 2 / max(moments.at(cell, second_moment), TINY)
    return samples / (samples + HALF_TRUST)


@func
def _edge(cumulative: float, is_last: bool) -> int:
    return select(is_last, CDF_POINTS, min(int(cumulative * CDF_POINTS), CDF_POINTS))
