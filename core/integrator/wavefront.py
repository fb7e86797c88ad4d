"""The path tracing loop. The order of the stages, their queues and their conditions stand here alone.

Each `run` is one parallel loop over a queue. The host only launches them, and seldom waits in between: only
to see whether a deep wave has any paths left.

A plain scene runs only `generate`, `extend`, `shade_surface`, `shade_emission`, `connect` and `accumulate`.
Read those first: every other stage waits for a feature of the scene, an option, or one of the passes.
"""

from core.film.film import Film
from core.integrator.caustics.gather_photons import gather_photons
from core.integrator.megakernel import run_megakernel
from core.integrator.options import Options
from core.integrator.passes.cached_light import end_in_cache
from core.integrator.passes.catching import accumulate_caught, find_catchers
from core.integrator.passes.changing_view import finish_frame, update_cache
from core.integrator.passes.first_hits import record_first_hits
from core.integrator.passes.gbuffer import write_gbuffer
from core.integrator.passes.training import log_radiance, train_field
from core.integrator.passes.traversal_stats import count_path_tests, count_shadow_tests
from core.integrator.scheduler import BounceWork, QueueScheduler, Scheduler
from core.integrator.sorting import sort_by_material, sort_by_ray
from core.integrator.stages.accumulate import accumulate
from core.integrator.stages.connect import connect
from core.integrator.stages.extend import extend
from core.integrator.stages.generate import FilmSampling, generate
from core.integrator.stages.shade_emission import shade_emission
from core.integrator.stages.shade_surface import shade_surface
from core.integrator.stages.vignette import vignette
from core.integrator.state.queues import PathQueue
from core.integrator.subsurface.exit import subsurface_exit
from core.integrator.subsurface.random_walk import subsurface_random_walk
from core.integrator.transmission.find_holes import find_holes
from core.integrator.transmission.resolve_coincident import resolve_coincident
from core.integrator.transmission.shadow_transmittance import shadow_transmittance
from core.integrator.volume.choose_lamp import choose_lamp
from core.integrator.volume.init_volume_stack import init_volume_stack
from core.integrator.volume.sample_distance import sample_distance
from core.integrator.volume.shade_volume import shade_volume
from core.shading.camera.camera import DeviceCamera


def trace_wave(scheduler: QueueScheduler, options: Options, camera: DeviceCamera, film: Film | None) -> None:
    """Take every path of a wave from the camera to the film."""
    run, settings, features = scheduler.run, scheduler.settings, options.features
    first = scheduler.work(bounce=0)
    paths, state, wave = first.queues.paths, first.context.state, first.context.wave

    # Start a path at the camera for each sample, in whatever media and glass are there.
    sampling = FilmSampling.of(settings.antialias, options.jitter)
    run(generate, paths, state, wave, camera, sampling)
    starts_in_glass = features.tracks_interior and first.context.world.media.eye_may_be_in_glass
    if features.media or starts_in_glass:
        run(init_volume_stack, paths, scheduler.buffers.at_eye, first.context, first.query.without_culling())

    # The two path queues take turns: one bounce's `next_paths` are the next one's `paths`.
    for bounce, span in scheduler.bounces():
        if options.is_inlined(bounce):
            run_megakernel(scheduler, options, range(bounce, bounce + span), trace_bounce)
        else:
            trace_bounce(scheduler, options, scheduler.work(bounce))

    # Learn from the finished paths, for the samples to come.
    if options.frame and options.frame.cache.is_on:
        update_cache(scheduler, state.contributions, wave, options.frame.cache)
    if options.training:
        run(train_field, state.contributions, wave, options.guide.field, options.training)

    # Add them to the film, or write them to the frame of a changing view.
    if camera.real.is_for_matte:
        run(vignette, state.contributions, wave, camera, sampling)
    if film:
        if options.catching:
            run(accumulate_caught, state.contributions, wave, film.sums, settings.spp, options.catching)
        run(accumulate, state.contributions, wave, film.sums, settings.spp)
    if options.frame:
        finish_frame(scheduler, state.contributions, wave, options.frame, options.catching)


def trace_bounce(scheduler: Scheduler, options: Options, work: BounceWork) -> None:
    """Extend each path by one ray, and shade where it ends. A megakernel is this function, compiled."""
    run, tracer, features = scheduler.run, scheduler.tracer, options.features
    paths, hits, next_paths, light_hits, shadow_rays, walks = work.queues
    context, query, passes = work.context, work.query, work.passes

    # Find the closest hit of each path's ray.
    if options.sort and options.sort.key == "ray" and not work.from_camera:
        paths = run(sort_by_ray, paths, query.without_culling(), options.sort.sorter)
    run(extend, tracer, paths, hits, query)
    if passes.test_counters:
        run(count_path_tests, paths, query, passes.test_counters)

    # Find the path's vertex, which may be elsewhere than at that hit.
    if features.subsurface and not work.from_camera:
        run(subsurface_random_walk, paths, hits, walks, context, query.without_culling())
        run(subsurface_exit, paths, hits, context, query.without_culling())
    if features.media and work.may_choose_lamps and not passes.gbuffer:
        run(choose_lamp, paths, hits, context, query)
    resolve_hits(scheduler, options, paths, work)

    # Record what is there. A G-buffer computes no light, and so needs no more.
    if passes.gbuffer:
        run(write_gbuffer, paths, hits, next_paths, context, passes.gbuffer)
        return
    if passes.catching:
        run(find_catchers, paths, hits, context, passes.catching)

    # Add the light that is stored there: in a radiance cache, which ends the path, and in a photon map.
    if passes.cache:
        run(end_in_cache, paths, hits, context, passes.cache)
    if options.gathering:
        run(gather_photons, paths, hits, context, options.gathering)

    # Sample a light and a new direction there. The paths that survive are appended to `next_paths`.
    if options.sort and options.sort.key == "material":
        paths = run(sort_by_material, paths, hits, context.world, options.sort.sorter)
    run(shade_surface, paths, hits, next_paths, light_hits, shadow_rays, context, options.guide)
    if features.media:
        run(shade_volume, paths, hits, next_paths, shadow_rays, context, options.guide)

    # Add the light that the rays have hit, with the MIS weight of BSDF sampling.
    run(shade_emission, light_hits, paths, hits, context)
    if passes.first_hits:
        run(record_first_hits, paths, hits, context, passes.first_hits)

    # Add the sampled lights that are not occluded. Their radiance holds the MIS weight of light sampling.
    # Training tells this light from the rest by logging each path's sum before and after.
    contributions = context.state.contributions
    if passes.training_log:
        run(log_radiance, paths, contributions, passes.training_log, context.bounce.index, False)
    if options.nee and not work.is_last:
        shadow_query = query.for_shadow_rays()
        with scheduler.overlapping_next_bounce():
            run(connect, tracer, shadow_rays, context.state, shadow_query)
            if passes.test_counters:
                run(count_shadow_tests, shadow_rays, shadow_query, passes.test_counters)
            if features.attenuates_shadow_rays:
                run(shadow_transmittance, shadow_rays, context, shadow_query)
    if passes.training_log:
        run(log_radiance, paths, contributions, passes.training_log, context.bounce.index, True)


def resolve_hits(scheduler: Scheduler, options: Options, paths: PathQueue, work: BounceWork) -> None:
    """Replace a ray's hit by a hole in its glass, a collision in a medium, or a coincident surface."""
    run, features = scheduler.run, options.features
    hits, context, query = work.queues.hits, work.context, work.query
    if features.tracks_interior and features.alpha_tested:
        run(find_holes, paths, hits, context, query)
    if features.media:
        run(sample_distance, paths, hits, context, query, options.guide.field)
    if features.tracks_interior:
        run(resolve_coincident, paths, hits, context, query)
