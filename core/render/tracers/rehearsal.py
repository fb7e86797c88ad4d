"""Trying OptiX in another process first, on a tiny scene.

That process compiles the programs, which takes seconds, while this one goes on rendering. It also takes the
blow if the driver is faulty, since a launch that fails ends all CUDA work of its process.
"""

import signal
from subprocess import Popen

from core.errors import DeviceError
from core.kernel_cache.precompile import KernelSet, receipt_path, start_warm_up
from core.scene.features import SceneFeatures
from core.settings import RenderSettings

USE = "optix"  # As `core.render.warm_up` names it.

# How a process may end: by a signal, or on Windows with a status of the system's.
CTRL_C = (-signal.SIGINT, 0xC000013A)
CRASHES = (-signal.SIGSEGV, -signal.SIGABRT, -signal.SIGILL, 0xC0000005, 0xC000001D, 0xC00000FD, 0xC0000409)


class Rehearsal:
    def __init__(self, features: SceneFeatures) -> None:
        self.features = features
        self._process: Popen[bytes] | None = None

    @property
    def has_crashed(self) -> bool:
        """Whether the process has crashed. Any other failure may pass, as a lack of memory does."""
        return self._process is not None and self._process.poll() in CRASHES

    def has_succeeded(self) -> bool:
        """Start it if need be, and never wait. Raises `DeviceError` if it has failed."""
        if self._process and self._process.poll() is None:  # It holds memory until it has ended.
            return False
        if self._process and self._process.poll() in CTRL_C:  # That reaches every process of a terminal.
            self._stop()
        kernels = KernelSet(self.features)
        receipt = receipt_path("cuda", USE, kernels)
        if receipt is None:
            raise DeviceError("its trial needs the kernel cache")
        if receipt.exists():
            return True
        if self._process:
            raise DeviceError("it has failed on a tiny scene; --tracer optix shows why")
        try:
            self._process = start_warm_up(
                "cuda", RenderSettings.scheduler, kernels, [USE], in_background=True
            )
        except OSError as error:
            raise DeviceError(f"no process could be started to try it: {error.strerror}") from error
        return False

    def __del__(self) -> None:
        self._stop()

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with process:  # This closes its pipe, and waits for it.
                process.kill()
