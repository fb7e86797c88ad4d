"""Next event estimation: one light sample at a vertex, on a surface or in a medium.

The sample's whole contribution is worked out here, with the MIS weight of light sampling, and travels with
its shadow ray. The weight of the other strategy, hitting a light by chance, is in `stages/shade_emission.py`.
"""

from core.bvh.triangle import relative_error
from core.device import Record, func
from core.device.language import select, static, vec3
from core.device.math import HUGE, largest, length
from core.integrator.estimator.guide import VertexGuide
from core.integrator.state.context import ShadeContext
from core.integrator.state.light_context import PackedLightContext
from core.integrator.state.path import RESOLVED, Path, ShadowRay
from core.integrator.state.queues import ShadowQueue
from core.integrator.state.wave import LIGHT_DIMENSION
from core.shading.lights.sample import LightSample
from core.shading.lobes.lobe import Evaluation
from core.shading.material_stack import AIR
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
def sample_direct_light(
    path: Path, vertex: PackedLightContext, guide: VertexGuide, context: ShadeContext
) -> LightSample:
    """Choose a light, and a point on it. The sample's pdf includes the probability of that choice.

    The pdf is the unguided one, for MIS. The radiance makes up for the guide's part.
    """
    world = context.world
    bits, weight = guide.warp_light_sample(context.random_bits(path, LIGHT_DIMENSION))
    light = LightSample.zero()
    if weight > 0.0:
        light = world.lights.sample(world.shapes, world.materials, vertex.unpacked(), bits)
        light.radiance *= weight
    return light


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
        if static(context.features.tracks_interior):
            start_in_solid(ray, direct.solid, context.world)
        shadow_rays.push(ray)


@func
def shadow_ray_towards(
    light: LightSample, origin: vec3, path: int, radiance: vec3, spare_segments: int, world: World
) -> ShadowRay:
    """A ray to a light with a position stops short of it by its own rounding error."""
    ray = ShadowRay(origin, HUGE, light.wi, path, radiance, RESOLVED)
    ray.set_spare_segments(spare_segments)
    if not light.is_infinite:
        ray.direction = light.end - origin
        ray.t_max = 1.0 - relative_error(length(ray.direction), world.diameter)
    return ray


@func
def start_in_solid(ray: ShadowRay, solid: int, world: World) -> None:
    """Changes a shadow ray into one that starts in that glass, or `AIR`.

    If it is not occluded it never leaves the glass, so Beer-Lambert absorption applies over its whole length.
    """
    if solid != AIR:
        ray.set_solid(solid, world.materials.stack_codes)
        if ray.t_max < HUGE:
            ray.radiance *= transmittance(world.materials, solid, length(ray.direction))
