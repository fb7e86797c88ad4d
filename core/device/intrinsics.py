"""What Taichi cannot express, as functions in LLVM bitcode that it links into each kernel and inlines.

Taichi splits every vector access into scalars, and traversal is bound by the number of loads. It also
zeroes local arrays, and reorders floating-point arithmetic at will. These functions do none of that.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from taichi import cast, u32, u64
from taichi._lib import core as taichi_core
from taichi.lang import impl
from taichi.lang.expr import make_expr_group
from taichi.math import vec4

from core.device import backend
from core.device.bitcode import bitcode_path
from core.device.layout import variable
from core.device.narrow_paths import narrow

STACK_CAPACITY = 192  # As in common.ll.
ABSENT = 0x7FFFFFFF  # The key of a value that is not to be stacked.
LARGEST_WARP_MEMORY = 8192  # Bytes, as in cpu.ll.

# Address spaces: global memory, and a warp's shared memory.
DEVICE, WARP = "", "warp_"
STREAMED = "streamed_"  # Global memory whose lines a card evicts first. It takes four words at a time.


def load(address: u64, words: int, space: str) -> list[u32]:
    """Read one, two or four words in one access, which must be aligned to its size."""
    return _call(f"{space}load{words}", [(u64, address)], [u32] * words)


def store(address: u64, words: Sequence[u32], space: str) -> None:
    _call(f"{space}store{len(words)}", [(u64, address), *((u32, word) for word in words)])


def prefetch(address: u64) -> None:
    """Start fetching 48 bytes, a triangle's size. CUDA does not: it runs other warps while one waits."""
    if backend.driver().arch == "cpu":
        _call("prefetch", [(u64, address)])


def prefetch_to_l2(address: u64) -> None:
    """Start fetching from any address into a card's shared cache."""
    _call("prefetch_to_l2", [(u64, address)])


def atomic_add(address: u64, amount: int, space: str) -> int:
    return _integer(f"{space}atomic_add", int, (u64, address), (int, amount))


def atomic_min(address: u64, value: int, space: str) -> None:
    _call(f"{space}atomic_min", [(u64, address), (int, value)])


def atomic_set_if_zero(address: u64, value: int) -> int:
    return _integer("atomic_set_if_zero", int, (u64, address), (int, value))


def atomic_add_u64(address: u64, amount: u64) -> None:
    _call("atomic_add_u64", [(u64, address), (u64, amount)])


def atomic_min_u64(address: u64, value: u64) -> None:
    _call("atomic_min_u64", [(u64, address), (u64, value)])


def atomic_exchange(address: u64, value: u64) -> u64:
    return _integer("atomic_exchange", u64, (u64, address), (u64, value))


def memory_fence() -> None:
    """Make all threads see this one's earlier accesses before its later ones."""
    _call("memory_fence", [])


def new_stack() -> u64:
    """Give the address of `STACK_CAPACITY` uninitialised integers in this thread's local memory."""
    return _integer("new_stack", u64)


def new_stacks() -> u64:
    """Give the address of `simd.LANES` such stacks, one after another, on the CPU."""
    return _integer("new_stacks", u64)


def stack_write(stack: u64, index: int, value: int) -> None:
    _call("stack_write", [(u64, stack), (int, index), (int, value)])


def stack_read(stack: u64, index: int) -> int:
    return _integer("stack_read", int, (u64, stack), (int, index))


def new_warp_memory(size: int) -> u64:
    """Give the address of a constant number of uninitialised bytes of shared memory for this warp.

    It takes a thread block to have 128 threads.
    """
    if size > LARGEST_WARP_MEMORY or size % 16:
        raise ValueError(f"a warp cannot have {size} bytes")
    return _integer("new_warp_memory", u64, (int, size))


def sync_warp() -> None:
    """Wait for the whole warp, and see all that it has written."""
    _call("sync_warp", [])


def fma(a: float, b: float, c: float) -> float:
    """Give the fused multiply-add a·b + c, which is rounded once, and the same wherever it is called."""
    return _real("fused_multiply_add", (float, a), (float, b), (float, c))


def as_computed(value: float) -> float:
    """Give the same value, behind a barrier that fast-math cannot reassociate across."""
    return _real("as_computed", (float, value))


def sqrt(value: float) -> float:
    """Give the square root to within a rounding or two. On CUDA that is one instruction, not a subroutine."""
    return _real("sqrt", (float, value))


def inverse_sqrt(value: float) -> float:
    """Give 1 / √value to within a rounding or two. On CUDA that too is one instruction."""
    if backend.driver().arch == "cpu":
        return 1.0 / sqrt(value)
    return _real("inverse_sqrt", (float, value))


def reverse_bits(word: u32) -> u32:
    return _integer("reverse_bits", u32, (u32, word))


def scaled_bytes(word: u32, scale: float, offset: float) -> vec4:
    """Give byte·scale + offset for each byte, the lowest first. A CPU does all four in one SIMD register."""
    if backend.driver().arch == "cpu":
        return vec4(_call("scaled_bytes", [(u32, word), (float, scale), (float, offset)], [float] * 4))
    # A card converts integers at an eighth of the rate at which it multiplies. So two of the bytes take
    # another way: as the last digits of the 16-bit float 1024.
    word, scale, offset = variable(u32, word), variable(float, scale), variable(float, offset)
    even = _call("even_bytes_plus_1024", [(u32, word)], [float] * 2)
    lowered = as_computed(fma(scale, -1024.0, offset))
    x, z = (fma(raised, scale, lowered) for raised in even)
    y, w = (cast(word >> shift & 0xFF, float) * scale + offset for shift in (8, 24))
    return vec4(x, y, z, w)


def argument(index: int) -> u32:
    """Read a word of the kernel's arguments, on CUDA."""
    return _integer("argument", u32, (int, index))


def thread() -> int:
    """Give this thread's index among all `threads` of the launch, on CUDA."""
    return _integer("thread", int)


def threads() -> int:
    return _integer("threads", int)


def lane() -> int:
    """Give this thread's index in its warp."""
    return _integer("lane", int)


def active_lanes() -> u32:
    """Give a bit for each thread of the warp that is at this very call: the active mask."""
    return _integer("active_lanes", u32)


def ballot(vote: bool) -> u32:
    """Give a bit for each thread of the warp that votes true. The whole warp must call it."""
    return _integer("ballot", u32, (int, vote))


def shuffle(lanes: u32, value: int, source: int) -> int:
    """Give the `value` of the thread at lane `source`. All of `lanes` must call it."""
    return _integer("shuffle", int, (u32, lanes), (int, value), (int, source))


def _integer(name: str, result: Any, *inputs: tuple[Any, Any]) -> int:
    value: int = _call(name, inputs, [result])[0]
    return value


def _real(name: str, *inputs: tuple[Any, Any]) -> float:
    value: float = _call(name, inputs, [float])[0]
    return value


def _call(name: str, inputs: Sequence[tuple[Any, Any]], outputs: Sequence[Any] = ()) -> list[Any]:
    return call_bitcode(bitcode_path(backend.driver().arch), name, inputs, outputs)


def call_bitcode(
    file: Path, name: str, inputs: Sequence[tuple[Any, Any]], outputs: Sequence[Any]
) -> list[Any]:
    """Call a function of the bitcode, which takes a pointer to a variable for each input and output."""
    arguments = [variable(kind, value) for kind, value in inputs]
    results = [variable(kind, 0) for kind in outputs]
    impl.get_runtime().compiling_callable.ast_builder().insert_external_func_call(
        0,
        "",
        narrow(file),
        f"wavelight_{name}",
        make_expr_group(arguments + results),
        make_expr_group([]),
        taichi_core.DebugInfo(""),
    )
    return results
