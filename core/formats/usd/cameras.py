"""Camera prims, whose lens and film are measured in tenths of the stage's unit."""

import math
from typing import Any

import numpy as np
from pxr import Usd

from core.errors import SceneError
from core.formats.usd.stage import Stage
from core.scene import Camera
from core.scene.arrays import Floats, as_vector
from core.scene.transforms import is_invertible

TENTH = 0.1


def read_camera(stage: Stage, prim: Usd.Prim, transform: Floats) -> Camera:
    """The camera in the stage's space. It looks one unit ahead."""
    names = ("horizontalAperture", "verticalAperture", "focalLength", "fStop", "focusDistance")
    width, height, focal_length, f_number, focus = (float(stage.value(prim, name, 0)) for name in names)
    if not (is_invertible(transform) and width > 0 and height > 0):
        raise SceneError("its film or its scale is zero")
    right, above = (float(stage.value(prim, f"{way}ApertureOffset", 0)) for way in ("horizontal", "vertical"))

    view: dict[str, Any] = {"view_height": height * TENTH}
    if stage.value(prim, "projection") != "orthographic":
        view = {"fov_y": 2 * math.degrees(math.atan2(height / 2, focal_length))}
        if f_number > 0 and focus > 0:
            view |= {"aperture": focal_length * TENTH / (2 * f_number), "focus": focus}
    _, up, back, eye = transform[:3].T
    if prim.GetAttribute("clippingRange").HasAuthoredValue():
        view["near"] = max(float(stage.value(prim, "clippingRange", (0, 0))[0]), 0.0)
    return Camera(
        eye=as_vector(eye),
        look_at=as_vector(eye - back / np.linalg.norm(back)),
        up=as_vector(up / np.linalg.norm(up)),
        shift=(right / height, above / height),
        aspect=width / height,
        name=prim.GetName(),
        **view,
    )
