"""Blender's lights, in the units of Cycles: a point of P watts has an intensity of P / 4π."""

import math
from typing import Any

import numpy as np

from .nodes import constant, feeder, output_node
from .placement import Entry, Placed, Warn

MAX_SUN_ANGLE = 90.0
# A spot fades along the cosine. Cycles' smoothstep loses 1/2 of that band's light, and glTF's square 2/3.
# So a band that is this much narrower keeps the spot's power.
BAND_RATIO = (1 / 2) / (2 / 3)


def power(light: Placed, warn: Warn) -> tuple[list[float], float]:
    """The colour and the strength. Exposure and temperature came with Blender 4.5."""
    data = light.data
    color, strength = np.array(data.color, float), data.energy * 2 ** getattr(data, "exposure", 0)
    if getattr(data, "use_temperature", False):
        color *= np.array(data.temperature_color)
    if output := output_node(data):
        shader = feeder(output.inputs["Surface"])
        tint = factor = None
        if shader and shader.type == "EMISSION":
            tint, factor = constant(shader.inputs["Color"]), constant(shader.inputs["Strength"])
        if tint is None or factor is None:
            warn(f'Light "{light.name}": its nodes are ignored')
        else:
            color, strength = color * np.array(tint)[:3], strength * factor
    if strength < 0:
        warn(f'Light "{light.name}": it is left out, since its power is negative')
    return color.clip(0).tolist(), max(strength, 0)


def lamp_entry(light: Placed, warn: Warn) -> Entry:
    """One of `Lights`, for a point, a spot or a sun."""
    data, (color, strength) = light.data, power(light, warn)
    entry: Entry = {"NAME": light.name, "RGB": color}
    if data.type == "SUN":
        if math.degrees(data.angle) > MAX_SUN_ANGLE:
            warn(f'Light "{light.name}": its angle is reduced to {MAX_SUN_ANGLE:g}°')
        disc = math.pi * math.sin(data.angle / 2) ** 2
        return entry | {
            "TYPE": "directional",
            "INTENSITY": strength * (1 if _is_normalized(data) else disc or 1),
            "DIRECTION": light.forward.tolist(),
            "ANGLE": min(math.degrees(data.angle), MAX_SUN_ANGLE),
        }
    ball = 4 * math.pi * data.shadow_soft_size**2
    entry |= {
        "TYPE": "point",
        "INTENSITY": strength * (1 if _is_normalized(data) else ball or 4) / (4 * math.pi),
        "POSITION": light.position.tolist(),
        "RADIUS": data.shadow_soft_size,
    }
    if data.shadow_soft_size and not light.object.visible_camera:
        entry["VISIBLE"] = False
    return entry | _cone(light, warn) if data.type == "SPOT" else entry


def area_size(light: Placed) -> list[float]:
    """Its width and its height, with its object's scale."""
    data = light.data
    height = data.size_y if data.shape in ("RECTANGLE", "ELLIPSE") else data.size
    return [float(data.size * light.scale[0]), float(height * light.scale[1])]


def area_entry(light: Placed, warn: Warn) -> Entry:
    """One of `Lights`. P watts from an area A are a radiance of P / πA."""
    data, (color, strength) = light.data, power(light, warn)
    if data.spread < math.pi - 1e-4:
        warn(f'Light "{light.name}": its spread is ignored')
    is_disc = data.shape in ("DISK", "ELLIPSE")
    area = math.prod(area_size(light)) * (math.pi / 4 if is_disc else 1)
    return {
        "TYPE": "disc" if is_disc else "rectangle",
        "NAME": light.name,
        "RGB": color,
        "INTENSITY": strength / (math.pi * (area if _is_normalized(data) else 1)),
        "POSITION": light.position.tolist(),
        "DIRECTION": light.forward.tolist(),
        "UP": light.up.tolist(),
        "SIZE": area_size(light),
        "VISIBLE": bool(light.object.visible_camera),
    }


def _is_normalized(data: Any) -> bool:
    """Otherwise its power grows with its area."""
    return bool(getattr(data, "normalize", True))


def _cone(light: Placed, warn: Warn) -> Entry:
    if not np.allclose(light.scale, light.scale[2], rtol=1e-3):
        warn(f'Light "{light.name}": its scale does not stretch its cone')
    outer = min(light.data.spot_size / 2, math.pi / 2)
    band = (1 - math.cos(outer)) * light.data.spot_blend * BAND_RATIO
    return {
        "TYPE": "spot",
        "DIRECTION": light.forward.tolist(),
        "INNER_ANGLE": math.degrees(min(math.acos(math.cos(outer) + band), outer)),
        "OUTER_ANGLE": math.degrees(outer),
    }
