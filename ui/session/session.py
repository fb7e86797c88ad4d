"""What the viewport works on: a renderer, and the user's changes to it. It needs no window."""

import logging
import math
import time
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from core import DeviceError, Renderer, RenderSettings, Scene, SceneError
from core.device import backend
from core.errors import OutOfDeviceMemoryError
from core.film.denoiser import why_unavailable
from core.formats.lenses import load_lens
from core.kernel_cache.background import BackgroundCompiler
from core.scene import Camera, Environment
from core.scene.change import Change
from core.settings import OF_THE_JOB, SETTINGS
from ui.job.job import Job
from ui.session.flight import Flight
from ui.session.fly_camera import Controls, FlyCamera
from ui.session.governor import SLOWEST_SECONDS, Governor
from ui.session.pacing import HURRIED_SECONDS, RESTING_SECONDS, Pacer
from ui.session.sizing import Size

log = logging.getLogger(__name__)

SETTLING_SECONDS = 0.25  # A mouse pauses between its moves. Only a longer pause means that the view rests.

MIN_SPARE_MEMORY = 32 * 2**20  # Bytes, for the queues beside the denoiser.
PLENTY_OF_MEMORY = 2 * 2**30

# A denoiser would hide what these do, so changing one shows the raw samples.
NOISE_SETTINGS = ("nee", "roulette", "env_nee", "env_compensation", "light_picking", "sampler", "clamp")

# The rest belong to the window and to the run.
SCENE_SETTINGS = tuple(name for name in SETTINGS if name not in ("resolution", *OF_THE_JOB))


class Session:
    """Every edit passes through here to the renderer, which decides whether to start the image again.

    An image that starts again is first a preview, at a size that is whole within a frame: the real-time
    picture with denoising, and else the film's own samples. Once the view rests the film is traced at full
    size, which is the one that `settings` always holds.
    """

    def __init__(self, job: Job, resolution: Size) -> None:
        self.job = job
        self.settings = replace(job.scene.settings, resolution=resolution)
        self.shows_raw = False  # For a while, whatever the setting `denoise` says.
        self.shows_film = False  # Set while a view or an A/B split needs the film's own samples.
        self.outlined: frozenset[int] = frozenset()  # The objects that the screen draws an outline around.
        self.revision = 0  # Counts the edits.
        arch = backend.start(job.flags.arch).arch
        profile = bool(job.outputs.timing)
        self.renderer = Renderer(job.scene, replace(self.settings, denoise=False), arch=arch, profile=profile)
        self.kernels = BackgroundCompiler()  # Nothing waits for it, unless a viewport keeps it going.
        self.fly_camera = _fly_camera(job.scene)
        self.governor = Governor(arch)
        self.flight = Flight(self.renderer, self.governor)
        self._window_size = resolution
        self._pacer = Pacer()
        self._is_new = True  # Whether the image has begun again since anything was traced.
        self._is_in_flight = False  # Whether the real-time picture is being made, and not the film.
        self._started_at = self._seconds_traced = 0.0  # Both are of the current image.
        self._out_of_memory = self._lacks_room_to_denoise = self._has_said_so = False
        self._fit_denoising()

    @property
    def scene(self) -> Scene:
        return self.renderer.scene

    @property
    def previewing(self) -> bool:
        return self._is_in_flight or self.renderer.settings.resolution != self.settings.resolution

    @property
    def shows_flight(self) -> bool:
        """Whether the screen is to show the real-time picture, and not the film."""
        return self._flies_clean and self.flight.is_better_than_film(is_finished=self.finished)

    @cached_property
    def can_denoise(self) -> bool:
        """Whether the film can be. The real-time picture has a filter of its own to fall back on."""
        if reason := why_unavailable():
            log.warning("%s. Only a changing view is filtered.", reason)
        return not reason

    @property
    def is_resting(self) -> bool:
        """Whether the image is at full size, and has not begun again for a moment."""
        return not self.previewing and time.monotonic() - self._started_at >= SETTLING_SECONDS

    @property
    def progress(self) -> float:
        """The samples of the full-size image, with a fraction for one that only some pixels have."""
        return 0.0 if self.previewing else self.renderer.progress

    @property
    def samples(self) -> int:
        return math.floor(self.progress)

    @property
    def finished(self) -> bool:
        """Whether the image has reached the sample limit, used up `--time`, or cannot go on."""
        out_of_time = self._seconds_traced >= (self.job.time_limit or math.inf)
        is_done = self.renderer.done and not self.previewing
        return is_done or (out_of_time and self.samples > 0) or self._out_of_memory

    def trace(self, budget: float = RESTING_SECONDS) -> None:
        """Do one frame's work: a whole picture if the view has changed, or else `budget` seconds more."""
        if self.is_resting and not self.shows_flight:
            self._land()
        if self.finished:
            return
        is_new, self._is_new = self._is_new, False
        has_settled = time.monotonic() - self._started_at >= SETTLING_SECONDS
        if self._flies_clean and (is_new or (self._is_in_flight and not has_settled)):
            self._is_in_flight = True
            self.flight.advance(self.settings.resolution, self._start_image)
            if is_new:
                self._started_at = time.monotonic()
            if self.flight.has_room:
                return
        if is_new:
            self.flight.drop()

        if self.renderer.progress == 0 and not self.shows_flight:
            self._is_in_flight = False
            self._start_image(self.governor.raw_resolution(self.settings.resolution))
            self._add_samples(HURRIED_SECONDS, patience=1.5 * SLOWEST_SECONDS)
            self._started_at = time.monotonic()
            return
        if has_settled:
            self.end_preview()
        self._add_samples(min(budget, RESTING_SECONDS) if self.previewing else budget)

    def end_preview(self) -> None:
        """Return to full size. If the device has no room for that, the preview becomes the image."""
        if self._is_in_flight:
            self._is_in_flight = False
            self.renderer.restart()  # Its statistics are those of the flight.
        if self.previewing:
            self._start_image(self.settings.resolution)
            self.settings = replace(self.settings, resolution=self.renderer.settings.resolution)

    def restart(self) -> None:
        """Drop the samples, and the time that `--time` counts."""
        self.renderer.restart()
        self._seconds_traced = 0.0
        self.revision += 1

    def show_raw(self, is_raw: bool) -> None:
        if is_raw != self.shows_raw:
            self._edit(self.scene, self.settings, is_raw)

    def resize(self, size: Size) -> None:
        """Follow the window, unless it is minimised. A size that the device refuses is tried only once."""
        if all(size) and size != self._window_size:
            self._window_size = size
            self.change_settings(resolution=size)

    def fly(self, controls: Controls) -> None:
        self.set_camera(self.fly_camera.move(self.scene.camera, controls))

    def reset_camera(self) -> None:
        self.set_camera(self.job.scene.camera)

    def set_camera(self, camera: Camera) -> None:
        if camera != self.scene.camera:
            self._edit(replace(self.scene, camera=camera), self.settings, self.shows_raw and self.shows_film)

    def set_scene(self, scene: Scene) -> bool:
        """Show an edit of the same scene. Returns whether the renderer took it."""
        return self._edit(scene, self.settings)

    def set_environment(self, environment: Environment) -> None:
        if environment != self.scene.environment:
            self._edit(replace(self.scene, environment=environment), self.settings)

    def change_settings(self, **changes: Any) -> None:
        """Another scheduler takes over only once its kernels are ready."""
        scheduler = changes.pop("scheduler", self.settings.scheduler)
        self._change_settings(**changes)
        if scheduler != self.settings.scheduler:
            switch = partial(self._change_settings, scheduler=scheduler)
            self.kernels.when_ready(scheduler, switch, topic="scheduler")

    def _change_settings(self, **changes: Any) -> None:
        changed = {name for name, value in changes.items() if value != getattr(self.settings, name)}
        if changed:
            is_raw = "denoise" not in changed and (self.shows_raw or not changed.isdisjoint(NOISE_SETTINGS))
            self._edit(self.scene, replace(self.settings, **changes), is_raw)

    def open(self, job: Job) -> bool:
        """Switch to another scene, with the settings that it states. On an error the old one stays."""
        names = SCENE_SETTINGS if job.states_settings else ("depth", "spp")
        if not self._adopt(job, job.scene, names):
            return False
        self.fly_camera = _fly_camera(job.scene)
        return True

    def reload(self, job: Job) -> bool:
        """Switch to a new version of the scene. The view stays, and so do settings that the file has kept."""
        old, new = self.job.scene.settings, job.scene.settings
        names = [name for name in SCENE_SETTINGS if getattr(old, name) != getattr(new, name)]
        return self._adopt(job, job.scene.seen_by(_with_lens_read_again(self.scene.camera)), names)

    def lend_renderer(self, **changes: Any) -> bool:
        """Start an image with other settings, for the caller to trace. Returns whether that worked."""
        settings = replace(self.settings, **changes)
        self.flight.drop()
        self.renderer.realtime.forget()
        if settings.resolution == self.renderer.settings.resolution:
            self._start_image((1, 1))  # Or its samples would stay, and may be more than are wanted.
        if not self._update(self.scene, settings):
            self.take_renderer_back()
            return False
        return True

    def take_renderer_back(self) -> None:
        settings = self._for_renderer(self.settings)
        if self.renderer.settings != settings:
            self._update(self.scene, replace(settings, resolution=(1, 1)))
            self._start_image(settings.resolution)
        self._is_new = self.renderer.progress == 0
        self._is_in_flight = False
        self.revision += 1

    def _land(self) -> None:
        """The film has taken over. The flight's history stays for the next one, unless memory is short."""
        self.flight.drop()
        self.flight.forget_limits()
        is_short = self.renderer.spare_bytes(self.renderer.settings) < PLENTY_OF_MEMORY
        if (is_short or not self.settings.denoise) and all(self.renderer.realtime.size):
            self.renderer.realtime.forget()

    @property
    def _flies_clean(self) -> bool:
        return self.settings.denoise and self.flight.has_room and not (self.shows_raw or self.shows_film)

    def _for_renderer(self, settings: RenderSettings, is_raw: bool | None = None) -> RenderSettings:
        """The film is denoised only where that is wanted now, and possible."""
        is_raw = self.shows_raw if is_raw is None else is_raw
        if settings.denoise and (is_raw or not self.can_denoise or self._lacks_room_to_denoise):
            return replace(settings, denoise=False)
        return settings

    def _fit_denoising(self) -> None:
        """Denoising that is merely the default must not cost a scene its textures, or its place."""
        is_default = (
            self.job.flags.denoise is None and self.job.is_windowed and not self.job.stated.settings.denoise
        )
        spare = self.renderer.spare_bytes(replace(self.settings, denoise=True))
        self._lacks_room_to_denoise = is_default and spare < MIN_SPARE_MEMORY
        if self._lacks_room_to_denoise and self.settings.denoise and not self._has_said_so:
            log.info("There is too little device memory to denoise the resting image at this size.")
            self._has_said_so = True
        size = self.renderer.settings.resolution
        self._update(self.scene, replace(self._for_renderer(self.settings), resolution=size))

    def _adopt(self, job: Job, scene: Scene, setting_names: Iterable[str]) -> bool:
        stated = {name: getattr(job.scene.settings, name) for name in setting_names}
        self.renderer.realtime.forget()  # Its history holds on to the old scene.
        if not self._edit(scene, replace(self.settings, **stated), self.shows_raw and self.shows_film, job):
            return False
        self._forget_costs()
        return True

    def _edit(
        self, scene: Scene, settings: RenderSettings, is_raw: bool | None = None, job: Job | None = None
    ) -> bool:
        """Returns whether the renderer took the change. `is_raw` and `job` are given if they change too."""
        old = self.settings
        # A new full size is tried at once, while a refusal still leaves the old image.
        resized = settings.resolution != old.resolution
        size = settings.resolution if resized else self.renderer.settings.resolution
        wanted = self._for_renderer(replace(settings, resolution=size), is_raw)
        is_fitted_first = resized or settings.denoise != old.denoise or job is not None
        change = self._update(scene, replace(wanted, denoise=False) if is_fitted_first else wanted)
        if not change:
            return False
        self.settings, self._out_of_memory = settings, False
        self.shows_raw = self.shows_raw if is_raw is None else is_raw
        self.job = job or self.job
        if is_fitted_first:
            self._fit_denoising()
        self._is_new |= change.restarts_image
        self.revision += 1
        if settings.bvh != old.bvh:  # Like another scene, that can change costs a thousandfold.
            self._forget_costs()
        elif (settings.depth, settings.scheduler) != (old.depth, old.scheduler):
            self._pacer = Pacer()
        return True

    def _forget_costs(self) -> None:
        self._pacer = Pacer()
        self.flight.forget_costs()

    def _start_image(self, size: Size) -> None:
        self._seconds_traced = 0.0
        if size != self.renderer.settings.resolution:
            self._update(self.scene, replace(self._for_renderer(self.settings), resolution=size))

    def _update(self, scene: Scene, settings: RenderSettings) -> Change | None:
        """If this fails, the user is told, and the renderer goes on as it was."""
        try:
            return self.renderer.update(scene=scene, settings=settings)
        except (SceneError, DeviceError) as error:
            log.error("%s", error)
            return None

    def _add_samples(self, budget: float, patience: float = 0.0) -> None:
        pixels, before = math.prod(self.renderer.settings.resolution), self.renderer.progress
        try:
            seconds = self._pacer.trace(self.renderer, pixels, budget, patience)
        except OutOfDeviceMemoryError as error:
            log.error("%s", error)
            self._out_of_memory = True
            return
        self._seconds_traced += seconds
        # A strip of a slow sample may be all sky, so only an attempt at a whole one tells what it costs.
        if (patience or self.renderer.progress - before >= 1) and not self._flies_clean:
            paths = (self.renderer.progress - before) * pixels
            self.governor.record_samples(paths, seconds - self._pacer.overhead)


def _with_lens_read_again(camera: Camera) -> Camera:
    try:
        return camera.with_lens(load_lens(*camera.files)) if camera.files else camera
    except SceneError as error:
        log.error("%s", error)
        return camera


def _fly_camera(scene: Scene) -> FlyCamera:
    """Distant hills or an endless floor must not set the speed, so the subject's distance limits the size."""
    camera = scene.camera
    return FlyCamera(camera, min(math.dist(*scene.bounds()), 3 * math.dist(camera.eye, camera.look_at)))
