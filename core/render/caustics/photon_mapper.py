"""The photon maps that the waves of the film, or the frames of a changing view, gather from."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from core.device import Array
from core.integrator.caustics.gather_photons import NO_GATHERING, NO_LOG, Gather, Gathering
from core.integrator.caustics.photon_map import PhotonMaps
from core.integrator.caustics.photon_state import STRATA
from core.integrator.profiler import Profiler
from core.integrator.stage import SUMMARIES
from core.render.caustics.aim import LearntAim, by_stratum
from core.render.caustics.batches import PhotonBatches, PhotonPlan
from core.render.caustics.pilot import cell_side, photon_count, run_pilot
from core.render.resources import RenderResources
from core.scene.change import Change
from core.settings import RenderSettings

# A changing view has one sample to a pixel, and must be quick.
FRAMES_PER_BATCH = 4
FRAME_PHOTONS_PER_PIXEL = 1 / 32, 1 / 8  # The fewest and the most.
FRAME_CELL_SCALE = 1.5
FRAME_PHOTON_DEPTH = 8
FRAME_LOG_PATHS = 2**14
FRAME_LEARNING_RATE = 0.3

SUMMARIES["photon_pilot"] = "A few tiny renders that plan an image's photons, before its first sample."
SUMMARIES["trace_photons"] = "Taking photons from the lights, through glass and off mirrors, into their maps."


@dataclass(frozen=True)
class _Batch:
    plan: PhotonPlan
    samples: range
    maps: PhotonMaps


class PhotonMapper:
    """It plans with a pilot whenever the image has begun again, and traces maps as they are needed."""

    def __init__(self, resources: RenderResources, profiler: Profiler) -> None:
        self.is_draft = False  # Whether the film's samples are right, but not those of a fresh render.
        self._is_hurried = False
        self._resources = resources
        self._profiler = profiler
        self._batches = PhotonBatches(resources)
        self._batch: _Batch | None = None
        self._plan: PhotonPlan | None = None  # The film's.
        self._latest: PhotonPlan | None = None  # Of any view.
        self._per_pixel = 0.0  # Its photons.
        self._room = 1  # The most maps in a batch of the film's.
        self._frames = 0  # That have used the batch.
        self._frame_plan: PhotonPlan | None = None
        self._frame_log = NO_LOG

    @property
    def is_on(self) -> bool:
        return self.may_be_on and self._resources.settings.nee

    @property
    def may_be_on(self) -> bool:
        """Whether flipping next event estimation is all that it would take, so that kernels must be ready."""
        return self._resources.settings.caustics and self._resources.device_scene.uploaded.has_caustics

    @property
    def photons_per_sample(self) -> int:
        """Those of the film, or else of a changing view."""
        plan = self._plan or (self._batch.plan if self._batch else None)
        return plan.count if plan else 0

    @property
    def _without_photons(self) -> Gathering | None:
        return NO_GATHERING if self.may_be_on else None

    def follow(self, change: Change) -> None:
        if change.restarts_image:
            self._plan = None
        if change.alters_look:
            self._batch = None
        if change.is_structural or not self.is_on:
            self._latest = None
            self.free()
        if change.is_structural:
            self._resources.reserve("casters", 0)

    def free(self) -> None:
        self._batch = None
        self._batches.free()
        self._profiler.forget_work_ahead()

    def compile(self) -> None:
        """Launch the stages of photons on an empty wave, and the kernel that the aim learns with."""
        self._batch = None
        self._batches.reserve(1, 1)
        self._batches.trace(
            PhotonPlan(LearntAim(), 0, 1.0, 1.0), range(1), replace(self._resources.settings, depth=3)
        )
        LearntAim().towards(np.ones(STRATA), 1.0, self._resources.device_scene)

    # The film.

    def prepare(self) -> float:
        """Plan the photons, and return the most samples that a wave may have. This may free the queues."""
        if not self.is_on:
            return math.inf
        if self._plan is None:
            self.is_draft = self._is_hurried and self._latest is not None
            earlier = self._latest if self.is_draft else None
            self._plan = self._resized(earlier, self._per_pixel) if earlier else self._piloted()
        if not self._plan.count:
            return math.inf
        if not (self._batch and self._batch.plan is self._plan):
            self._batch = None
            self._room = self._batches.reserve(self._plan.count, self._resources.settings.spp)
        return self._room

    @contextmanager
    def hurried(self) -> Iterator[None]:
        """An image that begins in this block takes an earlier view's plan, and so is a draft."""
        self._is_hurried = True
        try:
            yield
        finally:
            self._is_hurried = False

    def end_draft(self) -> None:
        if self.is_draft:
            self._plan = None
        self.is_draft = False

    def for_samples(self, samples: range, taken: int) -> Gathering | None:
        """Give the maps of a wave's samples, after `prepare`. At most as many as are `taken` come ahead."""
        if not (self.is_on and self._plan and self._plan.count):
            return self._without_photons
        batch = self._batch
        if not (batch and samples[0] in batch.samples and samples[-1] in batch.samples):
            settings = self._resources.settings
            ahead = min(taken, self._room, settings.first_sample + settings.spp - samples.start)
            numbers = range(samples.start, max(samples.stop, samples.start + ahead))
            batch = self._trace(self._plan, numbers, settings)
        return Gathering(batch.maps, samples.start, len(samples), NO_LOG, 1)

    # A changing view.

    def for_frame(self, seed: int, is_still: bool) -> Gathering | None:
        """Give the map of the next frame. This may free the queues. A still scene has several at once."""
        if not self.is_on:
            return self._without_photons
        if self._latest is None:
            self._latest = self._plan = self._piloted()
        if not self._latest.count:
            return NO_GATHERING
        batch = self._batch
        if batch and batch.plan is self._frame_plan and self._frames < len(batch.samples):
            self._frames += 1
            return Gathering(batch.maps, self._frames - 1, 1, NO_LOG, 1)

        # Learn from the first frame of the last batch.
        if self._frame_log.address:
            gathers = self._frame_log.to_numpy()
            variances = by_stratum(
                gathers["stratum"], np.nan_to_num(gathers["noise"].astype(float), posinf=0) ** 2
            )
            aim = self._latest.aim.towards(variances, FRAME_LEARNING_RATE, self._resources.device_scene)
            self._latest = replace(self._latest, aim=aim)

        # Trace the next.
        settings = self._resources.settings
        plan = self._resized(self._latest, float(np.clip(self._per_pixel, *FRAME_PHOTONS_PER_PIXEL)))
        plan = self._frame_plan = replace(plan, side=FRAME_CELL_SCALE * plan.side, shrinks=False)
        self._batch = None
        numbers = range(self._batches.reserve(plan.count, FRAMES_PER_BATCH if is_still else 1))
        depth = min(settings.depth, FRAME_PHOTON_DEPTH)
        shallow = replace(settings, seed=seed, depth=depth, glass_depth=min(settings.glass_depth, depth // 2))
        batch = self._trace(plan, numbers, shallow)
        self._frames = 1

        pixels = math.prod(settings.resolution)
        stride = -(-pixels // FRAME_LOG_PATHS) | 1  # An odd one meets every row of a strip.
        self._frame_log = Array[Gather].zeros(pixels // stride + 1)
        return Gathering(batch.maps, 0, 1, self._frame_log, stride)

    def _trace(self, plan: PhotonPlan, samples: range, settings: RenderSettings) -> _Batch:
        self._batch = None
        with self._profiler.ahead("trace_photons", len(samples), plan.count):
            self._batch = _Batch(plan, samples, self._batches.trace(plan, samples, settings))
        return self._batch

    def _piloted(self) -> PhotonPlan:
        self._batch = None
        self._frame_log = NO_LOG
        self._profiler.forget_work_ahead()
        with self._profiler.ahead("photon_pilot", 1, 0):
            self._latest = run_pilot(self._resources, self._batches)
        self._per_pixel = self._latest.count / math.prod(self._resources.settings.resolution)
        return self._latest

    def _resized(self, plan: PhotonPlan, per_pixel: float) -> PhotonPlan:
        """Fit the plan of an earlier view to the present resolution."""
        resolution = self._resources.settings.resolution
        pixels = math.prod(resolution)
        count = photon_count(per_pixel * pixels, pixels) if plan.count else 0
        return replace(plan, count=count, side=cell_side(resolution))
