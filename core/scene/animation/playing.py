"""Posing a document: first by the user's own clips, and then by each model's rig.

An edit of a model's part acts as a placement. A part that was moved aside does all that it did, over there.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, NamedTuple, cast
from weakref import WeakKeyDictionary

import numpy as np

from core.errors import SceneError
from core.scene.animation.clip import Clip
from core.scene.animation.fields import Values, camera_with, light_with, material_with
from core.scene.animation.own_clips import OwnClips
from core.scene.animation.rig import MOVES, Binding, Rig, Skin
from core.scene.arrays import Floats, as_vector
from core.scene.camera import Camera
from core.scene.deformation import Pose
from core.scene.document import Document, Id, Part
from core.scene.document.node import transformed
from core.scene.lights import Light
from core.scene.material import Material
from core.scene.shapes import SceneObject
from core.scene.transforms import is_invertible, with_volume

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
    # As `at` gave them. Whatever has been replaced since stands still.
    objects: Parts = field(repr=False)
    lights: Parts = field(repr=False)
    camera: Camera = field(repr=False)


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
            if (
                node.binding and node.binding.rig in self._bound
            ):  # A part stands still once its model is gone.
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
        """Give the objects, the lights and the camera at that time."""
        document, camera_values = self._own_clips.at(seconds)
        posed: dict[Key, Part | None] = {}
        posed_camera = camera
        for rig, clip in self.playing(animation).items():
            poser = _Poser(rig, clip, clip.own_time(seconds, clip.name in document.looping))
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
                or (binding.skin and changes[binding.skin.joints].any())
                or ("light" if isinstance(self._document.placed[id], Light) else "material", binding.target)
                in targets
            ]
        return self._affected[clip]


class _Poser:
    """Poses the parts of one rig at one time. It gives None for a part that does not show."""

    def __init__(self, rig: Rig, clip: Clip, own_time: float) -> None:
        self._rig = rig
        self._state = rig.at(clip, own_time)
        self._moves = rig.moved_by(clip, *MOVES)
        self._joints: dict[Skin, Floats] = {}
        self._materials: dict[Hashable, Material] = {}

    def leaf(self, document: Document, id: Id, binding: Binding) -> Part | None:
        if self._state.is_hidden[binding.node] or binding.is_replaced:
            return None
        part = document.placed[id]
        rest, now = self._rig.rest.transforms[binding.node], self._state.transforms[binding.node]
        has_moved = binding.offset is not None and rest.tobytes() != now.tobytes()
        if isinstance(part, SceneObject):
            transform = part.transform
            if has_moved and binding.offset is not None:
                transform = transform @ np.linalg.solve(rest @ binding.offset, now @ binding.offset)
            return self._object(part, binding, transform)

        node = document.nodes[id]
        light = self._light(cast(Light, node.content), binding)
        space = self._rig.space
        moved = _moved_light(light, space @ now @ np.linalg.inv(space @ rest)) if has_moved else light
        return transformed(moved, document.frames[node.parent]) if moved else None

    def dormant(self, part: Part, binding: Binding, frame: Floats) -> Part | None:
        if self._state.is_hidden[binding.node]:
            return None
        transform = frame @ self._rig.space
        if binding.offset is not None:
            transform = transform @ self._state.transforms[binding.node] @ binding.offset
        if isinstance(part, SceneObject):
            return self._object(part, binding, transform @ part.transform)
        return _moved_light(self._light(part, binding), transform)

    def camera(self, camera: Camera, binding: Binding, frame: Floats) -> Camera:
        placement = frame @ self._rig.space
        transform = placement @ self._state.transforms[binding.node]
        if is_invertible(transform):
            _, up, back, eye = transform[:3].T
            look_at = eye - math.dist(camera.eye, camera.look_at) * back / math.hypot(*back)
            up = up / math.hypot(*up)
            camera = replace(camera, eye=as_vector(eye), look_at=as_vector(look_at), up=as_vector(up))
        values = dict(self._values("camera", binding))
        for length in values.keys() & {"focus", "view_height", "aperture", "near"}:
            values[length] = values[length] * math.hypot(*placement[:3, 0])
        return camera_with(camera, values) if values else camera

    def _object(self, placed: SceneObject, binding: Binding, transform: Floats) -> SceneObject | None:
        solid = transform if transform is placed.transform else with_volume(transform)
        if solid is None:
            return None
        material = placed.material
        if material.name == binding.name and (values := self._values("material", binding)):
            key = id(material), binding.target
            if key not in self._materials:
                self._materials[key] = material_with(material, values)
            material = self._materials[key]
        moves = binding.offset is not None and bool(self._moves[binding.node])
        return placed.posed(solid, material, self._pose(binding), moves)

    def _pose(self, binding: Binding) -> Pose | None:
        if binding.deformer is None:
            return None
        weights = self._state.values.get(("node", binding.node), {}).get("weights", binding.weights)
        if (skin := binding.skin) and skin not in self._joints:
            self._joints[skin] = skin.to_object @ self._state.transforms[skin.joints] @ skin.inverse_binds
        return Pose(
            binding.deformer, weights[: binding.deformer.target_count], self._joints[skin] if skin else None
        )

    def _light(self, light: Light, binding: Binding) -> Light:
        values = self._values("light", binding)
        return light_with(light, values) if values else light

    def _values(self, subject: str, binding: Binding) -> Values:
        return {} if binding.target is None else self._state.values.get((subject, binding.target), {})


def _moved_light(light: Light, transform: Floats) -> Light | None:
    """A light whose node is scaled to nothing has no direction to shine in."""
    has_direction = light.axis is None or np.linalg.norm(transform[:3, :3] @ light.axis) > 0
    return light.transformed(transform) if has_direction else None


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
    return plain | {slot: texture.uv_transform for slot, texture in material.textures.items()}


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
