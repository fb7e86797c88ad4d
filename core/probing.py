"""What lies under one point of the image."""

from dataclasses import dataclass

from core.device import Array
from core.film.layers import NO_OBJECT, Sight
from core.integrator.wave import Wave
from core.residence import Residence
from core.scene.arrays import Color, Vector, as_vector
from core.scene.bulbs import has_bulb
from core.upload.camera import upload_ray


@dataclass(frozen=True)
class Probe:
    """The first surface along one ray from the camera."""

    object: int | None  # An index into the scene's objects,
    light: int | None  # or into its lights, for a bulb.
    position: Vector
    normal: Vector
    albedo: Color
    depth: float  # Along the view's axis, like `Camera.focus`.


def probe(residence: Residence, x: float, y: float) -> Probe | None:
    scene, settings, sights = residence.scene, residence.settings, Array[Sight].zeros(1)
    origin, direction = scene.camera.ray(x, y, settings.resolution[0] / settings.resolution[1])
    residence.plan(0, 0)  # For queues that suit the scene.
    wave, lens = Wave(0, 1, 0, 1, 1, 1, 0, True), upload_ray(origin, direction)
    residence.wavefront.look(wave, residence.uploaded.world, lens, settings, sights, is_exact=True)
    [sight] = sights.to_numpy()
    index, offset = int(sight["object"]), float(sight["distance"]) * direction
    if index == NO_OBJECT:
        return None
    bulb = index - len(scene.objects)
    light = [i for i, lamp in enumerate(scene.lights) if has_bulb(lamp)][bulb] if bulb >= 0 else None
    return Probe(
        object=index if light is None else None,
        light=light,
        position=as_vector(origin + offset),
        normal=as_vector(sight["normal"]),
        albedo=as_vector(sight["albedo"]),
        depth=float(offset @ scene.camera.basis()[2]),
    )
