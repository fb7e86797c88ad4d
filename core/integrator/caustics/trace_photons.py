"""The photon tracing loop. It finds its vertices with the stages of the path tracing loop."""

from core.integrator.caustics.emit_photons import emit_photons, start_shadow_rays_in_glass, take_photon_power
from core.integrator.caustics.photon_state import PhotonWork
from core.integrator.caustics.scatter_photons import scatter_photons, store_photons
from core.integrator.options import Options
from core.integrator.scheduler import QueueScheduler
from core.integrator.stages.connect import connect
from core.integrator.stages.extend import extend
from core.integrator.transmission.shadow_transmittance import shadow_transmittance
from core.integrator.volume.init_volume_stack import init_volume_stack
from core.integrator.wavefront import resolve_hits


def trace_photons(scheduler: QueueScheduler, options: Options, photons: PhotonWork) -> None:
    """Take every photon of a wave from its light, through glass and off mirrors, into its sample's map."""
    run, tracer, features = scheduler.run, scheduler.tracer, options.features
    first = scheduler.work(bounce=0)
    paths, shadow_rays, context = first.queues.paths, first.queues.shadow_rays, first.context

    # Start photons on the casters, and sample a light from each.
    run(emit_photons, paths, shadow_rays, photons, context)
    starts_in_glass = features.tracks_interior and context.world.media.lamp_may_be_in_glass
    if features.media or starts_in_glass:
        run(init_volume_stack, paths, scheduler.buffers.at_eye, context, first.query)
        run(start_shadow_rays_in_glass, shadow_rays, context)

    # A shadow ray gives each photon the power of that light.
    run(connect, tracer, shadow_rays, context.state, first.query.for_shadow_rays())
    if features.attenuates_shadow_rays:
        run(shadow_transmittance, shadow_rays, context, first.query.for_shadow_rays())
    run(take_photon_power, shadow_rays, photons, context)

    for bounce, _ in scheduler.bounces():
        work = scheduler.work(bounce)
        paths, hits, next_paths, *_ = work.queues

        # A photon starts within a few rounding errors of its caster, which is too close for OptiX to see.
        run(extend, tracer if bounce else tracer.in_software(), paths, hits, work.query)
        resolve_hits(scheduler, options, paths, work)

        # Leave it in the map where it lands, and take it on by a delta lobe.
        run(scatter_photons, paths, hits, next_paths, photons, work.context)
        run(store_photons, paths, photons)
