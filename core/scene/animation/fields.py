"""Giving materials, lights and cameras the values of their tracks.

A spline overshoots its keys, so each value is kept within what its field allows.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np

from core.errors import SceneError
from core.scene import camera as cameras
from core.scene.arrays import Floats, as_vector
from core.scene.camera import Camera
from core.scene.checks import LARGEST, ROUNDING
from core.scene.lights import MAX_SUN_ANGLE, Light
from core.scene.material import Material
from core.scene.parameters import Bounded, Distance, Kind, Pair, Positive, Real, Rgb, parameters_of
from core.scene.temperature import TEMPERATURES
from core.scene.transforms import axis_rotation, quaternion_rotation, uv_transform

Values = Mapping[str, Floats]  # By their properties.
Shape = tuple[int | None, ...]
AnyLight = TypeVar("AnyLight", bound=Light)

ANY, NOT_NEGATIVE, POSITIVE = (-LARGEST, LARGEST), (0.0, LARGEST), (1 / LARGEST, LARGEST)


def _shape_and_range(kind: Kind) -> tuple[Shape, tuple[float, float]] | None:
    match kind:
        case Bounded(low, high):
            return (), (low, high)
        case Pair(low, high):
            return (2,), (low, high)
        case Real(low):
            return (), (low, LARGEST)
        case Positive() | Distance():
            return (), POSITIVE
        case Rgb(quantity):
            return (3,), (0.0, 1.0 if quantity == "albedo" else LARGEST)
    return None


_TEXTURE_MOVES: dict[str, Shape] = {"offset": (2,), "rotation": (), "scale": (2,)}
_SLOTS = [field.name for field in fields(Material) if field.name.endswith("_texture")]

# The shape of each property's values, and their range.
PROPERTIES: dict[str, dict[str, tuple[Shape, tuple[float, float]]]] = {
    "node": {
        **dict.fromkeys(("translation", "angles", "scale"), ((3,), ANY)),
        "rotation": ((4,), ANY),
        "matrix": ((4, 4), ANY),
        "visible": ((), ANY),
        "weights": ((None,), ANY),
    },
    "material": {
        **{n: found for n, p in parameters_of(Material).items() if (found := _shape_and_range(p.kind))},
        **{f"{slot}.{move}": (shape, ANY) for slot in _SLOTS for move, shape in _TEXTURE_MOVES.items()},
    },
    "light": {
        **dict.fromkeys(("position", "direction", "up"), ((3,), ANY)),
        "size": ((2,), POSITIVE),
        **dict.fromkeys(("intensity", "irradiance"), ((3,), NOT_NEGATIVE)),
        **dict.fromkeys(("brightness", "radius"), ((), NOT_NEGATIVE)),
        "range": ((), POSITIVE),
        "temperature": ((), TEMPERATURES),
        "inner_angle": ((), (0.0, 90.0)),
        "outer_angle": ((), (ROUNDING, 90.0)),
        "angle": ((), (0.0, MAX_SUN_ANGLE)),
    },
    "camera": {
        **dict.fromkeys(("eye", "look_at", "up"), ((3,), ANY)),
        **dict.fromkeys(("orbit", "blade_rotation"), ((), ANY)),
        **dict.fromkeys(("focus", "view_height"), ((), POSITIVE)),
        **dict.fromkeys(("aperture", "near"), ((), NOT_NEGATIVE)),
        "orientation": ((4,), ANY),
        "fov_y": ((), (ROUNDING, 180 * (1 - ROUNDING))),
        "focal_length": ((), cameras.FOCAL_LENGTHS),
        "f_number": ((), cameras.F_NUMBERS),
        "shift": ((2,), cameras.SHIFTS),
    },
}


def value_shape(subject: str, name: str) -> Shape:
    """Give the shape of a property's values, in which None is any length. Raises `SceneError`."""
    if subject not in PROPERTIES:
        raise SceneError(f"a track is of a {', a '.join(PROPERTIES)}, not of a {subject!r}")
    if name not in PROPERTIES[subject]:
        known = ", ".join(name for name in PROPERTIES[subject] if "." not in name)
        raise SceneError(f"a {subject} has no {name!r} that keys could change; it has {known}")
    return PROPERTIES[subject][name][0]


def material_with(material: Material, values: Values) -> Material:
    changes: dict[str, Any] = {}
    moves: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for name, value in _plain("material", values).items():
        slot, _, move = name.partition(".")
        if move:
            moves[slot][move] = value
        else:
            changes[name] = value
    for slot, own in moves.items():
        if texture := getattr(material, slot):
            rows = uv_transform(own.get("offset", (0, 0)), own.get("rotation", 0), own.get("scale", (1, 1)))
            changes[slot] = texture.with_uv_transform(rows)
    return replace(material, **changes)


def light_with(light: AnyLight, values: Values) -> AnyLight:
    """A property that this kind of light lacks does nothing."""
    plain = _plain("light", values)
    changes = {name: value for name, value in plain.items() if name in vars(light)}
    now = vars(light) | changes
    if "brightness" in plain:
        color = "irradiance" if light.is_infinite else "intensity"
        changes[color] = tuple(plain["brightness"] * channel for channel in now[color])
    if "inner_angle" in now:
        changes["inner_angle"] = min(now["inner_angle"], now["outer_angle"])
    return replace(light, **changes)


def camera_with(camera: Camera, values: Values) -> Camera:
    changes = _plain("camera", values)
    orientation, orbit = changes.pop("orientation", None), changes.pop("orbit", None)
    if "fov_y" in changes:
        changes.setdefault("focal_length", None)
    if "aperture" in changes:
        changes.setdefault("f_number", None)
    if camera.lens == "pinhole" and (changes.get("aperture") or changes.get("f_number")):
        changes["lens"] = "thin"
    if orientation:
        _, up, back = quaternion_rotation(orientation).T
        eye = np.array(changes.get("eye", camera.eye))
        changes["look_at"] = as_vector(eye - math.dist(camera.eye, camera.look_at) * back)
        changes.setdefault("up", as_vector(up))
    camera = replace(camera, **changes)
    if orbit:
        axis = np.divide(camera.up, math.hypot(*camera.up) or 1)
        turn = axis_rotation(axis, math.radians(orbit))
        camera = replace(
            camera, eye=as_vector(camera.look_at + turn @ np.subtract(camera.eye, camera.look_at))
        )
    return camera


def _plain(subject: str, values: Values) -> dict[str, Any]:
    """Give the values as the numbers and tuples that fields hold."""
    within = {name: np.clip(value, *PROPERTIES[subject][name][1]) for name, value in values.items()}
    return {name: tuple(value.tolist()) if value.ndim else float(value) for name, value in within.items()}
