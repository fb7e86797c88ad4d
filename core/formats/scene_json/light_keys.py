"""From a light to the keys that make it."""

from math import inf
from typing import Any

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


def factors(color: Color) -> tuple[Color, float]:
    """A tint whose greatest channel is 1, and a strength. Their product may be off by a rounding."""
    peak = float(max(color))
    red, green, blue = (float(channel) / peak if peak else 1.0 for channel in color)
    return (red, green, blue), peak


def exact_factors(color: Color) -> tuple[Color, float]:
    """The same where their product is exact, and else the colour itself and 1."""
    tint, peak = factors(color)
    is_exact = all(part * peak == float(channel) for part, channel in zip(tint, color, strict=True))
    return (tint, peak) if is_exact else (color, 1.0)
