"""Downscaling a scene's textures to fit in memory, the largest first."""

import heapq
import math
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from core.budget.sizes import TEXEL
from core.scene import Material, SceneObject, Texture
from core.scene.arrays import Bytes
from core.scene.color import from_srgb, to_srgb
from core.scene.material import SRGB_SLOTS

SMALLEST_SIDE = 64  # An image that is no longer than this either way is not halved.
ALPHA = 3


@dataclass(frozen=True, eq=False)
class TextureImage:
    """Pixels that any number of textures share, and the size that they are to have on the device."""

    pixels: Bytes
    is_color: bool  # Whether any of those textures reads it as sRGB.
    width: int
    height: int

    @property
    def is_shrunk(self) -> bool:
        return (self.height, self.width) != self.pixels.shape[:2]

    def halved(self) -> "TextureImage":
        return replace(self, width=math.ceil(self.width / 2), height=math.ceil(self.height / 2))


def images_of(objects: Sequence[SceneObject]) -> list[TextureImage]:
    """List each image once, at its full size."""
    materials = dict.fromkeys(placed.material for placed in objects)
    uses = [(slot, texture.pixels) for material in materials for slot, texture in material.textures.items()]
    colors = {id(pixels) for slot, pixels in uses if slot in SRGB_SLOTS}
    distinct = {id(pixels): pixels for _, pixels in uses}
    return [
        TextureImage(pixels, key in colors, width=pixels.shape[1], height=pixels.shape[0])
        for key, pixels in distinct.items()
    ]


def image_bytes(images: Iterable[TextureImage]) -> int:
    return TEXEL * sum(image.width * image.height for image in images)


def halve_largest(images: Sequence[TextureImage], room: float) -> list[TextureImage]:
    """Choose sizes that take at most `room` bytes in all, or else the smallest. No pixel is touched yet."""
    result = list(images)
    total = image_bytes(images)
    largest_first = sorted((-image_bytes([image]), index) for index, image in enumerate(images))
    while total > room and largest_first:
        _, index = heapq.heappop(largest_first)
        image = result[index]
        if max(image.width, image.height) > SMALLEST_SIDE:
            half = result[index] = image.halved()
            total -= image_bytes([image]) - image_bytes([half])
            heapq.heappush(largest_first, (-image_bytes([half]), index))
    return result


def shrink_textures(
    objects: tuple[SceneObject, ...], images: Sequence[TextureImage]
) -> tuple[SceneObject, ...]:
    """Give the objects with their images at these sizes. Whatever was shared is still shared."""
    shrunk = [image for image in images if image.is_shrunk]
    if not shrunk:
        return objects
    with ThreadPoolExecutor(os.cpu_count()) as pool:  # Pillow and numpy release the GIL.
        smaller = dict(zip((id(image.pixels) for image in shrunk), pool.map(_resample, shrunk), strict=True))

    @cache
    def new_texture(texture: Texture) -> Texture:
        return replace(texture, pixels=smaller.get(id(texture.pixels), texture.pixels))

    @cache
    def new_material(material: Material) -> Material:
        textures: dict[str, Any] = {slot: new_texture(old) for slot, old in material.textures.items()}
        return replace(material, **textures)

    return tuple(replace(placed, material=new_material(placed.material)) for placed in objects)


def with_textures_of(
    shrunk: tuple[SceneObject, ...], edited: tuple[SceneObject, ...], which: Sequence[int]
) -> tuple[SceneObject, ...]:
    """Give `shrunk` with the objects `which` taken from `edited`, but still with their shrunk textures."""
    objects = list(shrunk)
    materials = dict[int, Material]()
    for index in which:
        material = edited[index].material
        if id(material) not in materials:
            textures: dict[str, Any] = {
                slot: texture.with_uv_transform(getattr(material, slot).uv_transform)
                for slot, texture in shrunk[index].material.textures.items()
            }
            materials[id(material)] = replace(material, **textures)
        objects[index] = replace(edited[index], material=materials[id(material)])
    return tuple(objects)


def _resample(image: TextureImage) -> Bytes:
    """Box-filter each channel alone, in linear light. Alpha may hold a roughness, so it weights nothing."""
    result = np.empty((image.height, image.width, 4), np.uint8)
    levels = np.linspace(0, 1, 256, dtype=np.float32)
    for channel in range(4):
        is_srgb = image.is_color and channel != ALPHA
        linear = (from_srgb(levels) if is_srgb else levels)[image.pixels[..., channel]]
        mean = np.asarray(Image.fromarray(linear).resize((image.width, image.height), Image.Resampling.BOX))
        result[..., channel] = np.rint(255 * (to_srgb(mean) if is_srgb else mean))
    return result
