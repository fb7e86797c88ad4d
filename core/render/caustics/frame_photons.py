"""The photon maps of a changing view, which has one sample a pixel, and must be quick."""

import math
from dataclasses import replace

import numpy as np

from core.device import Array
from core.integrator.caustics.gather_photons import NO_LOG, Gather, Gathering
from core.render.caustics.emission import LearntEmission, by_stratum
from core.render.caustics.photon_mapper import Batch, PhotonMapper
from core.render.resources import RenderResources
from core.scene.arrays import Floats

FRAMES_PER_MAP = 4  # While only the camera moves.
PHOTONS_PER_PIXEL = 1 / 8, 1 / 2  # The fewest and the most.
JITTER = 2.0  # As in `Gathering`.
BOUNCES = 6  # Through a goblet, and onto the table.
FRAMES_PER_UPDATE = 4  # Of the emission distribution.
LOGGED_PIXELS = 2**14
LEARNING_RATE = 0.3


class FramePhotons:
    """For each frame call `next_map`, and then `learn` while the device is busy with the frame."""

    def __init__(self, resources: RenderResources, mapper: PhotonMapper) -> None:
        self._resources = resources
        self._mapper = mapper
        self._batch: Batch | None = None
        self._used = 0  # The frames that have used it.
        self._frames = 0
        # The last frame's gathers, with the emission distribution that it had.
        self._log: tuple[LearntEmission, Array[Gather]] | None = None
        # That one, with the variance and the site of each of its strata, until `learn` has used them.
        self._feedback: tuple[LearntEmission, Floats, Floats] | None = None

    def forget(self) -> None:
        self._batch = self._log = self._feedback = None

    def next_map(self, seed: int, is_still: bool) -> Gathering | None:
        """Give a frame's map, which serves several only in a still scene. This may free the queues."""
        mapper = self._mapper
        plan = mapper.latest_plan(PHOTONS_PER_PIXEL) if mapper.is_on else None
        if not (plan and plan.count):
            self.forget()
            return mapper.without_photons
        self._read_log(plan.emission)

        if not (self._batch and mapper.holds(self._batch) and is_still and self._used < FRAMES_PER_MAP):
            self._batch = None
            plan = replace(plan, bounces=BOUNCES)
            mapper.reserve(plan, 1)
            self._batch = mapper.trace(plan, range(1), replace(self._resources.settings, seed=seed))
            self._used = 0
        self._used += 1
        self._frames += 1

        pixels = math.prod(self._resources.settings.resolution)
        stride = -(-pixels // LOGGED_PIXELS) | 1  # An odd one meets every row of a strip.
        log = NO_LOG
        if self._frames % FRAMES_PER_UPDATE == 1:
            log = Array[Gather].zeros(pixels // stride + 1)
            self._log = self._batch.plan.emission, log
        return Gathering(
            self._batch.maps, first_sample=0, maps_in_turn=1, log=log, log_stride=stride, jitter=JITTER
        )

    def learn(self) -> None:
        """Update the emission distribution, in a millisecond or two. It never waits for the device."""
        if self._feedback:
            emission, variances, sites = self._feedback
            self._mapper.adopt(emission.towards(variances, sites, LEARNING_RATE))
        self._feedback = None

    def _read_log(self, latest: LearntEmission) -> None:
        if self._log and self._log[0] is latest:
            gathers = self._log[1].to_numpy()
            noise = np.nan_to_num(gathers["noise"].astype(float), posinf=0)
            if noise.any():
                sites = latest.sites(self._resources.device_scene)
                self._feedback = latest, by_stratum(gathers["stratum"], noise**2), sites
        self._log = None
