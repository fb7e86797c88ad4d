"""The files that a scene reads, which nothing that is saved may replace."""

import os
from collections.abc import Hashable
from pathlib import Path

from core.errors import SceneError
from core.formats.atomic import real_path
from core.scene import EnvironmentMap, Scene


def input_files(scene: Scene) -> set[Path]:
    """Those that it was read from, and those that flags and edits have brought in since."""
    media = (scene.medium, *(placed.material.medium for placed in scene.objects))
    grids = {medium.grid.file for medium in media if medium and medium.grid}
    lenses = [file for camera in (scene.camera, *scene.cameras) for file in camera.files]
    source = scene.environment.source
    panorama = source.file if isinstance(source, EnvironmentMap) else None
    return {file for file in (*scene.files, *grids, *lenses, panorama) if file}


def file_identity(path: str | Path) -> Hashable:
    """All the names of one file have the same, whatever their links and letter case."""
    target = os.path.realpath(path)
    try:
        status = Path(target).stat()
    except OSError:
        return os.path.normcase(target)
    # Some of Windows' network and cloud drives give every file the number 0.
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(target)


def require_not_an_input(path: Path, scene: Scene) -> None:
    """Raise `SceneError` if the scene reads that file, under whatever name, link or letter case."""
    target = real_path(path)  # `new/../a.png` is that file too, although there is no folder `new` yet.
    present = filter(os.path.exists, input_files(scene))  # `Path.exists` raises for a name that is too long.
    if target.exists() and file_identity(target) in map(file_identity, present):
        raise SceneError(f"{path} is a file that the scene reads; choose another name")
