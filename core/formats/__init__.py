"""Files to and from scenes and images."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from core.errors import SceneError
from core.scene import Scene

if TYPE_CHECKING:
    from core.formats.scene_json.procedural import ObjectGenerator

__all__ = ["load_scene"]


def load_scene(
    path: str | PathLike[str], *, generators: "Mapping[str, ObjectGenerator] | None" = None
) -> Scene:
    """Read a scene from a `.json`, `.gltf` or `.glb` file.

    `generators` make the procedural objects that a JSON file names. Each takes a seed, and returns the parts
    of its object.

    Bad input raises `SceneError`. Notices and warnings go to the `logging` module.
    """
    path = Path(path)
    # The readers are imported here so that `import core` does not wait for their libraries.
    match path.suffix.lower():
        case ".json":
            from core.formats.scene_json import load_json_scene

            return load_json_scene(path, generators or {})
        case ".gltf" | ".glb":
            from core.formats.gltf import load_gltf_scene

            return load_gltf_scene(path)
    raise SceneError(f"{path}: a scene must be a .json, .gltf or .glb file")
