"""Transparent shadows: attenuate the shadow rays that only panes and media stand in the way of.

A pane is smooth glass that light crosses without bending: thin-walled, or a solid of `core/scene/panes.py`.
`connect` has found that nothing opaque is on these rays. Here each visits its panes and the boundaries of
media from near to far.

A queue of only these rays is slower, since long rays then share warps.
"""

from core.bvh.ray import MISS, Hit
from core.device import func
from core.device.language import static
from core.device.math import largest
from core.integrator.stage import stage
from core.integrator.state.context import ShadeContext
from core.integrator.state.path import RESOLVED, THROUGH_SURFACES, ShadowRay
from core.integrator.state.path_state import MAX_PASS_THROUGHS
from core.integrator.state.queues import ShadowQueue
from core.integrator.tracing.boundary_cursor import MAX_CROSSINGS, BoundaryCursor
from core.integrator.tracing.ray_query import RayQuery
from core.integrator.transmission.pane_crossings import PaneCrossings
from core.integrator.volume.volume_stack import VolumeStack
from core.scene.panes import NOT_A_PANE
from core.shading.sampling.sampler import RandomStream


@stage(counted="shadow_rays")
def shadow_transmittance(shadow_rays: ShadowQueue, context: ShadeContext, query: RayQuery) -> None:
    for slot in range(shadow_rays.count()):
        shadow_ray = shadow_rays.load(slot)
        if shadow_ray.status() != RESOLVED:
            spare_segments = shadow_ray.spare_segments()
            _attenuate_and_add(shadow_ray, context, query)
            if shadow_ray.spare_segments() != spare_segments:  # A photon must know how long its way has been.
                shadow_rays.store(slot, shadow_ray)


@func
def _attenuate_and_add(shadow_ray: ShadowRay, context: ShadeContext, query: RayQuery) -> None:
    """Changes the ray's radiance and spare segments by all that it passes, and adds the light to its path."""
    world = context.world
    ray = shadow_ray.ray()
    cursor = BoundaryCursor.at_origin(query.alpha_filter(shadow_ray.path), query.first_bulb)
    panes = PaneCrossings.at_origin(shadow_ray, world.materials.stack_codes)
    stack = VolumeStack.zero()
    stream = RandomStream.zero()
    if static(context.features.media):
        stack = VolumeStack(panes.surrounding, context.state.volumes[shadow_ray.path].volumes)
        stream = query.random_stream(shadow_ray.path)

    for _ in range(1 + MAX_PASS_THROUGHS + MAX_CROSSINGS * context.features.media):
        # Find the next surface.
        hit = Hit.none(ray.t_max)
        if shadow_ray.status() == THROUGH_SURFACES:
            hit = query.closest_beyond(ray, cursor.t_min(), cursor)

        # Estimate the transmittance of the media up to there, by ratio tracking.
        if static(context.features.media):
            segment = stack.segment(world, ray, cursor.own_t, hit.t)
            shadow_ray.radiance *= segment.mixture.transmittance(segment.ray, stream)

        # Apply the absorption of the solid pane that it is in.
        if static(context.features.transparent_shadows):
            shadow_ray.radiance *= panes.advance(ray, hit.t)

        # With no surface left, the ray has reached its light.
        if hit.primitive == MISS:
            if panes.spare_segments >= 0:
                context.state.add_radiance(shadow_ray.path, shadow_ray.radiance * panes.last_face)
                shadow_ray.set_spare_segments(panes.spare_segments)
            break

        # Cross the surface: a boundary changes the volume stack, and a pane takes its share of the light.
        surface = query.shapes.surface_hit(ray, hit)
        if query.is_medium_boundary(hit):
            stack.cross(ray, surface, world)
            cursor.pass_boundary(ray, hit, surface)
        else:
            if static(context.features.transparent_shadows):
                shadow_ray.radiance *= panes.cross(ray, surface, context)
                stack.solid = panes.solids.top(world.materials.stack_codes)
            # The faces of two solids that touch must both be crossed.
            if world.panes.kind(surface.object) == NOT_A_PANE:
                cursor.pass_pane(ray, hit, surface)
            else:
                cursor.pass_boundary(ray, hit, surface)
        if largest(shadow_ray.radiance * panes.last_face) == 0.0:
            break
