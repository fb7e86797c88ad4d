"""The paths by which a saved file finds its models and images."""

import os
from contextlib import suppress
from pathlib import Path

from core.errors import SceneError
from core.formats.reading import beside
from core.formats.scene_json.material_schema import MATERIAL_TYPES
from core.formats.scene_json.saving.entries import Json
from core.formats.scene_json.schema import keys_of
from core.formats.validation import excerpt
from core.scene.material import TEXTURE_SLOTS

TEXTURE_KEYS = {
    kind.lower(): [key for field, key in keys_of(model).items() if field in TEXTURE_SLOTS]
    for kind, model in MATERIAL_TYPES.items()
}


def reference(asset: Path, file: Path) -> str:
    """How `file` names `asset`: by a relative path, unless they are on different drives."""
    folder = os.path.realpath(asset.parent)
    way = folder
    with suppress(ValueError):
        way = os.path.relpath(asset.parent, file.parent)
        if os.path.realpath(file.parent / way) != folder:  # Out of a linked folder, ".." leads elsewhere.
            way = os.path.relpath(folder, os.path.realpath(file.parent))
    text = Path(way, asset.name).as_posix()
    if any(c == "\\" or c < " " or "\ud800" <= c <= "\udfff" for c in text):
        raise SceneError(f"a scene file cannot hold the path {excerpt(text)}; rename it")
    return text


def moved_object(entry: Json, source: Path, file: Path) -> Json:
    """An entry of `Objects` in `source`, as `file` must write it."""
    return _moved(entry, source, file) if entry["TYPE"].lower() == "mesh" else entry


def moved_material(entry: Json, source: Path, file: Path) -> Json:
    textures = {key: entry.get(key) for key in TEXTURE_KEYS[entry["TYPE"].lower()]}
    return entry | {
        key: reference(beside(source, texture), file)
        if isinstance(texture, str)
        else _moved(texture, source, file)
        for key, texture in textures.items()
        if texture
    }


def _moved(entry: Json, source: Path, file: Path) -> Json:
    return entry | {"FILE": reference(beside(source, entry["FILE"]), file)}
