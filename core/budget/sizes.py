"""The bytes that a render will take on the device, from the layouts of its records.

Each figure is a close upper bound. A new table needs a term here, and the tests notice if it has none.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

from core.bvh.build.binary_tree import BinaryNode
from core.bvh.build.builders import REFINED, max_leaves
from core.bvh.build.collapse import max_nodes
from core.bvh.ellipsoid import Ellipsoid
from core.bvh.geometry import Primitive
from core.bvh.instance import Instance
from core.bvh.wide_tree import Item, WideNode
from core.device.language import ivec3, u32, vec2, vec3
from core.device.layout import dtype_of
from core.device.radix_sort import DIGITS, TILE, SortItem
from core.film import denoiser, scratch
from core.film.gbuffer import GBufferPixel
from core.film.pixel import Pixel
from core.integrator.state.light_context import PackedLightContext
from core.integrator.state.queues import Dive, Find, Gain, Journey, Path, ShadowRay, StoredHit, Surroundings
from core.integrator.state.wave import ActivePixel
from core.scene import Environment, EnvironmentMap, Light, Medium, Mesh, SceneObject, Sky, sky
from core.scene.bulbs import has_bulb
from core.scene.environment import CONSTANT_MAP_SHAPE
from core.scene.storage import Storage
from core.settings import RenderSettings
from core.shading.lights.environment import Texel
from core.shading.lights.lamp import Lamp
from core.shading.lights.local import Emitter
from core.shading.lights.tree import LightTreeNode
from core.shading.material import Parameters
from core.shading.media import medium as device
from core.shading.media.grid import CELLS
from core.shading.sampling.alias import AliasSlot
from core.shading.shapes import Attribute, Corners, ObjectAttributes
from core.shading.texture import TextureMap
from core.upload.attributes import blocks_of
from core.upload.baking import Piece
from core.upload.cdf import guide_bits
from core.upload.light_tree import LightBounds

MB = 2**20


@cache
def _size(*kinds: Any) -> int:
    return sum(dtype_of(kind).itemsize for kind in kinds)


SMALL_TABLES = MB  # Counters, look-up tables and all else that no scene makes larger.
TEXEL = _size(u32)
PIXEL = _size(Pixel, u32)
SORT_ITEM = _size(SortItem, SortItem) + DIGITS * _size(int) // TILE
PATH_EXTRAS = _size(int, Journey, Surroundings, Dive) + SORT_ITEM
PATH = 2 * _size(Path, PackedLightContext) + _size(StoredHit, Find, ShadowRay, Gain) + PATH_EXTRAS


def film_bytes(settings: RenderSettings) -> int:
    """With the images beside it that the settings call for."""
    adaptive, aovs = _size(ActivePixel, float) * settings.is_adaptive, _size(GBufferPixel) * settings.aovs
    denoising, transparency = denoiser.PIXEL_BYTES * settings.denoise, _size(float) * settings.transparent
    images = math.prod(settings.resolution) * (PIXEL + transparency + denoising + adaptive + aovs)
    return images + denoiser_bytes(settings)


def denoiser_bytes(settings: RenderSettings) -> int:
    """The denoiser's library allocates this itself, and only once it has a job."""
    return scratch.library_bytes(settings.resolution) if settings.denoise else 0


def object_bytes(objects: Sequence[SceneObject], storage: Storage) -> int:
    """Shapes and materials, without the textures' images."""
    materials = {placed.material for placed in objects}
    blocks = {block for placed in objects for block in blocks_of(placed)}
    return (
        len(objects) * _size(ObjectAttributes, u32)
        + storage.triangles * _size(Primitive, Corners)
        + len(storage.spheres) * _size(Primitive, Ellipsoid)
        + sum(len(mesh.triangles) for mesh, _, _ in blocks) * _size(Attribute)
        + len(materials) * _size(Parameters)
        + sum(len(material.textures) for material in materials) * _size(TextureMap)
    )


def media_bytes(objects: Sequence[SceneObject], everywhere: Medium | None) -> int:
    """A filled object may need a material of its own."""
    media = [medium for medium in (everywhere, *(placed.material.filling for placed in objects)) if medium]
    grids = {medium.grid for medium in media if medium.grid}
    rows = len(media) + len({id(placed.material) for placed in objects}) if media else 0
    tables = rows * _size(device.Medium) + len(media) * _size(Parameters)
    return tables + sum(grid.values.size + CELLS**3 for grid in grids) * _size(float)


def movable_bytes(instances: int, emitters: int) -> int:
    return instances * _size(Instance) + emitters * _size(Emitter, AliasSlot, LightTreeNode, int, int)


def baking_bytes(meshes: Sequence[Mesh]) -> int:
    """What baking holds beside the triangles that it makes."""
    vertices, faces = sum(len(m.positions) for m in set(meshes)), sum(len(m.triangles) for m in meshes)
    return vertices * _size(vec3, vec3, vec2) + faces * _size(ivec3) + len(meshes) * _size(Piece)


def tree_bytes(members: int, builder: str) -> int:
    leaves = max_leaves(members, builder)
    return max_nodes(leaves) * _size(WideNode) + leaves * _size(Item)


def build_bytes(members: int, builder: str) -> int:
    """What a build holds beside the finished tree. Its peak is when both trees exist, and the listing."""
    owner = _size(int) * (builder == REFINED)
    return max_leaves(members, builder) * (2 * _size(BinaryNode, int) + _size(int) + owner)


def light_bytes(lights: Sequence[Light]) -> int:
    bulb = _size(ObjectAttributes, u32, Primitive, Ellipsoid, Parameters)
    return len(lights) * _size(Lamp, LightBounds) + sum(map(has_bulb, lights)) * bulb


def light_build_bytes(emitters: int) -> int:
    """What building the light trees holds beside them."""
    return emitters * _size(BinaryNode, BinaryNode, LightBounds, LightBounds, int)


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
    cdf_words = (width + (1 << guide_bits(width)) + 4) * height + 2
    return height * width * _size(Texel) + cdf_words * _size(int)
