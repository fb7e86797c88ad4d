"""Hashes of the parts of a scene, which tell whether two renders are of the same one.

Saved frames hold them, so they must not change between releases. A field counts by its name, and only where
it differs from its default, so a new one changes nothing. Numbers count as float32, as they are rendered.
"""

import hashlib
import struct
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from numbers import Real

import numpy as np

from core.scene import Scene, SceneObject, Texture
from core.scene.animation.playing import Choice, player_of
from core.scene.arrays import Floats
from core.scene.document import IDENTITY, Group, Node

# They say what a thing is called or where it came from, and not how it looks.
LABELS = frozenset({"name", "file", "line", "generator", "seed", "aspect"})
DIGITS = 16
MOTION_BLUR = "time_or_shutter"  # Only a frame with motion blur has this part.
SHUTTER_PROBES = 0.382, 1.0  # The shares of the shutter at which its motion is compared.


def scene_hashes(scene: Scene) -> dict[str, str]:
    """Messages name the parts by these keys."""
    hasher = _Hasher()
    hashes = _part_hashes(scene, hasher)
    if (moment := scene.moment) and moment.shutter:
        seconds, shutter = moment.seconds, moment.shutter
        later = [scene.at(seconds + share * shutter, moment.animation) for share in SHUTTER_PROBES]
        course = [list(_part_hashes(each, hasher).values()) for each in later]
        hashes[MOTION_BLUR] = hasher.digest([seconds, shutter, course]).hex()[:DIGITS]
    return hashes


def _part_hashes(scene: Scene, hasher: "_Hasher") -> dict[str, str]:
    objects = scene.objects
    parts: dict[str, object] = {
        "geometry": ([placed.shape for placed in objects], np.array([p.transform for p in objects])),
        "materials": [placed.material for placed in objects],
        "lights": (scene.lights, np.array([(p.light_group, p.light_mask) for p in objects], np.uint32)),
        "camera": scene.camera,
        "environment": scene.environment,
        "medium": scene.medium,
    }
    if poses := [(index, placed.pose) for index, placed in enumerate(objects) if placed.pose]:
        parts["geometry"] = parts["geometry"], poses
    if catchers := [index for index, placed in enumerate(objects) if placed.shadow_catcher]:
        parts["geometry"] = (
            parts["geometry"],
            np.array(catchers),
            [objects[i].shadow_catcher for i in catchers],
        )
    hashes = {name: hasher.digest(part) for name, part in parts.items()}
    hashes["textures"] = hasher.digest([texture.pixels for texture in _textures(objects)])
    return {name: digest.hex()[:DIGITS] for name, digest in hashes.items()}


def animation_hash(scene: Scene, animation: Choice) -> str:
    """Hash how a scene at rest moves with this clip. Nodes count by their order, since ids differ by run."""
    document = scene.current_document()
    order: dict[int | None, int] = {id: index for index, id in enumerate(document.nodes)}
    own_clips = [
        (
            clip.duration,
            clip.loops,
            [(t.subject, order.get(t.target), t.property, t.keys) for t in clip.tracks],
        )
        for clip in document.own_clips
    ]
    keyed = [track.target for clip in document.own_clips for track in clip.tracks if track.target in order]
    carried = [
        (order[id], order.get(document.nodes[id].parent), document.frames.get(id), _pivot(document.nodes[id]))
        for id in document.tree.below(keyed)
    ]
    bound: list[object] = [
        (n.binding, n.model and n.model.animation) for n in document.nodes.values() if n.binding or n.model
    ]
    bound += [n.model_space for n in document.nodes.values() if _has_other_space(n)]
    playing = [
        (clip, clip.name in document.looping) for clip in player_of(document).playing(animation).values()
    ]
    # What shows only later is in none of the scene's own hashes.
    unseen = [document.placed.get(id) for id in document.tree.below(keyed) if id in document.tree.hidden]
    models = [node.model.animation for node in document.nodes.values() if node.model and node.model.animation]
    unseen += [part for model in models for part, _ in model.dormant]
    images = [texture.pixels for texture in _textures([p for p in unseen if isinstance(p, SceneObject)])]
    bindings = [node.binding for node in document.nodes.values() if node.binding]
    bindings += [binding for model in models for _, binding in model.dormant]
    flipbooks = dict.fromkeys(flipbook for binding in bindings for flipbook in binding.flipbooks)
    images += [page.pixels for flipbook in flipbooks for page in flipbook.pages if isinstance(page, Texture)]
    return _Hasher().digest([own_clips, carried, bound, playing, unseen, images]).hex()[:DIGITS]


def _has_other_space(node: Node) -> bool:
    return node.model_space is not IDENTITY and not np.array_equal(node.model_space, IDENTITY)


def _pivot(node: Node) -> Floats | None:
    return node.content.pivot if isinstance(node.content, Group) else None


def fitting_hashes(fitted: Sequence[SceneObject]) -> dict[str, str]:
    """Hash what a memory budget can change in a scene's objects: the sizes of their textures."""
    sizes = [texture.pixels.shape for texture in _textures(fitted)]
    return {"texture_shrinking": _Hasher().digest(sizes).hex()[:DIGITS]}


def _textures(objects: Sequence[SceneObject]) -> list[Texture]:
    materials = dict.fromkeys(placed.material for placed in objects)
    return [texture for m in materials for texture in m.textures.values()]


class _Hasher:
    """What many objects share is read once."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[object, bytes]] = {}  # The value is kept, so that its id stays its own.

    def digest(self, value: object) -> bytes:
        if isinstance(value, Real | np.bool_):
            return struct.pack("<f", np.float32(value) + 0.0)  # The sum turns -0 into 0.
        if id(value) not in self._known:
            self._known[id(value)] = value, hashlib.sha256(self._content(value)).digest()
        return self._known[id(value)][1]

    def _content(self, value: object) -> bytes:
        if isinstance(value, np.ndarray):
            plain = value.astype("<f4") + 0.0 if value.dtype.kind == "f" else value
            if plain.dtype.kind in "iu" and plain.itemsize > 1:
                plain = plain.astype("<u4")
            return repr(value.shape).encode() + hashlib.sha256(np.ascontiguousarray(plain).data).digest()
        if isinstance(value, tuple | list):
            return b"".join(map(self.digest, value))
        if isinstance(value, dict):
            return self._content(list(value.items()))
        if isinstance(value, bytes):
            return value
        if is_dataclass(value):
            return self._fields(value)
        return repr(value).encode()

    def _fields(self, value: object) -> bytes:
        """A texture's image is a part of its own."""
        assert is_dataclass(value)
        stated = [type(value).__name__.encode()]
        for field in sorted(fields(value), key=lambda field: field.name):
            part = getattr(value, field.name)
            if field.name in LABELS or (isinstance(value, Texture) and part is value.pixels):
                continue
            if part is not field.default and self.digest(part) != self.digest(field.default):
                stated += [field.name.encode(), self.digest(part)]
        return b"\0".join(stated)
