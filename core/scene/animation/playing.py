"""Posing a document: first by the user's own clips, and then by each model's rig.

An edit of a model's object or group acts as a placement: it does all that it did, over there. A light that
was moved keeps its offset from the node that carries it, and its own keys turn it about its new place.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, NamedTuple, cast
from weakref import WeakKeyDictionary

import numpy as np

from core.errors import SceneError
from core.scene.animation.clip import Clip
from core.scene.animation.fields import camera_with
from core.scene.animation.own_clips import OwnClips
from core.scene.animation.poser import Poser
from core.scene.animation.rig import MOVES, Binding, Rig
from core.scene.arrays import Floats
from core.scene.camera import Camera
from core.scene.document import Document, Id, Part
from core.scene.environment import Environment
from core.scene.lights import Light
from core.scene.material import Material
from core.scene.shapes import SceneObject

SAME_VIEW = 1e-5  # A camera is a model's if it differs by less: in radians, and in shares of its distances.

Choice = str | int | None  # Of a clip: its name, its index, or None for the first.
Key = Id | tuple[Id, int]  # Of a part: its leaf, or for a dormant one its model's root and its number there.

_players: "WeakKeyDictionary[Document, Player]" = WeakKeyDictionary()


class Parts(NamedTuple):
    """The objects or the lights that show at one time."""

    parts: tuple[Any, ...]
    keys: Sequence[Key]

    def id_of(self, index: int) -> Id:
        """Give the node of a part. For one that only an animation shows, that is its model's root."""
        key = self.keys[index]
        return key[0] if isinstance(key, tuple) else key

    def carried_over(self, present: tuple[Any, ...], later: "Parts") -> tuple[Any, ...]:
        """Give `later`, with whatever was done to these parts to make `present` of them."""
        if present is self.parts:
            return later.parts
        keys = dict(zip(map(id, self.parts), self.keys, strict=True))
        by_key = dict(zip(later.keys, later.parts, strict=True))
        kept = (by_key.get(keys[id(part)]) if id(part) in keys else part for part in present)
        known = set(self.keys)
        return *filter(None, kept), *(part for key, part in by_key.items() if key not in known)


@dataclass(frozen=True, eq=False, kw_only=True)
class Moment:
    """The time of a scene that `Scene.at` gave, and what it was made from."""

    seconds: float
    animation: Choice
    shutter: float  # The seconds for which the shutter stays open from then on.
    document: Document = field(repr=False)  # At rest.
    rest_camera: Camera = field(repr=False)
    rest_environment: Environment = field(repr=False)
    # As `at` gave them. Whatever has been replaced since stands still.
    objects: Parts = field(repr=False)
    lights: Parts = field(repr=False)
    camera: Camera = field(repr=False)
    environment: Environment = field(repr=False)


def player_of(document: Document) -> "Player":
    if document not in _players:
        _players[document] = Player(replace(document))  # A copy, or the key would never be freed.
    return _players[document]


class Player:
    """Poses one document. It gives the very same part as last time for whatever has not changed since."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._own_clips = OwnClips(document)
        self._roots = {
            id: n.model.animation for id, n in document.nodes.items() if n.model and n.model.animation
        }
        self._bound: dict[Rig, list[tuple[Id, Binding]]] = {model.rig: [] for model in self._roots.values()}
        for id, node in document.nodes.items():
            # A part stands still once its model is gone.
            if node.binding and node.binding.rig in self._bound:
                self._bound[node.binding.rig].append((id, node.binding))
        self._affected: dict[Clip, list[tuple[Id, Binding]]] = {}
        self._last: dict[Key, Part] = {}

        by_name: dict[str, Clip] = {}
        for clip in (clip for rig in self._bound for clip in rig.clips):
            by_name.setdefault(clip.name, clip)
        self.clips = tuple(
            replace(clip, loops=True) if clip.name in document.looping else clip for clip in by_name.values()
        )

    @property
    def is_animated(self) -> bool:
        return bool(self.clips) or any(clip.tracks for clip in self._document.own_clips)

    def playing(self, animation: Choice) -> dict[Rig, Clip]:
        """Give the clip that each rig plays. Raises `SceneError` for one that the scene lacks."""
        names = [clip.name for clip in self.clips]
        is_index = isinstance(animation, Integral) or (str(animation).isdecimal() and animation not in names)
        name = animation
        if is_index and 0 <= int(cast(int, animation)) < len(names):
            name = names[int(cast(int, animation))]
        elif animation is not None and animation not in names:
            listed = ", ".join(f"{index} {name!r}" for index, name in enumerate(names)) or "none"
            raise SceneError(f"there is no clip {animation!r}; the scene has {listed}")
        return {
            rig: next((clip for clip in rig.clips if clip.name == name), rig.clips[0])
            for rig in self._bound
            if rig.clips
        }

    @np.errstate(all="ignore")  # Arithmetic on a file's numbers may overflow, and results are checked.
    def at(self, seconds: float, animation: Choice, camera: Camera) -> tuple[Parts, Parts, Camera]:
        """Give the objects, the lights and the camera at that time. Raises `SceneError`."""
        for root, model in self._roots.items():
            if model.refusal and root not in self._document.tree.hidden:
                raise SceneError(model.refusal)
        document, camera_values = self._own_clips.at(seconds)
        posed: dict[Key, Part | None] = {}
        posed_camera = camera
        for rig, clip in self.playing(animation).items():
            poser = Poser(rig, clip, clip.own_time(seconds, clip.name in document.looping))
            for id, binding in self._affected_by(rig, clip):
                posed[id] = poser.leaf(document, id, binding)
            for root, model in self._roots.items():
                if model.rig is rig:
                    frame = document.frames[root]
                    for number, (part, binding) in enumerate(
                        () if root in document.tree.hidden else model.dormant
                    ):
                        posed[root, number] = poser.dormant(part, binding, frame)
                    if found := _binding_of(camera, model.cameras, self._document.frames[root]):
                        posed_camera = poser.camera(camera, found, frame)
        if camera_values:
            posed_camera = camera_with(posed_camera, camera_values)

        last = self._last
        for id in self._own_clips.leaves:
            posed.setdefault(id, document.placed[id])
        for id in self._own_clips.moving:
            if isinstance(placed := posed[id], SceneObject):
                posed[id] = placed.posed(placed.transform, placed.material, placed.pose, moves=True)
        self._last = {key: _unless_same(part, last.get(key)) for key, part in posed.items() if part}
        posed |= self._last
        tree = document.tree
        objects = _with_posed(Parts(document.objects, tree.objects), tree.object_indices, posed, SceneObject)
        lights = _with_posed(Parts(document.lights, tree.lights), tree.light_indices, posed, Light)
        return objects, lights, posed_camera

    def environment_at(self, seconds: float, animation: Choice, rest: Environment) -> Environment:
        for model in self._roots.values():
            if model.environment:
                clip = self.playing(animation)[model.rig]
                own_time = clip.own_time(seconds, clip.name in self._document.looping)
                if (posed := model.environment.applied_to(rest, own_time)) is not rest:
                    return posed
        return rest

    def _affected_by(self, rig: Rig, clip: Clip) -> list[tuple[Id, Binding]]:
        """List the leaves that a clip may change."""
        if clip not in self._affected:
            changes = rig.moved_by(clip, *MOVES, "visible", "weights")
            targets = {(track.subject, track.target) for track in clip.tracks}
            self._affected[clip] = [
                (id, binding)
                for id, binding in self._bound[rig]
                if changes[binding.node]
                or binding.is_replaced
                or binding.flipbooks
                or binding.vertex_cache
                or (binding.skin and changes[binding.skin.joints].any())
                or ("light" if isinstance(self._document.placed[id], Light) else "material", binding.target)
                in targets
            ]
        return self._affected[clip]


def _binding_of(camera: Camera, bindings: Sequence[Binding], frame: Floats) -> Binding | None:
    """Find the model's camera that this one is at rest. A view that the user has moved follows none."""
    found = []
    for binding in bindings:
        transform = frame @ binding.rig.space @ binding.rig.rest.transforms[binding.node]
        back, eye = transform[:3, 2], transform[:3, 3]
        size = math.hypot(*eye) + math.dist(camera.eye, camera.look_at)
        turn = math.hypot(*(camera.basis()[2] + back / (math.hypot(*back) or 1)))
        if math.dist(eye, camera.eye) <= SAME_VIEW * size and turn <= SAME_VIEW:
            found.append(binding)
    return min(found, key=lambda binding: binding.name != camera.name, default=None)


def _unless_same(part: Part, last: Part | None) -> Part:
    """Give the last part if nothing differs, and else the new one with whatever it can keep of that."""
    if isinstance(part, SceneObject) and isinstance(last, SceneObject) and part.moves == last.moves:
        if part.shape is not last.shape:
            return part
        has_same_pose = part.pose.equals(last.pose) if part.pose and last.pose else part.pose is last.pose
        has_same_material = part.material is last.material or _looks(part.material) == _looks(last.material)
        if has_same_pose and has_same_material and part.transform.tobytes() == last.transform.tobytes():
            return last
        material = last.material if has_same_material else part.material
        return part.posed(part.transform, material, last.pose if has_same_pose else part.pose, part.moves)
    return part


def _looks(material: Material) -> dict[str, Any]:
    """Give all that keys can change in a material, in a form that can be compared."""
    plain = {name: getattr(material, name) for name in material.__dataclass_fields__}
    return plain | {slot: (each.original, each.uv_transform) for slot, each in material.textures.items()}


def _with_posed(rest: Parts, indices: dict[Id, int], posed: dict[Key, Part | None], kind: type) -> Parts:
    """Put the posed parts of one kind in the places of those at rest, and the dormant ones after them."""
    changed = {indices[key]: part for key, part in posed.items() if key in indices}
    woken = {key: part for key, part in posed.items() if isinstance(key, tuple) and isinstance(part, kind)}
    if not (changed or woken):
        return rest
    parts = list(rest.parts)
    for index, part in changed.items():
        parts[index] = part
    if all(changed.values()) and not woken:
        return Parts(tuple(parts), rest.keys)
    shown = {key: part for key, part in zip(rest.keys, parts, strict=True) if part} | woken
    return Parts(tuple(shown.values()), list(shown))
