"""A mesh as NumPy's `.npz`, with an array for each field of `Mesh`. It comes back exactly."""

from dataclasses import fields
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np

from core.errors import SceneError, located
from core.formats import limits
from core.formats.atomic import write_atomically
from core.formats.reading import require_file
from core.scene import Mesh

NAMES = tuple(field.name for field in fields(Mesh))


def arrays_of(mesh: Mesh) -> dict[str, np.ndarray]:
    return {name: array for name in NAMES if (array := getattr(mesh, name)) is not None}


def write_mesh(path: Path, mesh: Mesh) -> None:
    with write_atomically(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays_of(mesh))


def load_mesh(path: Path) -> Mesh:
    with located(path):
        require_file(path)
        try:
            with ZipFile(path) as archive:
                limits.UNPACKED_BYTES.check(sum(member.file_size for member in archive.infolist()))
            with np.load(path) as arrays:
                found = {name: arrays[name] for name in NAMES if name in arrays}
        except SceneError:
            raise
        except (OSError, ValueError, EOFError, MemoryError, BadZipFile) as error:
            raise SceneError(f"not a readable .npz file: {error}") from error
        if not {"positions", "triangles"} <= found.keys():
            raise SceneError('a mesh needs the arrays "positions" and "triangles"')
        return Mesh(**found)
