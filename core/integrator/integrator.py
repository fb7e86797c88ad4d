"""The integrator as the renderer sees it: queues of some capacity, and waves to trace through them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from core.device import Array
from core.device.backend import driver
from core.film.film import Film
from core.film.gbuffer import GBufferPixel
from core.integrator.caustics.gather_photons import Gathering
from core.integrator.caustics.photon_state import PhotonWork
from core.integrator.caustics.trace_photons import trace_photons
from core.integrator.estimator.guide import NO_GUIDE, Guide
from core.integrator.options import Options, Sort
from core.integrator.passes.catching import Catching, keep_bare
from core.integrator.passes.changing_view import trace_lamps
from core.integrator.passes.first_hits import GBUFFER_BOUNCES, FrameTarget
from core.integrator.passes.gbuffer import GBufferParams, GBufferTarget
from core.integrator.passes.light_tracing import LampSampling
from core.integrator.passes.training import Training
from core.integrator.passes.traversal_stats import TraversalStats
from core.integrator.profiler import Profiler
from core.integrator.scheduler import QueueScheduler
from core.integrator.state.buffers import ALL_NEEDS, Buffers
from core.integrator.state.wave import Wave
from core.integrator.tracing.tracer import Tracer
from core.integrator.wavefront import trace_wave
from core.realtime.splats import Splats
from core.scene.arrays import Floats
from core.scene.features import SceneFeatures
from core.settings import RenderSettings
from core.shading.camera.camera import DeviceCamera
from core.shading.catchers import Catchers
from core.shading.world import World

BOUNDARY_BOUNCES = 17  # Into and out of eight media.


@dataclass(frozen=True)
class TraceSetup:
    """All that decides what a wave's paths find."""

    world: World
    tracer: Tracer
    camera: DeviceCamera
    settings: RenderSettings
    gathering: Gathering | None = None  # Without photon maps, paths find what caustics they can.
    guide: Guide = NO_GUIDE
    bounces: int = 0  # To trace without waiting to see whether any paths are left, or 0 to trace them all.
    catchers: Catchers | None = None


class Integrator:
    """Traces waves of up to `capacity` paths. `needs` names the optional buffers that it has."""

    def __init__(self, capacity: int, needs: frozenset[str] = ALL_NEEDS) -> None:
        self.capacity = capacity
        self.needs = needs
        self._buffers = Buffers(capacity, needs)

    def trace(
        self,
        wave: Wave,
        setup: TraceSetup,
        target: Film | FrameTarget | Training | None,
        profiler: Profiler,
        stats: TraversalStats | None = None,
        meanwhile: Callable[[], None] | None = None,
    ) -> tuple[list[int], list[int]]:
        """Trace a wave into `target`, and wait. Returns the live paths and shadow rays of each bounce.

        The host calls `meanwhile` once all is launched, while the device is still busy.
        """
        settings = setup.settings
        options = Options(
            setup.world.features,
            nee=settings.nee,
            sort=Sort(settings.sort_key, self._buffers.sorter) if settings.sort else None,
            # Counting tests is a launch between two stages, so it needs them apart.
            is_megakernel=settings.scheduler == "megakernel" and setup.tracer.can_inline and not stats,
            test_counters=stats.counters if stats else None,
            frame=target if isinstance(target, FrameTarget) else None,
            gathering=setup.gathering,
            guide=setup.guide,
            training=target if isinstance(target, Training) else None,
            bounces=setup.bounces,
            jitter=target.frame.jitter if isinstance(target, FrameTarget) else None,
        )
        if setup.catchers and isinstance(target, Film | FrameTarget):
            options = replace(options, catching=self._trace_bare(wave, setup, setup.catchers, options))
        bounces = self._run(wave, setup, options, target if isinstance(target, Film) else None, profiler)
        profiler.end_of_launches()
        if meanwhile:
            meanwhile()
        counted = bounces + bool(setup.bounces)  # The last then has the paths that were cut off.
        counts = self._buffers.counts(counted, settings.depth)
        profiler.finish_wave(wave, *counts, stats.totals() if stats and profiler.is_on else None)
        return counts

    def trace_lamps(self, wave: Wave, setup: TraceSetup, lamps: LampSampling, splats: Splats) -> None:
        """Splat the emitters that a wave of light samples finds in view. This does not wait for it."""
        scheduler = self._scheduler(wave, setup, Options(setup.world.features), Profiler(False))
        trace_lamps(scheduler, setup.camera, lamps, splats)

    def trace_photons(self, wave: Wave, setup: TraceSetup, photons: PhotonWork) -> None:
        """Add a wave of photons to their maps. This does not wait for the last of them."""
        options = Options(setup.world.features, photons=photons, bounces=setup.bounces)
        trace_photons(self._scheduler(wave, setup, options, Profiler(False)), options, photons)

    def radiances(self, wave: Wave) -> Floats:
        """Download what each path of the last wave has found."""
        return np.asarray(self._buffers.state(False).contributions.part(0, wave.paths).to_numpy()["radiance"])

    def trace_gbuffer(
        self, wave: Wave, setup: TraceSetup, pixels: Array[GBufferPixel], target: GBufferTarget
    ) -> None:
        """Add a wave of one sample to a G-buffer, and wait for it."""
        has_media = setup.world.features.media
        is_auxiliary = target == "auxiliary"
        skips_boundaries = target == "surfaces" and has_media
        depth = GBUFFER_BOUNCES if is_auxiliary else BOUNDARY_BOUNCES if skips_boundaries else 1
        params = GBufferParams(pixels, setup.camera.eye, setup.camera.basis.z, is_auxiliary, skips_boundaries)
        # Of the optional stages, only a medium's can change what the G-buffer shows.
        options = Options(SceneFeatures(media=has_media and is_auxiliary), gbuffer=params)
        setup = replace(setup, settings=replace(setup.settings, depth=depth, caustics=False))
        self._run(wave, setup, options, None, Profiler(False))
        driver().synchronize()

    def _trace_bare(self, wave: Wave, setup: TraceSetup, catchers: Catchers, full: Options) -> Catching:
        """Trace the wave with only the shadow catchers and the lights, and keep what each path finds."""
        options = replace(
            full, sort=None, test_counters=None, frame=None, gathering=None, is_megakernel=False
        )
        bare = replace(setup, world=replace(setup.world, materials=catchers.bare_materials))
        self._run(wave, bare, options, None, Profiler(False))
        catching = Catching(catchers.flags, self._buffers.bare)
        keep_bare.launch(self._buffers.state(False).contributions, wave, catching)
        return catching

    def _run(
        self, wave: Wave, setup: TraceSetup, options: Options, film: Film | None, profiler: Profiler
    ) -> int:
        """Launch the loop, and return the number of its bounces."""
        scheduler = self._scheduler(wave, setup, options, profiler)
        try:
            trace_wave(scheduler, options, setup.camera, film)
        finally:
            scheduler.join()
        return scheduler.bounces_traced

    def _scheduler(
        self, wave: Wave, setup: TraceSetup, options: Options, profiler: Profiler
    ) -> QueueScheduler:
        return QueueScheduler(
            self._buffers, wave, setup.world, setup.tracer, setup.settings, options, profiler
        )
