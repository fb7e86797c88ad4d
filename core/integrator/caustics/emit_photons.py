"""Photon emission: choose a point on a caster, and sample a light from there.

So photons are aimed by next event estimation. Each one meets its glass, however small that is, and every kind
of light emits through the code that samples it. A shadow ray checks the way from the light, and delivers the
photon's power as it would a path's radiance.
"""

from core.device import func
from core.device.language import cast, f64, select, vec3
from core.device.math import HUGE, TINY, dot, largest
from core.device.warp import append
from core.integrator.caustics.photon_map import Photon, side_of
from core.integrator.caustics.photon_state import STRATA, PhotonState, PhotonWork
from core.integrator.caustics.weights import path_pdf_against_photons
from core.integrator.estimator.direct_light import shadow_ray_towards, start_in_solid
from core.integrator.stage import stage
from core.integrator.state.context import Bounce, ShadeContext
from core.integrator.state.path import Path
from core.integrator.state.path_state import InteriorState, PathContribution
from core.integrator.state.queues import PathQueue, ShadowQueue
from core.integrator.state.wave import CAMERA_DIMENSION, LIGHT_DIMENSION
from core.integrator.tracing.boundary_cursor import COINCIDENT
from core.shading.lights.sample import LightSampleContext
from core.shading.sampling.warps import power_heuristic

# A photon starts this many rounding errors off its caster, from where `resolve_coincident` looks for others.
START_OFFSET = 3.0 * COINCIDENT
SHORTEST_CAUSTIC = 3  # Segments: from the camera to a receiver, to a caster, and to a light.
MIN_SURVIVAL = 0.01


@stage(registers=128, counted=None)
def emit_photons(paths: PathQueue, shadow_rays: ShadowQueue, work: PhotonWork, context: ShadeContext) -> None:
    for path_id in range(context.wave.paths):
        # Choose a point on a caster. A map's photons are stratified along the curve over them all.
        world = context.world
        sampler = context.wave.sampler(path_id)
        u = sampler.uniform(CAMERA_DIMENSION)
        share = (cast(sampler.sample, f64) + u.x) / work.count
        place, place_pdf = work.emission.sample(share)  # By length of the curve.
        surface, area_per_length = work.casters.sample(world.shapes, place, u.zw)
        area = area_per_length / (place_pdf * work.count)  # That this photon stands for.

        # Sample a light from there.
        at_caster = LightSampleContext.at_caster(surface.position, world.lights.masks[surface.object])
        bits = sampler.bits(LIGHT_DIMENSION)
        light, group = world.lights.sample_with_group(world.shapes, world.materials, at_caster, bits)
        cosine = abs(dot(light.wi, surface.normal))

        # Few photons need to go on from a light so large that MIS leaves nearly all of it to the paths.
        light_pdf = select(light.uses_mis, light.pdf, 0.0)  # By solid angle.
        survival = 1.0
        if light_pdf > 0.0:
            survival = max(
                power_heuristic(light_pdf, path_pdf_against_photons(0.0, context.bounce)), MIN_SURVIVAL
            )
        power = light.radiance * (area * cosine / max(light.pdf * survival, TINY))

        context.state.contributions[path_id] = PathContribution.zero()
        if light.pdf > 0.0 and largest(power) > 0.0 and u.y < survival and at_caster.is_linked_to(group):
            # Queue a shadow ray towards the light, and the photon's path in the opposite direction.
            origin = surface.offset_origin(light.wi, START_OFFSET * surface.error)
            spare = _spare_segments(context.bounce)
            shadow_rays.push(shadow_ray_towards(light, origin, path_id, power, spare, world))
            paths.store(append(paths.live), Path(origin, path_id, -light.wi, light.pdf, vec3(1.0), 1.0))
            context.state.store_interior(path_id, InteriorState.in_air())

            photon = Photon.zero()
            photon.light_pdf = light_pdf
            photon.group = group
            photon.stratum = min(int(share * STRATA), STRATA - 1)
            photon.radiance_per_power = min(light_pdf * survival / max(area * cosine, TINY), HUGE)
            state = PhotonState.zero()
            state.photon = photon
            state.caster = side_of(surface, light.wi)
            state.reach = 2.0 * START_OFFSET * surface.error / cosine
            work.states[path_id] = state


@stage(counted=None)
def start_shadow_rays_in_glass(shadow_rays: ShadowQueue, context: ShadeContext) -> None:
    """Start each shadow ray in the glass that `init_volume_stack` has found around its photon."""
    for slot in range(shadow_rays.count()):
        ray = shadow_rays.load(slot)
        solids = context.state.load_interior(ray.path).solids
        start_in_solid(ray, solids.top(context.world.materials.stack_codes), context.world)
        shadow_rays.store(slot, ray)


@stage(counted=None)
def take_photon_power(shadow_rays: ShadowQueue, work: PhotonWork, context: ShadeContext) -> None:
    """Give each photon the power that its shadow ray has delivered, and the depth that this has used."""
    for slot in range(shadow_rays.count()):
        ray = shadow_rays.load(slot)
        state = work.states[ray.path]
        state.first_power = context.state.contributions[ray.path].radiance
        state.pane_segments = _spare_segments(context.bounce) - ray.spare_segments()
        work.states[ray.path] = state


@func
def _spare_segments(bounce: Bounce) -> int:
    return max(bounce.depth + bounce.glass_depth - SHORTEST_CAUSTIC, 0)
