"""The materials of a scene file, with the images that they name."""

import math
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from core.formats.glossiness import GlossinessConverter
from core.formats.reading import beside, located, read_file
from core.formats.scene_json.material_schema import (
    MaterialEntry,
    SpecularGlossinessEntry,
    TexturedEntry,
    TextureEntry,
)
from core.formats.texture_images import TextureImages
from core.scene import Material, Texture, Wrap
from core.scene.transforms import uv_transform


def make_materials(file: Path, entries: Mapping[str, MaterialEntry]) -> dict[str, Material]:
    paths = [
        value.file for entry in entries.values() for _, value in entry if isinstance(value, TextureEntry)
    ]
    images, converter = TextureImages(file), GlossinessConverter()
    images.load({path: partial(read_file, beside(file, path)) for path in paths})
    materials = {}
    for name, entry in entries.items():
        with located(f"Materials.{name}"):
            if isinstance(entry, TexturedEntry):
                materials[name] = _textured(name, entry, images, converter)
            else:
                materials[name] = entry.material(name)
    return materials


def _textured(
    name: str, entry: TexturedEntry, images: TextureImages, converter: GlossinessConverter
) -> Material:
    fields: dict[str, Any] = {
        field: _texture(value, field, images) if isinstance(value, TextureEntry) else value
        for field, value in entry.fields().items()
    }
    if isinstance(entry, SpecularGlossinessEntry):
        fields |= converter.fields(entry.glossiness, fields["specular_color_texture"])
    return Material(name=name, **fields)


def _texture(entry: TextureEntry, slot: str, images: TextureImages) -> Texture | None:
    pixels = images.pixels(entry.file, slot)
    if pixels is None:
        return None
    wrap_u, wrap_v = (Wrap[name.upper()] for name in entry.wrap)
    rows = uv_transform(entry.trans, math.radians(entry.rotat), entry.scale)
    return Texture(pixels, wrap_u, wrap_v, entry.filter == "nearest", entry.uv_set, rows)
