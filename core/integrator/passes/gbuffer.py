"""GBufferPixel: in place of shading, note what each camera ray has met. A wave has one sample a pixel."""

from core.device import Array, Record, func, kernel
from core.device.intrinsics import sqrt
from core.device.language import minimum, select, static, vec3
from core.device.math import dot, largest
from core.film.gbuffer import NO_OBJECT, GBufferPixel
from core.integrator.state.queues import ENDED, Hits, Path, PathQueue
from core.integrator.tracing.ray_query import Obstacles
from core.scene.material import DELTA_ALPHA
from core.shading.material import Parameters
from core.shading.scattering import from_tangent_space
from core.shading.surface import Surface


class Gaze(Record):
    eye: vec3
    forward: vec3
    passes_glass: bool  # And mirrors.
    passes_media: bool  # As if they were not there.


@kernel
def sight(
    queue: PathQueue,
    next_queue: PathQueue,
    hits: Hits,
    pixels: Array[GBufferPixel],
    seen: Obstacles,
    gaze: Gaze,
) -> None:
    """A path that goes on keeps its slot, and its throughput tints what it meets later."""
    for slot in range(queue.length[0]):
        path, hit = queue.paths[slot], hits.at(slot)
        if path.id != ENDED:
            albedo, normal, ends = vec3(1.0), vec3(0.0), True
            place = seen.wave.place(seen.wave.first_pixel + path.id)
            pixel = pixels[place]
            pixel.distance, pixel.object, pixel.material = 0.0, NO_OBJECT, NO_OBJECT
            if hit.is_on_surface():
                surface = seen.shapes.surface_hit(path.ray(), hit)
                material, normal = seen.materials.at(surface), surface.shading_normal
                if static(seen.materials.features.textured):
                    normal = from_tangent_space(surface, material.normal)
                normal *= select(dot(path.direction, surface.normal) < 0.0, 1.0, -1.0)
                albedo = minimum(material.base_color + seen.materials.emitted(surface, -path.direction), 1.0)
                pixel.distance, pixel.object, pixel.material = hit.t, surface.object, surface.material
                pixel.depth = dot(surface.position - gaze.eye, gaze.forward)
                if gaze.passes_media and seen.is_boundary(hit):
                    path.origin, ends = surface.offset_origin(path.direction, 0.0), False
                elif gaze.passes_glass and _is_clear(material):
                    _go_on(path, surface, material, normal)
                    ends = False
            if ends:
                pixel.albedo += path.throughput * albedo
                pixel.normal += normal
                pixel.samples += 1
                pixel.hits += int(hit.is_on_surface())
                pixels[place] = pixel
                path.id = ENDED
        next_queue.paths[slot] = path


@func
def _is_clear(material: Parameters) -> bool:
    """Whether it shows other things, and has no look of its own."""
    is_delta = material.roughness**2 <= DELTA_ALPHA and largest(material.base_color) > 0.0
    return is_delta and max(material.metallic, material.transmission) > 0.5


@func
def _go_on(path: Path, surface: Surface, material: Parameters, normal: vec3) -> None:
    """Through glass if it can, and otherwise as from a mirror."""
    cosine = -dot(path.direction, normal)
    ratio = select(dot(path.direction, surface.normal) < 0.0, 1.0 / material.ior, material.ior)
    ratio = select(material.thin_walled, 1.0, ratio)
    squared = 1.0 - ratio * ratio * (1.0 - cosine * cosine)
    if material.metallic > 0.5 or squared <= 0.0:
        path.direction += 2.0 * cosine * normal
    else:
        path.direction = ratio * path.direction + (ratio * cosine - sqrt(squared)) * normal
    path.origin = surface.offset_origin(path.direction, 0.0)
    path.throughput *= material.base_color
