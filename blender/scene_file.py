"""The scene JSON, put together from the conversions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .camera import camera_entry
from .lights import area_entry, area_size, lamp_entry
from .links import Links
from .placement import Entry, Placed, Warn

MAX_DEPTH = 1024
TONEMAPS = {"Standard": "none", "AgX": "blender-agx", "Khronos PBR Neutral": "neutral"}
WHITE_BALANCE_LIMITS = {"WHITE_BALANCE": (1800, 20000), "TINT": (-150, 150)}


def scene_file(scene: Any, camera: Placed, lights: Sequence[Placed], links: Links, warn: Warn) -> Entry:
    """All but the environment and the model."""
    view = camera_entry(camera, scene.render, warn) | _effort(scene)
    settings = _view_transform(scene.view_settings, warn) | {"TRANSPARENT": scene.render.film_transparent}
    entries = []
    for light in lights:
        is_area = light.data.type == "AREA"
        if not light.scale.all() or (is_area and not all(area_size(light))):
            warn(f'Light "{light.name}": it is left out, since its scale or size is zero')
            continue
        entry = area_entry(light, warn) if is_area else lamp_entry(light, warn)
        entries.append(entry | {"LIGHT_GROUP": links.group(light)})
    return {"VERSION": 2, "Camera": view, "Settings": settings, "Objects": [], "Lights": entries}


def _effort(scene: Any) -> Entry:
    """Direct light is no bounce to Cycles, and two segments to Wavelight. In both, glass then counts."""
    if scene.render.engine != "CYCLES":
        return {}
    return {"ITERATIONS": scene.cycles.samples, "DEPTH": min(scene.cycles.max_bounces + 2, MAX_DEPTH)}


def _view_transform(view: Any, warn: Warn) -> Entry:
    tonemap = TONEMAPS.get(view.view_transform, TONEMAPS["AgX"])
    if view.view_transform not in TONEMAPS:
        warn(f'AgX replaces the view transform "{view.view_transform}"')
    if view.look == "AgX - Punchy":
        tonemap = "blender-agx-punchy"
    elif view.look != "None":
        warn(f'The look "{view.look}" is ignored')
    return {"TONEMAP": tonemap, "STOPS": view.exposure} | _white_balance(view, warn)


def _white_balance(view: Any, warn: Warn) -> Entry:
    if not getattr(view, "use_white_balance", False):  # It came with Blender 4.3.
        return {}
    stated = {"WHITE_BALANCE": view.white_balance_temperature, "TINT": view.white_balance_tint}
    keys = {key: float(np.clip(value, *WHITE_BALANCE_LIMITS[key])) for key, value in stated.items()}
    if keys != stated:
        warn(f"The white balance is limited to {keys['WHITE_BALANCE']:g} K and a tint of {keys['TINT']:g}")
    return keys
