"""The bytes that a render will take on the device, from the layouts of its records.

Each figure is a close upper bound. A new table needs a term here, and the tests notice if it has none.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

from core.bvh.binary_tree import BinaryNode
from core.bvh.ellipsoid import Ellipsoid
from core.bvh.geometry import Primitive
from core.bvh.ray import Hit
from core.bvh.wide_tree import WideNode
from core.device.language import u32
from core.device.layout import dtype_of
from core.device.radix_sort import DIGITS, TILE, SortItem
from core.film.film import Pixel
from core.integrator.queues import Gain, Journey, Path, ShadowRay
from core.scene import Environment, EnvironmentMap, Material, Mesh, SceneObject, Sky, sky
from core.scene.environment import CONSTANT_MAP_SHAPE
from core.shading.alias import AliasSlot
from core.shading.lights.area import Emitter
from core.shading.lights.environment import Texel
from core.shading.material import Parameters
from core.shading.shapes import Attribute, AttributeOffsets, Corners
from core.shading.texture import TextureMap

MB = 2**20


@cache
def _size(*kinds: Any) -> int:
    return sum(dtype_of(kind).itemsize for kind in kinds)


SMALL_TABLES = MB  # Counters, look-up tables and all else that no scene makes larger.
TEXEL = _size(u32)
PIXEL = _size(Pixel, u32)
PATH = _size(Path, Path, Hit, ShadowRay, Gain, Journey, SortItem, SortItem) + DIGITS * _size(int) // TILE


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


def _shape_bytes(placed: SceneObject) -> int:
    shape, material = placed.shape, placed.material
    light = _size(Emitter, AliasSlot) if any(material.emission) else 0
    if not isinstance(shape, Mesh):
        return _size(AttributeOffsets, Primitive, Ellipsoid) + light
    triangle = _size(Primitive, Corners) + _attribute_count(shape, material) * _size(Attribute) + light
    return _size(AttributeOffsets) + len(shape.triangles) * triangle


def _attribute_count(mesh: Mesh, material: Material) -> int:
    oriented = material.normal_texture or material.clearcoat_normal_texture or material.anisotropy_texture
    tangents = bool(oriented or material.anisotropy)
    second_uvs = mesh.second_uvs is not None and any(texture.uv_set for texture in material.textures.values())
    return tangents + (mesh.colors is not None) + second_uvs
