"""Mitsuba's emitters, other than those on shapes."""

from dataclasses import replace

from core.formats.colors import scaled
from core.formats.description.description import Description
from core.formats.description.lighting import Daylight, Panorama, latitude_longitude, spot_light
from core.formats.mitsuba.document import Plugin
from core.formats.mitsuba.textures import Textures
from core.scene import DirectionalLight, Light, PointLight
from core.scene.arrays import as_vector

SKIES = ("sunsky", "timed_sunsky", "sky", "sun")


def add_emitter(emitter: Plugin, textures: Textures, description: Description) -> None:
    to_world = emitter.transform()
    notes = description.notes
    emitter.skip("sampling_weight", "mis_compensation", *emitter.names_of("medium"))
    light: Light | None = None
    match emitter.type:
        case "constant":
            description.environments.append(textures.uniform_radiance(emitter, "radiance"))
        case "envmap":
            file = description.sources.find(emitter.text("filename"))
            description.environments.append(
                Panorama(file, latitude_longitude, to_world, emitter.number("scale", 1))
            )
        case "point":
            position = as_vector(emitter.vector("position", (0, 0, 0)))
            intensity = textures.uniform_radiance(emitter, "intensity")
            light = PointLight(position=position, intensity=intensity).transformed(to_world)
        case "directional":
            direction = as_vector(emitter.vector("direction", (0, 0, 1)))
            irradiance = textures.uniform_radiance(emitter, "irradiance")
            light = DirectionalLight(direction=direction, irradiance=irradiance).transformed(to_world)
        case "spot":
            outer = emitter.number("cutoff_angle", 20)
            inner = emitter.number("beam_width", 0.75 * outer)
            light = spot_light(to_world, textures.uniform_radiance(emitter, "intensity"), inner, outer, notes)
        case "projector":
            notes.approximate("projectors as spots")
            intensity = scaled(textures.uniform_radiance(emitter, "irradiance"), emitter.number("scale", 1))
            angle = emitter.number("fov", 40) / 2
            light = spot_light(to_world, intensity, angle, angle, notes)
        case sky if sky in SKIES:
            notes.approximate("the sun and sky as Wavelight's own")
            sun = to_world[:3, :3] @ emitter.vector("sun_direction", (0, 0, 0))
            description.environments.append(Daylight(sun if sun.any() else None))
        case _:
            emitter.drop(notes)
    if light:
        description.lights.append(replace(light, name=emitter.identifier or emitter.type))
