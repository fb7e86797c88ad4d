"""The folder beside a scene file, for the meshes, images and grids that have no file of their own.

A file there is named after its content. So it is written once however often the scene is saved, and an
earlier version of the scene keeps what it needs.
"""

import hashlib
import re
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from core.formats.atomic import write_atomically
from core.formats.images import write_image
from core.formats.mesh_files import arrays_of, write_mesh
from core.formats.texture_images import file_of
from core.scene import DensityGrid, EnvironmentMap, Mesh
from core.scene.arrays import Bytes

SUFFIX = ".assets"
OWN_NAME = re.compile(r"[a-z]+-[0-9a-f]{16}\Z")


def assets_folder(scene_file: Path) -> Path:
    return scene_file.with_suffix(SUFFIX)


class Assets:
    """Each method gives an absolute path. Nothing is written until `write`, so a refusal leaves no trace."""

    def __init__(self, scene_file: Path) -> None:
        self._folder = assets_folder(scene_file)
        self._writers: dict[Path, Callable[[Path], object]] = {}
        self._paths: dict[int, Path] = {}  # By the `id` of what the scene holds.

    def mesh(self, mesh: Mesh) -> Path:
        return self._add(mesh, "mesh", ".npz", arrays_of(mesh), partial(write_mesh, mesh=mesh))

    def image(self, pixels: Bytes, slot: str) -> Path:
        if (file := file_of(pixels, slot)) and file.is_file():
            return file
        return self._add(pixels, "texture", ".png", {"": pixels}, partial(write_image, pixels=pixels))

    def panorama(self, image: EnvironmentMap) -> Path:
        write = partial(write_image, pixels=image.pixels)
        return image.file or self._add(image, "environment", ".exr", {"": image.pixels}, write)

    def grid(self, grid: DensityGrid) -> Path:
        return grid.file or self._add(grid, "grid", ".npy", {"": grid.values}, partial(_write_grid, grid))

    def kept(self, path: Path) -> Path:
        """Give the path to save for any file. Another scene's asset is copied, since it goes with that."""
        if path.parent.suffix != SUFFIX or not OWN_NAME.match(path.stem):
            return path
        self._writers.setdefault(self._folder / path.name, partial(_copy, path))
        return self._folder / path.name

    def write(self) -> None:
        for path, write in self._writers.items():
            if not path.exists():
                self._folder.mkdir(exist_ok=True)
                write(path)

    def _add(
        self,
        thing: object,
        kind: str,
        suffix: str,
        arrays: dict[str, np.ndarray],
        write: Callable[[Path], None],
    ) -> Path:
        if id(thing) not in self._paths:
            digest = hashlib.sha256()
            for name, array in arrays.items():
                digest.update(repr((name, array.shape, array.dtype.str)).encode())
                digest.update(np.ascontiguousarray(array).data)
            path = self._paths[id(thing)] = self._folder / f"{kind}-{digest.hexdigest()[:16]}{suffix}"
            self._writers[path] = write
        return self._paths[id(thing)]


def _write_grid(grid: DensityGrid, path: Path) -> None:
    with write_atomically(path) as draft, draft.open("wb") as file:
        np.save(file, grid.values)


def _copy(source: Path, path: Path) -> None:
    with write_atomically(path) as draft:
        shutil.copyfile(source, draft)
