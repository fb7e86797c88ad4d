"""Sines and their inverses. On a CPU, Taichi's own call a library, which spills all the registers.

So there these are polynomials, which are off by less than 5e-7.
"""

from collections.abc import Sequence
from math import pi

import numpy as np
import taichi as ti

from core.device.backend import driver
from core.device.intrinsics import fma, sqrt
from core.device.layout import variable

# sin(x) / x in powers of x², fitted up to π/2.
SINE = (1.0, -0.166666609, 0.00833309737, -0.00019811722, 2.61016987e-06)
# acos(x) / √(1 - x) in powers of x, from 0 to 1 (Abramowitz and Stegun 4.4.46).
ARC_COSINE = (pi / 2, -0.2145988, 0.08897899, -0.0501743, 0.03089188, -0.01708813, 0.00667009, -0.00126249)
# atan(x) / x in powers of x², from 0 to 1 (Abramowitz and Stegun 4.4.49).
ARC_TANGENT = (
    1.0,
    -0.33333145,
    0.1999355,
    -0.142089,
    0.10656264,
    -0.07528964,
    0.04290961,
    -0.01616574,
    0.00286623,
)
PI_REST = pi - float(np.float32(pi))  # What a float of 32 bits leaves out.
MIN_NORMAL = 2.0**-126


def sin(x: float) -> float:
    return _sine(x, 0.0) if driver().arch == "cpu" else ti.sin(x)


def cos(x: float) -> float:
    return _sine(x, 0.5) if driver().arch == "cpu" else ti.cos(x)


def acos(x: float) -> float:
    return _arc_cosine(x) if driver().arch == "cpu" else ti.acos(x)


def atan2(y: float, x: float) -> float:
    return _arc_tangent(y, x) if driver().arch == "cpu" else ti.atan2(y, x)


def _sine(x: float, phase: float) -> float:
    """Give sin(x + phase·π)."""
    x = variable(float, x)
    half_turns = variable(float, ti.floor(fma(x, 1 / pi, phase + 0.5)))
    rest = fma(half_turns - phase, -PI_REST, fma(half_turns - phase, -pi, x))
    sign = ti.bit_cast(ti.cast(half_turns, ti.i32) << 31 | 0x3F800000, ti.f32)
    sine: float = variable(float, sign * rest * _polynomial(SINE, rest * rest))
    return sine


def _arc_cosine(x: float) -> float:
    x = variable(float, x)
    angle = variable(float, sqrt(1.0 - abs(x)) * _polynomial(ARC_COSINE, abs(x)))
    arc: float = ti.select(x < 0.0, pi - angle, angle)
    return arc


def _arc_tangent(y: float, x: float) -> float:
    y, x = variable(float, y), variable(float, x)
    is_steep = variable(bool, abs(y) > abs(x))
    rise, run = abs(ti.select(is_steep, x, y)), abs(ti.select(is_steep, y, x))
    slope = variable(float, rise / ti.max(run, MIN_NORMAL))
    angle = variable(float, slope * _polynomial(ARC_TANGENT, slope * slope))
    angle = variable(float, ti.select(is_steep, pi / 2 - angle, angle))
    angle = variable(float, ti.select(x < 0.0, pi - angle, angle))
    arc: float = ti.select(y < 0.0, -angle, angle)
    return arc


def _polynomial(coefficients: Sequence[float], x: float) -> float:
    total = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        total = fma(total, x, coefficient)
    return total
