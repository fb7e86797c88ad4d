"""The stages that a changing view runs before and after the path tracing loop."""

from core.device import Array
from core.integrator.passes.cached_light import resolve_cache, train_cache
from core.integrator.passes.catching import Catching, compose_frame, write_caught
from core.integrator.passes.first_hits import FrameTarget, write_frame
from core.integrator.passes.light_tracing import LampSampling, sample_lamps, splat_lamps
from core.integrator.scheduler import QueueScheduler, Scheduler
from core.integrator.stages.connect import connect
from core.integrator.state.path_state import PathContribution
from core.integrator.state.wave import Wave
from core.realtime.radiance_cache import RadianceCache, training_vertices
from core.realtime.splats import Splats
from core.shading.camera.camera import DeviceCamera


def trace_lamps(scheduler: QueueScheduler, camera: DeviceCamera, lamps: LampSampling, splats: Splats) -> None:
    """Light tracing: take a wave of light samples straight to the camera."""
    run = scheduler.run
    work = scheduler.work(bounce=0)
    shadow_rays = work.queues.shadow_rays
    run(sample_lamps, shadow_rays, camera, lamps, splats, work.context)
    run(connect, scheduler.tracer, shadow_rays, work.context.state, work.query)
    run(splat_lamps, shadow_rays, camera, splats, work.context)


def update_cache(
    scheduler: Scheduler, contributions: Array[PathContribution], wave: Wave, cache: RadianceCache
) -> None:
    """Train the radiance cache with the paths that did not end in it."""
    scheduler.run(train_cache, contributions, wave, cache, training_vertices(wave.paths))
    if wave.ends_a_sample:
        scheduler.run(resolve_cache, cache.cells)


def finish_frame(
    scheduler: Scheduler,
    contributions: Array[PathContribution],
    wave: Wave,
    target: FrameTarget,
    catching: Catching | None,
) -> None:
    """Write the finished paths to their frame, as `accumulate` adds them to a film."""
    scheduler.run(write_frame, contributions, wave, target.frame)
    if catching:
        scheduler.run(write_caught, contributions, wave, target.caught, catching)
        if wave.ends_a_sample:
            scheduler.run(compose_frame, target.frame, target.caught)
