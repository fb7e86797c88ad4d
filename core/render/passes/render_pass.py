"""A render pass: an image beside the film, which waves of its own fill. It leaves the film alone."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar

from core.device import Array
from core.integrator.integrator import Integrator, TraceSetup
from core.integrator.state.wave import Wave
from core.render.resources import RenderResources
from core.render.tracers.fallback import with_fallback
from core.scene.change import Change
from core.upload.camera import upload_camera
from core.upload.real_lens import Purpose

T = TypeVar("T")


@dataclass(frozen=True, eq=False, kw_only=True)
class PassKind(Generic[T]):
    """All that tells one pass from another. `kinds.py` declares those that there are."""

    array: type[Array[T]]  # The type of its pixels, which start as zeros.
    # It adds a wave of at most one sample to them.
    trace: Callable[[Integrator, Wave, TraceSetup, Array[T]], Any]
    max_samples: int  # It gains nothing from more.
    is_outdated_by: Callable[[Change], bool]
    lens: Purpose = "image"
    at_pixel_centers: bool = False
    counts_tests: bool = False  # Whether it measures the software tree, whichever tracer is in use.

    def bytes_at(self, resolution: tuple[int, int]) -> int:
        return math.prod(resolution) * self.array.element_size


class RenderPass(Generic[T]):
    """It takes its samples in the same order as the film."""

    def __init__(self, kind: PassKind[T], resources: RenderResources) -> None:
        self.kind = kind
        self.paths = 0
        self._resources = resources
        self._resolution = resources.settings.resolution
        self._pixels: Array[T] | None = None

    @property
    def pixels(self) -> Array[T]:
        return self.allocate()

    @property
    def progress(self) -> float:
        """Its samples so far, with a fraction for one that only some pixels have."""
        return self.paths / math.prod(self._resolution)

    def allocate(self) -> Array[T]:
        """Its pixels, which take no memory until they are first needed. Raises `OutOfDeviceMemoryError`."""
        if self._pixels is None:
            self._pixels = self.kind.array.zeros(math.prod(self._resolution))
        return self._pixels

    def follow(self, change: Change) -> None:
        """Begin again if the change, which the resources have taken, outdates the image."""
        if self.kind.is_outdated_by(change):
            self.restart()

    def restart(self) -> None:
        resolution = self._resources.settings.resolution
        if resolution != self._resolution:
            self._pixels = None
        elif self.paths:
            self.pixels.fill_bytes(0)
        self.paths = 0
        self._resolution = resolution

    def step(self, samples: float = 1) -> None:
        """Trace one wave, of that many samples a pixel but no more than one."""
        with_fallback(self._resources, partial(self._trace_wave, samples), undo=self._drop_samples)

    def _drop_samples(self) -> None:
        self.pixels.fill_bytes(0)
        self.paths = 0

    def _trace_wave(self, samples: float) -> None:
        resources = self._resources
        settings = resources.settings
        if self.kind.at_pixel_centers:
            settings = replace(settings, antialias=False)
        pixels = self.pixels
        scene = resources.show_sample(None if self.kind.at_pixel_centers else int(self.progress))
        wave = resources.prepare_wave(self.paths, min(samples, 1))
        camera = upload_camera(scene.camera, settings, self.kind.lens)
        setup = resources.trace_setup(camera, settings)
        if self.kind.counts_tests:
            setup = resources.counting_tests(setup)
        self.kind.trace(resources.integrator, wave, setup, pixels)
        self.paths += wave.paths

    def fill(self) -> None:
        """Take all its samples."""
        while self.progress < self.kind.max_samples:
            self.step()
