"""Blender's lights, in the units of Cycles: a point of P watts has an intensity of P / 4π."""

import math
from typing import Any

import numpy as np

from .nodes import constant, feeder, output_node
from .placement import Entry, Floats, Placed, Warn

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
    return entry | _cone(light, warn) if data.type == "SPOT" else entry


def area_shape(light: Placed) -> tuple[str, Floats]:
    """Which of `model.OUTLINES` an area light is, and the matrix that puts that in its place."""
    data = light.data
    height = data.size_y if data.shape in ("RECTANGLE", "ELLIPSE") else data.size
    across, along = light.matrix[:3, 0] * data.size, light.matrix[:3, 1] * height
    shape = "disk" if data.shape in ("DISK", "ELLIPSE") else "square"
    return shape, np.column_stack([across, along, -light.forward, light.position])


def area_of(shape: str, matrix: Floats) -> float:
    return float(np.linalg.norm(np.cross(matrix[:, 0], matrix[:, 1]))) * (
        math.pi / 4 if shape == "disk" else 1
    )


def area_material(light: Placed, warn: Warn) -> Entry:
    """A clear pane that glows on one side. Like Cycles' light, it neither blocks nor reflects anything."""
    color, strength = power(light, warn)
    if light.data.spread < math.pi - 1e-4:
        warn(f'Light "{light.name}": its spread is ignored')
    area = area_of(*area_shape(light)) if _is_normalized(light.data) else 1
    return {
        "TYPE": "Principled",
        "NAME": light.name,
        "EMISSION_RGB": color,
        "EMITTANCE": strength / (math.pi * area),
        "TRANSMISSION": 1,
        "THIN_WALLED": True,
        "SPECULAR": 0,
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
