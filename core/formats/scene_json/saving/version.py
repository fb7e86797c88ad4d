"""Which `VERSION` a file needs. It is raised only for what an older release would get wrong."""

from core.formats.scene_json.saving.entries import Json
from core.formats.scene_json.saving.paths import TEXTURE_KEYS

FIRST_TYPES = {"cube", "sphere", "mesh", "procedural", "point", "spot", "directional"}
# Release 1.0 ignores these keys, which change the picture unless they are off.
NEWER_SETTINGS = ("BACKGROUND", "STOPS", "WHITE_BALANCE", "TINT")
NEWER_IMPORT_OPTIONS = ("UP_AXIS", "UNITS", "BACK_FACES", "LIGHT_TEMPERATURE")


def needed_version(content: Json) -> int:
    entries = (*content.get("Objects", ()), *content.get("Lights", ()))
    materials = content.get("Materials", {}).values()
    cameras = (content["Camera"], *content.get("Cameras", ()))
    is_newer = (
        any(map(_is_newer_node, entries))
        or any(map(_is_newer_material, materials))
        or any(map(_is_newer_camera, cameras))
        or content.get("Environment", {}).get("STUDIO")
        or any(map(content.get("Settings", {}).get, NEWER_SETTINGS))
    )
    return 2 if is_newer else 1


def _is_newer_node(entry: Json) -> bool:
    kind = entry["TYPE"].lower()
    if kind not in FIRST_TYPES or entry.get("PARENT") is not None or _is_newer_part(entry):
        return True
    if kind not in ("mesh", "procedural"):
        return entry.get("FROM") is not None or bool(entry.get("TEMPERATURE"))
    return (
        bool(entry.get("BY_GROUP"))
        or any(map(entry.get, NEWER_IMPORT_OPTIONS))
        or any(part is None or _is_newer_part(part) for part in entry.get("BY_PART", {}).values())
        or any(map(_is_newer_part, entry.get("BY_MATERIAL", {}).values()))
        or any(light and _is_newer_light(light) for light in entry.get("BY_LIGHT", {}).values())
    )


def _is_newer_part(entry: Json) -> bool:
    return _is_hidden(entry) or bool(entry.get("SHADOW_CATCHER"))


def _is_newer_light(changes: Json) -> bool:
    is_first_type = changes.get("TYPE", "point").lower() in FIRST_TYPES
    return _is_hidden(changes) or bool(changes.get("TEMPERATURE")) or not is_first_type


def _is_newer_camera(entry: Json) -> bool:
    return bool(entry.get("NEAR")) or any(entry.get("SHIFT", ()))


def _is_hidden(entry: Json) -> bool:
    return entry.get("VISIBLE") is False or entry.get("ENABLED") is False


def _is_newer_material(entry: Json) -> bool:
    if str(entry.get("VISIBILITY", "all")).lower() != "all":
        return True
    textures = map(entry.get, TEXTURE_KEYS[entry["TYPE"].lower()])
    return any(isinstance(texture, dict) and texture.get("MATRIX") for texture in textures)
