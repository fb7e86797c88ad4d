"""The G-buffer stage: in place of shading, record what each camera ray has hit."""

from typing import Literal

from core.device import Array, Record, Static, func
from core.device.intrinsics import sqrt
from core.device.language import minimum, select, static, vec3
from core.device.math import dot, largest
from core.film.gbuffer import NO_OBJECT, GBufferPixel
from core.integrator.stage import stage
from core.integrator.state.context import ShadeContext
from core.integrator.state.light_context import PackedLightContext
from core.integrator.state.path import TERMINATED, Path
from core.integrator.state.path_state import SEEN_THROUGH_GLASS
from core.integrator.state.queues import Hits, PathQueue
from core.scene.features import SceneFeatures
from core.scene.material import DELTA_ALPHA
from core.shading.material import Parameters
from core.shading.scattering import from_tangent_space
from core.shading.surface import Surface

# What a G-buffer records: the first hit, even on the boundary of a medium; the first real surface; or, as the
# denoiser's features need, whatever is seen through mirrors, clear glass and media.
GBufferTarget = Literal["first_hit", "surfaces", "auxiliary"]


class GBufferParams(Record):
    pixels: Array[GBufferPixel]
    eye: vec3
    forward: vec3  # The camera's axis, along which depth is measured.
    follows_delta_lobes: bool  # Whether a path goes on through clear glass and from mirrors.
    skips_boundaries: bool  # Whether it goes on through the boundaries of media.


@stage()
def write_gbuffer(
    paths: PathQueue, hits: Hits, next_paths: PathQueue, context: ShadeContext, gbuffer: GBufferParams
) -> None:
    """The wave must have one sample a pixel, so that each pixel has one thread."""
    for slot in range(paths.count()):
        path = paths.load(slot)
        hit = hits.load(slot)
        if path.id != TERMINATED:
            film_index = context.wave.film_index(context.wave.first_pixel + path.id)
            pixel = gbuffer.pixels[film_index]
            pixel.distance = 0.0
            pixel.object = NO_OBJECT
            pixel.material = NO_OBJECT
            albedo = vec3(1.0)  # The background and media are white, and have no normal.
            normal = vec3(0.0)
            continues = False

            if hit.is_on_surface():
                # Describe the surface.
                materials = context.world.materials
                surface = context.world.shapes.surface_hit(path.ray(), hit)
                material = materials.at(surface)
                normal = facing_normal(surface, material, path.direction, context.features)
                albedo = minimum(material.base_color + materials.emitted(surface, -path.direction), 1.0)
                pixel.distance = hit.t
                pixel.depth = dot(surface.position - gbuffer.eye, gbuffer.forward)
                pixel.object = surface.object
                pixel.material = surface.material

                # Continue past a medium's boundary or a specular surface instead, if a bounce is left.
                if context.bounce.index + 1 < context.bounce.depth:
                    if gbuffer.skips_boundaries and material.surfaceless:
                        path.origin = surface.offset_origin(path.direction, 0.0)
                        continues = True
                    elif gbuffer.follows_delta_lobes and is_mirror_or_clear_glass(material):
                        _follow_delta_lobe(path, surface, material, normal)
                        _note_if_seen(path, normal, context)
                        continues = True

            # Add the sample, tinted by the mirrors and the glass on the way.
            if not continues:
                pixel.albedo += path.throughput * albedo
                pixel.normal += normal
                pixel.samples += 1
                pixel.hits += int(hit.is_on_surface())
                gbuffer.pixels[film_index] = pixel
                path.id = TERMINATED
        next_paths.push(path, PackedLightContext.zero(), slot)


@func
def facing_normal(
    surface: Surface, material: Parameters, direction: vec3, features: Static[SceneFeatures]
) -> vec3:
    """The shading normal with its normal map, on the side that a ray in that direction sees."""
    normal = surface.shading_normal
    if static(features.textured):
        normal = from_tangent_space(surface, material.normal)
    return normal * select(dot(direction, surface.normal) < 0.0, 1.0, -1.0)


@func
def is_mirror_or_clear_glass(material: Parameters) -> bool:
    is_delta = material.roughness**2 <= DELTA_ALPHA and largest(material.base_color) > 0.0
    return is_delta and max(material.metallic, material.transmission) > 0.5


@func
def _follow_delta_lobe(path: Path, surface: Surface, material: Parameters, normal: vec3) -> None:
    """Changes `path`: it is refracted if it can be, and otherwise reflected."""
    cosine = -dot(path.direction, normal)
    ratio = select(dot(path.direction, surface.normal) < 0.0, 1.0 / material.ior, material.ior)
    ratio = select(material.thin_walled, 1.0, ratio)
    refracted_cosine_squared = 1.0 - ratio * ratio * (1.0 - cosine * cosine)
    if material.metallic > 0.5 or refracted_cosine_squared <= 0.0:
        path.direction += 2.0 * cosine * normal
    else:
        path.direction = ratio * path.direction + (ratio * cosine - sqrt(refracted_cosine_squared)) * normal
    path.origin = surface.offset_origin(path.direction, 0.0)
    path.throughput *= material.base_color


@func
def _note_if_seen(path: Path, normal: vec3, context: ShadeContext) -> None:
    """Flag a path that has only gone through glass, as shading does, so that it passes the same backs."""
    interior = context.state.load_interior(path.id)
    is_seen = context.bounce.index == 0 or interior.has(SEEN_THROUGH_GLASS)
    interior.set_flag(SEEN_THROUGH_GLASS, is_seen and dot(path.direction, normal) < 0.0)
    context.state.store_interior(path.id, interior)
