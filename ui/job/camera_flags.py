"""The flags that change a camera."""

import logging
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from core import SceneError
from core.errors import located
from core.formats.lenses import find_lens
from core.scene.camera import UNUSED_BY_A_REAL_LENS, Camera, Lens

log = logging.getLogger(__name__)

# Each flag that holds numbers, with what it clears: the file's other ways to say the same.
CLEARS: dict[str, dict[str, Any]] = {
    "fovy": {"view_height": None, "focal_length": None},
    "focal_length": {"view_height": None},
    "sensor_height": {},
    "shift": {},
    "near": {},
    "aperture": {"f_number": None},
    "f_number": {"aperture": 0.0},
    "blades": {},
    "blade_rotation": {},
    "focus": {},
    "units_per_meter": {},
}
CAMERA_FLAGS = ("lens", *CLEARS)
RIVALS = {("fovy", "focal_length"): "the field of view", ("aperture", "f_number"): "the size of the opening"}
ASKED_OF_A_REAL_LENS = ("lens", "f_number", "focus", "units_per_meter")


def override_camera(camera: Camera, flags: Namespace) -> Camera:
    """Going flag by flag lets an error name its flag. The lens comes last, since it must suit them all."""
    given = {name: value for name in CAMERA_FLAGS if (value := getattr(flags, name)) is not None}
    for (one, other), what in RIVALS.items():
        if one in given and other in given:
            raise SceneError(f"{_flag(one)} and {_flag(other)} both set {what}; give only one")
    lens = _lens(camera, flags)

    camera = replace(camera, lens="pinhole")
    for name in (name for name in CLEARS if name in given):
        with located(_flag(name)):
            camera = replace(camera, **CLEARS[name], **{"fov_y" if name == "fovy" else name: given[name]})
    with located(", ".join(_flag(name) for name in ASKED_OF_A_REAL_LENS if name in given)):
        camera = camera.with_lens(lens)
    _point_out_idle_flags(camera, given)
    return camera


def _lens(camera: Camera, flags: Namespace) -> Lens:
    if flags.lens is not None:
        with located("--lens"):
            return find_lens(flags.lens, Path(flags.lens))
    return "thin" if flags.aperture or (flags.f_number and not camera.real_lens) else camera.lens


def _point_out_idle_flags(camera: Camera, given: dict[str, Any]) -> None:
    if camera.real_lens:
        for name, instead in UNUSED_BY_A_REAL_LENS.items():
            if name in given:
                log.warning("%s: a real lens has its own; see %s.", _flag(name), _flag(instead))
    elif not camera.aperture_radius and (given.keys() & {"focus", "blades"} or given.get("lens") == "thin"):
        log.warning("A lens without an aperture is sharp at every distance; see --aperture and --f-number.")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
