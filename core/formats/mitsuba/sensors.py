"""Mitsuba's sensors, with their films and samplers, and its integrators."""

import math
from typing import Any

import numpy as np

from core.formats.description.description import Description
from core.formats.description.entity import MAX_REFERENCE_DEPTH, is_number
from core.formats.description.views import View, film_settings
from core.formats.mitsuba.document import Plugin
from core.formats.notes import Notes
from core.scene.arrays import Floats
from core.scene.transforms import scaling
from core.settings import MAX_DEPTH

FOV_AXES = ("x", "y", "diagonal", "smaller", "larger")
NEAR_CLIP, FAR_CLIP = 0.01, 1e4  # The defaults, which are there to hide nothing.
FULL_FRAME_DIAGONAL = math.hypot(36, 24)  # In millimetres.
LEFT_TO_RIGHT = scaling((-1, 1, 1))  # A sensor's +x is to the left in its image.
PATH_TRACERS = (
    "path",
    "volpath",
    "volpathmis",
    "ptracer",
    "prb",
    "prbvolpath",
    "bdpt",
    "sppm",
    "mlt",
    "pssmlt",
)


def add_sensor(sensor: Plugin, depth: int, description: Description) -> None:
    """Add its view. The first sensor's film and sampler also give the settings."""
    notes = description.notes
    if sensor.type not in ("perspective", "thinlens", "orthographic"):
        sensor.drop(notes)
        return
    width, height = _film_size(sensor.nested("film") or Plugin("film", "hdrfilm", "", {}), notes)
    sampler = sensor.nested("sampler") or Plugin("sampler", "independent", "", {})
    with sampler.reading(notes):
        sampler.skip(*sampler.values)  # The others change only the noise.
        spp = sampler.integer("sample_count", 4, least=1)
    if not description.views:
        description.settings = film_settings(width, height, spp, depth, notes)
    to_world = sensor.transform() @ LEFT_TO_RIGHT
    optics = _optics(sensor, to_world, width / height, notes) | {"name": sensor.identifier}
    description.views.append(View(to_world, optics))


def path_depth(integrator: Plugin | None, notes: Notes) -> int:
    """Mitsuba counts the segments of a path, as Wavelight does. By default there is no limit."""
    for _ in range(MAX_REFERENCE_DEPTH):
        if integrator is None or not integrator.names_of("integrator"):
            break
        notes.ignore(str(integrator))  # It wraps another, to add channels.
        integrator = integrator.nested("integrator")
    if integrator is None:
        return MAX_DEPTH
    with integrator.reading(notes):
        if integrator.flag("hide_emitters"):
            notes.ignore('"hide_emitters"')
        integrator.skip(*integrator.values)  # The others change only how the image converges.
        if integrator.type == "direct":
            return 2
        if integrator.type not in PATH_TRACERS:
            notes.ignore(str(integrator))
        depth = integrator.integer("max_depth", -1, least=-1)
    return MAX_DEPTH if depth == -1 else depth


def _film_size(film: Plugin, notes: Notes) -> tuple[int, int]:
    with film.reading(notes):
        film.skip("file_format", "pixel_format", "component_format", "sample_border", "compensate", "banner")
        if (pixel_filter := film.nested("rfilter")) is None or pixel_filter.type != "box":
            notes.approximate("the pixel filter as a box")
        return film.integer("width", 768, least=1), film.integer("height", 576, least=1)


def _optics(sensor: Plugin, to_world: Floats, aspect: float, notes: Notes) -> dict[str, Any]:
    """Give the fields of `Camera`."""
    sensor.skip("focus_distance", "shutter_open", "shutter_close")  # Nothing in a scene moves.
    near, far = sensor.number("near_clip", NEAR_CLIP), sensor.number("far_clip", FAR_CLIP)
    if far < FAR_CLIP:
        notes.approximate("the view, without its far plane")
    if sensor.type == "orthographic":
        return {"view_height": 2 * float(np.linalg.norm(to_world[:3, 1])) / aspect, "near": near}
    optics: dict[str, Any] = {"fov_y": _vertical_fov(sensor, aspect), "near": near}
    right, down = (sensor.number(f"principal_point_offset_{axis}", 0) for axis in "xy")
    if right or down:
        optics["shift"] = right * aspect, -down
    if sensor.type == "thinlens":
        optics["aperture"] = sensor.number("aperture_radius", 0)
        optics["focus"] = sensor.number("focus_distance", far)
    return optics


def _vertical_fov(sensor: Plugin, aspect: float) -> float:
    axis = sensor.choice("fov_axis", FOV_AXES)
    if "fov" in sensor:
        if not 0 < (fov := sensor.number("fov", 0)) < 180:
            sensor.refuse("fov", f"be above 0 and below 180, not {fov:g}")
        slope = math.tan(math.radians(fov) / 2)
    else:
        millimetres = sensor.text("focal_length", "50mm").removesuffix("mm")
        if not is_number(millimetres) or float(millimetres) <= 0:
            sensor.refuse("focal_length", 'be such as "50mm"')
        axis = "diagonal"
        slope = FULL_FRAME_DIAGONAL / 2 / float(millimetres)
    lengths = (aspect, 1, math.hypot(aspect, 1), min(aspect, 1), max(aspect, 1))  # Over the height.
    return 2 * math.degrees(math.atan(slope / lengths[FOV_AXES.index(axis)]))
