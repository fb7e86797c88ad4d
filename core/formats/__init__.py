"""Files to and from scenes and images."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from core.errors import SceneError
from core.scene import Scene
from core.util.garbage_collection import collector_paused

if TYPE_CHECKING:
    from core.formats.gltf import Glass
    from core.formats.scene_json.procedural import Generator

__all__ = ["load_scene", "save_scene"]


def load_scene(
    path: str | PathLike[str],
    *,
    glass: "Glass | None" = None,
    variant: str | None = None,
    light_scale: float | None = None,
    generators: "Mapping[str, Generator] | None" = None,
) -> Scene:
    """Read a scene from a `.json`, `.gltf` or `.glb` file.

    `glass` makes all glass in glTF files "solid" or "thin", `variant` picks one of their named sets of
    materials, and `light_scale` multiplies their point, spot and directional lights. All three apply to the
    models that a JSON file places too.

    `generators` make what a JSON file names by a `GENERATOR`. Each takes a seed, and returns either the
    objects and lights of a procedural object, or a medium's densities as an array.

    Bad input raises `SceneError`. Notices and warnings go to the `logging` module.
    """
    # The readers are imported here so that `import core` does not wait for their libraries.
    from core.formats.gltf import GltfOptions, load_gltf_scene

    path, options = Path(path), GltfOptions(glass=glass, variant=variant, light_scale=light_scale)
    with collector_paused():
        match path.suffix.lower():
            case ".json":
                from core.formats.scene_json import load_json_scene

                return load_json_scene(path, generators or {}, options)
            case ".gltf" | ".glb":
                return load_gltf_scene(path, options)
    raise SceneError(f"{path}: a scene must be a .json, .gltf or .glb file")


def save_scene(scene: Scene, path: str | PathLike[str]) -> None:
    """Write a scene that `load_scene` gave, with all changes made to it since, as a `.json` file.

    The file refers to the models, images and grids that the scene was read from, and appears whole or not
    at all. Objects may have new transforms, materials and light links, but none may be added or removed.

    Bad input raises `SceneError`, and a failure to write raises `OSError`.
    """
    from core.formats.scene_json.saving import save_json_scene

    save_json_scene(scene, Path(path))
