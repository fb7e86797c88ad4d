"""From `Animation` to a scene's timing and its own clips. Tracks name their nodes by labels."""

from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from core.errors import SceneError, located
from core.formats.scene_json.animation_schema import AnimationEntry, TrackEntry
from core.formats.scene_json.labels import NodeLabels, labels
from core.formats.validation import excerpt
from core.scene import Light
from core.scene.animation import Clip, Keys, Track
from core.scene.animation.clip import QUATERNIONS, Subject
from core.scene.animation.fields import PROPERTIES
from core.scene.authoring.splines import smooth_keys
from core.scene.document import Document, Id, Node
from core.scene.timing import Timing
from core.util.text import logger

log = logger(__name__)

SECTIONS = {"GROUP": "BY_GROUP", "PART": "BY_PART", "LIGHT": "BY_LIGHT"}
NODE_SUBJECTS: tuple[Subject, ...] = ("node", "light", "material")  # No two of them share a property.

Target = dict[str, str]  # The keys of a track that name its node.


class Targets:
    """The names of a document's nodes in tracks, both ways."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._labels_in = cache(NodeLabels)

    def find(self, target: Target) -> Id | None:
        key = "OBJECT" if "OBJECT" in target else "LIGHT"
        node = self._own[key].get(target[key])
        if node is None or len(target) == 1:
            return node.id if node else None
        (within,) = target.keys() - {key}
        originals = self._labels_in(node.model).nodes[SECTIONS[within]] if node.model else {}
        return self._brought.get((node.id, originals.get(target[within])))

    def describe(self, id: Id) -> Target:
        node = self._document.nodes[id]
        if node.owner is None:
            return self._own_targets[id]
        sections = self._labels_in(self._document.nodes[node.owner].model).nodes
        found = ((k, label, n) for k, section in SECTIONS.items() for label, n in sections[section].items())
        return self._own_targets[node.owner] | next({k: label} for k, label, n in found if n is node.original)

    @cached_property
    def _own(self) -> dict[str, dict[str, Node]]:
        nodes: dict[str, list[Node]] = {"OBJECT": [], "LIGHT": []}
        for node in self._document.nodes.values():
            if node.owner is None:
                nodes["LIGHT" if isinstance(node.content, Light) else "OBJECT"].append(node)
        return {key: dict(zip(labels(n.name for n in own), own, strict=True)) for key, own in nodes.items()}

    @cached_property
    def _own_targets(self) -> dict[Id, Target]:
        return {node.id: {key: label} for key, own in self._own.items() for label, node in own.items()}

    @cached_property
    def _brought(self) -> dict[tuple[Id | None, Node | None], Id]:
        return {(node.owner, node.original): id for id, node in self._document.nodes.items() if node.owner}


def read_timing(entry: AnimationEntry) -> Timing:
    with located("Animation.FRAMES"):
        frames = entry.frames and range(entry.frames[0], entry.frames[1] + 1)
        return Timing(fps=entry.fps, frames=frames, shutter=entry.shutter)


def with_animation(document: Document, entry: AnimationEntry, path: Path) -> Document:
    targets = Targets(document)
    clips = []
    for index, clip in enumerate(entry.clips):
        tracks = []
        for number, stated in enumerate(clip.tracks):
            place = f"Animation.CLIPS[{index}].TRACKS[{number}]"
            named = {key: getattr(stated, key.lower()) for key in ("OBJECT", *SECTIONS)}
            target = {key: label for key, label in named.items() if label is not None}
            if (id := targets.find(target) if target else 0) is None:
                lost = ", ".join(f"{key} {excerpt(label)}" for key, label in target.items())
                log.warning("%s: %s: the scene has no %s, so these keys are left out", path, place, lost)
                continue
            with located(place):
                name = stated.property.lower()
                tracks.append(Track(_subject(name) if target else "camera", id, name, _keys(stated, name)))
        clips.append(Clip(clip.name, tuple(tracks), clip.duration, clip.loop))
    return replace(document, own_clips=tuple(clips), looping=frozenset(entry.looping))


def _subject(name: str) -> Subject:
    for subject in NODE_SUBJECTS:
        if name in PROPERTIES[subject]:
            return subject
    known = ", ".join([*PROPERTIES["node"], *PROPERTIES["light"]])
    raise SceneError(f"unknown PROPERTY {excerpt(name)}; there are {known}, and a material's parameters")


def _keys(entry: TrackEntry, name: str) -> Keys:
    if entry.interpolation != "smooth":
        return Keys(entry.times, entry.values, entry.interpolation, entry.tangents)
    keys = Keys(entry.times, entry.values)
    return smooth_keys(keys.times, keys.values, are_rotations=name in QUATERNIONS and keys.values.ndim == 2)
