"""The path tracing loop. The order of the stages, their queues and their conditions stand here alone.

Each `run` is one parallel loop over a queue. The host only launches them, and seldom waits in between: only
to see whether a deep wave has any paths left.
"""

from core.device.language import vec2
from core.film.film import Film
from core.guiding.log import LOGGED_BOUNCES
from core.integrator.caustics.emit_photons import emit_photons, power_photons, submerge_photons
from core.integrator.caustics.gather_photons import NO_GATHERING, gather_photons
from core.integrator.caustics.photon_state import PhotonWork
from core.integrator.caustics.scatter_photons import scatter_photons, store_photons
from core.integrator.megakernel import Span, megakernel
from core.integrator.passes.cached_light import end_in_cache, resolve_cache, train_cache
from core.integrator.passes.catching import accumulate_caught, compose_frame, find_catchers, write_caught
from core.integrator.passes.first_hits import GUIDE_BOUNCES, record_first_hits, write_frame
from core.integrator.passes.gbuffer import write_gbuffer
from core.integrator.passes.light_tracing import LampSampling, sample_lamps, splat_lamps
from core.integrator.passes.training import log_radiance, train_field
from core.integrator.passes.traversal_stats import count_path_tests, count_shadow_tests
from core.integrator.scheduler import BounceWork, Options, QueueScheduler, Scheduler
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
from core.realtime.radiance_cache import CACHE_BOUNCES, training_vertices
from core.realtime.splats import Splats
from core.shading.camera.camera import DeviceCamera


def trace_wave(scheduler: QueueScheduler, options: Options, camera: DeviceCamera, film: Film | None) -> None:
    """Take every path of a wave from the camera to the film."""
    run, settings = scheduler.run, scheduler.settings
    first = scheduler.work(bounce=0)
    paths, state, wave = first.queues.paths, first.context.state, first.context.wave

    sampling = FilmSampling(settings.antialias, vec2(0.5), False)
    if options.jitter is not None:
        sampling = FilmSampling(False, options.jitter, True)
    run(generate, paths, state, wave, camera, sampling)
    starts_in_glass = options.features.tracks_interior and first.context.world.media.eye_may_be_in_glass
    if options.features.media or starts_in_glass:
        run(init_volume_stack, paths, scheduler.buffers.at_eye, first.context, first.query.without_culling())

    # The two path queues take turns: one bounce's `next_paths` are the next one's `paths`.
    for bounce, span in scheduler.bounces():
        work = scheduler.work(bounce)
        if options.is_inlined(bounce):
            survivors = scheduler.work(bounce + span).queues.paths
            gathering = options.gathering or NO_GATHERING
            counters = scheduler.buffers.counters
            bounces = Span(span, counters, options.guide, gathering, bool(options.gathering), trace_bounce)
            run(megakernel, work.queues.paths, survivors, work.context, work.query, bounces)
        else:
            trace_bounce(scheduler, options, work)

    # The paths that went on to their own ends teach the radiance cache, for the frames to come.
    if options.frame and options.frame.cache.is_on:
        cache = options.frame.cache
        run(train_cache, state.contributions, wave, cache, training_vertices(wave.paths))
        if wave.ends_a_sample:
            run(resolve_cache, cache.cells)

    # Training paths teach the guiding field, for the samples to come.
    if options.training:
        run(train_field, state.contributions, wave, options.guide.field, options.training)

    if camera.real.is_for_matte:
        run(vignette, state.contributions, wave, camera, sampling)
    if film:
        if options.catching:
            run(accumulate_caught, state.contributions, wave, film.sums, settings.spp, options.catching)
        run(accumulate, state.contributions, wave, film.sums, settings.spp)
    if options.frame:
        run(write_frame, state.contributions, wave, options.frame.frame)
        if options.catching:
            run(write_caught, state.contributions, wave, options.frame.caught, options.catching)
            if wave.ends_a_sample:
                run(compose_frame, options.frame.frame, options.frame.caught)


def trace_bounce(scheduler: Scheduler, options: Options, work: BounceWork) -> None:
    """Extend each path by one ray, and shade where it ends. A megakernel is this function, compiled."""
    run, tracer, features = scheduler.run, scheduler.tracer, options.features
    paths, hits, next_paths, light_hits, shadow_rays, walks = work.queues
    context, query = work.context, work.query

    # Find the closest hit of each path's ray.
    if options.sort and options.sort.key == "ray" and not work.from_camera:
        paths = run(sort_by_ray, paths, query, options.sort.sorter)
    run(extend, tracer, paths, hits, query)
    if options.test_counters:
        run(count_path_tests, paths, query, options.test_counters)

    # Find where the path really scatters, which may be elsewhere than at that hit.
    if features.subsurface and not work.from_camera:
        run(subsurface_random_walk, paths, hits, walks, context, query)
        run(subsurface_exit, paths, hits, context, query)
    if features.media and work.may_aim_at_lamps and not options.gbuffer:
        run(choose_lamp, paths, hits, context, query)
    _find_vertices(scheduler, options, paths, work)

    # A G-buffer pass records that place, and computes no light.
    if options.gbuffer:
        run(write_gbuffer, paths, hits, next_paths, context, options.gbuffer)
        return

    # Note which paths start on a shadow catcher.
    if options.catching and options.may_see_catchers(context.bounce.index):
        run(find_catchers, paths, hits, context, options.catching)

    # In a changing view, most paths that have scattered diffusely end here, with light from a radiance cache.
    if options.frame and options.frame.cache.is_on and context.bounce.index in CACHE_BOUNCES:
        run(end_in_cache, paths, hits, context, options.frame)

    # Add the caustics that photons have left there.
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

    # A changing view also notes what its paths hit first, to denoise and to reproject with.
    if options.frame and context.bounce.index < GUIDE_BOUNCES:
        run(record_first_hits, paths, hits, context, options.frame)

    # A training path tells its light sample's radiance from the rest by noting its sum before and after.
    is_logged = options.training and context.bounce.index < LOGGED_BOUNCES
    if is_logged:
        run(log_radiance, paths, context.state.contributions, options.guide.log, context.bounce.index, False)

    # Add the sampled lights that are not occluded. Their radiance holds the MIS weight of light sampling.
    if options.nee and not work.is_last:
        shadow_query = query.for_shadow_rays()
        with scheduler.overlapping_next_bounce():
            run(connect, tracer, shadow_rays, context.state, shadow_query)
            if options.test_counters:
                run(count_shadow_tests, shadow_rays, shadow_query, options.test_counters)
            if features.attenuates_shadow_rays:
                run(shadow_transmittance, shadow_rays, context, shadow_query)
    if is_logged:
        run(log_radiance, paths, context.state.contributions, options.guide.log, context.bounce.index, True)


def trace_photons(scheduler: QueueScheduler, options: Options, photons: PhotonWork) -> None:
    """Take every photon of a wave from its light, through glass and off mirrors, into its sample's map."""
    run, tracer, features = scheduler.run, scheduler.tracer, options.features

    # Start photons on the casters. A shadow ray gives each the power of the light that it has sampled.
    first = scheduler.work(bounce=0)
    paths, shadow_rays, context = first.queues.paths, first.queues.shadow_rays, first.context
    run(emit_photons, paths, shadow_rays, photons, context)
    starts_in_glass = features.tracks_interior and context.world.media.lamp_may_be_in_glass
    if features.media or starts_in_glass:
        run(init_volume_stack, paths, scheduler.buffers.at_eye, context, first.query)
        run(submerge_photons, shadow_rays, context)
    run(connect, tracer, shadow_rays, context.state, first.query.for_shadow_rays())
    if features.attenuates_shadow_rays:
        run(shadow_transmittance, shadow_rays, context, first.query.for_shadow_rays())
    run(power_photons, shadow_rays, photons, context)

    for bounce, _ in scheduler.bounces():
        work = scheduler.work(bounce)
        paths, hits, next_paths, *_ = work.queues
        # A photon starts within a few rounding errors of its caster, which is too close for OptiX to see.
        run(extend, tracer if bounce else tracer.in_software(), paths, hits, work.query)
        _find_vertices(scheduler, options, paths, work)
        run(scatter_photons, paths, hits, next_paths, photons, work.context)
        run(store_photons, paths, photons)


def _find_vertices(scheduler: Scheduler, options: Options, paths: PathQueue, work: BounceWork) -> None:
    """Replace a ray's hit by a hole in its glass, a collision in a medium, or a coincident surface."""
    features = options.features
    arguments = paths, work.queues.hits, work.context, work.query
    if features.tracks_interior and features.alpha_tested:
        scheduler.run(find_holes, *arguments)
    if features.media:
        scheduler.run(sample_distance, *arguments, options.guide.field)
    if features.tracks_interior:
        scheduler.run(resolve_coincident, *arguments)


def trace_lamps(scheduler: QueueScheduler, camera: DeviceCamera, lamps: LampSampling, splats: Splats) -> None:
    """Light tracing, for a changing view: take a wave of light samples straight to the camera."""
    run, work = scheduler.run, scheduler.work(bounce=0)
    shadow_rays, context = work.queues.shadow_rays, work.context
    run(sample_lamps, shadow_rays, camera, lamps, splats, context)
    run(connect, scheduler.tracer, shadow_rays, context.state, work.query)
    run(splat_lamps, shadow_rays, camera, splats, context)
