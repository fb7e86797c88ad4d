"""The types and operations of Taichi that device code uses. `language.pyi` describes them to mypy.

In device code, `float` and `int` have 32 bits.
"""

from taichi import (
    bit_cast,
    cast,
    exp,
    f64,
    floor,
    log,
    select,
    static,
    u32,
    u64,
)
from taichi import max as maximum
from taichi import min as minimum
from taichi.math import ivec3, ivec4, popcnt, uvec3, uvec4, vec2, vec3, vec4
from taichi.types import vector

from core.device.trigonometry import acos, atan2, cos, sin

dvec4 = vector(4, f64)

__all__ = [
    "acos",
    "atan2",
    "bit_cast",
    "cast",
    "cos",
    "dvec4",
    "exp",
    "f64",
    "floor",
    "ivec3",
    "ivec4",
    "log",
    "maximum",
    "minimum",
    "popcnt",
    "select",
    "sin",
    "static",
    "u32",
    "u64",
    "uvec3",
    "uvec4",
    "vec2",
    "vec3",
    "vec4",
]
