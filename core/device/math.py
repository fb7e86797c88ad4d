"""Arithmetic on the device."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from core.device import simd
from core.device.backend import driver
from core.device.compiler import func
from core.device.intrinsics import as_computed, fma, inverse_sqrt, sqrt
from core.device.language import bit_cast, maximum, minimum, select, static, u32, vec3, vec4
from core.device.record import Record, Static

Real = TypeVar("Real", float, vec4)

HUGE = 1e30  # Stands for infinity, which kernels are compiled not to expect.
TINY = 1e-36  # Keeps a divisor from zero.
ROUNDING = 2.0**-24  # The unit roundoff: the largest relative error of one operation.
BELOW_ONE = 1.0 - ROUNDING


@func
def dot(a: vec3, b: vec3) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


def steady_dot(a: vec3, b: vec3) -> float:
    """Give `dot`, rounded alike wherever it is called. On a CPU, fast-math reassociates the plain one."""
    return _fused_dot(a, b) if driver().arch == "cpu" else dot(a, b)


def steady_sum(a: float, b: float, c: float) -> float:
    """Give a + b + c, rounded alike wherever it is called."""
    if driver().arch == "cpu":
        return as_computed(as_computed(a) + as_computed(b)) + as_computed(c)
    return a + b + c


@func
def _fused_dot(a: vec3, b: vec3) -> float:
    return fma(a.z, b.z, fma(a.y, b.y, a.x * b.x))


@func
def cross(a: vec3, b: vec3) -> vec3:
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@func
def length(v: vec3) -> float:
    return sqrt(v.x * v.x + v.y * v.y + v.z * v.z)


@func
def normalize(v: vec3) -> vec3:
    """Scale a vector to unit length. The zero vector stays zero."""
    return v * inverse_sqrt(maximum(v.x * v.x + v.y * v.y + v.z * v.z, TINY))


@func
def largest(v: vec3) -> float:
    return greater(v.x, greater(v.y, v.z))


def lesser(a: Real, b: Real) -> Real:
    """Give `minimum` in a hot loop. On a CPU the plain one takes three instructions, to pass over a NaN."""
    return select(a < b, a, b) if driver().arch == "cpu" else minimum(a, b)


def greater(a: Real, b: Real) -> Real:
    return select(a > b, a, b) if driver().arch == "cpu" else maximum(a, b)


@func
def clamp(x: float, low: float, high: float) -> float:
    return minimum(maximum(x, low), high)


@func
def facing_of(normal: vec3) -> int:
    """Give the way along an axis that is nearest to a normal, from 0 to 5."""
    most = largest(abs(normal))
    axis = select(abs(normal.x) == most, 0, select(abs(normal.y) == most, 1, 2))
    return 2 * axis + select(largest(normal) == most, 0, 1)


def with_axis_last(v: vec3, axis: int) -> vec3:
    """Rotate the components, so that the one along that axis becomes z."""
    return simd.with_axis_last(v, axis) if simd.is_used() else _select_rotation(v, axis)


@func
def _select_rotation(v: vec3, axis: int) -> vec3:
    return select(axis == 0, v.yzx, select(axis == 1, v.zxy, v))


@func
def safe_sqrt(x: float) -> float:
    """Give the square root of a value that only rounding can make negative."""
    return sqrt(maximum(x, 0.0))


@func
def is_finite(x: float) -> bool:
    """Test a float's bits, since fast-math assumes that a comparison never meets an infinity."""
    exponent: u32 = 0x7F800000
    return bool(bit_cast(x, u32) & exponent != exponent)


@func
def divide(a: u32, b: u32) -> tuple[int, int]:
    """Give the quotient and remainder of non-negative numbers, more cheaply than signed division does."""
    quotient = a // b
    return int(quotient), int(a - quotient * b)


@func
def xor_columns(columns: Static[Sequence[int]], bits: u32) -> u32:
    """Multiply a matrix of 16 columns, each a word, by the lowest 16 bits of a word, modulo 2."""
    if static(simd.is_used()):
        return simd.xor_columns(columns, bits)
    product = u32(0)
    for bit, column in static(enumerate(columns)):
        product = select(bits & u32(1 << bit) != 0, product ^ u32(column), product)
    return product


@func
def difference_of_products(a: float, b: float, c: float, d: float) -> float:
    """Give a·b - c·d to within two roundings, so that its sign is exact (Kahan's algorithm)."""
    rounded = -c * d
    return as_computed(fma(a, b, rounded)) - as_computed(fma(c, d, rounded))


class Matrix(Record):
    """A 3×3 matrix, by rows."""

    x: vec3
    y: vec3
    z: vec3

    @staticmethod
    def of(rows: ArrayLike) -> "Matrix":
        """Make one on the host."""
        return Matrix(*(vec3(*row) for row in np.asarray(rows)))

    @func
    def times(self, v: vec3) -> vec3:
        return vec3(dot(self.x, v), dot(self.y, v), dot(self.z, v))

    @func
    def steady_times(self, v: vec3) -> vec3:
        """Give `times`, rounded alike wherever it is called."""
        return vec3(steady_dot(self.x, v), steady_dot(self.y, v), steady_dot(self.z, v))

    @func
    def transposed_times(self, v: vec3) -> vec3:
        return self.x * v.x + self.y * v.y + self.z * v.z

    @func
    def absolute(self) -> "Matrix":
        """Give each entry's magnitude. That matrix transforms a box's extent, or a bound on an error."""
        return Matrix(abs(self.x), abs(self.y), abs(self.z))
