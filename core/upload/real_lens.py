"""Uploading a real lens. Its two small tables are sent each time, but its exit pupil is found only once."""

import math
from typing import Literal

import numpy as np

from core.device import Array
from core.scene import Camera
from core.scene.lens import Prescription
from core.scene.lens.exit_pupil import ExitPupil, clear_radius, exit_pupil, rear_radius
from core.settings import RenderSettings
from core.shading.camera.real_lens import Interface, PupilBound, RealLens

# What rays are for: the image, the denoiser's auxiliary features, or the object at a pixel's centre.
Purpose = Literal["image", "auxiliary", "ids"]
TRIES = 16  # To find a ray that gets through.

NO_LENS = RealLens(Array[Interface](0), Array[PupilBound](0))


def upload_real_lens(
    lens: Prescription, camera: Camera, corner_field: float, settings: RenderSettings, purpose: Purpose
) -> RealLens:
    focusing = camera.focusing(lens)
    stop_radius = lens.stop_radius(camera.f_number)
    # From the middle of the film, the pupil has this projected solid angle, over π.
    round_stop = stop_radius * math.sqrt(_share_of_disk(camera.blades))
    clear = (clear_radius(lens, round_stop) / focusing.scale) ** 2
    return RealLens(
        interfaces=_interfaces(lens, stop_radius),
        count=len(lens.surfaces),
        stop=len(lens.surfaces) - 1 - lens.stop,
        bounds=_bounds(exit_pupil(lens, stop_radius)),
        samples_pupil=settings.pupil_sampling,
        rear_radius=float(rear_radius(lens, focusing, np.array(corner_field))),
        **vars(focusing),
        gain=1 / (clear * focusing.film_distance**2),
        units=camera.units_per_millimeter,
        carries_light=purpose == "image",
        is_for_matte=purpose == "image" and settings.has_alpha,
        tries=0 if purpose == "ids" else TRIES,
    )


def _interfaces(lens: Prescription, stop_radius: float) -> Array[Interface]:
    table = Interface.table(len(lens.surfaces))
    table["z"] = lens.vertices
    table["eta"] = lens.index_ratios
    table["curvature"] = [-surface.curvature for surface in lens.surfaces]
    table["rim"] = [stop_radius if surface.is_stop else surface.diameter / 2 for surface in lens.surfaces]
    return Array[Interface].of(table[::-1])


def _bounds(pupil: ExitPupil) -> Array[PupilBound]:
    table = PupilBound.table(len(pupil.centers))
    table["center"] = pupil.centers
    table["radii"] = pupil.radii
    return Array[PupilBound].of(table)


def _share_of_disk(blades: int) -> float:
    return blades * math.sin(math.tau / blades) / math.tau if blades else 1.0
