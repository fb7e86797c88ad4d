"""The formats of models, and what a reader of one must offer.

A new format is an `Importer` and its line in `IMPORTERS`. It then opens alone, from the command line, the
window and Python, and as the `FILE` of a scene's `mesh`.
"""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import ClassVar, Protocol

from core.errors import SceneError
from core.formats.import_options import ImportOptions
from core.formats.limits import Size
from core.scene import Camera, Environment, Light, Material, SceneObject
from core.scene.arrays import Floats
from core.settings import RenderSettings

# By the suffix, in lower case. Each is named and not imported, so that only its own files wait for its
# libraries, or need them to be installed.
IMPORTERS = {
    ".gltf": "core.formats.gltf:GltfImporter",
    ".glb": "core.formats.gltf:GltfImporter",
}


class Importer(Protocol):
    """An open model file. A subclass inherits the answers for what its format lacks.

    Bad input raises a `SceneError` that starts with the file's path. A `transform` is a 4×4 matrix from the
    model's space, in which +y is up, to world space.
    """

    format_name: ClassVar[str]  # As messages spell it.
    files: tuple[Path, ...]  # All that it reads. The window watches them, and no output may replace one.
    size: Size  # What it draws. A scene that is past the limits is refused before `objects` is called.
    variants: Sequence[str] = ()  # The names of its sets of materials.

    @abstractmethod
    def __init__(self, path: Path) -> None: ...

    @abstractmethod
    def objects(
        self, transform: Floats, override: Material | None, options: ImportOptions
    ) -> list[SceneObject]:
        """Its objects, which all wear `override` if there is one. Repeated calls share their meshes."""

    def lights(self, transform: Floats, options: ImportOptions) -> list[Light]:
        return []

    # The rest counts only when the file is opened alone.

    def cameras(self, bounds: tuple[Floats, Floats]) -> list[Camera]:
        """Its cameras, of which the first is used. `bounds` are the corners of the box around its objects."""
        return []

    def environment(self) -> Environment | None:
        """What surrounds it, or None for the default sky."""
        return None

    def settings(self) -> RenderSettings:
        """How it is to be rendered. A camera that states an aspect changes the width."""
        return RenderSettings()


def open_model(path: Path) -> Importer:
    """Open the file with the importer for its suffix. Raises `SceneError`."""
    if path.suffix.lower() not in IMPORTERS:
        raise SceneError(f"{path}: a model must be {file_kinds(IMPORTERS)}")
    importer: type[Importer] = resolve_name(IMPORTERS[path.suffix.lower()])
    return importer(path)


def scene_suffixes() -> tuple[str, ...]:
    """The suffixes of the files that open alone."""
    return (".json", *IMPORTERS)


def file_kinds(suffixes: Iterable[str]) -> str:
    """Two or more suffixes as a message lists them: "a .json, .gltf or .glb file"."""
    *others, last = suffixes
    return f"a {', '.join(others)} or {last} file"
