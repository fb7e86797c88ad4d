"""The denoised image of one film. It is made from a copy, so sampling goes on meanwhile."""

from types import ModuleType
from typing import TYPE_CHECKING

from core.device import Array, kernel
from core.device.language import vec3
from core.errors import DeviceError
from core.film.film import Film
from core.film.gbuffer import GBufferPixel
from core.film.pixel import Sums

if TYPE_CHECKING:
    from core.film.oidn import Engine, FrameFilter, Job

CATCHER_PIXEL_BYTES = 3 * Array[vec3].element_size  # The alpha: as an input, and in both results.
# Its auxiliary features, the last result and the next.
PIXEL_BYTES = Array[GBufferPixel].element_size + 2 * Array[vec3].element_size


class Denoiser:
    """It denoises one film in the background. Its failures are raised as `DeviceError`.

    If the film catches shadows, the result is two images: the colour, and then the alpha as a grey. The
    environment behind a catcher is added afterwards, and so stays sharp.
    """

    def __init__(self) -> None:
        self._oidn = _library()
        self._engine: Engine = self._oidn.engine()
        self._job: Job | None = None
        self._catching: Sums | None = None  # Those of the job's film, if that catches shadows.
        self.forget()

    @property
    def is_busy(self) -> bool:
        """Whether a job is running, for this film or for another."""
        return self._engine.is_busy

    @property
    def library_bytes(self) -> int:
        """The bytes that Open Image Denoise holds now on the device."""
        return self._engine.device_bytes

    def forget(self) -> None:
        """Drop the last result, and cancel the next."""
        self._cancel()
        self.image: Array[vec3] | None = None
        self.paths = self._next_paths = 0  # The film's count of paths for `image`, and for the job.

    def close(self) -> None:
        self.forget()
        self._engine.release()

    def rest(self) -> None:
        """Free the library's memory until the next job. The last result stays."""
        self._engine.release()

    def fit(self, resolution: tuple[int, int]) -> None:
        """Free the library's memory if it is for another size, which the budget does not count."""
        self._engine.release_unless(resolution)

    def start(self, film: Film, auxiliary: Array[GBufferPixel], paths: int) -> None:
        job = self._oidn.Job((film.width, film.height), has_alpha=film.catches_shadows)
        self._engine.start(job, lambda inputs: _copy_inputs(inputs, film.sums, auxiliary, len(film.pixels)))
        self._job = job
        self._catching = film.sums if film.catches_shadows else None
        self._next_paths = paths

    def collect(self) -> None:
        """Wait for the job, if there is one, and take its result."""
        job, self._job = self._job, None
        catching, self._catching = self._catching, None
        if job:
            self._engine.collect()
            if job.result is None:
                raise DeviceError(f"cannot denoise: {job.error}")
            if catching:
                _lay_over_environment(job.result, catching, job.pixels)
            self.image = job.result
            self.paths = self._next_paths

    def finish(self, film: Film, auxiliary: Array[GBufferPixel], paths: int) -> Array[vec3]:
        """Give the denoised image of the film as it is now, and wait for it if need be."""
        if self._next_paths != paths:
            self._cancel()
        self.collect()
        while self.image is None or self.paths != paths:
            self.start(film, auxiliary, paths)
            self.collect()
        return self.image

    def _cancel(self) -> None:
        if self._job:
            self._job.is_wanted = False
            self._job = None
            self._catching = None


def why_unavailable() -> str:
    """Say why nothing can be denoised on this machine, or give an empty string."""
    try:
        _library().engine()
    except DeviceError as error:
        return str(error)
    return ""


def frame_filter() -> "FrameFilter | None":
    """Give the neural filter for frames, unless it is missing or would need them copied to another device."""
    if why_unavailable() or not _library().engine().shares_memory:
        return None
    shared: FrameFilter = _library().frame_filter()
    return shared


def _library() -> ModuleType:
    try:
        from core.film import oidn  # Only now, since the library is large.
    except (ImportError, RuntimeError) as error:
        raise DeviceError(f"cannot denoise: {error}") from error
    return oidn


@kernel
def _copy_inputs(inputs: Array[vec3], sums: Sums, auxiliary: Array[GBufferPixel], count: int) -> None:
    for index in range(count):
        matte = sums.matte(index)
        inputs[index] = matte.xyz
        inputs[count + index], inputs[2 * count + index] = auxiliary[index].means()
        if sums.catches_shadows:
            inputs[3 * count + index] = vec3(matte.w)


@kernel
def _lay_over_environment(denoised: Array[vec3], sums: Sums, count: int) -> None:
    for index in range(count):
        alpha = sums.with_caught_alpha(index, denoised[count + index].x)
        denoised[index] = denoised[index] + sums.behind_catchers(index, alpha)
