"""The paths by which a saved file finds its models, images and grids."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from core.errors import SceneError
from core.formats.references import beside
from core.formats.scene_json.entry import keys_of
from core.formats.scene_json.material_schema import MODELS, SolidEntry
from core.formats.scene_json.medium_schema import MediumEntry
from core.formats.scene_json.saving.assets import Assets
from core.formats.scene_json.saving.entries import Json
from core.formats.validation import excerpt
from core.scene.material import TEXTURE_SLOTS

TEXTURE_KEYS = {
    kind: [key for field, key in keys_of(model).items() if field in TEXTURE_SLOTS]
    for kind, model in MODELS.items()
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


def moved_schema(value: str, source: Path, file: Path) -> str:
    """`$schema` may be a URL, or a path on another computer. Those stay as they are."""
    path = beside(source, value)
    return reference(path, file) if os.path.isfile(path) else value  # noqa: PTH113 (`is_file` may raise.)


@dataclass(frozen=True)
class Paths:
    """Turns the paths of entries, which are relative to `source` or absolute, into those for `file`."""

    source: Path
    file: Path
    assets: Assets

    def to(self, asset: Path) -> str:
        return reference(self.assets.kept(asset), self.file)

    def moved_object(self, entry: Json) -> Json:
        return self._moved(entry, ["FILE"]) if entry["TYPE"].lower() in ("mesh", "triangles") else entry

    def moved_material(self, entry: Json) -> Json:
        kind = entry["TYPE"].lower()
        if issubclass(MODELS[kind], MediumEntry):
            return self.moved_medium(entry)
        if issubclass(MODELS[kind], SolidEntry) and entry.get("MEDIUM"):
            entry = entry | {"MEDIUM": self.moved_medium(entry["MEDIUM"])}
        return self._moved(entry, TEXTURE_KEYS[kind])

    def moved_medium(self, entry: Json) -> Json:
        return self._moved(entry, ["GRID"])

    def _moved(self, entry: Json, keys: Iterable[str]) -> Json:
        """Each of `keys` may hold a path, or an entry that may have a `FILE`."""
        moved = dict(entry)
        for key in keys:
            if isinstance(value := entry.get(key), str):
                moved[key] = self.to(beside(self.source, value))
            elif value:
                moved[key] = self._moved(value, ["FILE"])
        return moved
