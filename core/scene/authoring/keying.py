"""Keys for objects, groups and lights. A key holds where a node is, and how a light shines."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from core.scene.animation import Clip, Keys, Track
from core.scene.animation.clip import QUATERNIONS, Subject
from core.scene.animation.own_clips import OwnClips
from core.scene.arrays import Floats
from core.scene.authoring.splines import is_smooth, smooth_keys
from core.scene.document import IDENTITY, Document, Group, Id, Node
from core.scene.document.assembling import with_duplicates
from core.scene.document.node import inverse, product, transformed
from core.scene.lights import Light
from core.scene.transforms import decompose, quaternion_of

KEYS = "keys"  # The name of their clip.
LIGHT_FIELDS = ("position", "direction", "up", "size", "intensity", "irradiance")
SAME_TIME = 1e-4  # Seconds. A tenth of the shortest frame.

Points = dict[float, Floats]  # The values of a track, by their times.


def keyed_nodes(document: Document) -> set[Id]:
    tracks = (track for clip in document.own_clips for track in clip.tracks if track.subject != "camera")
    return {track.target for track in tracks if track.target in document.nodes}


def key_times(document: Document, ids: Iterable[Id]) -> list[float]:
    chosen = set(ids)
    tracks = (track for clip in document.own_clips for track in clip.tracks if _is_of(track, chosen))
    return sorted({time for track in tracks for time in track.keys.times.tolist()})


def posed(document: Document, seconds: float) -> Document:
    """Give the document with its keyed nodes as they are at that time. Models' own clips are left out."""
    return OwnClips(document).at(seconds)[0] if keyed_nodes(document) else document


def with_keys(document: Document, nodes: Iterable[Node], seconds: float) -> Document:
    """Key these nodes as they are given, in place of any keys that they have at that time."""
    clips = list(document.own_clips)
    for node in nodes:
        for subject, name, value in _values_of(node):
            _put(clips, Track(subject, node.id, name, Keys([seconds], [value])))
    return document.with_clips(clips)


def without_keys(document: Document, ids: Iterable[Id], seconds: float) -> Document:
    return _with_changed_points(document, ids, lambda points: _without(points, seconds))


def with_keys_moved(document: Document, ids: Iterable[Id], seconds: float, to: float) -> Document:
    def move(points: Points) -> Points:
        moving = [value for time, value in points.items() if abs(time - seconds) < SAME_TIME]
        return _without(_without(points, seconds), to) | {to: moving[0]} if moving else points

    return _with_changed_points(document, ids, move)


def with_edit(document: Document, seconds: float | None, edited: Document) -> Document:
    """Take over an edit of the document as it is `posed` at that time, or with None as it is at rest.

    A keyed node that the edit has changed gets a key there. One that has a new parent keeps its way.
    """
    if keyed_nodes(document):
        document = _with_duplicates_at_rest(document, edited)
    keyed = keyed_nodes(document) & edited.nodes.keys()
    if not keyed:
        return edited
    shown = document if seconds is None else posed(document, seconds)
    regrouped = {id for id in keyed if edited.nodes[id].parent != shown.nodes[id].parent}
    changed = [edited.nodes[id] for id in keyed - regrouped if _differ(edited.nodes[id], shown.nodes[id])]
    below = set(document.tree.below(keyed)) & edited.nodes.keys()
    at_rest = {id: _at_rest(edited.nodes[id], shown.nodes[id], document.nodes[id]) for id in below}

    result = edited.with_clips(document.own_clips)
    for id in regrouped:
        change = inverse(edited.frames[edited.nodes[id].parent]) @ shown.frames[shown.nodes[id].parent]
        at_rest[id] = replace(edited.nodes[id], content=_in_other_space(document.nodes[id], change).content)
        for time in () if np.array_equal(change, IDENTITY) else key_times(document, [id]):
            result = with_keys(result, [_in_other_space(posed(document, time).nodes[id], change)], time)
    result = result.with_nodes(at_rest.values())
    return result if seconds is None else with_keys(result, changed, seconds)


def _with_duplicates_at_rest(document: Document, edited: Document) -> Document:
    """Add the duplicates that an edit has made, as their originals are at rest and with their keys."""
    copies = []
    for id, node in edited.nodes.items():
        if id not in document.nodes and node.copy_of and (original := document.nodes.get(node.copy_of)):
            copies.append(replace(node, content=original.content, visible=original.visible))
    return with_duplicates(document, copies) if copies else document


def _in_other_space(node: Node, change: Floats) -> Node:
    content = node.content
    if isinstance(content, Group):
        return replace(node, content=replace(content, transform=change @ content.transform))
    return replace(node, content=transformed(content, change))


def _values_of(node: Node) -> list[tuple[Subject, str, Floats]]:
    content = node.content
    if isinstance(content, Light):
        return [
            ("light", name, np.array(value)) for name, value in vars(content).items() if name in LIGHT_FIELDS
        ]
    transform = product(content.transform, content.pivot) if isinstance(content, Group) else content.transform
    translation, rotation, scale = decompose(transform)
    values = {"translation": translation, "rotation": quaternion_of(rotation), "scale": scale}
    return [("node", name, value) for name, value in values.items()]


def _differ(one: Node, other: Node) -> bool:
    before, after = _values_of(one), _values_of(other)
    return len(before) != len(after) or not all(
        np.array_equal(a, b) for (_, _, a), (_, _, b) in zip(before, after, strict=True)
    )


def _at_rest(edited: Node, shown: Node, rest: Node) -> Node:
    """Undo in an edited node whatever its tracks have done to it."""
    if shown is rest or type(edited.content) is not type(rest.content):
        return edited
    names = type(rest.content).__dataclass_fields__
    posed_fields = [name for name in names if getattr(shown.content, name) is not getattr(rest.content, name)]
    undone = {
        name: getattr(rest.content, name)
        for name in posed_fields
        if name in ("transform", *LIGHT_FIELDS)
        or getattr(edited.content, name) is getattr(shown.content, name)
    }
    visible = rest.visible if edited.visible == shown.visible else edited.visible
    return replace(edited, visible=visible, content=replace(edited.content, **undone))


def _is_of(track: Track, ids: set[Id]) -> bool:
    return track.subject != "camera" and track.target in ids


def _put(clips: list[Clip], key: Track) -> None:
    """Changes `clips`: adds a track's one key to the last track of the same property, or adds it all."""
    (seconds,), (value,) = key.keys.times.tolist(), key.keys.values
    for index, clip in reversed(list(enumerate(clips))):
        for track in clip.tracks:
            if (track.subject, track.target, track.property) == (key.subject, key.target, key.property):
                time = seconds if seconds <= clip.duration or not clip.loops else clip.own_time(seconds)
                new = _with_points(track, _without(_points(track), time) | {time: value})
                clips[index] = _with_tracks(clip, [new if old is track else old for old in clip.tracks])
                return
    if not any(clip.name == KEYS for clip in clips):
        clips.append(Clip(KEYS, ()))
    index = [clip.name for clip in clips].index(KEYS)
    clips[index] = _with_tracks(clips[index], [*clips[index].tracks, key])


def _with_changed_points(
    document: Document, ids: Iterable[Id], change: Callable[[Points], Points]
) -> Document:
    chosen = set(ids)
    clips = []
    for clip in document.own_clips:
        tracks = []
        for track in clip.tracks:
            if not _is_of(track, chosen):
                tracks.append(track)
            elif points := change(_points(track)):
                tracks.append(
                    track if points.keys() == _points(track).keys() else _with_points(track, points)
                )
        if tracks:
            clips.append(clip if tuple(tracks) == clip.tracks else _with_tracks(clip, tracks))
    return document.with_clips(clips)


def _with_tracks(clip: Clip, tracks: list[Track]) -> Clip:
    """A clip that ended with its last key still does."""
    last_key = max((float(track.keys.times[-1]) for track in clip.tracks), default=0.0)
    return Clip(clip.name, tuple(tracks), 0.0 if clip.duration == last_key else clip.duration, clip.loops)


def _points(track: Track) -> Points:
    return dict(zip(track.keys.times.tolist(), track.keys.values, strict=True))


def _without(points: Points, seconds: float) -> Points:
    return {time: value for time, value in points.items() if abs(time - seconds) >= SAME_TIME}


def _with_points(track: Track, points: Points) -> Track:
    """A track keeps its interpolation. One with a single key has none yet, and becomes smooth."""
    times, values = list(points), np.array(list(points.values()))
    if len(track.keys.times) == 1 or is_smooth(track.keys):
        return replace(track, keys=smooth_keys(times, values, are_rotations=track.property in QUATERNIONS))
    return replace(track, keys=Keys(times, values, track.keys.interpolation))
