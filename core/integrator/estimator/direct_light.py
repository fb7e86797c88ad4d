"""Next event estimation: one light sample at a vertex, on a surface or in a medium.

The sample's whole contribution is worked out here, with the MIS weight of light sampling, and travels with
its shadow ray. The weight of the other strategy, hitting a light by chance, is in `stages/shade_emission.py`.
"""

from core.bvh.triangle import relative_error
from core.device import Record, func
from core.device.language import select, static, vec3
from core.device.math import HUGE, largest, length
from core.integrator.state.context import ShadeContext
from core.integrator.state.light_context import PackedLightContext
from core.integrator.state.path import RESOLVED, STATUS_BITS, Path, ShadowRay
from core.integrator.state.path_state import VolumeState
from core.integrator.state.queues import ShadowQueue
from core.integrator.state.wave import LIGHT_DIMENSION
from core.shading.lights.sample import LightSample
from core.shading.lobes.lobe import Evaluation
from core.shading.nested_dielectrics import transmittance
from core.shading.sampling.warps import power_heuristic
from core.shading.world import World


class DirectLightSample(Record):
    """A light sample, and how a vertex scatters its light."""

    light: LightSample
    scattered: Evaluation  # BSDF × cosine or the phase function, and the solid-angle pdf of sampling it.
    origin: vec3  # Of the shadow ray.
    solid: int  # The glass that the shadow ray starts in, or `AIR`.


@func
def sample_direct_light(path: Path, vertex: PackedLightContext, context: ShadeContext) -> LightSample:
    """Choose a light, and a point on it. The sample's pdf includes the probability of that choice."""
    bits = context.random_bits(path, LIGHT_DIMENSION)
    return context.world.lights.sample(context.world.shapes, context.world.materials, vertex.unpacked(), bits)


@func
def queue_shadow_ray(
    direct: DirectLightSample, path: Path, segments: int, shadow_rays: ShadowQueue, context: ShadeContext
) -> None:
    """Weigh a light sample at the end of that many segments, and leave its visibility to `connect`."""
    light = direct.light
    contribution = path.throughput * direct.scattered.value * light.radiance
    if light.pdf > 0.0 and largest(contribution) > 0.0:
        # The MIS weight, from two pdfs by solid angle. No ray can hit a delta light, so its weight is 1.
        scatter_pdf = select(light.uses_mis, direct.scattered.pdf, 0.0)
        contribution *= power_heuristic(light.pdf, scatter_pdf) / light.pdf
        contribution = context.bounce.clamped(contribution, segments + 1)

        spare = context.bounce.depth + context.bounce.glass_depth - (segments + 1)
        ray = shadow_ray_towards(light, direct.origin, path.id, contribution, spare, context.world)

        # An unoccluded ray never leaves the glass that it starts in, so Beer-Lambert absorption applies over
        # its whole length.
        if static(context.features.tracks_interior):  # noqa: SIM102
            if not light.is_infinite:
                ray.radiance *= transmittance(context.world.materials, direct.solid, length(ray.direction))

        # Tell `shadow_transmittance` which glass the ray starts in, since that decides the media around it.
        # It may be on the other side of the surface than the path arrived on.
        if static(context.features.tracks_interior and context.features.media):
            around = context.state.volumes[path.id]
            context.state.volumes[path.id] = VolumeState.of(around.volumes, direct.solid, around.scatterer)
        shadow_rays.push(ray)


@func
def shadow_ray_towards(
    light: LightSample, origin: vec3, path: int, radiance: vec3, spare_segments: int, world: World
) -> ShadowRay:
    """A ray to a light with a position stops short of it by its own rounding error."""
    ray = ShadowRay(origin, HUGE, light.wi, path, radiance, spare_segments << STATUS_BITS | RESOLVED)
    if not light.is_infinite:
        ray.direction = light.end - origin
        ray.t_max = 1.0 - relative_error(length(ray.direction), world.diameter)
    return ray
