"""Tracing the frames of a changing view, and deciding how much of the past each may use."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from core.device import Array, kernel
from core.device.backend import driver
from core.device.language import static, u32, vec2, vec4
from core.device.layout import size_of
from core.errors import DeviceError
from core.film import scratch
from core.film.denoiser import frame_filter
from core.film.tonemap import CHECKERBOARD, DisplayParams
from core.integrator.passes.first_hits import FrameTarget
from core.integrator.passes.light_tracing import LampSampling
from core.integrator.state.wave import ALL_PIXELS, ActivePixel, Wave
from core.realtime import pipeline
from core.realtime.frame import FirstHit, Frame, Grid, Size
from core.realtime.motion import Motion, View
from core.realtime.pipeline import Pipeline, Reuse
from core.realtime.radiance_cache import NO_CACHE, cache_bytes
from core.realtime.splats import NO_SPLATS, Splats
from core.render.meter import Meter
from core.render.resources import RenderResources
from core.scene import Scene
from core.scene.arrays import Floats
from core.scene.change import Change
from core.settings import MAX_IMAGE_SIDE, RenderSettings
from core.shading.camera.camera import DeviceCamera
from core.upload.camera import upload_camera
from core.util.text import logger

if TYPE_CHECKING:
    from core.film.oidn import FrameFilter

log = logger(__name__)

FRAMES_AFTER_AN_EDIT = 3  # For so long, the history stays brief. A dragging hand often skips a frame or two.
LAMP_SAMPLES_PER_PIXEL = 0.5
LAMP_SAMPLES_PER_EMITTER = 1024
MAX_LAMP_SAMPLES = 2**19  # A lamp needs no more for being in a larger image.
MIN_EXPOSURE = 1e-12  # Histories divide by it.

ONE_PIXEL = Wave(0, 1, 0, 1, 1, 1, 0, True, ALL_PIXELS)  # Light samples are numbered like its samples.

FRAME_PIXEL_BYTES = size_of(vec4, FirstHit, int, ActivePixel) + pipeline.FRAME_PIXEL_BYTES
SCREEN_PIXEL_BYTES = size_of(int, int, int) + pipeline.SCREEN_PIXEL_BYTES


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

    def __init__(self, resources: RenderResources, meter: Meter) -> None:
        self._resources = resources
        self._meter = meter
        self._frames = 0  # Each has random numbers of its own.
        self._pictures = 0
        self.forget()

    def __del__(self, is_exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        if not is_exiting():
            self._release_filter()

    @property
    def size(self) -> Size:
        """The size of the last picture, or (0, 0) if there is none."""
        return self._pipeline.size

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
        self._order: tuple[Size, Array[ActivePixel]] | None = None
        self._release_filter()
        self._resources.reserve("preview", 0)

    def advance(self, quality: Quality) -> Costs:
        """Make the next picture, of the scene as it is now. Raises `OutOfDeviceMemoryError`."""
        scene, settings = self._resources.scene, self._resources.settings
        self._reserve(quality, is_neural=quality.is_neural and self.neural_filter is not None)
        denoiser = self._prepared_filter() if quality.is_neural else None
        reuse, motion = self._compare_with_last()
        exposure = max(settings.exposure, MIN_EXPOSURE)
        self._pictures += 1
        marks = [driver().mark()]

        # Trace the frames. Any after the first show the same view again.
        camera = upload_camera(scene.camera, settings)
        is_sharp = self._is_sharp()
        splats, lamps = self._plan_lamps(quality.size if is_sharp else settings.resolution, exposure)
        self._prepare_cache(reuse, exposure)
        history = pipeline.NEURAL_HISTORY if denoiser else pipeline.ATROUS_HISTORY
        if reuse is not Reuse.ALL or scene.camera.real_lens:  # It blocks other pixels in every frame.
            history = 1
        # A medium hides surfaces at random, and so does a real lens, which only the neural filter copes with.
        demodulates = not self._has_media and not (camera.is_real and denoiser is None)
        for sample in range(quality.samples):
            frame = self._trace_frame(camera, self._jitter(quality.samples - 1 - sample), is_sharp, lamps)
            max_samples = (history - 1) * quality.samples + sample + 1
            self._pipeline.accumulate(frame, self._still() if sample else motion, max_samples, demodulates)
        self._trace_lamps(camera, lamps, splats)
        marks += driver().mark(), driver().mark()

        # Denoise, and blend into the history.
        denoised = self._pipeline.denoise(frame, NO_SPLATS if is_sharp else splats, motion, denoiser)
        marks += driver().mark(), driver().mark()
        self._pipeline.resolve(frame, denoised, motion, reuse, quality.size, exposure)
        marks.append(driver().mark())

        self._splats = splats if is_sharp else NO_SPLATS
        self._last = scene, settings
        return Costs(*(driver().milliseconds(*marks[index : index + 2]) / 1e3 for index in (0, 2, 4)))

    def paint(self, backdrop: int = CHECKERBOARD) -> Array[u32]:
        """Give the last picture as RGBA bytes, with the present exposure and view transform."""
        return self._pipeline.paint(self._splats, DisplayParams.of(self._resources.settings, backdrop))

    def _prepared_filter(self) -> "FrameFilter | None":
        try:
            if self.neural_filter:
                self.neural_filter.prepare(self._resources.settings.resolution)
        except DeviceError as error:
            log.warning("%s. A changing view gets a simpler filter.", error)
            self._release_filter()
            self.neural_filter = None
        return self.neural_filter

    def _release_filter(self) -> None:
        if loaded := vars(self).get("neural_filter"):
            loaded.release()

    # What the last frame is still good for.

    def _compare_with_last(self) -> tuple[Reuse, Motion]:
        if self._last is None:
            return Reuse.NONE, self._still()
        scene, settings = self._last
        change = Change(scene, self._resources.scene, settings, self._resources.settings)
        was_brief = self._brief_frames > 0
        self._brief_frames -= was_brief
        if change.alters_look:
            self._brief_frames = FRAMES_AFTER_AN_EDIT
            # A lone edit is a jump or a switch, which must leave no trace. A run of them is a drag.
            if change.is_structural or not was_brief:
                return Reuse.NONE, self._still()
        motion = Motion.between(
            _view(scene, settings), _view(change.after, change.settings_after), _moves(change)
        )
        return Reuse.BRIEF if was_brief else Reuse.ALL, motion

    def _prepare_cache(self, reuse: Reuse, exposure: float) -> None:
        """An edit empties the radiance cache. During a drag it would be emptied unread, so there is none."""
        resources = self._resources
        if reuse is not Reuse.ALL:
            self._cache = NO_CACHE
        if reuse is not Reuse.BRIEF:
            self._cache = self._cache.carried_over(resources.scene.camera, resources.settings, exposure)

    def _still(self) -> Motion:
        view = _view(self._resources.scene, self._resources.settings)
        return Motion.between(view, view, {})

    # Tracing.

    @property
    def _has_media(self) -> bool:
        return self._resources.device_scene.world.features.media

    def _is_sharp(self) -> bool:
        """Whether the camera's rays meet no medium, and its lens blurs the horizon by less than a pixel."""
        camera = self._resources.scene.camera
        if camera.real_lens or self._has_media:
            return False
        pixel = 2 * camera.half_height / self._resources.settings.resolution[1]
        blur = camera.aperture_radius / (1 if camera.view_height else camera.focus_distance)
        return camera.lens == "pinhole" or blur < pixel

    def _trace_frame(self, camera: DeviceCamera, jitter: vec2, is_sharp: bool, lamps: LampSampling) -> Frame:
        resources = self._resources
        settings = resources.settings
        pixels = math.prod(settings.resolution)
        self._frames += 1
        first_hits = Array[FirstHit].empty(pixels)
        if camera.is_real:  # A ray that it blocks never reaches a stage.
            first_hits.fill_bytes(0)
        frame = Frame(Grid(*settings.resolution), jitter, Array[vec4].empty(pixels), first_hits, is_sharp)

        target = FrameTarget(frame, Array[int].empty(pixels), lamps, self._cache)
        done = 0
        while done < pixels:
            wave = resources.prepare_wave(done, 1, self._z_order())
            self._meter.trace(replace(wave, seed=self._seed()), camera, target)
            done += wave.paths
        return frame

    def _plan_lamps(self, size: Size, exposure: float) -> tuple[Splats, LampSampling]:
        """Light tracing needs emitters, a camera that it can project through, and clear air."""
        resources = self._resources
        camera = resources.scene.camera
        if camera.real_lens or camera.view_height or self._has_media or not resources.plan.contents.emitters:
            return NO_SPLATS, LampSampling.of(camera, size, 0, exposure)
        by_pixels = math.ceil(LAMP_SAMPLES_PER_PIXEL * math.prod(resources.settings.resolution))
        samples = min(
            by_pixels, LAMP_SAMPLES_PER_EMITTER * resources.plan.contents.emitters, MAX_LAMP_SAMPLES
        )
        splats = Splats(Grid(*size), Array[int].zeros(3 * math.prod(size)), exposure)
        return splats, LampSampling.of(camera, size, samples, exposure)

    def _trace_lamps(self, camera: DeviceCamera, lamps: LampSampling, splats: Splats) -> None:
        resources = self._resources
        shot = resources.shot(camera, resources.settings)
        capacity = resources.integrator.capacity
        for first in range(0, lamps.samples, capacity):
            samples = min(lamps.samples - first, capacity)
            wave = replace(ONE_PIXEL, first_sample=first, samples=samples, seed=self._seed())
            resources.integrator.trace_lamps(wave, shot, lamps, splats)

    def _jitter(self, frames_to_come: int) -> vec2:
        """Only a picture's last frame is resolved, so it is those that must follow the Halton sequence."""
        if not self._resources.settings.antialias:
            return vec2(0.5)
        return vec2(*[(_halton(self._pictures, base) + _halton(frames_to_come, base)) % 1 for base in (2, 3)])

    def _seed(self) -> int:
        return (self._resources.settings.seed + self._frames * 0x9E3779B9) % 2**32

    def _z_order(self) -> Array[ActivePixel]:
        size = self._resources.settings.resolution
        if self._order is None or self._order[0] != size:
            active = Array[ActivePixel].empty(math.prod(size))
            _number_along_z_curve(active, Wave(0, 1, 0, len(active), *size, 0, True, ALL_PIXELS))
            self._order = size, active
        return self._order[1]

    def _reserve(self, quality: Quality, is_neural: bool) -> None:
        resolution = self._resources.settings.resolution
        size = FRAME_PIXEL_BYTES * math.prod(resolution) + SCREEN_PIXEL_BYTES * math.prod(quality.size)
        size += cache_bytes(math.prod(resolution))
        self._resources.reserve("preview", size + is_neural * scratch.library_bytes(resolution))


@kernel
def _number_along_z_curve(active: Array[ActivePixel], wave: Wave) -> None:
    """Give all pixels the Sobol sequence of one, at sample numbers that follow a Z curve.

    Neighbours then have stratified samples, so their errors are blue noise (Ahmed and Wonka 2020).
    """
    for pixel in range(wave.pixels):
        column, row = wave.coordinates(pixel)
        number = 0
        for bit in static(range((MAX_IMAGE_SIDE - 1).bit_length())):
            number |= (column >> bit & 1) << 2 * bit | (row >> bit & 1) << 2 * bit + 1
        active[pixel] = ActivePixel(pixel=0, samples=number)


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


def _halton(index: int, base: int) -> float:
    """The radical inverse of a number, from 0 up to 1."""
    rest, digit = divmod(index, base)
    return (digit + _halton(rest, base)) / base if index else 0.0
