"""Intel Open Image Denoise, with one job at a time on a thread of its own.

A running job holds the library's lock, and on a CPU calls Python to ask whether to go on. Any other call into
the library would wait for that lock while holding Python's, for ever. So none is made until the job is over.
"""

import atexit
import math
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import mitsuba_oidn as oidn
import numpy as np

from core.device import Array, kernel
from core.device.backend import driver
from core.device.language import vec3
from core.errors import DeviceError
from core.film.scratch import SCRATCH_MB, library_bytes
from core.util.text import logger

log = logger(__name__)

INPUTS = ("color", "albedo", "normal")  # One after another in one buffer. The result replaces the first.


@dataclass
class Job:
    resolution: tuple[int, int]
    has_alpha: bool = False  # Whether a grey image follows the `INPUTS`, to be denoised alike.
    is_wanted: bool = True
    result: Array[vec3] | None = None  # Once it is collected, unless it was not wanted or has failed.
    error: str = ""

    @property
    def pixels(self) -> int:
        return self.resolution[0] * self.resolution[1]

    @property
    def noisy_images(self) -> list[int]:
        """The places in the buffer of the images to denoise."""
        return [0, len(INPUTS)] if self.has_alpha else [0]


class Engine:
    def __init__(self) -> None:
        with _failures():
            self._device = _open_device()
        self._arch: str = self._device.type.name.lower()
        self._running: tuple[Job, threading.Thread] | None = None
        self.release()

    @property
    def is_busy(self) -> bool:
        return self._running is not None and self._running[1].is_alive()

    @property
    def shares_memory(self) -> bool:
        """Whether the library runs on the renderer's own device."""
        return self._arch == driver().arch

    @property
    def device_bytes(self) -> int:
        """The bytes that the library holds now on the renderer's device."""
        return library_bytes(self._resolution) if self._resolution and self.shares_memory else 0

    def start(self, job: Job, fill: Callable[[Array[vec3]], None]) -> None:
        """Start a job, after waiting for any earlier one. `fill` writes the `INPUTS`."""
        self.collect()
        with _failures():
            if (job.resolution, job.has_alpha) != (self._resolution, self._has_alpha):
                self._set_up(job.resolution, job.has_alpha)
            if self.shares_memory:
                fill(Array[vec3](self._buffer.data_ptr))
            else:
                fill(inputs := Array[vec3].empty((len(INPUTS) + job.has_alpha) * job.pixels))
                self._buffer.write(inputs.to_numpy().reshape(-1))
        driver().synchronize()
        self._running = job, threading.Thread(target=self._run, args=[job], name="denoising")
        self._running[1].start()

    def collect(self) -> None:
        """Wait for the job, if there is one, and give it its result."""
        if not self._running:
            return
        job, thread = self._running
        thread.join()
        self._running = None
        count = job.pixels
        if not job.is_wanted or job.error:
            return
        if self.shares_memory:
            job.result = Array[vec3].empty(count * len(job.noisy_images))
            for rank, place in enumerate(job.noisy_images):
                image = Array[vec3](self._buffer.data_ptr + place * count * Array[vec3].element_size)
                _copy(job.result.part(rank * count, count), image, count)
        else:
            self._buffer.read(pixels := np.empty(3 * count * (job.noisy_images[-1] + 1), np.float32))
            job.result = Array[vec3].of(pixels.reshape(-1, 3 * count)[job.noisy_images].reshape(-1))

    def release(self) -> None:
        """Free its memory, unless a job is using it."""
        if not self.is_busy:
            self.collect()
            self._resolution: tuple[int, int] | None = None
            self._has_alpha = False
            self._filter: Any = None
            self._buffer: Any = None

    def release_unless(self, resolution: tuple[int, int]) -> None:
        """Free the memory that it holds for images of any other size."""
        if self._resolution not in (None, resolution):
            self.release()

    def new_filter(
        self, resolution: tuple[int, int], *, fast: bool = False, has_alpha: bool = False
    ) -> tuple[Any, Any]:
        """Make a buffer for the `INPUTS`, and a filter that works on it. No job may be running."""
        size = math.prod(resolution) * Array[vec3].element_size
        storage = oidn.Storage.Device if self._arch == "cuda" else oidn.Storage.Host
        buffer = self._device.new_buffer((len(INPUTS) + has_alpha) * size, storage)
        network = self._device.new_filter("RT")
        for place, name in (*enumerate(INPUTS), (0, "output")):
            _set_image(network, name, buffer, place, resolution)
        network.hdr = True
        network.max_memory_mb = SCRATCH_MB
        if fast:
            network.quality = oidn.Quality.Fast
        return buffer, network

    def _set_up(self, resolution: tuple[int, int], has_alpha: bool = False) -> None:
        self.release()
        driver().trim()  # The library allocates beside the pool.
        self._buffer, self._filter = self.new_filter(resolution, has_alpha=has_alpha)
        self._resolution = resolution
        self._has_alpha = has_alpha

    def _run(self, job: Job) -> None:
        if self._arch == "cpu":  # A card is done before anyone would wait for it.
            self._filter.set_progress_monitor(lambda _: job.is_wanted and threading.main_thread().is_alive())
        try:
            for place in job.noisy_images:
                for name in ("color", "output") if job.has_alpha else ():
                    _set_image(self._filter, name, self._buffer, place, job.resolution)
                self._filter.execute()
        except oidn.Error as error:
            job.error = str(error)
        self._filter.set_progress_monitor(None)


class FrameFilter:
    """It denoises each frame of a changing view at once, in the order of the device's own launches."""

    def __init__(self) -> None:
        self.user: object = None  # Stands for whoever has had the latest frame. Only they may release it.
        self._resolution: tuple[int, int] | None = None
        self._buffer: Any = None
        self._filter: Any = None

    def prepare(self, resolution: tuple[int, int]) -> None:
        """Wait for the engine's job, and get ready for frames of that size."""
        engine().collect()
        if resolution != self._resolution:
            self.release()
            driver().trim()  # The library allocates beside the pool.
            with _failures():
                self._buffer, self._filter = engine().new_filter(resolution, fast=True)
                self._filter.commit()
            self._resolution = resolution

    def run(self, fill: Callable[[Array[vec3]], None]) -> Array[vec3]:
        """`fill` writes the `INPUTS`. The result lasts until the next run."""
        images = Array[vec3](self._buffer.data_ptr)
        fill(images)
        with _failures():
            if driver().arch == "cuda":  # It is on the same stream as the kernels.
                self._filter.execute_async()
            else:
                self._filter.execute()
        return images

    def release(self) -> None:
        """Free its memory, unless a job of the engine's forbids any call into the library."""
        if self._resolution and not engine().is_busy:
            driver().synchronize()  # The last frame may still be using it.
            self._resolution = self._filter = self._buffer = None


@cache
def engine() -> Engine:
    """Give the process's one engine. Its failures are raised as `DeviceError`."""
    shared = Engine()
    atexit.register(vars(shared).clear)  # The library complains of objects that outlive Python.
    return shared


@cache
def frame_filter() -> FrameFilter:
    """Give the process's one filter for frames."""
    shared = FrameFilter()
    atexit.register(vars(shared).clear)
    return shared


@contextmanager
def _failures() -> Iterator[None]:
    try:
        yield
    except oidn.Error as error:
        raise DeviceError(f"cannot denoise: {error}") from error


def _set_image(network: Any, name: str, buffer: Any, place: int, resolution: tuple[int, int]) -> None:
    width, height = resolution
    offset = place * width * height * Array[vec3].element_size
    network.set_image(name, buffer, byte_offset=offset, format=oidn.Format.Float3, width=width, height=height)


def _open_device() -> Any:
    on_cuda = driver().arch == "cuda"
    if on_cuda or sys.platform == "darwin":
        try:
            device = oidn.Device.cuda() if on_cuda else oidn.Device(oidn.DeviceType.Metal)
            device.commit()
        except oidn.Error as error:
            log.info("Denoising on the CPU, which is slower (%s).", error)
        else:
            return device
    return oidn.Device(oidn.DeviceType.CPU)


@kernel
def _copy(target: Array[vec3], source: Array[vec3], count: int) -> None:
    for index in range(count):
        target[index] = source[index]
