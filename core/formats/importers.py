"""The formats of models, and what a reader of one must offer.

A new format is an `Importer` and its line in `IMPORTERS`. It then opens alone, from the command line, the
window and Python, and as the `FILE` of a scene's `mesh`.
"""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import ClassVar, Protocol

import numpy as np

from core.errors import SceneError, missing_extra
from core.formats.hierarchy import Holders
from core.formats.import_options import METERS, Axis, ImportOptions
from core.formats.limits import Size
from core.scene import Camera, Environment, Light, Material, Medium, SceneObject
from core.scene.animation import ModelAnimation
from core.scene.arrays import Floats
from core.scene.transforms import compose
from core.settings import RenderSettings

# By the suffix, in lower case. Each is named and not imported, so that only its own files wait for its
# libraries, or need them to be installed.
IMPORTERS = {
    **dict.fromkeys((".gltf", ".glb", ".vrm"), "core.formats.gltf:GltfImporter"),
    ".obj": "core.formats.obj:ObjImporter",
    ".ply": "core.formats.ply:PlyImporter",
    ".stl": "core.formats.stl:StlImporter",
    ".3mf": "core.formats.threemf:ThreeMfImporter",
    **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), "core.formats.usd:UsdImporter"),
    ".fbx": "core.formats.fbx:FbxImporter",
    ".pbrt": "core.formats.pbrt:PbrtImporter",
    ".xml": "core.formats.mitsuba:MitsubaImporter",
}
# The modules that only an extra installs, and their packages.
EXTRAS = {"pxr": ("usd", "usd-core"), "assimp_py": ("fbx", "assimp-py")}

# The rotations that take each axis to +y. With +z up, a model's front is −y, and turns to +z.
UPRIGHT = {
    "x": ((0, -1, 0), (1, 0, 0), (0, 0, 1)),
    "y": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "z": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
}


class Importer(Protocol):
    """An open model file. A subclass inherits the answers for what its format lacks.

    Bad input raises a `SceneError` that starts with the file's path. A `transform` is a 4×4 matrix from the
    file's own space to world space. It includes the turn and the scale of `to_scene_space`.
    """

    format_name: ClassVar[str]  # As messages spell it.
    files: tuple[Path, ...]  # All that it reads. The window watches them, and no output may replace one.
    size: Size  # What it draws. A scene that is past the limits is refused before `objects` is called.
    variants: Sequence[str] = ()  # The names of its sets of materials.
    # Of the file's own space: what it states, or else what is usual in its format.
    up_axis: Axis = "y"
    meters_per_unit: float = 1.0

    @abstractmethod
    def __init__(self, path: Path) -> None: ...

    @abstractmethod
    def objects(
        self, transform: Floats, override: Material | None, options: ImportOptions
    ) -> list[SceneObject]:
        """Its objects, which all wear `override` if there is one. Repeated calls share their meshes."""

    def lights(self, transform: Floats, options: ImportOptions) -> list[Light]:
        return []

    def holders(self) -> Holders:
        """Where in its own tree of nodes the objects and the lights are that it has given last."""
        return Holders()

    def animation(
        self, objects: Sequence[SceneObject], space: Floats, override: Material | None, options: ImportOptions
    ) -> ModelAnimation | None:
        """Its clips, and what those same objects and lights follow. They got `space` as a transform."""
        return None

    # The rest counts only when the file is opened alone.

    def cameras(self, bounds: tuple[Floats, Floats]) -> list[Camera]:
        """Its cameras, of which the first is used. They are in its own space, as are `bounds`.

        Those are the corners of the box around its objects.
        """
        return []

    def environment(self) -> Environment | None:
        """What surrounds it, or None for the default sky."""
        return None

    def medium(self) -> Medium | None:
        """What fills the space around its objects."""
        return None

    def settings(self) -> RenderSettings:
        """How it is to be rendered. A camera that states an aspect changes the width."""
        return RenderSettings()


def open_model(path: Path) -> Importer:
    """Open the file with the importer for its suffix. Raises `SceneError`."""
    if path.suffix.lower() not in IMPORTERS:
        raise SceneError(f"{path}: a model must be {file_kinds(IMPORTERS)}")
    try:
        importer: type[Importer] = resolve_name(IMPORTERS[path.suffix.lower()])
    except ModuleNotFoundError as error:
        if error.name not in EXTRAS:
            raise
        raise SceneError(f"{path}: this format needs {missing_extra(*EXTRAS[error.name])}") from error
    return importer(path)


def to_scene_space(model: Importer, options: ImportOptions) -> Floats:
    """The transform from a file's own space to one in metres, in which +y is up."""
    scale = METERS[options.units] if options.units else model.meters_per_unit
    return compose((0, 0, 0), np.array(UPRIGHT[options.up_axis or model.up_axis]), (scale, scale, scale))


def tinted_lights(model: Importer, transform: Floats, options: ImportOptions) -> list[Light]:
    """Its lights, at the temperature that the options ask for."""
    lights, kelvin = model.lights(transform, options), options.light_temperature
    return [replace(light, temperature=kelvin) for light in lights] if kelvin else lights


def scene_suffixes() -> tuple[str, ...]:
    """The suffixes of the files that open alone."""
    return (".json", *IMPORTERS)


def file_kinds(suffixes: Iterable[str]) -> str:
    """Two or more suffixes as a message lists them: "a .json, .gltf or .glb file"."""
    *others, last = suffixes
    return f"a {', '.join(others)} or {last} file"
