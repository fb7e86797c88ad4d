"""The bytes that a render will take on the device, from the layouts of its records.

Each figure is a close upper bound. A new table needs a term here, and the tests notice if it has none.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

from core.bvh.binary_tree import BinaryNode
from core.bvh.ellipsoid import Ellipsoid
from core.bvh.geometry import Primitive
from core.bvh.ray import Hit
from core.bvh.wide_tree import WideNode
from core.device.language import u32, vec4
from core.device.layout import dtype_of
from core.device.radix_sort import DIGITS, TILE, SortItem
from core.film.film import Pixel
from core.integrator.queues import Gain, Journey, Path, ShadowRay
from core.scene import Environment, EnvironmentMap, Light, Material, Mesh, SceneObject, Sky, sky
from core.scene.bulbs import has_bulb
from core.scene.environment import CONSTANT_MAP_SHAPE
from core.shading.alias import AliasSlot
from core.shading.lights.environment import Texel
from core.shading.lights.lamp import Lamp
from core.shading.lights.local import Emitter
from core.shading.lights.sample import Receiver
from core.shading.lights.tree import Fork
from core.shading.material import Parameters
from core.shading.shapes import Attribute, AttributeOffsets, Corners
from core.shading.texture import TextureMap
from core.upload.light_tree import Glow

MB = 2**20


@cache
def _size(*kinds: Any) -> int:
    return sum(dtype_of(kind).itemsize for kind in kinds)


SMALL_TABLES = MB  # Counters, look-up tables and all else that no scene makes larger.
TEXEL = _size(u32)
PIXEL = _size(Pixel, u32)
SORT_ITEM = _size(SortItem, SortItem) + DIGITS * _size(int) // TILE
PATH = _size(Path, Path, Hit, ShadowRay, Gain, Journey, Receiver) + SORT_ITEM
EMITTER = _size(Emitter, AliasSlot, Fork, int, int)


def primitive_count(objects: Sequence[SceneObject]) -> int:
    return sum(len(placed.shape.triangles) if isinstance(placed.shape, Mesh) else 1 for placed in objects)


def emitter_count(objects: Sequence[SceneObject]) -> int:
    return primitive_count([placed for placed in objects if any(placed.material.emission)])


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


def light_bytes(lights: Sequence[Light]) -> int:
    bulb = _size(AttributeOffsets, u32, Primitive, Ellipsoid, Parameters)
    return len(lights) * (_size(Lamp) + EMITTER) + sum(map(has_bulb, lights)) * bulb


def light_build_bytes(emitters: int) -> int:
    """What building the light trees holds beside them."""
    return emitters * _size(BinaryNode, BinaryNode, Glow, Glow, Glow, int)


def environment_bytes(environment: Environment) -> int:
    shape: tuple[int, ...]
    match environment.source:
        case EnvironmentMap(pixels):
            shape = pixels.shape
        case Sky():
            shape = sky.HEIGHT, 2 * sky.HEIGHT
        case _:
            shape = CONSTANT_MAP_SHAPE
    height, width = shape[:2]
    return height * width * _size(Texel) + (height + 4) * (width + 4) * _size(vec4) // 3


def _shape_bytes(placed: SceneObject) -> int:
    shape, material = placed.shape, placed.material
    light = EMITTER if any(material.emission) else 0
    if not isinstance(shape, Mesh):
        return _size(AttributeOffsets, u32, Primitive, Ellipsoid) + light
    triangle = _size(Primitive, Corners) + _attribute_count(shape, material) * _size(Attribute) + light
    return _size(AttributeOffsets, u32) + len(shape.triangles) * triangle


def _attribute_count(mesh: Mesh, material: Material) -> int:
    oriented = material.normal_texture or material.clearcoat_normal_texture or material.anisotropy_texture
    tangents = bool(oriented or material.anisotropy)
    second_uvs = mesh.second_uvs is not None and any(texture.uv_set for texture in material.textures.values())
    return tangents + (mesh.colors is not None) + second_uvs
