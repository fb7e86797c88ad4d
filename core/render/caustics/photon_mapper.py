"""The photon maps that the waves of the film gather from."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from core.integrator.caustics.gather_photons import NO_GATHERING, Gathering
from core.integrator.caustics.photon_map import PhotonMaps
from core.integrator.profiler import Profiler
from core.integrator.stage import SUMMARIES
from core.render.caustics.batches import PhotonBatches, PhotonPlan
from core.render.caustics.emission import LearntEmission
from core.render.caustics.pilot import PER_GATHER, cell_side, photon_count, run_pilot
from core.render.resources import RenderResources
from core.scene.change import Change
from core.settings import RenderSettings

SUMMARIES["photon_pilot"] = "A few tiny renders that plan an image's photons, before its first sample."
SUMMARIES["trace_photons"] = "Taking photons from the lights, through glass and off mirrors, into their maps."

UNPILOTED_PHOTONS_PER_PIXEL = 1 / 2


@dataclass(frozen=True)
class Batch:
    plan: PhotonPlan
    samples: range
    maps: PhotonMaps


class PhotonMapper:
    """The film's photon maps. A pilot plans them for each new image, and they are traced as needed."""

    def __init__(self, resources: RenderResources, profiler: Profiler) -> None:
        self.is_draft = False  # Whether the film's samples are right, but not those of a fresh render.
        self._is_hurried = False
        self._resources = resources
        self._profiler = profiler
        self._batches = PhotonBatches(resources)
        self._batch: Batch | None = None
        self._plan: PhotonPlan | None = None  # The film's.
        self._latest: PhotonPlan | None = None  # Of any view.
        self._per_pixel = 0.0  # Its photons.
        self._room = 1  # The most maps in a batch of the film's.
        self._uniform_emission = LearntEmission()

    @property
    def is_on(self) -> bool:
        return self.may_be_on and self._resources.settings.nee

    @property
    def may_be_on(self) -> bool:
        """Whether flipping next event estimation is all that it would take, so that kernels must be ready."""
        return self._resources.settings.caustics and self._resources.device_scene.uploaded.has_caustics

    @property
    def photons_per_sample(self) -> int:
        """The photons in one map of the film, or else of a changing view."""
        plan = self._plan or (self._batch.plan if self._batch else None)
        return plan.count if plan else 0

    @property
    def without_photons(self) -> Gathering | None:
        return NO_GATHERING if self.may_be_on else None

    @property
    def for_training(self) -> Gathering | None:
        """The gathering of training paths, which find no photons but have the film's MIS weights."""
        if not (self.is_on and self._plan and self._plan.count):
            return self.without_photons
        maps = replace(NO_GATHERING.maps, photons_per_gather=self._plan.per_gather)
        return replace(NO_GATHERING, maps=maps)

    @property
    def variance(self) -> float:
        """The variance that photons add to a typical sample of the film, relative to its brightness."""
        return self._plan.variance if self._plan and self._plan.count else 0.0

    def follow(self, change: Change) -> None:
        if change.restarts_image:
            self._plan = None
        if change.alters_look:
            self._batch = None
        if not self.is_on:
            self._latest = None
            self.free()
        if self._latest and not self._latest.count and self._resources.device_scene.uploaded.has_tiny_lights:
            self._latest = None  # A light that needs photons has come on since.
        if change.is_structural:
            # The curve over the casters is another. A changing view learns emission anew, with no pilot.
            self._latest = (
                replace(self._latest, emission=LearntEmission())
                if self._latest and self._latest.count
                else None
            )
            self.free()
            self._resources.reserve("casters", 0)

    def free(self) -> None:
        self._batch = None
        self._batches.free()
        self._profiler.forget_work_ahead()

    def compile(self) -> None:
        """Launch the stages of photons on an empty wave, and the kernel that emission learns with."""
        self._batch = None
        self._batches.reserve(1, 1)
        self._batches.trace(
            PhotonPlan.without_photons(), range(1), replace(self._resources.settings, depth=3)
        )
        LearntEmission().sites(self._resources.device_scene)

    def plan(self) -> None:
        if self.is_on and self._plan is None:
            self.is_draft = self._is_hurried and self._latest is not None
            self._plan = self.latest_plan() if self.is_draft else self._piloted()

    def prepare(self) -> float:
        """Plan the photons, and return the most samples that a wave may have. This may free the queues."""
        self.plan()
        if not (plan := self._plan_of_sample()):
            return math.inf
        if not (self._batch and self._batch.plan == plan):
            is_blurred = self._resources.scene.has_motion_blur  # Then each sample sees another scene.
            self._room = self.reserve(plan, 1 if is_blurred else self._resources.settings.spp)
        return self._room

    def plan_for_motion_blur(self) -> None:
        """Plan with the scene as the shutter opens, whichever sample comes first."""
        if self._plan is None:
            self._resources.show_sample(None, self.free)
            self.plan()
            self._plan = self._plan or PhotonPlan.without_photons()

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
        if not (plan := self._plan_of_sample()):
            return self.without_photons
        batch = self._batch
        if not (batch and samples[0] in batch.samples and samples[-1] in batch.samples):
            settings = self._resources.settings
            ahead = min(taken, self._room, settings.first_sample + settings.spp - samples.start)
            numbers = range(samples.start, max(samples.stop, samples.start + ahead))
            batch = self.trace(plan, numbers, settings)
        return replace(NO_GATHERING, maps=batch.maps, first_sample=samples.start, maps_in_turn=len(samples))

    # What a changing view shares with the film.

    def holds(self, batch: Batch) -> bool:
        """Whether a batch is still in memory, and still shows the scene."""
        return batch is self._batch

    def latest_plan(self, photons_per_pixel: tuple[float, float] = (0, math.inf)) -> PhotonPlan:
        """Give the plan of the last view that had one, for the present resolution and within those limits."""
        if self._latest is None:
            self._latest = self._plan = self._piloted()
        resolution = self._resources.settings.resolution
        pixels = math.prod(resolution)
        count = photon_count(float(np.clip(self._per_pixel, *photons_per_pixel)) * pixels, pixels)
        return replace(self._latest, count=count if self._latest.count else 0, side=cell_side(resolution))

    def adopt(self, emission: LearntEmission) -> None:
        """Take over what a changing view has learnt, for all but the film's own plan."""
        if self._latest:
            self._latest = replace(self._latest, emission=emission)

    def reserve(self, plan: PhotonPlan, wanted: int) -> int:
        """Drop the batch, and return how many maps the next may have. This may free the queues."""
        self._batch = None
        return self._batches.reserve(plan.count, wanted)

    def trace(self, plan: PhotonPlan, samples: range, settings: RenderSettings) -> Batch:
        self._batch = None
        with self._profiler.ahead("trace_photons", len(samples), plan.count):
            self._batch = Batch(plan, samples, self._batches.trace(plan, samples, settings))
        return self._batch

    def _plan_of_sample(self) -> PhotonPlan | None:
        """Give the plan for the scene that is on the device, or None if that needs no photons."""
        resources = self._resources
        if not (self.is_on and self._plan):
            return None
        if self._plan.count:
            return self._plan

        # A caster, or a light that no path finds, may have come since the shutter opened and the pilot ran.
        if not (resources.scene.has_motion_blur and resources.device_scene.uploaded.has_tiny_lights):
            return None
        resolution = resources.settings.resolution
        pixels = math.prod(resolution)
        count = photon_count(UNPILOTED_PHOTONS_PER_PIXEL * pixels, pixels)
        return PhotonPlan(self._uniform_emission, count, cell_side(resolution), PER_GATHER)

    def _piloted(self) -> PhotonPlan:
        self._batch = None
        self._profiler.forget_work_ahead()
        with self._profiler.ahead("photon_pilot", 1, 0):
            self._latest = run_pilot(self._resources, self._batches)
        self._per_pixel = self._latest.count / math.prod(self._resources.settings.resolution)
        return self._latest
