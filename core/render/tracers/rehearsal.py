"""Trying OptiX in another process first, on a tiny scene.

That process compiles the programs, which takes seconds, while this one goes on rendering. It also takes the
blow if the driver is faulty, since a launch that fails ends all CUDA work of its process.
"""

from subprocess import Popen

from core.errors import DeviceError
from core.kernel_cache.precompile import KernelSet, receipt_path, start_warm_up
from core.scene.features import SceneFeatures
from core.settings import RenderSettings

USE = "optix"  # As `core.render.warm_up` names it.


class Rehearsal:
    def __init__(self, features: SceneFeatures) -> None:
        self.features = features
        self._process: Popen[bytes] | None = None

    def has_succeeded(self) -> bool:
        """Start it if need be, and never wait. Raises `DeviceError` if it has failed."""
        has_ended = self._process is not None and self._process.poll() is not None
        kernels = KernelSet(self.features)
        receipt = receipt_path("cuda", USE, kernels)
        if receipt is None:
            raise DeviceError("its trial needs the kernel cache")
        if receipt.exists():
            return True
        if has_ended:
            raise DeviceError("it has failed on a tiny scene; --tracer optix shows why")
        try:
            self._process = self._process or start_warm_up(
                "cuda", RenderSettings.scheduler, kernels, [USE], in_background=True
            )
        except OSError as error:
            raise DeviceError(f"no process could be started to try it: {error.strerror}") from error
        return False

    def __del__(self) -> None:
        if self._process:
            with self._process:  # This closes its pipe, and waits for it.
                self._process.kill()
