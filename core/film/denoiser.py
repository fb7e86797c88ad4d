"""Intel Open Image Denoise, on a thread of its own and on a copy of the film."""

import logging
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache, cached_property
from typing import Any

import numpy as np

from core.device import Array, kernel
from core.device.backend import driver
from core.device.language import vec3
from core.errors import DeviceError
from core.film.film import Film, Pixel
from core.film.layers import Sight

log = logging.getLogger(__name__)

INPUTS = ("color", "albedo", "normal")  # One after another in one buffer. The result replaces the first.
SCRATCH_MB = 512  # The library works in tiles to stay within this.
PIXEL_BYTES = (len(INPUTS) + 2) * Array[vec3].element_size  # With the last result and the next.


class Denoiser:
    """For images of one size. The library's failures are raised as `DeviceError`."""

    def __init__(self, resolution: tuple[int, int]) -> None:
        self.resolution, self._count = resolution, resolution[0] * resolution[1]
        self._job: Future[None] | None = None
        self.forget()

    @property
    def is_busy(self) -> bool:
        return self._job is not None and not self._job.done()

    def forget(self) -> None:
        """Drop the last result, and cancel the next."""
        self.image: Array[vec3] | None = None
        self.paths = 0  # That the film had for `image`.
        self._next_paths: int | None = None  # Likewise for the job, unless it is cancelled.

    def start(self, film: Film, guides: Array[Sight], paths: int) -> None:
        """Take a copy of the images, and return at once. The last job must have been collected."""
        with _failures():
            buffer, _ = self._filter
            inputs = Array[vec3](buffer.data_ptr) if _shares_memory() else Array[vec3].empty(3 * self._count)
            _copy_inputs(inputs, film.pixels, guides, self._count)
            if not _shares_memory():
                buffer.write(inputs.to_numpy().reshape(-1))
        driver().synchronize()
        self._job, self._next_paths = Future(), paths
        threading.Thread(target=self._run, args=[self._job], name="denoising").start()

    def collect(self) -> None:
        """Wait for the job, if there is one, and take its result."""
        job, self._job = self._job, None
        error = job.exception() if job else None
        if job and self._next_paths is not None:
            with _failures():
                if error:
                    raise error
                self.image, self.paths = self._result(), self._next_paths

    def finish(self, film: Film, guides: Array[Sight], paths: int) -> Array[vec3]:
        """The result for the film as it is now."""
        if self._next_paths != paths:
            self._next_paths = None
        self.collect()
        while self.image is None or self.paths != paths:
            self.start(film, guides, paths)
            self.collect()
        return self.image

    @cached_property
    def _filter(self) -> tuple[Any, Any]:
        """The buffer, and the filter that works on it."""
        import mitsuba_oidn as oidn

        device, size = _device(), self._count * Array[vec3].element_size
        storage = oidn.Storage.Device if device.type == oidn.DeviceType.CUDA else oidn.Storage.Host
        buffer, network = device.new_buffer(len(INPUTS) * size, storage), device.new_filter("RT")
        layout = {"format": oidn.Format.Float3, "width": self.resolution[0], "height": self.resolution[1]}
        for index, name in (*enumerate(INPUTS), (0, "output")):
            network.set_image(name, buffer, byte_offset=index * size, **layout)
        network.hdr, network.max_memory_mb = True, SCRATCH_MB
        return buffer, network

    def _run(self, job: Future[None]) -> None:
        _, network = self._filter
        if _device().type.name == "CPU":  # A card is done before anyone would wait for it.
            network.set_progress_monitor(self._is_wanted)
        try:
            try:
                network.execute()
            finally:
                network.set_progress_monitor(None)
        except Exception as error:
            job.set_exception(error.with_traceback(None))
        else:
            job.set_result(None)

    def _is_wanted(self, _progress: float) -> bool:
        return self._next_paths is not None and threading.main_thread().is_alive()

    def _result(self) -> Array[vec3]:
        buffer, _ = self._filter
        if not _shares_memory():
            buffer.read(pixels := np.empty(3 * self._count, np.float32))
            return Array[vec3].of(pixels)
        image = Array[vec3].empty(self._count)
        _copy(image, Array[vec3](buffer.data_ptr), self._count)
        return image


@contextmanager
def _failures() -> Iterator[None]:
    import mitsuba_oidn as oidn

    try:
        yield
    except oidn.Error as error:
        raise DeviceError(f"cannot denoise: {error}") from error


@cache
def _device() -> Any:
    import mitsuba_oidn as oidn

    if driver().arch == "cuda":
        try:
            device = oidn.Device.cuda()
            device.commit()
        except oidn.Error as error:
            log.info("Denoising on the CPU, which is slower (%s).", error)
        else:
            return device
    return oidn.Device(oidn.DeviceType.CPU)


def _shares_memory() -> bool:
    """Whether kernels can reach the library's buffers."""
    return bool(_device().type.name.lower() == driver().arch)


@kernel
def _copy_inputs(inputs: Array[vec3], pixels: Array[Pixel], guides: Array[Sight], count: int) -> None:
    for index in range(count):
        inputs[index] = pixels[index].mean()
        inputs[count + index], inputs[2 * count + index] = guides[index].means()


@kernel
def _copy(target: Array[vec3], source: Array[vec3], count: int) -> None:
    for index in range(count):
        target[index] = source[index]
