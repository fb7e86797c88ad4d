"""Files to and from scenes and images."""

from os import PathLike
from pathlib import Path

from core.errors import SceneError
from core.scene import Scene

__all__ = ["load_scene"]


def load_scene(path: str | PathLike[str]) -> Scene:
    """Read a scene from a `.json`, `.gltf` or `.glb` file.

    Bad input raises `SceneError`. Notices and warnings go to the `logging` module.
    """
    path = Path(path)
    # The readers are imported here so that `import core` does not wait for their libraries.
    match path.suffix.lower():
        case ".json":
            from core.formats.scene_json import load_json_scene

            return load_json_scene(path)
        case ".gltf" | ".glb":
            from core.formats.gltf import load_gltf_scene

            return load_gltf_scene(path)
    raise SceneError(f"{path}: a scene must be a .json, .gltf or .glb file")
