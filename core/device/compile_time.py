"""The time in which a process compiles: who is told before it begins, and clocks that set it apart."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from core.device import backend
from core.util.garbage_collection import collector_paused

# Called before any kernel is compiled, which holds up the whole process for a moment or for seconds. On CUDA,
# the process is in another folder for that time.
before_compiling: list[Callable[[], None]] = []

_compile_seconds = 0.0


def compile_seconds() -> float:
    """The time that this process has spent on compiling kernels, or on loading them from the cache."""
    return _compile_seconds


def work_clock() -> float:
    """Read a clock, in seconds, that stands still while kernels compile."""
    return time.perf_counter() - _compile_seconds


@contextmanager
def timed_as_compiling() -> Iterator[None]:
    """The block's time counts towards `compile_seconds`."""
    global _compile_seconds
    start = time.perf_counter()
    yield
    _compile_seconds += time.perf_counter() - start


@contextmanager
def compiling() -> Iterator[None]:
    """Taichi may compile in this block."""
    for announce in before_compiling:
        announce()
    backend.start_compiler()
    with collector_paused():
        yield
