"""From what a channel animates to tracks. Each is named by a JSON pointer, as in KHR_animation_pointer.

Some fields are the product of two of the file's values, such as a colour and its strength. Each of those
gets a track, and tracks on one field multiply. If a clip has keys for only one, its partner is a constant.
"""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from pydantic.alias_generators import to_snake

from core.errors import SceneError
from core.formats.gltf.document import Document, look_up
from core.formats.validation import excerpt
from core.scene.animation import Keys, Track
from core.scene.animation.clip import Subject
from core.scene.animation.fields import PROPERTIES
from core.scene.arrays import Floats

POINTER = re.compile(r"/(nodes|materials|cameras|extensions/KHR_lights_punctual/lights)/([0-9]{1,9})/(.+)")
TEXTURE_MOVE = re.compile(r"(?:.*/)?(\w+)Texture/extensions/KHR_texture_transform/(offset|rotation|scale)")
ONE_WEIGHT = re.compile(r"weights/([0-9]{1,9})")
DEGREES = math.degrees(1)


class Effect(NamedTuple):
    """A track's values, as an affine function of a channel's: `values @ matrix + offset`."""

    property: str
    matrix: Floats | None = None  # None passes them on as they are.
    offset: Floats | float = 0.0


def _scaled(name: str, factor: float) -> list[Effect]:
    return [Effect(name, np.array([factor]))]


def _component(name: str, index: int, length: int) -> list[Effect]:
    """Set one component, and leave the others to their partners."""
    row = np.eye(1, length, index)
    return [Effect(name, row, 1 - row[0])]


STRENGTH = "extensions/KHR_materials_emissive_strength/emissiveStrength"
THICKNESS = "extensions/KHR_materials_iridescence/iridescenceThickness"
RGBA = [Effect("base_color", np.eye(4, 3)), Effect("opacity", np.eye(4)[3])]
COLORS = "intensity", "irradiance"  # A light has one of them.

# The effects of each path within an element. Most of a material's follow from their names.
EFFECTS: dict[Subject, dict[str, list[Effect]]] = {
    "node": {
        **{name: [Effect(name)] for name in ("translation", "rotation", "scale", "weights")},
        "extensions/KHR_node_visibility/visible": _scaled("visible", 1),
    },
    "material": {
        "pbrMetallicRoughness/baseColorFactor": RGBA,
        "extensions/KHR_materials_pbrSpecularGlossiness/diffuseFactor": RGBA,
        "emissiveFactor": [Effect("emission")],
        STRENGTH: [Effect("emission", np.ones((1, 3)))],
        "normalTexture/scale": _scaled("normal_scale", 1),
        "extensions/KHR_materials_clearcoat/clearcoatNormalTexture/scale": _scaled(
            "clearcoat_normal_scale", 1
        ),
        "extensions/KHR_materials_anisotropy/anisotropyStrength": _scaled("anisotropy", 1),
        "extensions/KHR_materials_anisotropy/anisotropyRotation": _scaled("anisotropy_rotation", DEGREES),
        f"{THICKNESS}Minimum": _component("iridescence_thickness", 0, 2),
        f"{THICKNESS}Maximum": _component("iridescence_thickness", 1, 2),
        # Rays find both of these for themselves.
        "extensions/KHR_materials_volume/thicknessFactor": [],
        "occlusionTexture/strength": [],
    },
    "light": {
        "color": [Effect(name) for name in COLORS],
        "intensity": [Effect(name, np.ones((1, 3))) for name in COLORS],
        "range": _scaled("range", 1),
        "spot/innerConeAngle": _scaled("inner_angle", DEGREES),
        "spot/outerConeAngle": _scaled("outer_angle", DEGREES),
    },
    "camera": {
        "perspective/yfov": _scaled("fov_y", DEGREES),
        "orthographic/ymag": _scaled("view_height", 2),
        **{f"{view}/znear": _scaled("near", 1) for view in ("perspective", "orthographic")},
        # An image keeps its shape, and has no far plane.
        **{path: [] for path in ("perspective/aspectRatio", "orthographic/xmag")},
        **{f"{view}/zfar": [] for view in ("perspective", "orthographic")},
    },
}
# The paths that make up one field, with the specification's defaults.
PARTNERS: list[dict[str, Any]] = [
    {"emissiveFactor": (0, 0, 0), STRENGTH: 1},
    {f"{THICKNESS}Minimum": 100, f"{THICKNESS}Maximum": 400},
    {"color": (1, 1, 1), "intensity": 1},
]
TEXTURE_DEFAULTS = {"offset": (0, 0), "rotation": 0, "scale": (1, 1)}
SLOTS = {"emissive": "emission", "diffuse": "base_color", "specularGlossiness": "specular_color"}


class Pointers:
    def __init__(self, document: Document) -> None:
        self._document = document
        root = document.root
        lights = root.extensions.lights.lights if root.extensions and root.extensions.lights else ()
        self._arrays: dict[str, tuple[Subject, Any]] = {
            "nodes": ("node", root.nodes),
            "materials": ("material", root.materials),
            "cameras": ("camera", root.cameras),
            "extensions/KHR_lights_punctual/lights": ("light", lights),
        }

    def tracks(self, pointer: str, keys: Keys) -> list[Track]:
        """Give the tracks of a channel whose values are rows of numbers. Raises `SceneError`."""
        subject, index, element, path = self._parts(pointer)
        effects = self._effects(subject, element, path)
        if effects is None:
            raise SceneError(f"{excerpt(pointer)} cannot be animated")
        width = keys.values.shape[1]
        if path == "weights" and width != (count := len(rest_weights(self._document, index))):
            raise SceneError(f"it has {width} weights for {count} morph targets")
        return [Track(subject, index, effect.property, _applied(effect, keys)) for effect in effects]

    def partners(self, animated: Collection[str]) -> list[Track]:
        """Give a constant track for each value that shares a field with an animated one, and has no keys."""
        constants = dict(pair for pointer in animated for pair in self._stated_partners(pointer))
        tracks = []
        for pointer in (pointer for pointer in constants if pointer not in animated):
            with suppress(SceneError):  # Reading the element itself says what is wrong with it.
                tracks += self.tracks(pointer, Keys([0], [np.ravel(constants[pointer])]))
        return tracks

    def _stated_partners(self, pointer: str) -> Iterator[tuple[str, Any]]:
        _, index, element, path = self._parts(pointer)
        start = pointer.removesuffix(path)
        if ONE_WEIGHT.fullmatch(path):
            weights = rest_weights(self._document, index)
            yield from ((f"{start}weights/{number}", weight) for number, weight in enumerate(weights))
        group = next((group for group in PARTNERS if path in group), {})
        if move := TEXTURE_MOVE.fullmatch(path):
            group = {path.removesuffix(move[2]) + name: value for name, value in TEXTURE_DEFAULTS.items()}
        yield from ((start + other, _stated(element, other, default)) for other, default in group.items())

    def _parts(self, pointer: str) -> tuple[Subject, int, Any, str]:
        """Give the subject of a pointer, the index of its element, that element, and the path within it."""
        if not (found := POINTER.fullmatch(pointer)):
            raise SceneError(f"{excerpt(pointer)} cannot be animated")
        subject, elements = self._arrays[found[1]]
        return subject, int(found[2]), look_up(found[1], elements, int(found[2])), found[3]

    def _effects(self, subject: Subject, element: Any, path: str) -> list[Effect] | None:
        if path in EFFECTS[subject]:
            return EFFECTS[subject][path]
        if subject == "node" and (found := ONE_WEIGHT.fullmatch(path)):
            count = target_count(self._document, element.mesh)
            return _component("weights", int(found[1]), count) if int(found[1]) < count else None
        name = to_snake(path.rpartition("/")[2]).removesuffix("_factor")
        if move := TEXTURE_MOVE.fullmatch(path):
            if move[1] in ("occlusion", "thickness"):
                return []
            name = f"{SLOTS.get(move[1], to_snake(move[1]))}_texture.{move[2]}"
        if (
            subject != "material"
            or name not in PROPERTIES[subject]
            or ("SpecularGlossiness" in path and not move)
        ):
            return None
        shape, _ = PROPERTIES[subject][name]
        return [Effect(name)] if shape else _scaled(name, 1)


def target_count(document: Document, mesh: int | None) -> int:
    primitives = () if mesh is None else look_up("meshes", document.root.meshes, mesh).primitives
    return max((len(primitive.targets) for primitive in primitives), default=0)


def rest_weights(document: Document, index: int) -> Floats:
    """Give a node's weight for each morph target of its mesh. A target without one has none."""
    node = document.root.nodes[index]
    weights = np.zeros(target_count(document, node.mesh))
    if len(weights) and node.mesh is not None:
        stated = (node.weights or document.root.meshes[node.mesh].weights)[: len(weights)]
        weights[: len(stated)] = stated
    return weights


def _applied(effect: Effect, keys: Keys) -> Keys:
    if effect.matrix is None:
        return keys
    if (width := keys.values.shape[1]) != len(effect.matrix):
        raise SceneError(f"each of its values must have {len(effect.matrix)} numbers, not {width}")
    tangents = None if keys.tangents is None else keys.tangents @ effect.matrix
    return Keys(keys.times, keys.values @ effect.matrix + effect.offset, keys.interpolation, tangents)


def _stated(element: Any, path: str, default: Any) -> Any:
    for key in path.split("/"):
        element = element.get(key) if isinstance(element, Mapping) else None
    return default if element is None else element
