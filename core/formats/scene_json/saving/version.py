"""Which `VERSION` a file needs. It is raised only for what an older release would get wrong."""

from core.formats.scene_json.saving.entries import Json
from core.formats.scene_json.saving.paths import TEXTURE_KEYS

FIRST_TYPES = {"cube", "sphere", "mesh", "procedural", "point", "spot", "directional"}


def needed_version(content: Json) -> int:
    entries = (*content.get("Objects", ()), *content.get("Lights", ()))
    materials = content.get("Materials", {}).values()
    is_newer = (
        any(map(_is_newer_node, entries))
        or any(map(_is_newer_material, materials))
        or content.get("Environment", {}).get("STUDIO")
        or content.get("Settings", {}).get("BACKGROUND")
    )
    return 2 if is_newer else 1


def _is_newer_node(entry: Json) -> bool:
    kind = entry["TYPE"].lower()
    if kind not in FIRST_TYPES or entry.get("PARENT") is not None or _is_newer_part(entry):
        return True
    if kind not in ("mesh", "procedural"):
        return entry.get("FROM") is not None
    return (
        bool(entry.get("BY_GROUP"))
        or any(part is None or _is_newer_part(part) for part in entry.get("BY_PART", {}).values())
        or any(map(_is_newer_part, entry.get("BY_MATERIAL", {}).values()))
        or any(light and _is_newer_light(light) for light in entry.get("BY_LIGHT", {}).values())
    )


def _is_newer_part(entry: Json) -> bool:
    return _is_hidden(entry) or bool(entry.get("SHADOW_CATCHER"))


def _is_newer_light(changes: Json) -> bool:
    return _is_hidden(changes) or changes.get("TYPE", "point").lower() not in FIRST_TYPES


def _is_hidden(entry: Json) -> bool:
    return entry.get("VISIBLE") is False or entry.get("ENABLED") is False


def _is_newer_material(entry: Json) -> bool:
    textures = map(entry.get, TEXTURE_KEYS[entry["TYPE"].lower()])
    return any(isinstance(texture, dict) and texture.get("MATRIX") for texture in textures)
