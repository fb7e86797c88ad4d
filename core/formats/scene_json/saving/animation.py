"""`Animation`."""

from collections.abc import Mapping
from typing import Any

from core.formats.scene_json.animation import Targets
from core.formats.scene_json.saving.entries import Json, updated
from core.scene.animation import Clip, Track
from core.scene.authoring.splines import is_smooth
from core.scene.document import Document
from core.scene.timing import Timing


def animation_entry(document: Document, timing: Timing, source: Mapping[str, Any]) -> Json:
    """The keys of a node that has been deleted are left out."""
    targets = Targets(document)
    clips = []
    for clip in document.own_clips:
        tracks = [
            track for track in clip.tracks if track.subject == "camera" or track.target in document.nodes
        ]
        if tracks:
            clips.append(_clip_entry(clip, tracks, targets))
    values = {
        "FPS": timing.fps,
        "FRAMES": timing.frames and [timing.frames[0], timing.frames[-1]],
        "SHUTTER": timing.shutter,
        "LOOPING": sorted(document.looping),
        "CLIPS": clips,
    }
    defaults: Json = {
        "FPS": Timing.fps,
        "FRAMES": None,
        "SHUTTER": Timing.shutter,
        "LOOPING": [],
        "CLIPS": [],
    }
    return updated(source, values, defaults)


def _clip_entry(clip: Clip, tracks: list[Track], targets: Targets) -> Json:
    values = {"NAME": clip.name, "DURATION": clip.duration, "LOOP": clip.loops}
    defaults = {"NAME": "", "DURATION": Clip("", tuple(tracks)).duration, "LOOP": False}
    return updated({}, values, defaults) | {"TRACKS": [_track_entry(track, targets) for track in tracks]}


def _track_entry(track: Track, targets: Targets) -> Json:
    keys = track.keys
    entry: Json = {} if track.subject == "camera" else dict(targets.describe(track.target))
    entry["PROPERTY"] = track.property
    is_stated = len(keys.times) > 1 and not is_smooth(keys)
    if is_stated:
        entry["INTERPOLATION"] = keys.interpolation
    entry |= {"TIMES": keys.times, "VALUES": keys.values}
    if is_stated and keys.interpolation == "cubic" and keys.tangents is not None:
        entry["TANGENTS"] = keys.tangents
    return entry
