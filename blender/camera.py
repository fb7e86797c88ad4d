"""Blender's camera and output size, as the keys of `Camera`."""

import math
from typing import Any

import numpy as np

from .placement import Entry, Placed, Warn, to_y_up

MAX_SIDE = 16384
METERS_PER_MILLIMETER = 1e-3
DEFAULT_CLIP_START = 0.1


def resolution(render: Any, warn: Warn) -> list[int]:
    size = [side * render.resolution_percentage // 100 for side in (render.resolution_x, render.resolution_y)]
    if max(size) > MAX_SIDE:
        warn(f"The resolution is reduced to {MAX_SIDE} pixels on its longer side")
        size = [side * MAX_SIDE // max(size) for side in size]
    if render.pixel_aspect_x != render.pixel_aspect_y:
        warn("The pixel aspect is ignored: pixels are square")
    return [max(side, 1) for side in size]


def camera_entry(camera: Placed, render: Any, warn: Warn) -> Entry:
    lens, size = camera.data, resolution(render, warn)
    for lost, what in (
        (lens.type not in ("PERSP", "ORTHO"), "only perspective and orthographic views are supported"),
        (lens.dof.use_dof and lens.dof.aperture_ratio != 1, "its aperture's ratio is ignored"),
        (np.linalg.det(camera.matrix) < 0, "its negative scale does not mirror the image"),
    ):
        if lost:
            warn(f'Camera "{camera.name}": {what}')
    focus = _focus(camera)
    return {
        "NAME": camera.name,
        "RES": size,
        "EYE": camera.position.tolist(),
        "LOOKAT": (camera.position + (focus or 1.0) * camera.forward).tolist(),
        "UP": camera.up.tolist(),
        **_view(lens, size[0] / size[1]),
        **({"NEAR": lens.clip_start} if round(lens.clip_start, 6) > DEFAULT_CLIP_START else {}),
        **(_opening(lens) | {"FOCUS": focus} if lens.dof.use_dof and focus else {}),
    }


def _view(lens: Any, aspect: float) -> Entry:
    """The automatic fit lays the sensor's width along the image's longer side."""
    fits_width = lens.sensor_fit == "HORIZONTAL" or (lens.sensor_fit == "AUTO" and aspect > 1)
    to_height = 1 / aspect if fits_width else 1
    shift = {
        "SHIFT": [lens.shift_x / to_height, lens.shift_y / to_height]
    }  # Blender's is by the fitted side.
    if lens.type == "ORTHO":
        return shift | {"VIEW_HEIGHT": lens.ortho_scale * to_height}
    sensor = lens.sensor_height if lens.sensor_fit == "VERTICAL" else lens.sensor_width
    return shift | {"FOVY": math.degrees(2 * math.atan(sensor * to_height / (2 * lens.lens)))}


def _focus(camera: Placed) -> float:
    dof = camera.data.dof
    if (target := dof.focus_object) is None:
        return float(dof.focus_distance)
    matrix = to_y_up(target.matrix_world)
    if target.pose and dof.focus_subtarget in target.pose.bones:
        matrix = matrix @ np.array(target.pose.bones[dof.focus_subtarget].matrix)
    return abs(float((matrix[:3, 3] - camera.position) @ camera.forward))


def _opening(lens: Any) -> Entry:
    """Cycles takes a unit for a metre here, whatever the scene's unit scale."""
    focal_length = 1.0 if lens.type == "ORTHO" else lens.lens * METERS_PER_MILLIMETER
    opening = {"APERTURE": focal_length / (2 * max(lens.dof.aperture_fstop, 1e-5))}
    if (blades := lens.dof.aperture_blades) >= 3:
        # Cycles starts with the middle of an edge on the right, and Wavelight with a corner at the top.
        rotation = math.degrees(lens.dof.aperture_rotation) + 180 / blades - 90
        opening |= {"BLADES": blades, "BLADE_ROTATION": rotation}
    return opening
