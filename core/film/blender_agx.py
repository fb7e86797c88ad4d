"""Blender's AgX and its look Punchy, on the device.

Blender applies AgX through lookup tables, whose interpolation moves saturated colours by many levels. To
match it, these have the same grids and are interpolated in the same way.
"""

import math
from functools import cache

import numpy as np

from core.device import Array, Record, func
from core.device.language import cast, exp, log, maximum, minimum, select, static, vec3
from core.device.math import TINY, Matrix, largest
from core.film import blender_agx_tables as tables
from core.film.blender_agx_tables import DARKEST

FORMATION_SIDE, GUARD_RAIL_SIDE = 57, 37
LOG_RANGE = tables.STOPS * math.log(2)

TO_E_GAMUT = Matrix.of(tables.TO_E_GAMUT)
E_GAMUT_TO_INSET = Matrix.of(tables.INSET @ tables.E_GAMUT_TO_REC2020)
FROM_INSET = Matrix.of(np.linalg.inv(tables.INSET @ tables.TO_REC2020))

# Punchy grades the logarithm of the inset colour.
SHADOWS_FROM, SHADOWS_TO = 0.1, 0.4
SHADOW_SLOPES = (0.2, 0.35)
PUNCHY_POWER = 1.0912


class Table(Record):
    nodes: Array[vec3]
    side: int

    @func
    def at(self, color: vec3) -> vec3:
        """Look up linear Rec.709, with tetrahedral interpolation."""
        place = minimum(maximum(_to_log(TO_E_GAMUT.times(color)), 0.0), 1.0) * (self.side - 1)
        cell = minimum(cast(place, int), self.side - 2)
        within = place - vec3(cast(cell, float))

        # Walk to the cell's far corner, along the axes in the order of how far the colour is along them.
        most = largest(within)
        least = minimum(within.x, within.y, within.z)
        middle = within.x + within.y + within.z - most - least
        row = self.side
        layer = row * row
        near = cell.x + cell.y * row + cell.z * layer
        far = near + 1 + row + layer
        second = near + select(within.x == most, 1, select(within.y == most, row, layer))
        third = far - select(within.z == least, layer, select(within.y == least, row, 1))
        return (
            (1.0 - most) * self.nodes[near]
            + (most - middle) * self.nodes[second]
            + (middle - least) * self.nodes[third]
            + least * self.nodes[far]
        )


class BlenderAgx(Record):
    formation: Table
    guard_rail: Table

    @func
    def punchy(self, color: vec3) -> vec3:
        """Apply the look, from linear Rec.709 to the same."""
        graded = _to_log(E_GAMUT_TO_INSET.times(_from_log(self.guard_rail.at(color))))
        for slope in static(SHADOW_SLOPES):
            graded = _shadows(graded, slope)
        graded = exp(PUNCHY_POWER * log(maximum(graded, TINY)))
        return FROM_INSET.times(_from_log(graded))


NOT_BAKED = BlenderAgx(Table(Array[vec3](0), 0), Table(Array[vec3](0), 0))


@cache
def baked_agx() -> BlenderAgx:
    """The tables take 3 MB, from their first use on."""
    return BlenderAgx(
        Table(Array[vec3].of(tables.formation_table(FORMATION_SIDE).T), FORMATION_SIDE),
        Table(Array[vec3].of(tables.guard_rail_table(GUARD_RAIL_SIDE).T), GUARD_RAIL_SIDE),
    )


@func
def _to_log(color: vec3) -> vec3:
    return log(maximum(color / DARKEST, TINY)) / LOG_RANGE


@func
def _from_log(encoded: vec3) -> vec3:
    return DARKEST * exp(encoded * LOG_RANGE)


@func
def _shadows(x: vec3, slope: float) -> vec3:
    """OpenColorIO's shadow grade: two parabolas that leave one end at `slope`, and rejoin at the other."""
    half = (SHADOWS_TO - SHADOWS_FROM) / 2
    t = (x - SHADOWS_FROM) / half
    past_start = maximum(t, 0.0)
    before_end = maximum(2.0 - t, 0.0)
    dip = select(t < 1.0, t - 0.75 * past_start * past_start, 0.25 * before_end * before_end)
    return x - (1.0 - slope) * half * dip
