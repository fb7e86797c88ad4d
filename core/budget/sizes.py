"""The bytes that a render will take on the device, from the layouts of its records.

Each figure is a close upper bound. A new table needs a term here, and the tests notice if it has none.
"""

import math
from collections.abc import Sequence
from typing import Any

from core.bvh.binary_tree import BinaryNode
from core.bvh.ellipsoid import Ellipsoid
from core.bvh.geometry import Primitive
from core.bvh.ray import Hit
from core.bvh.wide_tree import WideNode
from core.device.language import u32, vec2, vec4
from core.device.layout import dtype_of
from core.device.radix_sort import DIGITS, TILE, SortItem
from core.film.film import Pixel
from core.integrator.queues import Gain, Path, ShadowRay
from core.scene import Environment, EnvironmentMap, Mesh, SceneObject, Sky, sky
from core.scene.environment import CONSTANT_MAP_SHAPE
from core.shading.alias import AliasSlot
from core.shading.lights.area import Emitter
from core.shading.lights.environment import Texel
from core.shading.material import Parameters
from core.shading.surface import Corners, Tangents
from core.shading.texture import TextureMap

MB = 2**20


def _size(*kinds: Any) -> int:
    return sum(dtype_of(kind).itemsize for kind in kinds)


SMALL_TABLES = MB  # Counters, look-up tables and all else that no scene makes larger.
TEXEL = _size(u32)
PIXEL = _size(Pixel, u32)
PATH = _size(Path, Path, Hit, ShadowRay, Gain, SortItem, SortItem) + DIGITS * _size(int) // TILE


def primitive_count(objects: Sequence[SceneObject]) -> int:
    return sum(len(placed.shape.triangles) if isinstance(placed.shape, Mesh) else 1 for placed in objects)


def object_bytes(objects: Sequence[SceneObject]) -> int:
    """Shapes, lights and materials, without the textures' images."""
    materials = {placed.material for placed in objects}
    textures = sum(len(material.textures) for material in materials)
    return sum(map(_shape_bytes, objects)) + len(materials) * _size(Parameters) + textures * _size(TextureMap)


def tree_bytes(primitives: int) -> int:
    return 2 * primitives // 3 * _size(WideNode)


def build_bytes(primitives: int) -> int:
    """What a build holds beside the finished tree. Its peak is the collapse, when both trees exist."""
    return 2 * primitives * _size(BinaryNode) + 2 * primitives // 3 * _size(int)


def environment_bytes(environment: Environment) -> int:
    shape: tuple[int, ...]
    match environment.source:
        case EnvironmentMap(pixels):
            shape = pixels.shape
        case Sky():
            shape = sky.HEIGHT, 2 * sky.HEIGHT
        case _:
            shape = CONSTANT_MAP_SHAPE
    return math.prod(shape[:2]) * _size(Texel, AliasSlot)


_TRIANGLE, _SPHERE = _size(Primitive, Corners), _size(Primitive, Ellipsoid)
_TANGENTS, _COLORS, _SECOND_UVS = _size(Tangents), 3 * _size(vec4), 3 * _size(vec2)
_LIGHT = _size(Emitter, AliasSlot)


def _shape_bytes(placed: SceneObject) -> int:
    shape, material = placed.shape, placed.material
    light = _LIGHT if any(material.emission) else 0
    if not isinstance(shape, Mesh):
        return _SPHERE + light
    triangle = _TRIANGLE + light
    if material.normal_texture or material.clearcoat_normal_texture or material.anisotropy:
        triangle += _TANGENTS
    if shape.colors is not None:
        triangle += _COLORS
    if shape.second_uvs is not None:
        triangle += _SECOND_UVS
    return len(shape.triangles) * triangle
