"""Pages of flipbooks that stay as their files have them until they show: polygons, and encoded images.

They need neither those files nor their libraries, so they can go to a cluster's workers.
"""

import operator
import tempfile
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TypeVar, cast

from core.errors import SceneError, located
from core.formats.images import load_environment_map
from core.formats.looks import CHANNELS, Look, Map, Materials, Role
from core.formats.notes import Notes
from core.formats.polygons.surface import Surface
from core.scene import Environment, EnvironmentMap, Mesh, Texture
from core.scene.animation import LazyPage
from core.scene.arrays import Color

T = TypeVar("T")
Maps = tuple[tuple[Role, Map], ...]


class PageCache:
    """Keeps what the latest pages of one file have made. It is pickled empty."""

    def __init__(self, file: Path, size: int = 2) -> None:
        self.file = file
        self.notes = Notes(file)
        self._size = size
        self._call = lru_cache(size)(operator.call)

    def made(self, make: Callable[..., T], *arguments: Hashable) -> T:
        """Call `make` with the file's notes and these arguments, unless its result is still here."""
        with located(self.file):
            return cast(T, self._call(make, self.notes, *arguments))

    def __reduce__(self) -> tuple[type["PageCache"], tuple[Path, int]]:
        return PageCache, (self.file, self._size)

    def __repr__(self) -> str:
        """A sequence's hash reads this, and must not depend on where the file is."""
        return "PageCache"


@dataclass(frozen=True, eq=False)
class StoredFile:
    """The bytes that a file had, or why they could not be read."""

    data: bytes = b""
    error: str = ""

    def __call__(self) -> bytes:
        if self.error:
            raise SceneError(self.error)
        return self.data


@dataclass(frozen=True, eq=False)
class MeshPage(LazyPage):
    cache: PageCache
    surface: Surface
    crease_angle: float
    most_levels: int
    part: int
    has_colors: bool

    def value(self) -> Mesh | None:
        meshes = self.cache.made(_meshes, self.surface, self.crease_angle, self.most_levels)
        return meshes.get((self.part, self.has_colors))


def _meshes(notes: Notes, surface: Surface, crease_angle: float, levels: int) -> dict[tuple[int, bool], Mesh]:
    """Give the mesh of each part, with and without its vertex colours."""
    meshes = {}
    for part, mesh in surface.meshes(notes, crease_angle, levels).items():
        meshes[part, True] = mesh
        meshes[part, False] = mesh if mesh.colors is None else replace(mesh, colors=None)
    return meshes


@dataclass(frozen=True, eq=False)
class TexturePage(LazyPage):
    cache: PageCache
    slot: str  # Of a material.
    maps: Maps  # Each reads a `StoredFile`.

    def value(self) -> Texture | None:
        unmoved = tuple((role, replace(each, uv_transform=Map.uv_transform)) for role, each in self.maps)
        texture = self.cache.made(_texture, self.cache.file, self.slot, unmoved)
        maps = dict(self.maps)
        first = next(maps[role] for role in CHANNELS[self.slot] if role in maps)
        return texture and texture.with_uv_transform(first.top_down_transform)


def _texture(notes: Notes, file: Path, slot: str, maps: Maps) -> Texture | None:
    look = Look(maps=dict(maps))
    return Materials(file, notes).of([look])[look].textures.get(slot)


@dataclass(frozen=True)
class Dome:
    """An environment whose image has not been read."""

    color: Color = (0.0, 0.0, 0.0)  # What it is without an image.
    name: str = ""  # The path of its image, if it has one.
    strength: float = 1.0  # Of that image, and likewise its rotation.
    rotation: float = 0.0

    def environment(self, notes: Notes, load: Callable[[], EnvironmentMap]) -> Environment:
        if not self.name:
            return Environment(self.color)
        try:
            panorama = load()
        except SceneError as error:
            notes.warn(f"{error}; the dome light has only its colour")
            return Environment(self.color)
        return Environment(panorama, self.strength, self.rotation)


@dataclass(frozen=True, eq=False)
class DomePage(LazyPage):
    cache: PageCache
    dome: Dome
    image: StoredFile
    name: str  # Of the image's file, with its suffix.
    file: Path  # What a saved scene names for the image.

    def value(self) -> Environment:
        load = partial(self.cache.made, _panorama, self.image, self.name, self.file)
        return self.dome.environment(self.cache.notes, load)


def _panorama(_: Notes, image: StoredFile, name: str, file: Path) -> EnvironmentMap:
    with located(name):
        return decoded_panorama(image(), name, file)


def decoded_panorama(data: bytes, name: str, file: Path) -> EnvironmentMap:
    with tempfile.TemporaryDirectory() as folder:  # OpenImageIO reads only files.
        unpacked = Path(folder, name)
        unpacked.write_bytes(data)
        return replace(load_environment_map(unpacked), file=file.absolute())
