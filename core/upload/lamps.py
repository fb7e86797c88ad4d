"""Point, spot and directional lights as records."""

import math
from collections.abc import Sequence

import numpy as np

from core.device import Array
from core.device.language import vec3
from core.scene import DirectionalLight, PointLight, SpotLight
from core.scene.arrays import LUMINANCE, Floats, Vector
from core.shading.lights.cluster import ALL_AROUND
from core.shading.lights.lamp import Lamp
from core.shading.lights.selection import Source
from core.shading.lights.sun import Sun
from core.upload.light_tree import LightBounds

MIN_SUN_ANGLE = 0.01  # Degrees. A smaller disc is lost in the rounding of directions.
SHARPEST_CONE = 1e-6  # The least difference between the cosines of a spot's two angles.
CONE_MARGIN = 1.3  # A beam fades to nothing at its rim, where a sharp spot is still bright.


def upload_lamps(lights: Sequence[PointLight]) -> tuple[Array[Lamp], Array[LightBounds]]:
    lamps, bounds = Lamp.table(len(lights)), LightBounds.table(len(lights))
    lamps["position"] = np.reshape([light.position for light in lights], (-1, 3))
    lamps["intensity"] = np.reshape([light.intensity for light in lights], (-1, 3))
    lamps["inverse_range"] = [1 / light.range for light in lights]
    lamps["axis"], lamps["cone_offset"] = (0, 0, 1), 1
    bounds["cone"]["reach"], bounds["power"] = ALL_AROUND, 4 * np.pi
    for index, spot in enumerate(lights):
        if isinstance(spot, SpotLight):
            inner, outer = (math.cos(math.radians(angle)) for angle in (spot.inner_angle, spot.outer_angle))
            outer = min(outer, inner - SHARPEST_CONE)
            rim = inner - outer
            lamps["axis"][index] = _unit(spot.direction)
            lamps["cone_scale"][index], lamps["cone_offset"][index] = 1 / rim, -outer / rim
            bounds["cone"]["reach"][index] = CONE_MARGIN * math.acos(outer)
            bounds["power"][index] = math.tau * (1 - inner + rim / 3)
    bounds["cone"]["axis"] = lamps["axis"]
    bounds["power"] *= lamps["intensity"] @ LUMINANCE
    return Array[Lamp].of(lamps), Array[LightBounds].of(bounds)


def sun_and_source(light: DirectionalLight) -> tuple[Sun, Source]:
    radius = math.radians(light.angle / 2) if light.angle >= MIN_SUN_ANGLE else 0.0
    towards, irradiance = vec3(*-_unit(light.direction)), np.array(light.irradiance)
    radiance = irradiance / (math.pi * math.sin(radius) ** 2) if radius else irradiance
    return (
        Sun(towards, 2 * math.sin(radius / 2) ** 2, vec3(*radiance), light.group),
        Source(towards, float(irradiance @ LUMINANCE), math.sin(radius), False, light.group, 0.0),
    )


def _unit(direction: Vector) -> Floats:
    return np.asarray(np.array(direction) / np.linalg.norm(direction))
