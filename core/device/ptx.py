"""A kernel as PTX, which Taichi compiles and the CUDA driver launches directly.

Taichi's own launch copies the arguments to device memory, where they cost loads and registers, and its cache
still traces every kernel at each start. So Taichi is given the work of one thread, and its PTX is patched
and kept. Each patch checks itself, since a kernel that missed one could run and be silently wrong or slow.
"""

import ast
import os
import re
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from core.device import intrinsics
from core.device.layout import WORD
from core.device.source import Source, TaichiKernel, parsed
from core.errors import DeviceError

BLOCK = 128  # Threads, as in cuda.ll.
HEADER = 8  # The bytes before a kernel's own arguments, with the loop's number.
ARGUMENT = r"mov.b32 (%r\d+), 0; // argument (\d+)"  # The marker that cuda.ll leaves for each word.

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
    """A kernel's code, and what its launch must know."""

    text: str
    entry: str
    turns: list[int | None]  # How many each loop makes, where that is a constant.


class _Loops:
    """`_ONE_THREAD` calls this while it is traced, which counts the kernel's loops."""

    def __init__(self) -> None:
        self.turns: list[int | None] = []

    def is_next(self) -> bool:
        loop: int = intrinsics.argument(0)
        return loop == len(self.turns) + 1

    def bounds(self, *bounds: int) -> tuple[int, int]:
        """Returns this thread's first turn and the end, for these arguments of `range`."""
        start, end = (0, *bounds)[-2:]
        self.turns.append(end - start if isinstance(end - start, int) else None)
        return start + intrinsics.thread(), end

    def stride(self) -> int:
        return intrinsics.threads()


def compile_ptx(source: Source, given: Sequence[Any], size: int, registers: int) -> Ptx:
    """Compile for arguments like `given`, which take `size` bytes after the loop's number."""
    loops = _Loops()

    def body() -> None:
        words = map(intrinsics.argument, count(HEADER // WORD))
        source.trace_as_kernel(words, given, _for_one_thread, _loops=loops)

    name = source.func.__name__
    text = printed(name, body)
    entry, text = patch(name, text, size, registers)
    return Ptx(text, entry, loops.turns)


def patch(name: str, text: str, size: int, registers: int) -> tuple[str, str]:
    """Returns the entry's name, and the text for the driver. Raises `DeviceError` if a patch does not fit."""

    def require(holds: bool, problem: str) -> None:
        if not holds:
            raise DeviceError(f"cannot patch the PTX of the kernel {name}: {problem}")

    entries = re.findall(r"\.entry (\w+)", text)
    require(len(entries) == 1, f"it has {len(entries)} entries, not 1")
    entry = entries[0]

    # Declare the packed arguments in place of Taichi's context.
    text, found = re.subn(rf"{entry}_param_0\[\d+\]", f"arguments[{HEADER + size}]", text)
    require(found == 1, f"it declares Taichi's context {found} times, not once")

    # Load each argument where cuda.ll has left its marker. A kernel whose loops are all switched off has no
    # marker, but then it writes nothing either.
    text, found = re.subn(ARGUMENT, r"ld.param.b32 \1, [arguments + 4 * \2];", text)
    require("// argument" not in text, "an argument's marker has an unknown form")
    require(found > 0 or not re.search(r"\b(st|atom|red)\.", text), "it writes memory, but reads no argument")

    # Limit the registers, in place of Taichi's limit of one thread a block.
    text, found = re.subn(r"\.maxntid.*\n\.minnctapersm", f".maxnreg {registers} //", text)
    require(found == 1, f"it states its launch bounds {found} times, not once")
    return entry, text


def _for_one_thread(loop: ast.For) -> ast.stmt:
    guard = parsed(_ONE_THREAD, loop)
    bounds, turns = guard.body
    bounds.value.args = vars(loop.iter)["args"]
    turns.body[0].targets = [loop.target]
    turns.body += loop.body
    statement: ast.stmt = guard
    return statement


def printed(name: str, body: Callable[[], None]) -> str:
    """Taichi prints PTX at a first launch, into the current folder. All arguments are 0, so no loop runs.

    Meanwhile, no other thread may open a relative path: see `before_compiling`.
    """

    def unique_body(_: list[Any]) -> None:
        intrinsics.argument(next(_serial_numbers))  # Taichi would not print a kernel that it has seen before.
        body()

    kernel = TaichiKernel(name, 0, unique_body)
    here = Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            kernel(b"")
        finally:
            os.chdir(here)
        return max(Path(folder).iterdir()).read_text("ascii")
