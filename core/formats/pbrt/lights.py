"""pbrt's light sources. One of its units is one of the film."""

import math
from dataclasses import replace

import numpy as np

from core.formats.colors import scaled
from core.formats.description import placing
from core.formats.description.description import Description
from core.formats.description.entity import Entity
from core.formats.description.lighting import Panorama, equal_area, spot_light
from core.formats.pbrt.colors import Colors
from core.scene import DirectionalLight, Light, PointLight
from core.scene.arrays import Color, Floats, as_vector


def add_light(source: Entity, to_world: Floats, colors: Colors, description: Description) -> None:
    if source.type == "infinite":
        _add_infinite(source, to_world, colors, description)
    elif light := _analytic(source, to_world, colors, description):
        description.lights.append(replace(light, name=source.type))


def _analytic(source: Entity, to_world: Floats, colors: Colors, description: Description) -> Light | None:
    notes = description.notes
    start, end = source.vector("from", (0, 0, 0)), source.vector("to", (0, 0, 1))
    match source.type:
        case "distant":
            irradiance = scaled(_color(source, "L", colors), _stated(source, "illuminance", 1))
            return DirectionalLight(irradiance=irradiance, direction=as_vector(end - start)).transformed(
                to_world
            )
        case "point" | "goniometric":
            if source.type == "goniometric":
                notes.approximate("goniometric lights as points")
                source.skip("filename")
            intensity = scaled(_color(source, "I", colors), _stated(source, "power", 4 * math.pi))
            return PointLight(position=as_vector(start), intensity=intensity).transformed(to_world)
        case "spot":
            outer = source.number("coneangle", 30)
            inner = outer - source.number("conedeltaangle", 5)
        case "projection":
            notes.approximate("projection lights as spots")
            source.skip("filename")
            inner = outer = source.number("fov", 90) / 2
        case _:
            source.drop(notes)
            return None
    solid_angle = math.tau * (1 - np.cos(np.radians([inner, outer])).mean())
    intensity = scaled(_color(source, "I", colors), _stated(source, "power", solid_angle))
    return spot_light(to_world @ placing.looking_at(start, end), intensity, inner, outer, notes)


def _add_infinite(source: Entity, to_world: Floats, colors: Colors, description: Description) -> None:
    if source.take("portal"):
        description.notes.approximate("environments with a portal as shining everywhere")
    if filename := source.text("filename", ""):
        illuminance = max(source.number("illuminance", 0), 0) or None
        file = description.sources.find(filename)
        description.environments.append(
            Panorama(file, equal_area, to_world, source.number("scale", 1), illuminance)
        )
    else:
        radiance = scaled(_color(source, "L", colors), _stated(source, "illuminance", math.pi))
        description.environments.append(radiance)


def _color(source: Entity, name: str, colors: Colors) -> Color:
    return scaled(colors.light(source, name), source.number("scale", 1))


def _stated(source: Entity, name: str, at_unit_strength: float) -> float:
    """Give the factor by which a light has the power or the illuminance that it states, if it does."""
    wanted = source.number(name, 0)
    return wanted / at_unit_strength if wanted > 0 and at_unit_strength > 0 else 1.0
