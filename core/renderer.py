"""A scene and settings in, samples out."""

import logging
import os
import time
import traceback
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from core.budget.plan import MemoryPlan
from core.device import backend
from core.device.array import allocated_bytes
from core.device.compiler import compile_seconds
from core.device.interop import SharedTexture
from core.errors import OutOfDeviceMemoryError
from core.film.film import Film
from core.formats.images import LINEAR_SUFFIXES, write_image
from core.integrator.profiler import Profiler
from core.integrator.queues import Extras
from core.integrator.schedule import LEAST_WAVE, next_wave, wave_limit
from core.integrator.wave import Wave
from core.integrator.wavefront import Wavefront
from core.scene import Environment, Scene
from core.settings import RenderSettings
from core.stats import StageTiming, Stats
from core.upload.camera import upload_camera
from core.upload.world import UploadedScene

log = logging.getLogger(__name__)


@dataclass
class _Work:
    paths: int = 0
    rays: int = 0
    seconds: float = 0.0


class Renderer:
    """Renders a scene progressively. Use it from the thread that made it.

    `settings` default to the scene's own. `arch` is "cuda", "cpu" or "auto", and the first renderer of a
    process settles it for all. With `profile`, `timings` tells what each stage took.
    """

    def __init__(
        self,
        scene: Scene,
        settings: RenderSettings | None = None,
        *,
        arch: str = "auto",
        profile: bool = False,
    ) -> None:
        self._driver = backend.start(arch)
        self._profile = profile
        self._scene, self._settings = scene, settings or scene.settings
        self._memory = MemoryPlan(scene, self._settings, previous=None)
        self._uploaded = _upload(scene, self._settings, self._memory, previous=None)
        self._film = Film(self._settings.resolution)
        self._wavefront = Wavefront(1)
        self._paths_that_fit = self._memory.paths
        self._restart()
        self._compile()
        self._explain_darkness(was_dark=False)
        self._explain_small_waves(were_small=False)

    @property
    def scene(self) -> Scene:
        return self._scene

    @property
    def settings(self) -> RenderSettings:
        return self._settings

    @property
    def samples(self) -> int:
        """The samples that every pixel has."""
        return self._total.paths // len(self._film.pixels)

    @property
    def progress(self) -> float:
        """The samples so far, with a fraction for one that only some pixels have."""
        return self._total.paths / len(self._film.pixels)

    @property
    def done(self) -> bool:
        return self.samples >= self._settings.spp

    def update(self, *, scene: Scene | None = None, settings: RenderSettings | None = None) -> None:
        """Change the scene or the settings. Samples are kept unless the change alters the image.

        Only what differs is uploaded again, so objects that have just been moved take milliseconds. If that
        fails, the renderer keeps its scene and settings.
        """
        scene, settings = scene or self._scene, settings or self._settings
        old_storage, old_settings = self._memory.contents.storage, self._settings
        was_dark = self._uploaded.is_dark
        old_looks, were_small = self._looks(), self._waves_are_small()
        if self._memory.serves(scene, settings):
            self._load(scene, settings, self._memory)
        else:
            self._reallocate(scene, settings)
        if self._memory.contents.storage is not old_storage:
            was_dark = False
        if old_settings.restarts(settings) or self._looks() != old_looks:
            self._restart()
        elif _schedule(settings) != _schedule(old_settings):
            self._recent = _Work()
        self._explain_darkness(was_dark)
        self._explain_small_waves(were_small)

    def step(self, samples: float | None = None) -> None:
        """Trace one wave, of at most that many samples a pixel, and wait for it. Does nothing once `done`.

        A wave may be just a part of one sample, and `samples` may be a fraction.
        """
        remaining = self._settings.spp - self.samples
        if remaining > 0:
            self._trace(remaining if samples is None else min(samples, remaining))

    def render(self) -> None:
        """Take all the samples that the settings ask for."""
        while not self.done:
            self.step()

    def image(self) -> NDArray[np.float32]:
        """Scene-linear radiance without exposure, as height × width × RGB. Row 0 is the top."""
        return self._film.linear()

    def display_image(self) -> NDArray[np.uint8]:
        """sRGB after exposure and the view transform, as height × width × RGBA.

        A pixel that has no sample yet is transparent black.
        """
        return self._film.developed(self._settings)

    def display_to(self, texture: SharedTexture) -> None:
        """Put `display_image` into a texture of the same size, without leaving the device."""
        texture.write(self._film.develop(self._settings), *self._settings.resolution)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an `.exr` or `.hdr` as `image` gives it, or a `.png` or `.jpg` as it is displayed."""
        path = Path(path)
        if path.suffix.lower() in LINEAR_SUFFIXES:
            write_image(path, self.image())
        else:
            write_image(path, self._film.developed(self._settings)[..., :3])

    def stats(self) -> Stats:
        """Counts are since the last restart, and speeds since the last change that could affect them."""
        recent = self._recent
        return Stats(
            arch=self._driver.arch,
            device=self._driver.name,
            spp=self.samples,
            triangles=self._memory.contents.storage.drawn_triangles,
            ms_per_sample=1e3 * recent.seconds * len(self._film.pixels) / max(recent.paths, 1),
            rays=self._total.rays,
            rays_per_second=recent.rays / recent.seconds if recent.seconds else 0.0,
            bvh_build_ms=self._uploaded.trees.build_ms,
            sah_cost=self._uploaded.trees.world.sah_cost,
            load_s=self._uploaded.load_seconds,
            compile_s=compile_seconds(),
            device_memory_mb=allocated_bytes() / 2**20,
            non_finite_samples=int(self._film.dropped.to_numpy()[0]),
            live_paths=tuple(self._live_paths),
        )

    def timings(self) -> list[StageTiming]:
        """The time of each stage and bounce since the last restart. Empty without `profile`."""
        return self._profiler.timings()

    def _load(self, scene: Scene, settings: RenderSettings, memory: MemoryPlan) -> None:
        """Allocate what is new, and only then let go of the old."""
        same_size = settings.resolution == (self._film.width, self._film.height)
        film = self._film if same_size else Film(settings.resolution)
        self._uploaded = _upload(scene, settings, memory, previous=self._uploaded)
        self._scene, self._settings, self._memory, self._film = scene, settings, memory, film

    def _reallocate(self, scene: Scene, settings: RenderSettings) -> None:
        self._wavefront = Wavefront(1)  # The queues give their room to the change.
        memory = MemoryPlan(scene, settings, previous=self._memory)
        if memory.fits_beside(self._memory):
            self._load(scene, settings, memory)
        else:
            self._free_and_load(scene, settings, memory)
        self._paths_that_fit = memory.paths

    def _free_and_load(self, scene: Scene, settings: RenderSettings, memory: MemoryPlan) -> None:
        """For a budget with no room for the old and the new together. After a failure the old comes back."""
        resized = settings.resolution != self._settings.resolution
        if resized:
            self._film = Film((1, 1))
        if not memory.same_upload(self._memory):
            nothing = replace(scene, objects=(), lights=(), environment=Environment())
            self._uploaded = UploadedScene(nothing, settings, (), previous=None)
        try:
            self._load(scene, settings, memory)
        except BaseException as error:
            traceback.clear_frames(error.__traceback__)  # They hold what was uploaded so far.
            self._load(self._scene, self._settings, self._memory)
            if resized:
                self._restart()
            raise

    def _looks(self) -> tuple[object, ...]:
        """All of the scene that the image depends on."""
        return self._memory.contents.objects, self._scene.lights, self._scene.camera, self._scene.environment

    def _restart(self) -> None:
        self._film.clear()
        self._camera = upload_camera(self._scene.camera, self._settings.resolution)
        self._total, self._recent = _Work(), _Work()
        self._live_paths: list[int] = []
        self._profiler = Profiler(self._profile)

    def _plan(self, most_samples: float) -> Wave:
        """The next wave, with queues for it. If they do not fit on the device, waves get smaller."""
        extras = Extras.needed(self._uploaded.world, self._settings)
        while True:
            limit = int(
                min(wave_limit(self._settings, self._memory.contents.primitives), self._paths_that_fit)
            )
            wave = next_wave(self._settings, self._total.paths, most_samples, limit)
            if wave.paths <= self._wavefront.capacity <= limit and self._wavefront.extras == extras:
                return wave
            self._wavefront = Wavefront(1)  # Free the old queues before asking for the new.
            try:
                self._wavefront = Wavefront(wave.paths, extras)
            except OutOfDeviceMemoryError:
                if wave.paths <= LEAST_WAVE:
                    raise
                self._paths_that_fit = wave.paths // 2

    def _trace(self, most_samples: float) -> None:
        wave = self._plan(most_samples)
        start = time.perf_counter() - compile_seconds()
        self._live_paths, shadow_rays = self._wavefront.trace(
            wave, self._uploaded.world, self._camera, self._settings, self._film, self._profiler
        )
        seconds = time.perf_counter() - compile_seconds() - start
        for work in (self._total, self._recent):
            work.paths += wave.paths
            work.rays += sum(self._live_paths) + sum(shadow_rays)
            work.seconds += seconds

    def _compile(self) -> None:
        """Launch every stage on an empty wave, so that no switch has to wait for the compiler."""
        everything = replace(self._settings, depth=2, nee=True, sort=True)
        empty = Wave(0, 1, 0, 0, *everything.resolution, 0, True)
        self._wavefront.trace(
            empty, self._uploaded.world, self._camera, everything, self._film, Profiler(False)
        )
        self._film.develop(self._settings)

    def _explain_darkness(self, was_dark: bool) -> None:
        if self._uploaded.is_dark and not was_dark:
            log.warning(
                "%s renders black: nothing in it emits light, and its environment is black. Try --env sky.",
                self._scene.name,
            )

    def _waves_are_small(self) -> bool:
        """Whether it is the budget that limits them."""
        all_paths = len(self._film.pixels) * self._settings.spp
        return self._memory.paths < min(
            wave_limit(self._settings, self._memory.contents.primitives), all_paths
        )

    def _explain_small_waves(self, were_small: bool) -> None:
        if self._waves_are_small() and not were_small:
            log.info(
                "To fit in device memory, a wave is only %s paths. That costs speed, and not quality.",
                f"{int(self._memory.paths):,}",
            )


def _upload(
    scene: Scene, settings: RenderSettings, memory: MemoryPlan, previous: UploadedScene | None
) -> UploadedScene:
    """As it fits on the device, which may be with smaller textures."""
    contents = memory.contents
    return UploadedScene(
        replace(scene, objects=contents.objects), settings, contents.storage.shared, previous
    )


def _schedule(settings: RenderSettings) -> tuple[object, ...]:
    """The settings that change the speed and not the image."""
    return (
        settings.sort,
        settings.compact,
        settings.bvh,
        settings.instancing,
        settings.wave_size,
        settings.memory,
    )
