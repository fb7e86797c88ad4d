"""Picking: a G-buffer of one pixel, for what lies under one point of the image."""

from dataclasses import dataclass, replace

import numpy as np

from core.device import Array
from core.film.gbuffer import NO_OBJECT, GBufferPixel
from core.integrator.state.wave import Wave
from core.integrator.tracing.boundary_cursor import MAX_CROSSINGS
from core.render.resources import RenderResources
from core.scene import Camera
from core.scene.arrays import Color, Floats, Vector, as_vector
from core.scene.boundaries import MARGIN
from core.upload.camera import upload_ray

STEP = MARGIN / 8  # Past a boundary's rounding error, and short of a surface that is flush with it.


@dataclass(frozen=True)
class Probe:
    """The first surface along one ray from the camera."""

    object: int | None  # An index into the scene's objects,
    light: int | None  # or into its lights, for a bulb.
    position: Vector
    normal: Vector
    albedo: Color
    depth: float  # Along the view's axis, like `Camera.focus`.


def probe(
    resources: RenderResources, camera: Camera, x: float, y: float, through_media: bool
) -> Probe | None:
    """Through media, it is the first real surface. Where there is none, it is the first medium's."""
    scene = resources.show_sample(None)
    width, height = resources.settings.resolution
    origin, direction = camera.ray(x, y, width / height)
    start = origin + direction * (camera.near / (direction @ camera.basis()[2]))
    found = first = _first_surface(resources, camera, origin, start, direction)
    for _ in range(MAX_CROSSINGS * through_media):
        if not (found and found.object is not None and scene.objects[found.object].material.surfaceless):
            break
        step = STEP * (np.abs(found.position).max() + found.depth)
        found = _first_surface(resources, camera, origin, found.position + step * direction, direction)
    return found or first


def _first_surface(
    resources: RenderResources, camera: Camera, origin: Floats, start: Floats, direction: Floats
) -> Probe | None:
    """Trace the camera's ray from `origin`, but begin at `start`."""
    scene = resources.scene
    gbuffer = Array[GBufferPixel].zeros(1)
    resources.prepare_wave(0, 0)  # For queues that suit the scene.
    one_path = Wave.of_image(1, 1)
    setup = resources.trace_setup(upload_ray(start, direction), replace(resources.settings, antialias=False))
    resources.integrator.trace_gbuffer(one_path, setup, gbuffer, "first_hit")
    [hit] = gbuffer.to_numpy()
    index = int(hit["object"])
    offset = start - origin + float(hit["distance"]) * direction
    if index == NO_OBJECT:
        return None
    bulb = index - len(scene.objects)
    light = [i for i, lamp in enumerate(scene.lights) if lamp.has_bulb][bulb] if bulb >= 0 else None
    return Probe(
        object=index if light is None else None,
        light=light,
        position=as_vector(origin + offset),
        normal=as_vector(hit["normal"]),
        albedo=as_vector(hit["albedo"]),
        depth=float(offset @ camera.basis()[2]),
    )
