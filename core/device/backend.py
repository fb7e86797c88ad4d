"""Choosing and starting the device. A process has one, which all its renderers share."""

import atexit
import ctypes
import io
import os
import sys
from contextlib import AbstractContextManager, ExitStack, nullcontext, redirect_stdout, suppress
from functools import cache
from pathlib import Path
from typing import Any

import taichi as ti
from taichi._lib import core as taichi_core
from taichi.lang import impl

from core.device import cuda_library
from core.device.cpu import CpuDriver
from core.device.driver import Driver
from core.device.narrow_paths import allow_any_name, narrow, without_default_cache
from core.errors import DeviceError, SceneError
from core.kernel_cache.folders import cache_folder, writers_lock
from core.util.text import logger

log = logger(__name__)

ARCHS = ("auto", "cuda", "cpu")
COMPILER_VERSION = ti.__version__

_driver: Driver | None = None
_is_forked = False  # From a process whose device had started.
_writers_lock: AbstractContextManager[object] = nullcontext()


def start(arch: str = "auto") -> Driver:
    """Start the device unless it runs already. `auto` takes CUDA, or else the CPU with a notice."""
    global _driver
    if arch not in ARCHS:
        raise SceneError(f"arch must be one of {', '.join(ARCHS)}, not {arch!r}")
    require_unforked()
    if _driver is None:
        _driver = _choose(arch)
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=_note_fork)
    if arch not in ("auto", _driver.arch):
        raise DeviceError(f"this process already renders on {_driver.arch}, so it cannot use {arch}")
    return _driver


def driver() -> Driver:
    """Give the device that `start` started."""
    if _driver is None:
        raise DeviceError("no device has been started")
    return _driver


def require_unforked() -> None:
    """A fork has neither Taichi's threads nor CUDA's context, so a kernel would never return."""
    if _is_forked:
        raise DeviceError(
            "this process was forked from one that had a renderer, so it cannot render; "
            'start workers with multiprocessing.get_context("spawn")'
        )


def _note_fork() -> None:
    global _is_forked
    _is_forked = True


def write_cache_and_stop() -> None:
    """Stop Taichi, which saves its kernels only then. No kernel can run after this."""
    if impl.get_runtime().prog and driver().arch == "cpu":
        with ExitStack() as stack:
            with suppress(OSError):  # As after a timeout. Taichi must be stopped all the same.
                stack.enter_context(_writers_lock)
            impl.get_runtime().prog.finalize()


def _choose(arch: str) -> Driver:
    if arch != "cpu":
        try:
            return _open_cuda()
        except DeviceError as error:
            if arch == "cuda":
                raise DeviceError(f"cannot render on CUDA ({error}); --arch cpu works anywhere") from error
            log.info("Rendering on the CPU, which is far slower than a CUDA card (%s).", error)
    return CpuDriver()


def _open_cuda() -> Driver:
    cuda_library.library()
    try:
        from core.device.cuda import CudaDriver

        return CudaDriver()
    except DeviceError:
        raise
    except ImportError as error:
        raise DeviceError("cuda-bindings is not installed") from error
    except RuntimeError as error:
        raise DeviceError(f"the NVIDIA driver cannot be used: {error}") from error


def start_compiler() -> Any:
    """Start Taichi, and give its program. On CUDA, a process with all its kernels cached never needs it."""
    program = _start_taichi()
    if impl.get_runtime().prog is not program:
        raise DeviceError("ti.init or ti.reset has ended Wavelight's kernels; render in a new process")
    return program


@cache
def _start_taichi() -> Any:
    global _writers_lock
    if impl.get_runtime().prog:
        log.warning("Wavelight starts Taichi anew, which ends the fields and kernels of an earlier ti.init.")
    on_cuda = driver().arch == "cuda"
    folder = None if on_cuda else cache_folder()
    if folder:
        _writers_lock = writers_lock(folder)
    if on_cuda:
        cuda_library.show_to_taichi()
    allow_any_name()
    taichi_core.set_lib_dir(narrow(Path(ti.__file__).resolve().parent / "_lib" / "runtime"))
    with without_default_cache(), redirect_stdout(io.StringIO()):  # Taichi announces itself there.
        ti.init(
            arch=ti.cuda if on_cuda else ti.cpu,
            enable_fallback=False,
            log_level=ti.ERROR,
            offline_cache=folder is not None,
            offline_cache_file_path=narrow(folder or os.devnull),
            # LLVM does the same work afterwards, in a fraction of the time.
            advanced_optimization=False,
            cfg_optimization=False,
            # Rays differ in cost, so CPU threads take small blocks in turn, not one equal share each.
            make_cpu_multithreading_loop=False,
            cpu_block_dim_adaptive=False,
            default_cpu_block_dim=256,
            # Taichi keeps a random generator for each thread of its largest launch, though none is used.
            max_block_dim=256,
            saturating_grid_dim=1,
        )
    impl.get_runtime().materialize()
    impl.current_cfg().print_kernel_asm = on_cuda  # Any sooner, it would print its own runtime too.
    # Destroying the program crashes if it holds kernels that it could not save, so it is only ever stopped.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(impl.get_runtime().prog))
    atexit.register(write_cache_and_stop)
    return impl.get_runtime().prog
