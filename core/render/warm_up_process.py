"""The process that fills the kernel cache, by running the rehearsals of `warm_up.py`.

`core.kernel_cache.precompile` starts it.
"""

import ctypes
import os
import signal
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import replace

from core import Renderer
from core.device import backend, together
from core.device.compile_time import before_compiling
from core.kernel_cache.precompile import KernelSet, receipt_path
from core.render.warm_up import REHEARSALS, example

NICENESS = 10
PR_SET_PDEATHSIG = 1  # Of Linux's prctl.


def warm_up(arch: str, scheduler: str, kernels: KernelSet, uses: Sequence[str]) -> None:
    """Rehearse each use in turn. Its receipt follows as soon as its kernels are on disk."""
    scene = example(kernels.features)
    settings = replace(scene.settings, scheduler=scheduler, cull_back_faces=kernels.culls)
    renderer = Renderer(scene, settings, arch=arch)
    for use in uses:
        REHEARSALS[use](renderer)
        if backend.driver().arch == "cuda":
            _write_receipts(arch, [use], kernels)
    backend.write_cache_and_stop()
    _write_receipts(arch, uses, kernels)


def _write_receipts(arch: str, uses: Sequence[str], kernels: KernelSet) -> None:
    for name in {arch, backend.driver().arch}:  # The first may be "auto".
        for use in uses:
            if receipt := receipt_path(name, use, kernels):
                receipt.touch()


def _stay_in_background() -> None:
    """Give way to the parent, and end if it is killed: at once on Linux, and else at the next kernel."""
    if sys.platform != "win32":
        os.nice(NICENESS)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    before_compiling.append(_require_reader)
    together.most_helpers = 0


def _require_reader() -> None:
    """Raises `OSError` if the other end of standard output is closed."""
    os.write(sys.stdout.fileno(), b"\n")


def main() -> None:
    parser = ArgumentParser()
    parser.add_argument("arch")
    parser.add_argument("scheduler")
    parser.add_argument("--uses", nargs="+", choices=REHEARSALS, required=True)
    parser.add_argument("--features", nargs="*", default=[])
    parser.add_argument("--background", action="store_true")
    flags = parser.parse_args()
    if flags.background:
        _stay_in_background()
    warm_up(flags.arch, flags.scheduler, KernelSet.named(flags.features), flags.uses)


if __name__ == "__main__":
    main()
