"""First hits: write the G-buffer of a changing view from the paths' own hits, without a ray of its own.

A mirror or clear glass has no look of its own, so the next hit takes its place (primary surface replacement).
"""

from core.bvh.geometry import NO_LIGHT
from core.bvh.ray import MISS, Hit
from core.device import Array, Record, func
from core.device.language import minimum, select, static, vec3, vec4
from core.device.math import TINY, dot, is_finite, largest
from core.film.gbuffer import NO_OBJECT
from core.integrator.passes.gbuffer import facing_normal, is_mirror_or_clear_glass
from core.integrator.passes.light_tracing import LampSampling
from core.integrator.stage import stage
from core.integrator.state.context import ShadeContext
from core.integrator.state.path import TERMINATED, Path
from core.integrator.state.path_state import PathContribution
from core.integrator.state.queues import Hits, PathQueue
from core.integrator.state.wave import Wave
from core.realtime.frame import FAR, CaughtSample, FirstHit, Frame, TrianglePoint
from core.realtime.radiance_cache import RadianceCache
from core.shading.material import Parameters

GBUFFER_BOUNCES = 5  # Enough to see through a ball of glass in a mirror.
DIELECTRIC_REFLECTANCE = 0.08  # A rough mean over the angles of view.
MAX_RADIANCE = 1e12  # The filters square it.

# How far a pixel's path has come along its chain of mirrors and clear glass.
ENDED = 0  # It has reached a surface with a look of its own.
FLAT = 1  # All were flat, so what it finds appears at the chain's whole length.
CURVED = 2  # One was curved, and the image in that stays close to its surface.


class FrameTarget(Record):
    """What the waves of a changing view write to, in place of the film."""

    frame: Frame
    chains: Array[int]  # For each pixel.
    lamps: LampSampling
    cache: RadianceCache
    near: float  # The depth at which camera rays start.
    caught: Array[CaughtSample]  # For each pixel, if the scene catches shadows.


@stage()
def record_first_hits(paths: PathQueue, hits: Hits, context: ShadeContext, target: FrameTarget) -> None:
    """It runs between `shade_emission` and `connect`, on a wave of one sample a pixel."""
    for slot in range(paths.count()):
        path = paths.load(slot)
        if path.id != TERMINATED:
            pixel = context.wave.film_index(context.wave.first_pixel + path.id)
            from_camera = context.bounce.index == 0
            chain = FLAT
            if not from_camera:
                chain = target.chains[pixel]
            if chain != ENDED:
                hit = hits.load(slot)
                seen = FirstHit.zero()
                seen.object = NO_OBJECT
                if from_camera:
                    seen.emission = _take_emission(path, hit, context, target)
                    seen.distance = target.near / max(dot(path.direction, target.lamps.forward), TINY)
                    if target.frame.points.address != 0:
                        target.frame.points[pixel] = TrianglePoint(hit.primitive, hit.u, hit.v)
                else:
                    seen = target.frame.first_hits[pixel]
                target.chains[pixel] = _describe(seen, chain, path, hit, context)
                target.frame.first_hits[pixel] = seen


@func
def _take_emission(path: Path, hit: Hit, context: ShadeContext, target: FrameTarget) -> vec3:
    """Take what a camera ray has hit out of its path's contribution, if that needs no denoising."""
    so_far = context.state.contributions[path.id]
    emission = finite_radiance(so_far.radiance)

    # Leave light tracing its share.
    if hit.is_on_surface() and target.lamps.may_take(emission):
        world = context.world
        surface = world.shapes.surface_hit(path.ray(), hit)
        if surface.light != NO_LIGHT:
            pdf = world.lights.emitter_pdf(world.shapes, target.lamps.context(path.origin), surface)
            emission *= 1.0 - target.lamps.weight(emission, target.lamps.density(path.direction, pdf))

    taken = select(target.frame.is_sharp, emission, 0.0)
    context.state.contributions[path.id] = PathContribution(emission - taken, so_far.transparency)
    return taken


@func
def _describe(seen: FirstHit, chain: int, path: Path, hit: Hit, context: ShadeContext) -> int:
    """Changes `seen` to describe this hit, and returns the state of the chain after it."""
    albedo = vec3(1.0)  # The background and media are white, and have no normal.
    seen.normal = vec3(0.0)
    next_chain = ENDED
    if chain == FLAT:
        seen.distance = select(hit.primitive == MISS, FAR, min(seen.distance + hit.t, FAR))

    if hit.is_on_surface():
        # Describe the surface.
        shapes, materials = context.world.shapes, context.world.materials
        surface = shapes.surface_hit(path.ray(), hit)
        material = materials.at(surface)
        seen.normal = facing_normal(surface, material, path.direction, context.features)
        albedo = material.base_color
        if context.bounce.index == 0:
            seen.object = surface.object
        else:
            albedo += materials.emitted(surface, -path.direction)

        # Go on through a mirror or clear glass. What a prism shows depends on a random wavelength.
        disperses = context.features.dispersive and material.ior_spread != 0.0
        if is_mirror_or_clear_glass(material) and not disperses:
            is_flat = abs(dot(seen.normal, surface.normal)) > 0.999999
            is_flat = is_flat and shapes.geometry.is_triangle(hit.primitive)
            is_pane = material.thin_walled and material.metallic < 0.5
            next_chain = select(chain == FLAT and (is_flat or is_pane), FLAT, CURVED)
        if next_chain == FLAT:
            seen.object = NO_OBJECT
        else:
            seen.gloss = max(seen.gloss, _gloss(material, context))

    # The chain tints it. Refraction's factor of 1 / eta² is no tint.
    seen.albedo = minimum(finite_radiance(path.throughput * (path.eta * path.eta) * albedo), 1.0)
    return next_chain


@func
def _gloss(material: Parameters, context: ShadeContext) -> float:
    """The specular share of a material's reflectance, over the width of its highlight."""
    specular = max(material.metallic, material.transmission)
    of_dielectric = DIELECTRIC_REFLECTANCE / (DIELECTRIC_REFLECTANCE + largest(material.base_color))
    share = specular + (1.0 - specular) * material.specular * of_dielectric
    gloss = share / max(material.roughness**2, 0.01)
    if static(context.features.layered):
        gloss = max(gloss, material.clearcoat * of_dielectric / max(material.clearcoat_roughness**2, 0.01))
    return gloss


@stage()
def write_frame(contributions: Array[PathContribution], wave: Wave, frame: Frame) -> None:
    for path in range(wave.paths):
        contribution = contributions[path]
        pixel = wave.film_index(wave.first_pixel + path)
        frame.radiance[pixel] = vec4(finite_radiance(contribution.radiance), 1.0 - contribution.transparency)


@func
def finite_radiance(radiance: vec3) -> vec3:
    """One sample that is not finite would spread through the history, and never leave."""
    is_sound = is_finite(radiance.x) and is_finite(radiance.y) and is_finite(radiance.z)
    return select(is_sound, minimum(radiance, MAX_RADIANCE), 0.0)
