"""How a value is laid out as 32-bit words: the same way in memory, in kernel arguments and in numpy.

A *kind* is what an annotation in device code names: a scalar type, a vector type or a `Record` class.
Nothing is padded. The host half of this module packs values, and the device half runs while a kernel is
being traced, where a value is a Taichi expression.
"""

import struct
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
import taichi as ti
from taichi.lang import impl
from taichi.lang.expr import Expr
from taichi.lang.matrix import VectorType, make_matrix

WORD = 4

# Taichi's type and the `struct` code of each scalar kind.
_SCALARS: dict[Any, tuple[Any, str]] = {
    float: (ti.f32, "f"),
    int: (ti.i32, "i"),
    bool: (ti.u1, "i"),
    ti.f32: (ti.f32, "f"),
    ti.i32: (ti.i32, "i"),
    ti.u32: (ti.u32, "I"),
    ti.u64: (ti.u64, "Q"),
    ti.f64: (ti.f64, "d"),
}


def is_plain(kind: Any) -> bool:
    """Whether `kind` is a scalar or a vector."""
    return isinstance(kind, VectorType) or kind in _SCALARS


@cache
def dtype_of(kind: Any) -> np.dtype[Any]:
    if isinstance(kind, VectorType):
        return np.dtype((dtype_of(kind.dtype), (kind.n,)))
    if kind in _SCALARS:
        return np.dtype(_SCALARS[kind][1])
    return np.dtype([(name, dtype_of(field)) for name, field in kind.fields.items()])


def packer(kind: Any) -> Callable[[Any], bytes]:
    """Make the function that gives the bytes of such a value on the host."""
    if isinstance(kind, VectorType):
        pack = struct.Struct(f"{kind.n}{_SCALARS[kind.dtype][1]}").pack
        return lambda vector: pack(*getattr(vector, "entries", vector))
    return struct.Struct(_SCALARS[kind][1]).pack if kind in _SCALARS else bytes


def variable(kind: Any, value: Any) -> Any:
    """Make a new variable on the device that holds a copy of `value`."""
    return impl.expr_init(convert(kind, value))


def convert(kind: Any, value: Any) -> Any:
    """Convert a number to the scalar `kind` on the device. Vectors and records stay as they are."""
    if kind not in _SCALARS:
        return value
    dtype = _SCALARS[kind][0]
    if isinstance(value, Expr):
        return value if value.element_type() == dtype else ti.cast(value, dtype)
    return Expr(float(value) if dtype == ti.f32 else value, dtype=dtype)


def from_words(kind: Any, words: Iterator[Any], like: Any = None) -> Any:
    """Make a read-only value on the device from as many `words` as it takes, and the statics of `like`."""
    if isinstance(kind, VectorType):
        return make_matrix([from_words(kind.dtype, words) for _ in range(kind.n)])
    if kind not in _SCALARS:
        parts = {
            name: from_words(field, words, getattr(like, name, None)) for name, field in kind.fields.items()
        }
        return kind.view(parts if like is None else parts | like.statics)
    if kind is ti.u64:
        return ti.cast(next(words), ti.u64) | ti.cast(next(words), ti.u64) << 32
    if kind is ti.f64:
        return ti.bit_cast(from_words(ti.u64, words), ti.f64)
    if kind is bool:
        return next(words) != 0
    return ti.bit_cast(next(words), _SCALARS[kind][0])


def to_words(kind: Any, value: Any) -> list[Any]:
    """Take a value on the device apart into its words."""
    if isinstance(kind, VectorType):
        vector = impl.expr_init(value)
        return [word for i in range(kind.n) for word in to_words(kind.dtype, impl.subscript(None, vector, i))]
    if kind not in _SCALARS:
        return [word for name, field in kind.fields.items() for word in to_words(field, getattr(value, name))]
    scalar = convert(kind, value)
    if kind is ti.f64:
        return to_words(ti.u64, ti.bit_cast(scalar, ti.u64))
    if kind is ti.u64:
        return [ti.cast(scalar, ti.u32), ti.cast(scalar >> 32, ti.u32)]
    return [ti.cast(scalar, ti.u32) if kind is bool else ti.bit_cast(scalar, ti.u32)]


@cache
def size_of(*kinds: Any) -> int:
    """Sum the bytes of one value of each kind."""
    return sum(dtype_of(kind).itemsize for kind in kinds)
