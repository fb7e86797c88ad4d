"""Intel Open Image Denoise, on a thread of its own and on a copy of the film."""

import logging
import threading
from concurrent.futures import Future
from functools import cache
from typing import Any

import numpy as np

from core.device import Array, kernel
from core.device.backend import driver
from core.device.language import vec3
from core.errors import DeviceError
from core.film.film import Film, Pixel
from core.film.sights import Sight, SightFilm

log = logging.getLogger(__name__)

IMAGES = ("color", "albedo", "normal")
SCRATCH_MB = 512  # It works in tiles to stay within this.
PIXEL_BYTES = (2 * len(IMAGES) + 1) * Array[vec3].element_size


class Denoiser:
    """For images of one size. Errors of the library are raised as `DeviceError`."""

    def __init__(self, resolution: tuple[int, int]) -> None:
        self.resolution, self._count = resolution, resolution[0] * resolution[1]
        self._job: Future[None] | None = None
        self._is_wanted = True
        self._filter: Any = None
        self._buffer: Any = None

    @property
    def is_busy(self) -> bool:
        return self._job is not None and not self._job.done()

    def start(self, film: Film, guides: SightFilm) -> None:
        """Take a copy of the images, and return at once. It must not be busy."""
        import mitsuba_oidn as oidn

        try:
            if self._filter is None:
                self._set_up()
        except oidn.Error as error:
            raise DeviceError(f"cannot denoise: {error}") from error
        inputs = self._buffer_as_array() if _shares_memory() else Array[vec3].empty(len(IMAGES) * self._count)
        _copy_inputs(inputs, film.pixels, guides.pixels, self._count)
        if not _shares_memory():
            self._buffer.write(inputs.to_numpy().reshape(-1))
        driver().synchronize()
        self._job, self._is_wanted = Future(), True
        threading.Thread(target=self._run, args=[self._job], name="denoising").start()

    def cancel(self) -> None:
        self._is_wanted = False

    def result(self) -> Array[vec3] | None:
        """Wait for the image that was started last. None if there is none, or it was cancelled."""
        job, self._job = self._job, None
        if job is None:
            return None
        if error := job.exception():
            if self._is_wanted:
                raise DeviceError(f"cannot denoise: {error}") from error
        elif self._is_wanted:
            if _shares_memory():
                image = Array[vec3].empty(self._count)
                _copy(image, self._buffer_as_array(), self._count)
                return image
            pixels = np.empty(3 * self._count, np.float32)
            self._buffer.read(pixels)
            return Array[vec3].of(pixels)
        return None

    def _set_up(self) -> None:
        import mitsuba_oidn as oidn

        device, size = _device(), self._count * Array[vec3].element_size
        storage = oidn.Storage.Device if device.type == oidn.DeviceType.CUDA else oidn.Storage.Host
        self._buffer, new = device.new_buffer(len(IMAGES) * size, storage), device.new_filter("RT")
        layout = {"format": oidn.Format.Float3, "width": self.resolution[0], "height": self.resolution[1]}
        for index, name in (*enumerate(IMAGES), (0, "output")):
            new.set_image(name, self._buffer, byte_offset=index * size, **layout)
        new.hdr, new.max_memory_mb = True, SCRATCH_MB
        self._filter = new

    def _run(self, job: Future[None]) -> None:
        if driver().arch == "cpu" or not _shares_memory():  # A card is done before anyone could wait for it.
            self._filter.set_progress_monitor(
                lambda _: self._is_wanted and threading.main_thread().is_alive()
            )
        try:
            self._filter.execute()
        except Exception as error:
            failure: Exception | None = error
        else:
            failure = None
        self._filter.set_progress_monitor(None)
        job.set_exception(failure) if failure else job.set_result(None)

    def _buffer_as_array(self) -> Array[vec3]:
        return Array[vec3](self._buffer.data_ptr)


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
    """Whether kernels can reach the denoiser's buffers."""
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
