"""The real-time picture of a changing view: its frames, and how much of the past each may use."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np

from core.device import Array
from core.device.backend import driver
from core.device.language import u32
from core.errors import DeviceError
from core.film import scratch
from core.film.denoiser import frame_filter
from core.film.tonemap import CHECKERBOARD, DisplayParams
from core.realtime import pipeline
from core.realtime.deformation import Reposed, pixel_shifts
from core.realtime.frame import Frame, Size
from core.realtime.motion import Motion, View
from core.realtime.pipeline import Pipeline, Reuse
from core.realtime.radiance_cache import NO_CACHE, cache_bytes
from core.realtime.splats import NO_SPLATS
from core.render import frames
from core.render.caustics.photon_mapper import PhotonMapper
from core.render.meter import Meter
from core.render.resources import RenderResources
from core.render.tracers.fallback import with_fallback
from core.scene import Scene
from core.scene.arrays import Floats
from core.scene.change import Change
from core.settings import RenderSettings
from core.util.text import logger

if TYPE_CHECKING:
    from core.film.oidn import FrameFilter

log = logger(__name__)

FRAMES_AFTER_AN_EDIT = 3  # For so long, the history stays brief. A dragging hand often skips a frame or two.
MIN_EXPOSURE = 1e-12  # Histories divide by it.

FRAME_PIXEL_BYTES = frames.PIXEL_BYTES + pipeline.FRAME_PIXEL_BYTES
SCREEN_PIXEL_BYTES = frames.SPLAT_BYTES + pipeline.SCREEN_PIXEL_BYTES


@dataclass(frozen=True)
class Quality:
    """How a picture is made from frames of the renderer's resolution."""

    size: Size  # Of the picture.
    samples: int = 1
    is_neural: bool = True  # Whether Open Image Denoise filters it, if that can run on this device.


@dataclass(frozen=True)
class Costs:
    """The seconds that the parts of a picture took on the device."""

    tracing: float
    denoising: float
    resolving: float


class Preview:
    """The real-time picture of a renderer."""

    def __init__(self, resources: RenderResources, meter: Meter, caustics: PhotonMapper) -> None:
        self._resources = resources
        self._tracer = frames.FrameTracer(resources, meter, caustics)
        self._marks: list[object] = []  # The start and the end of each part of the last picture.
        self._costs = Costs(0.0, 0.0, 0.0)
        self._identity = object()
        self.forget()

    def __del__(self, is_exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        if not is_exiting():
            self._release_filter()

    @property
    def size(self) -> Size:
        """The size of the last picture, or (0, 0) if there is none."""
        return self._pipeline.size

    @property
    def follows_edit(self) -> bool:
        """Whether the last picture was one of the few after an edit, which get nothing from the cache."""
        return self._brief_frames > 0

    @cached_property
    def neural_filter(self) -> "FrameFilter | None":
        """None if Open Image Denoise cannot run on this device, or has failed."""
        return frame_filter()

    def forget(self) -> None:
        """Drop the picture and its history, and free their memory."""
        self._pipeline = Pipeline()
        self._last: tuple[Scene, RenderSettings] | None = None
        self._brief_frames = 0
        self._splats = NO_SPLATS
        self._cache = NO_CACHE
        self._tracer.forget()
        self._release_filter()
        self._resources.reserve("preview", 0)

    def advance(self, quality: Quality) -> None:
        """Make the next picture, of the scene as it is now. The device may still be at it afterwards.

        Raises `OutOfDeviceMemoryError`.
        """
        with_fallback(self._resources, partial(self._make_picture, quality), undo=self.forget)

    def _make_picture(self, quality: Quality) -> None:
        self.wait()
        scene, settings = self._resources.show_sample(None), self._resources.settings
        self._reserve(quality, is_neural=quality.is_neural and self.neural_filter is not None)
        denoiser = self._prepared_filter() if quality.is_neural else None
        reuse, change = self._compare_with_last()
        exposure = max(settings.gain, MIN_EXPOSURE)
        marks = [driver().mark()]

        # Trace the lamps first, which keeps the device busy while the host prepares the rest.
        is_sharp = self._tracer.is_sharp
        splats = self._tracer.begin(quality.size if is_sharp else settings.resolution, exposure)
        self._prepare_cache(reuse, exposure)
        motion = lru_cache(1)(partial(self._motion, change))
        history = self._history(reuse, is_neural=denoiser is not None)
        # A medium hides surfaces at random, and so does a real lens, which only the neural filter copes with.
        demodulates = not self._tracer.has_media and not (scene.camera.real_lens and denoiser is None)

        # Trace the frames, and accumulate their light. Any after the first show the same view again.
        def accumulate(sample: int, frame: Frame) -> None:
            max_samples = (history - 1) * quality.samples + sample + 1
            since_last = self._motion(None, frame) if sample else motion(frame)
            self._pipeline.accumulate(frame, since_last, max_samples, demodulates)

        for sample in range(quality.samples):
            frames_to_come = quality.samples - 1 - sample
            frame = self._tracer.trace(
                frames_to_come, self._cache, reuse is Reuse.ALL, partial(accumulate, sample)
            )
        marks += driver().mark(), driver().mark()

        # Denoise, and blend into the history.
        denoised = self._pipeline.denoise(frame, NO_SPLATS if is_sharp else splats, motion(frame), denoiser)
        marks += driver().mark(), driver().mark()
        self._pipeline.resolve(frame, denoised, motion(frame), reuse, quality.size, exposure)
        marks.append(driver().mark())

        self._splats = splats if is_sharp else NO_SPLATS
        self._last = scene, settings
        self._marks = marks

    def wait(self) -> Costs:
        """Wait for the last picture, and say what it took."""
        if marks := self._marks:
            self._marks = []
            self._costs = Costs(*(driver().milliseconds(*marks[at : at + 2]) / 1e3 for at in (0, 2, 4)))
        return self._costs

    def paint(self, backdrop: int = CHECKERBOARD) -> Array[u32]:
        """Give the last picture as RGBA bytes, with the present exposure and view transform."""
        return self._pipeline.paint(self._splats, DisplayParams.of(self._resources.settings, backdrop))

    def _prepared_filter(self) -> "FrameFilter | None":
        try:
            if self.neural_filter:
                self.neural_filter.user = self._identity
                self.neural_filter.prepare(self._resources.settings.resolution)
        except DeviceError as error:
            log.warning("%s. A changing view gets a simpler filter.", error)
            self._release_filter()
            self.neural_filter = None
        return self.neural_filter

    def _release_filter(self) -> None:
        """The filter is shared, and the garbage collector may come in the middle of another's frame."""
        loaded = vars(self).get("neural_filter")
        if loaded and loaded.user is self._identity:
            loaded.release()

    # What the last frame is still good for.

    def _compare_with_last(self) -> tuple[Reuse, Change | None]:
        """Say how much of the last picture may be reused, and if any, what has changed since."""
        if self._last is None:
            return Reuse.NONE, None
        scene, settings = self._last
        change = Change(scene, self._resources.scene, settings, self._resources.settings)
        was_brief = self._brief_frames > 0
        self._brief_frames -= was_brief
        if change.alters_look and change.plays_on and not change.is_structural:
            self._brief_frames = 0
            return Reuse.RECENT, change
        if change.alters_look:
            self._brief_frames = FRAMES_AFTER_AN_EDIT
            # A lone edit is a jump or a switch, which must leave no trace. A run of them is a drag.
            if change.is_structural or not was_brief:
                return Reuse.NONE, None
        return Reuse.BRIEF if was_brief else Reuse.ALL, change

    def _prepare_cache(self, reuse: Reuse, exposure: float) -> None:
        """An edit empties the radiance cache. A drag or an animation would do so at once, and so has none."""
        resources = self._resources
        if reuse is not Reuse.ALL:
            self._cache = NO_CACHE
        if reuse in (Reuse.NONE, Reuse.ALL):
            self._cache = self._cache.carried_over(resources.scene.camera, resources.settings, exposure)

    def _history(self, reuse: Reuse, is_neural: bool) -> int:
        """Give the most frames that light is averaged over. A real lens blocks other pixels in each."""
        if reuse in (Reuse.NONE, Reuse.BRIEF) or self._resources.scene.camera.real_lens:
            return 1
        frames = pipeline.NEURAL_HISTORY if is_neural else pipeline.ATROUS_HISTORY
        return math.ceil(pipeline.RECENT_SHARE * frames) if reuse is Reuse.RECENT else frames

    def _motion(self, change: Change | None, frame: Frame) -> Motion:
        resources = self._resources
        view = _view(resources.scene, resources.settings)
        if change is None:
            return Motion.between(view, view, {})
        old_view = _view(change.before, change.settings_before)
        motion = Motion.between(old_view, view, _moves(change))
        if not (reposed := _reposed(change)):
            return motion
        placed, shapes = resources.plan.contents.objects, resources.device_scene.uploaded.shapes
        return replace(motion, shifts=pixel_shifts(frame, reposed, placed, shapes, old_view))

    def _reserve(self, quality: Quality, is_neural: bool) -> None:
        resolution = self._resources.settings.resolution
        size = FRAME_PIXEL_BYTES * math.prod(resolution) + SCREEN_PIXEL_BYTES * math.prod(quality.size)
        size += cache_bytes(math.prod(resolution))
        size += frames.DEFORMATION_BYTES * math.prod(resolution) * self._tracer.has_deformers
        size += frames.CATCHER_BYTES * math.prod(resolution) * self._resources.catches_shadows
        self._resources.reserve("preview", size + is_neural * scratch.library_bytes(resolution))


def _view(scene: Scene, settings: RenderSettings) -> View:
    width, height = settings.resolution
    return View(scene.camera, width / height)


def _moves(change: Change) -> dict[int, Floats]:
    """For each object that has moved, the matrix that takes it back."""
    before, after = change.before.objects, change.after.objects
    moved = [index for index in change.objects if before[index].transform is not after[index].transform]
    if not moved:
        return {}
    old, new = (np.array([objects[index].transform for index in moved]) for objects in (before, after))
    return dict(zip(moved, old @ np.linalg.pinv(new), strict=True))


def _reposed(change: Change) -> Reposed:
    before, after = change.before.objects, change.after.objects
    return {i: (before[i], after[i]) for i in change.objects if before[i].pose is not after[i].pose}
