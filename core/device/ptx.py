"""A kernel as PTX, which Taichi compiles and the CUDA driver launches directly.

Taichi's own launch copies the arguments to device memory, where they cost loads and registers, and its cache
still traces every kernel at each start. So Taichi is given the work of one thread, and its PTX is kept.
"""

import ast
import os
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from core.device import intrinsics
from core.device.layout import WORD
from core.device.source import Source, TaichiKernel, parsed

BLOCK = 128  # Threads, as in cuda.ll.
HEADER = 8  # The bytes before a kernel's own arguments, with the loop's number.

# A launch runs one of a kernel's loops, which the first word of its arguments names.
_ONE_THREAD = """
if _loops.is_next():
    _index, _end = _loops.bounds()
    while _index < _end:
        _target = _index
        _index += _loops.stride()
"""

_serial_numbers = count()


@dataclass(frozen=True)
class Ptx:
    text: str
    entry: str
    turns: list[int | None]  # Of each loop, where the number is a constant.


class _Loops:
    def __init__(self) -> None:
        self.turns: list[int | None] = []

    def is_next(self) -> bool:
        loop: int = intrinsics.argument(0)
        return loop == len(self.turns) + 1

    def bounds(self, *bounds: int) -> tuple[int, int]:
        """Given the arguments of `range`: this thread's first turn, and the end."""
        start, end = (0, *bounds)[-2:]
        self.turns.append(end - start if isinstance(end - start, int) else None)
        return start + intrinsics.thread(), end

    def stride(self) -> int:
        return intrinsics.threads()


def compile_ptx(source: Source, given: Sequence[Any], size: int, registers: int) -> Ptx:
    """For arguments like `given`, which take `size` bytes after the loop's number."""
    loops = _Loops()

    def body(_: list[Any]) -> None:
        intrinsics.argument(next(_serial_numbers))  # Taichi would not print a kernel that it has seen before.
        words = map(intrinsics.argument, count(HEADER // WORD))
        source.trace_as_kernel(words, given, _for_one_thread, _loops=loops)

    text = _printed(TaichiKernel(source.func.__name__, 0, body))
    (entry,) = re.findall(r"\.entry (\w+)", text)
    text = re.sub(rf"{entry}_param_0\[\d+\]", f"arguments[{HEADER + size}]", text)
    text = re.sub(r"mov.b32 (%r\d+), 0; // argument (\d+)", r"ld.param.b32 \1, [arguments + 4 * \2];", text)
    text = re.sub(r"\.maxntid.*\n\.minnctapersm", f".maxnreg {registers} //", text)
    return Ptx(text, entry, loops.turns)


def _for_one_thread(loop: ast.For) -> ast.stmt:
    guard = parsed(_ONE_THREAD, loop)
    bounds, turns = guard.body
    bounds.value.args = vars(loop.iter)["args"]
    turns.body[0].targets = [loop.target]
    turns.body += loop.body
    statement: ast.stmt = guard
    return statement


def _printed(kernel: TaichiKernel) -> str:
    """Taichi prints PTX at a first launch, into the current folder. All arguments are 0, so no loop runs.

    Meanwhile, no other thread may open a relative path: see `before_compiling`.
    """
    here = Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            kernel(b"")
        finally:
            os.chdir(here)
        return max(Path(folder).iterdir()).read_text("ascii")
