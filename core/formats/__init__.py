"""Files to and from scenes and images."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from core.errors import SceneError
from core.formats.import_options import Axis, BackFaces, Glass, ImportOptions, Unit
from core.formats.importers import file_kinds, scene_suffixes
from core.formats.standalone import load_model_scene
from core.scene import Scene
from core.scene.scene import check_scene
from core.util.garbage_collection import collector_paused

if TYPE_CHECKING:
    from core.formats.scene_json.procedural import Generator

__all__ = ["load_scene", "save_scene"]


def load_scene(
    path: str | PathLike[str],
    *,
    glass: Glass | None = None,
    variant: str | None = None,
    light_scale: float | None = None,
    light_temperature: float | None = None,
    up_axis: Axis | None = None,
    units: Unit | None = None,
    crease_angle: float | None = None,
    back_faces: BackFaces | None = None,
    generators: "Mapping[str, Generator] | None" = None,
) -> Scene:
    """Read a scene from a `.json` file, or from a model such as a `.glb`, `.obj` or `.usdz` file.

    `glass` makes all glass in models "solid" or "thin", `variant` picks one of their named sets of
    materials, and `light_scale` multiplies their point, spot and directional lights. `up_axis` ("x", "y" or
    "z") and `units` (such as "mm", "m" or "in") overrule a model's own. Meshes without normals are smooth
    across edges that bend by up to `crease_angle` degrees. `back_faces="show"` shows both sides of a glTF's
    single-sided faces. `light_temperature` tints their lights, in kelvin. All apply to the models that a JSON
    file places too.

    `generators` make what a JSON file names by a `GENERATOR`. Each takes a seed, and returns either the
    objects and lights of a procedural object, or a medium's densities as an array.

    Bad input raises `SceneError`. Notices and warnings go to the `logging` module.
    """
    path = Path(path)
    options = ImportOptions(
        glass=glass,
        variant=variant,
        light_scale=light_scale,
        light_temperature=light_temperature,
        up_axis=up_axis,
        units=units,
        crease_angle=crease_angle,
        back_faces=back_faces,
    )
    if path.suffix.lower() not in scene_suffixes():
        raise SceneError(f"{path}: a scene must be {file_kinds(scene_suffixes())}")
    with collector_paused():
        if path.suffix.lower() != ".json":
            return load_model_scene(path, options)
        from core.formats.scene_json import load_json_scene  # Here, or `import core` would wait for pydantic.

        return load_json_scene(path, generators or {}, options)


def save_scene(scene: Scene, path: str | PathLike[str]) -> None:
    """Write any scene as a `.json` file, which appears whole or not at all.

    The file refers to the models, images and grids that the scene was read from. Those that came from no file
    go into a folder beside it: `room.assets` for `room.json`.

    Bad input raises `SceneError`, and a failure to write raises `OSError`.
    """
    from core.formats.scene_json.saving import save_json_scene

    check_scene(scene)
    save_json_scene(scene.at_rest(), Path(path))
