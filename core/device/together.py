"""Compiling several kernels at once, each in a process of its own. That needs CUDA's cache of PTX.

A job is a file, and whichever process deletes it compiles that kernel into the cache. What a helper leaves
undone is compiled at its launch, as any other kernel is.
"""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from core.device import backend
from core.device.compile_jobs import CompileJob, collecting_jobs
from core.device.compile_time import before_compiling, timed_as_compiling
from core.kernel_cache.folders import CORE

JOBS_PER_HELPER = 3  # Starting one takes as long as some small kernels do.
HELPER_BYTES = 2**30  # Of device memory, for its own CUDA context.
PATIENCE_SECONDS = 60  # For the helpers' last kernels, once no job is left. After that they count as hung.
ENDING_SECONDS = 2  # For a killed helper to give back its memory. One that is stuck in the driver never does.

most_helpers = 5  # More would only wait for the largest kernel.


def compile_together(launch: Callable[[], None], spare_bytes: float) -> None:
    """Call `launch`, and compile all its kernels at once if need be.

    It may then be called twice. Its launches are dropped the first time, so it must not act on their results.
    """
    with collecting_jobs() as jobs:
        launch()
    if not jobs:
        return
    jobs.sort(key=lambda job: -job.size)  # Kernels with more arguments tend to take longer.
    with timed_as_compiling(), suppress(OSError), _helpers(jobs, spare_bytes) as (folder, processes):
        _work(folder)
        _wait(processes, PATIENCE_SECONDS)
    launch()


@contextmanager
def compiling_beside(expected: Callable[[], Sequence[CompileJob]], spare_bytes: float) -> Iterator[None]:
    """Once this block has to compile a kernel, helpers begin on those that it is expected to need later."""
    with ExitStack() as stack:

        @cache
        def start() -> None:
            with suppress(OSError):
                stack.enter_context(_helpers(expected(), spare_bytes))

        before_compiling.append(start)
        stack.callback(before_compiling.remove, start)
        yield


@contextmanager
def _helpers(
    jobs: Sequence[CompileJob], spare_bytes: float
) -> Iterator[tuple[Path, list[subprocess.Popen[bytes]]]]:
    """Give the folder of the jobs, and processes that work on them, at most until the block ends."""
    room = min(spare_bytes, backend.driver().free_bytes()) / HELPER_BYTES
    count = int(min(most_helpers, (os.cpu_count() or 1) - 1, len(jobs) // JOBS_PER_HELPER, room))
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, ExitStack() as stack:
        for number, job in enumerate(jobs):
            Path(folder, f"{number:04}").write_bytes(pickle.dumps(job))
        command = [sys.executable, "-m", "core.device.together", folder]
        silent = subprocess.DEVNULL
        processes: list[subprocess.Popen[bytes]] = []
        stack.callback(_wait, processes, ENDING_SECONDS)
        for _ in range(count):
            process = subprocess.Popen(command, cwd=CORE.parent, stdin=silent, stdout=silent, stderr=silent)
            processes.append(process)
            stack.callback(process.kill)
        yield Path(folder), processes


def _wait(processes: Sequence[subprocess.Popen[bytes]], seconds: float) -> None:
    """Wait until they have ended, but no longer than that for all of them together."""
    deadline = time.monotonic() + seconds
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(max(deadline - time.monotonic(), 0))


def _work(folder: Path) -> None:
    for file in sorted(folder.iterdir()):
        try:
            content = file.read_bytes()
            file.unlink()
        except OSError:  # Another process has taken it.
            continue
        pickle.loads(content).run()


if __name__ == "__main__":
    backend.start("cuda")
    backend.start_compiler()
    _work(Path(sys.argv[1]))
    os._exit(0)  # The parent may be waiting, and Taichi takes a while to tidy up.
