"""Minutes of scripted use of a window: assembling, animating, flying, toggling, saving and opening.

Memory is read at the end of each cycle of the script. The first cycle warms up, and so does any other that
compiles for over a second. The run fails on an exception, on a logged error, or if memory grows over the
longest stretch of warm cycles. It says so if time was too short to take every step, or to compare memory.
"""

import argparse
import ctypes
import faulthandler
import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from cuda.bindings import driver as cu

import scenes
from benchmarks.memory import device_mb, host_mb
from benchmarks.soak_hands import Hands, OutOfTimeError
from benchmarks.soak_script import Script
from benchmarks.windowed import open_viewport
from core import Renderer, SceneError
from core.budget.sizes import MB
from core.device.array import allocated_bytes
from core.device.backend import driver
from core.device.compile_time import compile_seconds
from core.device.cuda import checked
from core.kernel_cache.precompile import KernelSet, receipt_path, start_warm_up
from core.render.warm_up import example, studio_variants
from core.scene.features import SceneFeatures
from ui.terminal.console import TerminalLog, logging_to

Reading = dict[str, float]  # In MB, by what was measured.

# The growth in MB that is taken for noise. The rest is only shown: the pool and the host's heap keep freed
# memory, as much as timing has it, and the whole card may have other users.
TOLERANCES = {
    "trimmed host": 64.0,
    "heap in use": 64.0,
    "arrays": 0.01,
    "pool in use": 1.0,
    "process beside the pool": 64.0,
}
WARM_SECONDS = 1.0  # The most that a warm cycle compiles for. Timing may call for a small kernel late.
HEAD_START = 90  # The most seconds that the window waits for the processes that compile.
# The uses that one such process rehearses for each kind of scene, and those that only a plain scene needs.
USES = ["persistent", "picking", "denoising", "animation", "views", "guiding"]
PLAIN_USES = ["wavefront", "optix"], ["megakernel"]


class Errors(TerminalLog):
    """Prints and counts logged errors, and the exceptions of other threads and of finalisers."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.count = 0
        threading.excepthook = sys.unraisablehook = self._note_exception

    def emit(self, record: logging.LogRecord) -> None:
        super().emit(record)
        self.count += record.levelno >= logging.ERROR

    def _note_exception(self, event: Any) -> None:
        sys.excepthook(event.exc_type, event.exc_value, event.exc_traceback)
        self.count += 1


@contextmanager
def compiling_side_by_side(sources: list[str]) -> Iterator[None]:
    """Fill a cold CUDA cache, with a process for each kind of scene that the script opens or makes."""
    try:
        loaded = [scenes.open_scene(source) for source in sources]
    except SceneError as error:
        raise SystemExit(f"error: {error}") from None
    plain = SceneFeatures()
    softbox, _, catcher = studio_variants(example(plain))
    kinds = {KernelSet(plain), *map(KernelSet.of, (*loaded, softbox, catcher))}
    jobs = [*((kernels, USES) for kernels in kinds), *((KernelSet(plain), uses) for uses in PLAIN_USES)]

    with ExitStack() as stack:
        processes = []
        for kernels, uses in jobs:
            if not all((receipt := receipt_path("cuda", use, kernels)) and receipt.exists() for use in uses):
                processes.append(stack.enter_context(start_warm_up("cuda", "persistent", kernels, uses)))
                stack.callback(processes[-1].kill)
        end = time.monotonic() + HEAD_START
        for process in processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(end - time.monotonic(), 0))
        yield


def read_memory(renderer: Renderer) -> Reading:
    renderer.rest()  # The sizes of the queues and of the flight's history follow the clock.
    reading = {"host": host_mb(), **_heap_mb(), "arrays": allocated_bytes() / MB}
    ctypes.CDLL("libc.so.6").malloc_trim(0)
    reading["trimmed host"] = host_mb()
    reading["its mapped files"] = _mapped_files_mb()
    if driver().arch == "cuda":
        driver().synchronize()
        reading |= _pool_mb()
        if process := _process_mb():
            reading["process beside the pool"] = process - reading.get("pool", 0)
        reading["whole card"] = device_mb()
    return reading


class _HeapCounts(ctypes.Structure):
    """This is glibc's `struct mallinfo2`."""

    _fields_ = tuple(
        (name, ctypes.c_size_t)
        for name in (
            "arena",
            "ordblks",
            "smblks",
            "hblks",
            "hblkhd",
            "usmblks",
            "fsmblks",
            "uordblks",
            "fordblks",
            "keepcost",
        )
    )


def _heap_mb() -> Reading:
    """What it keeps of freed memory can be hundreds of MB, and a trim gives back only a part."""
    count = ctypes.CDLL("libc.so.6").mallinfo2
    count.restype = _HeapCounts
    counts = count()
    return {
        "heap": (counts.arena + counts.hblkhd) / MB,
        "heap in use": (counts.uordblks + counts.hblkhd) / MB,
    }


def _mapped_files_mb() -> float:
    """The resident pages of libraries and of shared memory, which come as they are first touched."""
    return int(Path("/proc/self/statm").read_text().split()[2]) * os.sysconf("SC_PAGE_SIZE") / MB


def _pool_mb() -> Reading:
    """By the driver's count. The pool is this process's own, and some virtual cards have none."""
    if not (pool := getattr(driver(), "_pool", None)):
        return {}
    attributes = {
        "pool in use": cu.CUmemPool_attribute.CU_MEMPOOL_ATTR_USED_MEM_CURRENT,
        "pool": cu.CUmemPool_attribute.CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT,
    }
    return {name: int(checked(cu.cuMemPoolGetAttribute(pool, a))) / MB for name, a in attributes.items()}


def _process_mb() -> float | None:
    """All that this process has on the card. In a container, nvidia-smi may not list it."""
    query = ["nvidia-smi", "--query-compute-apps=pid,used_memory", "--format=csv,noheader,nounits"]
    with suppress(OSError, subprocess.SubprocessError, ValueError, KeyError):
        rows = subprocess.check_output(query, text=True, timeout=10).splitlines()
        return float(dict(row.split(", ") for row in rows)[str(os.getpid())])
    return None


def soak(script: Script, hands: Hands, renderer: Renderer, start: float) -> list[Reading]:
    """Until the script's time is up. Returns the readings around the longest stretch of warm cycles."""
    stretches: list[list[Reading]] = [[]]
    try:
        while True:
            compiled = compile_seconds()
            script.cycle()
            compiled, reading = compile_seconds() - compiled, read_memory(renderer)
            if compiled > WARM_SECONDS:
                stretches.append([])
            stretches[-1].append(reading)
            figures = ", ".join(f"{name} {size:,.2f}" for name, size in reading.items())
            print(
                f"{time.monotonic() - start:4.0f} s, {hands.frames:,} frames, {compiled:.1f} s compiling. "
                f"MB: {figures}",
                flush=True,
            )
    except OutOfTimeError:
        return max(stretches, key=len)
    finally:
        print(
            f"Ended while {script.doing}, after {script.steps:,} steps and {hands.frames:,} frames: "
            f"{hands.frames_in_flight:,} in flight, and {hands.frames_with_selection:,} with a selection."
        )


def report(readings: list[Reading]) -> list[str]:
    """Prints the growth of each measure, and returns what is wrong."""
    if len(readings) < 2:
        lacking = "No whole cycle followed the warm-up" if readings else "Not every step was reached"
        print(f"{lacking}, so memory was not compared. Give more --seconds.")
        return []
    first, last = readings[0], readings[-1]
    growth = {name: last[name] - first[name] for name in first if name in last}
    print(f"\n| Memory, MB | After the warm-up | {len(readings) - 1} cycles later | Growth | Allowed |")
    print("|---|--:|--:|--:|--:|")
    for name, grown in growth.items():
        allowed = TOLERANCES.get(name, "any")
        print(f"| {name} | {first[name]:,.2f} | {last[name]:,.2f} | {grown:+,.2f} | {allowed} |")
    return [f"{name} grew" for name, allowed in TOLERANCES.items() if growth.get(name, 0) > allowed]


def main() -> None:
    start = time.monotonic()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--seconds", type=float, default=300, help="of the script, once the window is open")
    parser.add_argument("--scenes", nargs="+", default=["showcase", "cornell", "cloud"], metavar="SCENE")
    parser.add_argument("--window", type=int, nargs=2, default=(1280, 720), metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--seed", type=int, default=0)
    flags = parser.parse_args()
    faulthandler.enable()

    errors = Errors()
    with ExitStack() as stack:
        if flags.arch == "cuda":
            stack.enter_context(compiling_side_by_side(flags.scenes))
        stack.enter_context(logging_to(errors))
        arguments = [flags.scenes[0], "--arch", flags.arch]
        viewport = stack.enter_context(open_viewport(arguments, tuple(flags.window)))
        print(f"{time.monotonic() - start:4.0f} s, started on {driver().name}", flush=True)
        hands = Hands(viewport, deadline=time.monotonic() + flags.seconds)
        script = Script(viewport, hands, flags.scenes, flags.seed)
        readings = soak(script, hands, viewport.session.renderer, start)
    problems = report(readings)
    if errors.count:
        problems.append(f"{errors.count} errors are listed above")
    if problems:
        raise SystemExit(f"Failed: {'; '.join(problems)}.")
    print(f"\nPassed, with no error{' and no growth in the memory in use' * (len(readings) > 1)}.")


if __name__ == "__main__":
    main()
