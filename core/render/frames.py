"""Tracing the frames of a changing view."""

import math
from collections.abc import Callable
from dataclasses import replace

from core.device import Array, kernel
from core.device.language import static, vec2, vec3, vec4
from core.device.layout import size_of
from core.integrator.passes.first_hits import GBUFFER_BOUNCES, FrameTarget
from core.integrator.passes.light_tracing import LampSampling
from core.integrator.state.wave import ActivePixel, Wave
from core.integrator.whole_samples import summed
from core.realtime.frame import CaughtSample, FirstHit, Frame, Grid, Size, TrianglePoint
from core.realtime.radiance_cache import RadianceCache
from core.realtime.splats import NO_SPLATS, Splats
from core.render.caustics.frame_photons import FramePhotons
from core.render.caustics.photon_mapper import PhotonMapper
from core.render.meter import Meter
from core.render.resources import RenderResources
from core.settings import MAX_IMAGE_SIDE

LAMP_SAMPLES_PER_PIXEL = 0.5
LAMP_SAMPLES_PER_EMITTER = 1024
MAX_LAMP_SAMPLES = 2**19  # A lamp needs no more for being in a larger image.

# A bounce takes a while however few its paths are. It is left out if fewer than this share of them reach it.
MIN_LIVE_SHARE = 2e-4
BOUNCE_GROWTH = 4  # From a frame that has too few.

ONE_PIXEL = Wave.of_image(1, 1)  # Light samples are numbered like its samples.

PIXEL_BYTES = size_of(vec4, FirstHit, int, ActivePixel)
DEFORMATION_BYTES = size_of(TrianglePoint, vec3)
CATCHER_BYTES = size_of(CaughtSample)
SPLAT_BYTES = size_of(int, int, int)


class FrameTracer:
    """For each picture, call `begin`, and then `trace` for each of its frames."""

    def __init__(self, resources: RenderResources, meter: Meter, caustics: PhotonMapper) -> None:
        self._resources = resources
        self._meter = meter
        self._photons = FramePhotons(resources, caustics)
        self._frames = 0  # Each has random numbers of its own.
        self._pictures = 0
        self._bounces = 0
        self._order: tuple[Size, Array[ActivePixel]] | None = None

    def forget(self) -> None:
        self._order = None
        self._photons.forget()
        self._bounces = 0

    @property
    def has_media(self) -> bool:
        return self._resources.device_scene.world.features.media

    @property
    def has_deformers(self) -> bool:
        return bool(self._resources.device_scene.uploaded.shapes.animated_meshes.deformers)

    @property
    def is_sharp(self) -> bool:
        """Whether the camera's rays meet no medium, and its lens blurs the horizon by less than a pixel."""
        camera = self._resources.scene.camera
        if camera.real_lens or self.has_media:
            return False
        pixel = 2 * camera.half_height / self._resources.settings.resolution[1]
        blur = camera.aperture_radius / (1 if camera.view_height else camera.focus_distance)
        return camera.lens == "pinhole" or blur < pixel

    def begin(self, size: Size, exposure: float) -> Splats:
        """Trace the picture's lamps into an image of that size. This does not wait for them."""
        resources = self._resources
        self._pictures += 1
        self._lamps = LampSampling.of(resources.scene.camera, size, self._lamp_samples(), exposure)
        if not self._lamps.samples:
            return NO_SPLATS

        splats = Splats(Grid(*size), Array[int].zeros(3 * math.prod(size)), exposure)
        setup = resources.trace_setup(resources.camera, resources.settings)
        capacity = resources.prepare_wave(0, 1).paths
        for first in range(0, self._lamps.samples, capacity):
            samples = min(self._lamps.samples - first, capacity)
            wave = replace(ONE_PIXEL, first_sample=first, samples=samples, seed=self._seed())
            resources.integrator.trace_lamps(wave, setup, self._lamps, splats)
        return splats

    def trace(
        self, frames_to_come: int, cache: RadianceCache, is_still: bool, then: Callable[[Frame], None]
    ) -> Frame:
        """Trace a frame, and wait. `then` may launch work on it, while the device is still tracing.

        `is_still` says that only the camera has moved of late.
        """
        resources = self._resources
        size = resources.settings.resolution
        pixels = math.prod(size)
        self._frames += 1
        first_hits = Array[FirstHit].empty(pixels)
        if resources.camera.is_real:  # A ray that it blocks never reaches a stage.
            first_hits.fill_bytes(0)
        radiance = Array[vec4].empty(pixels)
        points = Array[TrianglePoint].empty(pixels) if self.has_deformers else Array[TrianglePoint](0)
        frame = Frame(Grid(*size), self._jitter(frames_to_come), radiance, first_hits, self.is_sharp, points)

        near = resources.scene.camera.near
        caught = Array[CaughtSample].empty(pixels * resources.catches_shadows)
        target = FrameTarget(frame, Array[int].empty(pixels), self._lamps, cache, near, caught)
        with self._meter.counting_time(FrameTarget):
            gathering = self._photons.next_map(self._seed(), is_still)
        setup = replace(
            resources.trace_setup(resources.camera, resources.settings),
            gathering=gathering,
            bounces=self._bounces,
        )

        def meanwhile() -> None:
            then(frame)
            self._photons.learn()

        done = 0
        live_paths: list[int] = []
        while done < pixels:
            wave = replace(resources.prepare_wave(done, 1, self._z_order()), seed=self._seed())
            done += wave.paths
            counts = self._meter.trace(wave, setup, target, meanwhile=meanwhile if done == pixels else None)
            live_paths = summed([live_paths, counts])
        self._follow_bounces(live_paths, pixels)
        return frame

    def _follow_bounces(self, live_paths: list[int], pixels: int) -> None:
        """The next frame traces the bounces that mattered in this one, and never waits to count paths."""
        needed = sum(count > MIN_LIVE_SHARE * pixels for count in live_paths)
        self._bounces = max(needed + BOUNCE_GROWTH * (0 < self._bounces < needed), GBUFFER_BOUNCES)

    def _lamp_samples(self) -> int:
        """Light tracing needs emitters, clear air, and an unclipped camera that it can project through."""
        resources = self._resources
        camera = resources.scene.camera
        if camera.real_lens or camera.view_height or camera.near or self.has_media:
            return 0
        by_pixels = math.ceil(LAMP_SAMPLES_PER_PIXEL * math.prod(resources.settings.resolution))
        return min(by_pixels, LAMP_SAMPLES_PER_EMITTER * resources.plan.contents.emitters, MAX_LAMP_SAMPLES)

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
            _number_along_z_curve(active, Wave.of_image(*size))
            self._order = size, active
        return self._order[1]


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


def _halton(index: int, base: int) -> float:
    """The radical inverse of a number, from 0 up to 1."""
    rest, digit = divmod(index, base)
    return (digit + _halton(rest, base)) / base if index else 0.0
