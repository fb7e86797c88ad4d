"""From a light to the keys that make it."""

from math import inf
from typing import Any

from core.formats.colors import exact_factors
from core.scene import DirectionalLight, Light, SpotLight
from core.scene.arrays import Color


def light_keys(light: Light) -> dict[str, Any]:
    """Every key of its type."""
    if isinstance(light, DirectionalLight):
        kind, shape = "directional", {"DIRECTION": light.direction, "ANGLE": light.angle}
    else:
        reach = None if light.range == inf else light.range
        kind, shape = "point", {"POSITION": light.position, "RADIUS": light.radius, "RANGE": reach}
    if isinstance(light, SpotLight):
        cone = {"INNER_ANGLE": light.inner_angle, "OUTER_ANGLE": light.outer_angle}
        kind, shape = "spot", shape | {"DIRECTION": light.direction} | cone
    rgb, intensity = exact_factors(color_of(light))
    color = {"RGB": rgb, "INTENSITY": intensity}
    return {"TYPE": kind, "NAME": light.name, **color, **shape, "LIGHT_GROUP": light.group}


def color_of(light: Light) -> Color:
    return light.irradiance if isinstance(light, DirectionalLight) else light.intensity
