"""The CPU's SIMD code, in `llvm/simd.ll`.

Taichi computes one number at a time, and an x86 branches to select among floats. These functions do neither.
"""

from collections.abc import Sequence
from typing import Any

from core.device import backend
from core.device.bitcode import bitcode_path
from core.device.intrinsics import call_bitcode
from core.device.language import ivec4, u32, u64, vec3
from core.device.layout import to_words

LANES = 32  # The rays that one thread has under way, as in simd.ll and cpu.ll.


def is_used() -> bool:
    return backend.driver().arch == "cpu"


def with_axis_last(v: vec3, axis: int) -> vec3:
    """Do as `math.with_axis_last` does, by one shuffle."""
    return vec3(_call("with_axis_last", [*_words(vec3, v), (u32, 0), (int, axis)], [float] * 4)[:3])


def xor_columns(columns: Sequence[int], bits: u32) -> u32:
    """Do as `math.xor_columns` does, four columns at a time."""
    product: u32 = _call("xor_columns", [(u32, word) for word in (bits, *columns)], [u32])[0]
    return product


def stack_write_sorted(stack: u64, index: int, values: ivec4, keys: ivec4) -> int:
    """Write four values by falling key, with those whose key is `ABSENT` last, and count the others."""
    inputs = [(u64, stack), (int, index), *_words(ivec4, values), *_words(ivec4, keys)]
    count: int = _call("stack_write_sorted", inputs, [int])[0]
    return count


def lanes_below(address: u64, limit: int) -> u32:
    """Give a bit for each of the `LANES` integers at that address that is less than the limit: a ballot."""
    mask: u32 = _call("lanes_below", [(u64, address), (int, limit)], [u32])[0]
    return mask


def _words(kind: Any, value: Any) -> list[tuple[Any, Any]]:
    return [(u32, word) for word in to_words(kind, value)]


def _call(name: str, inputs: Sequence[tuple[Any, Any]], outputs: Sequence[Any]) -> list[Any]:
    return call_bitcode(bitcode_path("cpu"), name, inputs, outputs)
