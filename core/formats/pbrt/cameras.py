"""The camera, the film and the other options that come before the world."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from core.formats.description import placing
from core.formats.description.description import Description
from core.formats.description.entity import Entity
from core.formats.description.views import View, film_settings
from core.formats.lenses import load_lens
from core.formats.notes import Notes
from core.formats.pbrt.world import Declared
from core.scene.arrays import Floats
from core.settings import RenderSettings

PATH_TRACERS = (
    "volpath",
    "path",
    "simplepath",
    "simplevolpath",
    "randomwalk",
    "lightpath",
    "bdpt",
    "mlt",
    "sppm",
)
BASE_ISO = 100


def read_options(options: Mapping[str, Declared], description: Description) -> None:
    """Set the settings and the view. A file without a camera, such as an included one, has neither."""
    if "Camera" not in options:
        return
    notes = description.notes
    film, sampler, integrator, pixel_filter = (
        options[directive].entity if directive in options else Entity(directive, default, directive, {})
        for directive, default in (
            ("Film", "rgb"),
            ("Sampler", "zsobol"),
            ("Integrator", "volpath"),
            ("PixelFilter", "gaussian"),
        )
    )
    if pixel_filter.type != "box":
        notes.approximate("the pixel filter as a box")
    with sampler.reading(notes):
        spp = _samples(sampler)
    with integrator.reading(notes):
        depth = _depth(integrator, notes)
    with film.reading(notes):
        settings = _film(film, spp, depth, notes)
        diagonal = film.positive("diagonal", 35)

    camera, state = options["Camera"]
    with camera.reading(notes):
        to_world = placing.inverse(state.transform)
        width, height = settings.resolution
        optics = _optics(camera, to_world, width / height, diagonal, description)
        description.views.append(View(to_world, optics))
        seconds = abs(camera.number("shutterclose", 1) - camera.number("shutteropen", 0))
        # pbrt's real lens dims the image by its aperture, which a file makes up for. Wavelight's does not.
        description.settings = replace(
            settings, exposure=1 if "lens" in optics else settings.exposure * seconds
        )


def _samples(sampler: Entity) -> int:
    sampler.skip(*sampler.values)  # The others change only the noise.
    if sampler.type == "stratified":
        return sampler.integer("xsamples", 4, least=1) * sampler.integer("ysamples", 4, least=1)
    return sampler.integer("pixelsamples", 16, least=1)


def _depth(integrator: Entity, notes: Notes) -> int:
    """pbrt counts the bounces of a path, and Wavelight its segments, of which there is one more."""
    if integrator.type not in PATH_TRACERS:
        notes.ignore(str(integrator))
    integrator.skip(*integrator.values)  # The others change only how the image converges.
    return integrator.integer("maxdepth", 5) + 1


def _film(film: Entity, spp: int, depth: int, notes: Notes) -> RenderSettings:
    film.skip("filename", "savefp16")
    width, height = film.integer("xresolution", 1280, least=1), film.integer("yresolution", 720, least=1)
    settings = film_settings(width, height, spp, depth, notes)
    if clamp := film.number("maxcomponentvalue", 0):
        notes.approximate('"maxcomponentvalue" as a clamp of indirect light')
    return replace(settings, exposure=film.number("iso", BASE_ISO) / BASE_ISO, clamp=clamp)


def _optics(
    camera: Entity, to_world: Floats, aspect: float, diagonal: float, description: Description
) -> dict[str, Any]:
    """Give the fields of `Camera`. pbrt's lengths are in camera space, which may be scaled."""
    _, up_scale, depth_scale = np.linalg.norm(to_world[:3, :3], axis=0).tolist()
    if camera.type == "realistic":
        return _real_lens(camera, description) | {"sensor_height": diagonal / math.hypot(1, aspect)}
    if camera.type not in ("perspective", "orthographic"):
        camera.drop(description.notes)

    optics: dict[str, Any] = {}
    if (radius := camera.number("lensradius", 0)) > 0:
        optics = {"aperture": radius * up_scale, "focus": camera.number("focaldistance", 1e6) * depth_scale}
    camera.skip("focaldistance")
    half_height, optics["shift"] = _screen_window(camera, aspect, description.notes)
    half_height *= up_scale
    if camera.type == "orthographic":
        return optics | {"view_height": 2 * half_height}
    if not 0 < (fov := camera.number("fov", 90)) < 180:
        camera.refuse("fov", f"be above 0 and below 180, not {fov:g}")
    slope = half_height / depth_scale * math.tan(math.radians(fov) / 2)
    return optics | {"fov_y": 2 * math.degrees(math.atan(slope))}


def _screen_window(camera: Entity, film_aspect: float, notes: Notes) -> tuple[float, tuple[float, float]]:
    """Give half its height, and its shift. By default it runs from −1 to 1 along its shorter side."""
    aspect = camera.positive("frameaspectratio", film_aspect)
    x, y = max(aspect, 1), max(1 / aspect, 1)
    left, right, bottom, top = camera.numbers("screenwindow", (-x, x, -y, y)).tolist()
    if top == bottom:
        camera.refuse("screenwindow", "have a height")
    if not math.isclose(right - left, (top - bottom) * film_aspect, rel_tol=0.01):
        notes.ignore("the stretch of the screen window")
    height = abs(top - bottom)
    return height / 2, ((left + right) / 2 / height, (bottom + top) / 2 / height)


def _real_lens(camera: Entity, description: Description) -> dict[str, Any]:
    description.notes.approximate("the exposure through a real lens")
    lens = load_lens(description.sources.find(camera.text("lensfile")))
    closing = max(lens.surfaces[lens.stop].diameter / camera.positive("aperturediameter", 1), 1)
    focus = camera.positive("focusdistance", 10)
    return {"lens": lens, "f_number": lens.widest_f_number * closing, "focus": focus}
