"""The `Animation` of the scene file: the range, and a key in each frame for the camera and the lights."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .placement import Entry

# The keys of an entry that a track can change, with the names of their properties.
CAMERA_PROPERTIES = {"LOOKAT": "look_at", "FOVY": "fov_y"} | {
    key: key.lower() for key in ("EYE", "UP", "VIEW_HEIGHT", "SHIFT", "FOCUS", "APERTURE")
}
LIGHT_KEYS = ("POSITION", "DIRECTION", "UP", "SIZE", "RADIUS", "ANGLE", "INNER_ANGLE", "OUTER_ANGLE")
NUMBERED = re.compile(r"#[0-9]+\Z")


def frame_rate(render: Any) -> float:
    return float(render.fps / render.fps_base)


def timing_entry(scene: Any) -> Entry:
    shutter = min(scene.render.motion_blur_shutter, 1.0) if scene.render.use_motion_blur else 0.0
    return {"FRAMES": [scene.frame_start, scene.frame_end], "SHUTTER": shutter}


def camera_tracks(rest: Entry, times: Sequence[float], entries: Sequence[Entry]) -> list[Entry]:
    """Where a marker switches the camera, the old one holds until then, and two keys make a cut."""
    keys: list[tuple[float, Entry]] = []
    for time, entry in zip(times, entries, strict=True):
        if keys and keys[-1][1]["NAME"] != entry["NAME"]:
            keys.append((time, keys[-1][1]))
        keys.append((time, entry))
    values = [_camera_values(entry) for _, entry in keys]
    changing = _changing(_camera_values(rest), values)
    if changing & {"eye", "look_at", "up"}:  # Or flying in the window would bend the move.
        changing |= {"eye", "look_at", "up"}
    return _tracks({}, [time for time, _ in keys], _camera_values(rest), values, changing)


def light_tracks(
    rests: Sequence[Entry], times: Sequence[float], entries: Sequence[Sequence[Entry | None]]
) -> list[Entry]:
    """A light is black in the frames that lack it."""
    tracks = []
    seen: Counter[str] = Counter()
    for rest, frames in zip(rests, entries, strict=True):
        name = rest["NAME"]
        seen[name] += 1
        label = f"{name}#{seen[name]}" if seen[name] > 1 or NUMBERED.search(name) else name
        values = [_light_values(entry or rest | {"INTENSITY": 0}) for entry in frames]
        at_rest = _light_values(rest)
        tracks += _tracks({"LIGHT": label}, times, at_rest, values, _changing(at_rest, values))
    return tracks


def _camera_values(entry: Entry) -> Entry:
    return {"aperture": 0.0} | {name: entry[key] for key, name in CAMERA_PROPERTIES.items() if key in entry}


def _light_values(entry: Entry) -> Entry:
    color = "irradiance" if entry["TYPE"] == "directional" else "intensity"
    values = {key.lower(): entry[key] for key in LIGHT_KEYS if key in entry}
    return values | {color: np.multiply(entry["RGB"], entry["INTENSITY"]).tolist()}


def _changing(rest: Entry, frames: Sequence[Entry]) -> set[str]:
    return {name for frame in frames for name, value in frame.items() if value != rest.get(name)}


def _tracks(
    target: Mapping[str, str], times: Sequence[float], rest: Entry, frames: Sequence[Entry], names: set[str]
) -> list[Entry]:
    """A frame that lacks a property, as a camera without depth of field lacks a focus, takes any value."""
    tracks = []
    for name in sorted(names):
        stand_in = next(frame[name] for frame in (rest, *frames) if name in frame)
        values = [frame.get(name, stand_in) for frame in frames]
        keys = {"PROPERTY": name, "INTERPOLATION": "linear", "TIMES": list(times), "VALUES": values}
        tracks.append({**target, **keys})
    return tracks
