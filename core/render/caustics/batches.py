"""Tracing the photon maps of some samples, into memory that stays within the budget."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from core.budget import sizes
from core.device import Array
from core.device.backend import driver
from core.device.language import u64, vec3
from core.errors import OutOfDeviceMemoryError
from core.integrator.caustics.photon_map import (
    SHRINKING,
    SLOTS_PER_PHOTON,
    Photon,
    PhotonMaps,
)
from core.integrator.caustics.photon_state import PhotonState, PhotonWork
from core.integrator.state.wave import Wave
from core.render.caustics.emission import LearntEmission
from core.render.resources import RenderResources
from core.settings import RenderSettings

# A wave of photons takes many launches, however small it is. So several maps are traced at once.
BATCH_PHOTONS = {"cuda": 2**20, "cpu": 2**16}
MAX_MEMORY_SHARE = 1 / 4  # Of the queues' room, for a batch of more than one map.
PHOTON_SEED = 0x85EBCA6B  # It keeps the photons' random numbers apart from those of the camera's paths.


@dataclass(frozen=True)
class PhotonPlan:
    """All that a sample's photon map depends on, beside the scene, the settings and its number."""

    emission: LearntEmission
    count: int  # A power of two, or 0 for no photons.
    side: float  # Of sample 0's finest cells on the screen, in heights of the image.
    per_gather: float  # The photons that MIS expects of a gather. With more, photons take larger lights.
    shrinks: bool = True  # Whether later samples have smaller ones.
    bounces: int = 0  # As in `TraceSetup`.
    variance: float = 0.0  # Relative, that they add to a typical sample.

    @staticmethod
    def without_photons() -> "PhotonPlan":
        return PhotonPlan(LearntEmission(), count=0, side=1.0, per_gather=1.0)


class PhotonBatches:
    """The device memory of the photon maps, which holds one batch at a time."""

    def __init__(self, resources: RenderResources) -> None:
        self._resources = resources
        self.free()

    def free(self) -> None:
        self._drop()
        self._photons_that_fit = math.inf

    def reserve(self, count: int, wanted: float) -> int:
        """Make room for up to that many maps of `count` photons, and return for how many.

        This may free the queues. If memory runs out, batches get smaller, as waves do. Raises
        `OutOfDeviceMemoryError` if not even one map fits.
        """
        resources = self._resources
        resources.reserve("casters", resources.plan.contents.casters)
        room = MAX_MEMORY_SHARE * resources.plan.paths * sizes.PATH / (sizes.MAPPED_PHOTON + sizes.PHOTON)
        while True:
            photons = min(BATCH_PHOTONS[driver().arch], room, self._photons_that_fit)
            maps = max(int(min(photons // count, wanted)), 1)
            in_flight = int(min(count * maps, max(photons, sizes.MIN_WAVE)))
            try:
                if count * maps > self._capacity:
                    self._allocate(count * maps, in_flight)
                return maps
            except OutOfDeviceMemoryError:
                self._drop()
                if resources.integrator.capacity > 1:
                    resources.queues.free()
                elif maps == 1 and in_flight <= sizes.MIN_WAVE:
                    raise
                else:
                    self._photons_that_fit = in_flight // 2

    def trace(self, plan: PhotonPlan, samples: range, settings: RenderSettings) -> PhotonMaps:
        """Give the maps of those samples, for which there must be room. They replace the last batch."""
        resources = self._resources
        camera = resources.scene.camera
        slots = SLOTS_PER_PHOTON * plan.count
        self._keys.part(0, slots * len(samples)).fill_bytes(0)
        self._weights.part(0, slots * len(samples)).fill_bytes(0)
        self._tickets.part(0, slots * len(samples)).fill_bytes(0xFF)
        maps = PhotonMaps(
            keys=self._keys,
            weights=self._weights,
            tickets=self._tickets,
            photons=self._photons,
            slots=slots,
            first_sample=samples.start,
            eye=vec3(*camera.eye),
            side_at_eye=plan.side * (camera.view_height or 0.0),
            side_per_distance=0.0 if camera.view_height else plan.side * 2 * math.atan(camera.half_height),
            shrinking=SHRINKING * plan.shrinks,
            photons_per_gather=plan.per_gather,
            seed=settings.seed ^ PHOTON_SEED,
        )

        # Trace as many whole maps in a wave as fit, or else a map in parts.
        casters = resources.device_scene.uploaded.casters
        work = PhotonWork(casters, plan.emission.on_device, plan.count, self._states, maps)
        setup = resources.trace_setup(resources.camera, replace(settings, compact=True))
        setup = replace(setup, bounces=plan.bounces)
        wanted = min(plan.count * len(samples), len(self._states))
        for wave in _waves(plan.count, samples, min(resources.prepare_queues(wanted), len(self._states))):
            wave = replace(wave, seed=maps.seed, sobol=settings.sampler == "sobol")
            resources.integrator.trace_photons(wave, setup, work)
        return maps

    def _allocate(self, photons: int, in_flight: int) -> None:
        self._drop()
        log = sizes.gather_log_bytes(self._resources.settings)
        self._resources.reserve("photons", photons * sizes.MAPPED_PHOTON + in_flight * sizes.PHOTON + log)
        slots = SLOTS_PER_PHOTON * photons
        self._keys = Array[int].empty(slots)
        self._weights = Array[u64].empty(slots)
        self._tickets = Array[u64].empty(slots)
        self._photons = Array[Photon].empty(slots)
        self._states = Array[PhotonState].empty(in_flight)
        self._capacity = photons

    def _drop(self) -> None:
        self._capacity = 0  # The photons of all maps together.
        self._keys = Array[int](0)
        self._weights = self._tickets = Array[u64](0)
        self._photons = Array[Photon](0)
        self._states = Array[PhotonState](0)
        self._resources.reserve("photons", 0)


def _waves(count: int, samples: range, capacity: int) -> Iterator[Wave]:
    """Cut maps of `count` photons into waves. Even maps of none have one, which compiles the stages."""
    photons = max(min(capacity, count), 1)
    maps = capacity // photons
    for sample in samples[::maps]:
        for first in range(0, max(count, 1), photons):
            yield replace(
                Wave.of_image(1, 1),
                first_sample=first,
                samples=min(photons, count - first),
                first_pixel=sample,
                pixels=min(maps, samples.stop - sample),
            )
