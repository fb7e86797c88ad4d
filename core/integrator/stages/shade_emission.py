"""Emission: add the light that paths have hit, on an emitter or at infinity.

A light can be found in two ways: by next event estimation, and by a sampled direction that happens to hit it.
Multiple importance sampling uses both, and divides each contribution between them (Veach and Guibas 1995).
This stage applies the weight of the second way, and `estimator/direct_light.py` that of the first. Behind a
mirror or glass, photons take the place of next event estimation.

The weight needs the pdf that light sampling would have had, which is a walk up the light BVH. In
`shade_surface`, whole warps would wait for the few threads that have to take it.
"""

from core.bvh.geometry import NO_LIGHT
from core.bvh.ray import MISS, Hit
from core.device import func
from core.device.language import select, static, vec3
from core.device.math import dot, largest
from core.integrator.caustics.weights import path_pdf_against_photons
from core.integrator.stage import stage
from core.integrator.state.context import Bounce, ShadeContext
from core.integrator.state.path import LightHit, Path
from core.integrator.state.queues import Hits, LightHitQueue, PathQueue
from core.shading.bsdf import DELTA_PDF
from core.shading.lights.sample import LightSampleContext
from core.shading.lights.selection import FIRST_INFINITE
from core.shading.sampling.warps import power_heuristic


@stage(registers=64)
def shade_emission(light_hits: LightHitQueue, paths: PathQueue, hits: Hits, context: ShadeContext) -> None:
    """`paths` still holds each path as it arrived, since shading writes to the next bounce's queue."""
    for index in range(light_hits.count()):
        light_hit = light_hits.load(index)
        path = paths.load(light_hit.slot)
        last_vertex = paths.light_context(light_hit.slot).unpacked()
        hit = hits.load(light_hit.slot)

        if context.bounce.transparent and hit.primitive == MISS and light_hit.segments == 1:
            # The camera sees the background, which lowers the pixel's alpha and adds no light.
            context.state.set_transparency(path.id, dot(light_hit.throughput, vec3(1 / 3)))
        else:
            contribution = vec3(0.0)
            if _leaves_scene(hit, context):
                contribution = _from_infinite_lights(light_hit, path, hit, last_vertex, context)
            if hit.primitive != MISS:
                contribution += _from_emitter(light_hit, path, hit, last_vertex, context)
            context.state.add_radiance(path.id, contribution)


@func
def _leaves_scene(hit: Hit, context: ShadeContext) -> bool:
    """Whether the ray has hit nothing, or only a backdrop."""
    leaves = hit.primitive == MISS
    if static(context.features.alpha_tested):  # noqa: SIM102
        if not leaves:
            world = context.world
            leaves = world.materials.parameters[world.shapes.geometry.at(hit).material].is_backdrop
    return leaves


@func
def _from_infinite_lights(
    light_hit: LightHit, path: Path, hit: Hit, last_vertex: LightSampleContext, context: ShadeContext
) -> vec3:
    """The environment and each sun are sampled apart, so each has an MIS weight of its own.

    A backdrop takes the place of the environment behind it.
    """
    lights = context.world.lights
    contribution = vec3(0.0)
    first_source = select(hit.primitive == MISS, lights.first_lit, FIRST_INFINITE)
    for source in range(first_source, lights.first_group):
        radiance, light_pdf = lights.evaluate_infinite(source, last_vertex, path.direction)
        contribution += _mis_weighted(radiance, light_pdf, light_hit, path, last_vertex, context.bounce)
    return contribution


@func
def _from_emitter(
    light_hit: LightHit, path: Path, hit: Hit, last_vertex: LightSampleContext, context: ShadeContext
) -> vec3:
    world = context.world
    world.lights.local.is_for_camera = light_hit.segments == 1
    surface = world.shapes.surface_hit(path.ray(), hit)
    radiance = vec3(0.0)
    if surface.light != NO_LIGHT:  # An unlit backdrop is none.
        radiance = world.lights.local.emitted_to(last_vertex, world.materials, surface, -path.direction)
    light_pdf = 0.0
    if _competes_with_light_sampling(path, last_vertex, context.bounce) and largest(radiance) > 0.0:
        light_pdf = world.lights.emitter_pdf(world.shapes, last_vertex, surface)
    return _mis_weighted(radiance, light_pdf, light_hit, path, last_vertex, context.bounce)


@func
def _mis_weighted(
    radiance: vec3,
    light_pdf: float,
    light_hit: LightHit,
    path: Path,
    last_vertex: LightSampleContext,
    bounce: Bounce,
) -> vec3:
    """The path's contribution. `light_pdf` and `path.pdf` are both by solid angle."""
    contribution = light_hit.throughput * radiance
    if _competes_with_light_sampling(path, last_vertex, bounce):
        pdf = path.pdf
        if last_vertex.is_at_caster():
            pdf = path_pdf_against_photons(path.pdf, bounce)
        contribution *= power_heuristic(pdf, light_pdf)
    return bounce.clamped(contribution, light_hit.segments)


@func
def _competes_with_light_sampling(path: Path, last_vertex: LightSampleContext, bounce: Bounce) -> bool:
    """Whether a shadow ray or a photon could have had the path's direction. If not, the MIS weight is 1."""
    is_sampled = bounce.photons_per_gather > 0.0 if last_vertex.is_at_caster() else bounce.nee
    return is_sampled and path.pdf != DELTA_PDF
