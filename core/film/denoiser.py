"""The denoised image of one film. It is made from a copy, so sampling goes on meanwhile."""

from typing import TYPE_CHECKING

from core.device import Array, kernel
from core.device.language import vec3
from core.errors import DeviceError
from core.film.film import Film
from core.film.gbuffer import GBufferPixel
from core.film.pixel import Pixel

if TYPE_CHECKING:
    from core.film.oidn import Job

# The guides, the last result and the next.
PIXEL_BYTES = Array[GBufferPixel].element_size + 2 * Array[vec3].element_size


class Denoiser:
    """Its failures are raised as `DeviceError`."""

    def __init__(self) -> None:
        try:
            from core.film import oidn  # Only now, since the library is large.
        except (ImportError, RuntimeError) as error:
            raise DeviceError(f"cannot denoise: {error}") from error

        self._oidn, self._engine = oidn, oidn.engine()
        self._job: Job | None = None
        self.forget()

    @property
    def is_busy(self) -> bool:
        """With this film, or with another."""
        return self._engine.is_busy

    @property
    def library_bytes(self) -> int:
        """What the library holds now on the device."""
        return self._engine.device_bytes

    def forget(self) -> None:
        """Drop the last result, and cancel the next."""
        self._cancel()
        self.image: Array[vec3] | None = None
        self.paths = self._next_paths = 0  # That the film had for `image`, and for the job.

    def close(self) -> None:
        self.forget()
        self._engine.release()

    def rest(self) -> None:
        """Free the library's memory until the next job. The last result stays."""
        self._engine.release()

    def fit(self, resolution: tuple[int, int]) -> None:
        """Free the library's memory if it is for another size, which the budget does not count."""
        self._engine.release_unless(resolution)

    def start(self, film: Film, guides: Array[GBufferPixel], paths: int) -> None:
        job = self._oidn.Job((film.width, film.height))
        self._engine.start(job, lambda inputs: _copy_inputs(inputs, film.pixels, guides, len(film.pixels)))
        self._job, self._next_paths = job, paths

    def collect(self) -> None:
        """Wait for the job, if there is one, and take its result."""
        job, self._job = self._job, None
        if job:
            self._engine.collect()
            if job.result is None:
                raise DeviceError(f"cannot denoise: {job.error}")
            self.image, self.paths = job.result, self._next_paths

    def finish(self, film: Film, guides: Array[GBufferPixel], paths: int) -> Array[vec3]:
        """The result for the film as it is now."""
        if self._next_paths != paths:
            self._cancel()
        self.collect()
        while self.image is None or self.paths != paths:
            self.start(film, guides, paths)
            self.collect()
        return self.image

    def _cancel(self) -> None:
        if self._job:
            self._job.is_wanted, self._job = False, None


@kernel
def _copy_inputs(inputs: Array[vec3], pixels: Array[Pixel], guides: Array[GBufferPixel], count: int) -> None:
    for index in range(count):
        inputs[index] = pixels[index].mean()
        inputs[count + index], inputs[2 * count + index] = guides[index].means()
