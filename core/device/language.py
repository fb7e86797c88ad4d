"""The types and operations of Taichi that device code uses. `language.pyi` describes them to mypy.

In device code, `float` and `int` have 32 bits.
"""

from typing import Any

import numpy as np
from taichi import (
    Vector,
    bit_cast,
    cast,
    exp,
    f32,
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
from taichi.lang.matrix import VectorType
from taichi.math import ivec3, ivec4, popcnt, uvec3, uvec4
from taichi.types import vector

from core.device.trigonometry import acos, atan2, cos, sin


class _FloatVector(VectorType):
    """Taichi's own takes longer to make one on the host than to launch a kernel, and a frame needs dozens."""

    def _instantiate_in_python_scope(self, entries: list[Any]) -> Any:
        made = Vector.__new__(Vector)
        vars(made).update(ndim=1, n=self.n, m=1, entries=np.array(entries, np.float32), is_host_access=False)
        return made


vec2, vec3, vec4 = (_FloatVector(size, f32) for size in (2, 3, 4))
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
