"""A render that goes on while its scene changes: what each frame traces, and at which size."""

import logging
import math
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from core import Camera, DeviceError, Renderer, RenderSettings, Scene, SceneError
from core.device import backend
from core.errors import OutOfDeviceMemoryError
from core.scene.change import Change
from core.settings import DEPTHS
from ui.job.job import Job
from ui.session.denoising import Denoising
from ui.session.flight import Flight
from ui.session.governor import SLOWEST_SECONDS, Governor
from ui.session.pacing import HURRIED_SECONDS, RESTING_SECONDS, Pacer
from ui.session.playhead import Playhead
from ui.session.sizing import Size

log = logging.getLogger(__name__)

SETTLING_SECONDS = 0.25  # A mouse pauses between its moves. Only a longer pause means that the view rests.
PLENTY_OF_MEMORY = 2 * 2**30


class LiveRender:
    """Every edit passes through `_edit` to the renderer, which decides whether to start the image again.

    An image that starts again is first a preview, at a size that is whole within a frame: the real-time
    picture with denoising, and else the film's own samples. Once the view rests the film is traced at full
    size, which is the one that `settings` always holds.
    """

    def __init__(self, job: Job, resolution: Size) -> None:
        self.job = job
        self.settings = replace(job.scene.settings, resolution=resolution)
        self.shows_raw = False  # For a while, whatever the setting `denoise` says.
        self.shows_film = False  # Set while a view or an A/B split needs the film's own samples.
        self.next_pause: Callable[[float], float] | None = None  # From some samples, the most after a frame.
        self.revision = 0  # Counts the edits.
        arch = backend.start(job.flags.arch).arch
        profile = bool(job.outputs.timing)
        self.playhead = Playhead.of(job)
        self._at_rest = job.scene
        posed = self.playhead.pose(job.scene)
        self.renderer = Renderer(posed, replace(self.settings, denoise=False), arch=arch, profile=profile)
        self.denoising = Denoising()
        self.governor = Governor(arch)
        self.flight = Flight(self.renderer, self.governor)
        self._pacer = Pacer()
        self._is_new = True  # Whether the image has begun again since anything was traced.
        self._was_new = False  # Whether it had begun again in the frame before.
        self._is_in_flight = False  # Whether the real-time picture is being made, and not the film.
        self._started_at = self._seconds_traced = 0.0  # Both are of the current image.
        self._out_of_memory = False
        self._denoise_if_it_fits()

    @property
    def scene(self) -> Scene:
        """The scene at rest, which is what gets edited and saved. The renderer has it at the playhead."""
        return self._at_rest if self.renderer.scene.moment else self.renderer.scene

    @property
    def camera(self) -> Camera:
        """The view on the screen."""
        return self.renderer.scene.camera

    @property
    def previewing(self) -> bool:
        is_small = self.renderer.settings.resolution != self.settings.resolution
        return self._is_in_flight or is_small or self.renderer.caustics.is_draft

    @property
    def shows_flight(self) -> bool:
        """Whether the screen is to show the real-time picture, and not the film."""
        return self._flies_clean and self.flight.is_better_than_film(is_finished=self.finished)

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
        follows_change, self._was_new = self._was_new, self._is_new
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
            is_in_run = follows_change or not has_settled  # One slow frame can outlast the settling.
            with self.renderer.caustics.hurried() if is_in_run else nullcontext():
                self._add_samples(HURRIED_SECONDS, patience=1.5 * SLOWEST_SECONDS)
            self._started_at = time.monotonic()
            return
        if has_settled:
            self.end_preview()
        self._add_samples(min(budget, RESTING_SECONDS) if self.previewing else budget)

    def end_preview(self) -> None:
        """Return to full size. If the device has no room for that, the preview becomes the image."""
        if self._is_in_flight or self.renderer.caustics.is_draft:
            self._is_in_flight = False
            self.renderer.restart()  # Its statistics are those of the flight, or its samples a draft's.
        if self.previewing:
            self._start_image(self.settings.resolution)
            self.settings = replace(self.settings, resolution=self.renderer.settings.resolution)

    def restart(self) -> None:
        """Drop the samples, and the time that `--time` counts."""
        self.renderer.restart()
        self._seconds_traced = 0.0
        self.revision += 1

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
        settings = self._for_renderer(self.settings.resolution)
        if self.renderer.settings != settings or self.renderer.scene.moment:
            self._update(self.scene, replace(settings, resolution=(1, 1)))
            self._start_image(settings.resolution)
        self._is_new = self.renderer.progress == 0
        self._is_in_flight = False
        self.revision += 1

    @property
    def _flies_clean(self) -> bool:
        return self.settings.denoise and self.flight.has_room and not (self.shows_raw or self.shows_film)

    def _land(self) -> None:
        """The film has taken over. The flight's history stays for the next one, unless memory is short."""
        self.flight.drop()
        self.flight.forget_limits()
        is_short = self.renderer.spare_bytes(self.renderer.settings) < PLENTY_OF_MEMORY
        if (is_short or not self.settings.denoise) and all(self.renderer.realtime.size):
            self.renderer.realtime.forget()

    def _add_samples(self, budget: float, patience: float = 0.0) -> None:
        pixels, before = math.prod(self.renderer.settings.resolution), self.renderer.progress
        until = self.next_pause(before) if self.next_pause else math.inf
        try:
            seconds = self._pacer.trace(self.renderer, pixels, budget, patience, until)
        except OutOfDeviceMemoryError as error:
            log.error("%s", error)
            self._out_of_memory = True
            return
        self._seconds_traced += seconds
        # A strip of a slow sample may be all sky, so only an attempt at a whole one tells what it costs.
        paths = (self.renderer.progress - before) * pixels
        if paths and (patience or self.renderer.progress - before >= 1) and not self._flies_clean:
            self.governor.record_samples(paths, seconds - self._pacer.overhead)

    def _start_image(self, size: Size) -> None:
        self._seconds_traced = 0.0
        if size != self.renderer.settings.resolution:
            self._update(self.scene, self._for_renderer(size))

    def _edit(
        self, scene: Scene, settings: RenderSettings, is_raw: bool | None = None, job: Job | None = None
    ) -> bool:
        """Returns whether the renderer took the change. `is_raw` and `job` are given if they change too."""
        old = self.settings
        is_raw = self.shows_raw if is_raw is None else is_raw
        # A new full size is tried at once, while a refusal still leaves the old image.
        resized = settings.resolution != old.resolution
        size = settings.resolution if resized else self.renderer.settings.resolution
        wanted = self.renderer.settings  # Most edits keep them, and new ones take a while to check.
        if settings is not old or is_raw != self.shows_raw:
            wanted = self.denoising.applied_to(replace(settings, resolution=size), is_raw=is_raw)
        is_fitted_first = resized or settings.denoise != old.denoise or job is not None
        change = self._update(scene, replace(wanted, denoise=False) if is_fitted_first else wanted)
        if not change:
            return False
        self.settings = settings
        self._out_of_memory = False
        self.shows_raw = is_raw
        self.job = job or self.job
        if is_fitted_first:
            self._denoise_if_it_fits()
        self._is_new |= change.restarts_image
        self.revision += 1
        if settings.bvh != old.bvh:  # Like another scene, that can change costs a thousandfold.
            self._forget_costs()
        elif not change.settings.isdisjoint({*DEPTHS, "scheduler"}):
            self._pacer = Pacer()
        return True

    def _forget_costs(self) -> None:
        self._pacer = Pacer()
        self.flight.forget_costs()

    def _denoise_if_it_fits(self) -> None:
        self.denoising.fit(self.job, self.renderer, self.settings)
        self._update(self.scene, self._for_renderer(self.renderer.settings.resolution))

    def _for_renderer(self, size: Size) -> RenderSettings:
        return self.denoising.applied_to(replace(self.settings, resolution=size), is_raw=self.shows_raw)

    def _update(self, scene: Scene, settings: RenderSettings) -> Change | None:
        """If this fails, the user is told, and the renderer goes on as it was."""
        try:
            change = self.renderer.update(scene=self.playhead.pose(scene), settings=settings)
        except (SceneError, DeviceError) as error:
            log.error("%s", error)
            return None
        self._at_rest = scene
        return change
