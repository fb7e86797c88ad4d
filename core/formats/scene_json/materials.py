"""The materials of a scene file, with the images and media that they name."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from core.errors import SceneError, located
from core.formats.glossiness import GlossinessConverter
from core.formats.reading import read_file
from core.formats.references import beside
from core.formats.scene_json.idle_keys import idle_keys
from core.formats.scene_json.labels import material_labels
from core.formats.scene_json.material_schema import (
    PLAIN,
    EditedEntry,
    MaterialEntry,
    SolidEntry,
    SpecularGlossinessEntry,
    TexturedEntry,
    TextureEntry,
    VolumeEntry,
)
from core.formats.scene_json.media import Media
from core.formats.texture_images import TextureImages
from core.formats.validation import excerpt
from core.scene import Material, Texture, Wrap
from core.scene.document import Model
from core.scene.transforms import uv_transform
from core.util.text import logger

log = logger(__name__)


class Materials:
    """A file's `Materials`. Those of the type `Edited` are made last, since they may need its models."""

    def __init__(self, file: Path, entries: Mapping[str, MaterialEntry], media: Media) -> None:
        self._file = file
        self._entries = entries
        self._media = media
        textures = (value for entry in entries.values() for _, value in entry)
        paths = {t.file: beside(file, t.file) for t in textures if isinstance(t, TextureEntry)}
        self._images = TextureImages(file)
        self._converter = GlossinessConverter()
        self._images.load({name: partial(read_file, path) for name, path in paths.items()})
        self._images.note_files(paths)
        self.files = list(paths.values())
        self.by_key: dict[str, Material] = {}
        for key, entry in entries.items():
            if not isinstance(entry, EditedEntry):
                with located(f"Materials.{key}"):
                    material = self._material(_name(key, entry), entry)
                self._add(key, entry, material)

    def make_edited(self, sources: Mapping[str, Model]) -> None:
        """`sources` has the models and generators that keep their own materials, by their labels."""
        own = cache(lambda source: material_labels(sources[source].objects))
        for key, entry in self._entries.items():
            if not isinstance(entry, EditedEntry):
                continue
            place = f"Materials.{key}"
            if entry.source is None:
                if isinstance(self._entries.get(entry.material), EditedEntry):
                    raise SceneError(f"{place}.MATERIAL: {excerpt(entry.material)} is itself Edited")
                original = self.find(entry.material, place)
            elif entry.source not in sources:
                raise SceneError(
                    f"{place}.FROM: unknown object {excerpt(entry.source)}; "
                    f"those with materials of their own are {', '.join(sources) or 'none'}"
                )
            elif (original := own(entry.source).get(entry.material, PLAIN)) is PLAIN:
                log.warning(
                    "%s: %s.MATERIAL: %s has no material %s, so white plastic is edited instead",
                    *(self._file, place, entry.source, excerpt(entry.material)),
                )
            with located(place):
                changes = self._with_textures(entry.changes(original))
                material = replace(original, name=_name(key, entry), **changes)
            self._add(key, entry, material)

    def find(self, key: str, place: str) -> Material:
        """The material that the `MATERIAL` of the entry at `place` names."""
        if key not in self.by_key:
            known = ", ".join(self._entries) or "none"
            raise SceneError(f"{place}.MATERIAL: unknown material {excerpt(key)}; the file defines {known}")
        return self.by_key[key]

    def _add(self, key: str, entry: MaterialEntry, material: Material) -> None:
        """Once it has the entry's medium."""
        place = f"Materials.{key}"
        if isinstance(entry, VolumeEntry):
            material = replace(material, medium=self._media.medium(entry, place))
        elif isinstance(entry, SolidEntry) and "medium" in entry.model_fields_set:
            medium = self._media.medium(entry.medium, f"{place}.MEDIUM") if entry.medium else None
            material = replace(material, medium=medium)
        for idle, reason in idle_keys(entry, material).items():
            log.warning("%s: %s.%s: has no effect, since %s", self._file, place, idle, reason)
        self.by_key[key] = material

    def _material(self, name: str, entry: MaterialEntry) -> Material:
        if not isinstance(entry, TexturedEntry):
            return entry.material(name)
        fields = self._with_textures(entry.fields())
        if isinstance(entry, SpecularGlossinessEntry):
            fields |= self._converter.fields(entry.glossiness, fields["specular_color_texture"])
        return Material(name=name, **fields)

    def _with_textures(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        return {
            field: _texture(value, field, self._images) if isinstance(value, TextureEntry) else value
            for field, value in fields.items()
        }


def needs_uvs(material: Material) -> bool:
    return bool(material.textures or material.anisotropy)


def _name(key: str, entry: MaterialEntry) -> str:
    return key if entry.name is None else entry.name


def _texture(entry: TextureEntry, slot: str, images: TextureImages) -> Texture | None:
    pixels = images.pixels(entry.file, slot)
    if pixels is None:
        return None
    wrap_u, wrap_v = (Wrap[name.upper()] for name in entry.wrap)
    rows = entry.matrix or uv_transform(entry.trans, math.radians(entry.rotat), entry.scale)
    return Texture(pixels, wrap_u, wrap_v, entry.filter == "nearest", entry.uv_set, rows)
