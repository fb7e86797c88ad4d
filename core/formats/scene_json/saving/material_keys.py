"""Changing the keys of a material's entry so that it makes another material."""

import math
from dataclasses import fields, replace

from core.formats.colors import exact_factors
from core.formats.scene_json.entry import keys_of
from core.formats.scene_json.material_schema import (
    MODELS,
    PLAIN,
    STRENGTHS,
    EditedEntry,
    PrincipledEntry,
    TextureEntry,
)
from core.formats.scene_json.saving.entries import Json, without
from core.formats.scene_json.saving.media import medium_entry
from core.formats.scene_json.saving.paths import Paths
from core.formats.validation import validate
from core.scene import Material, Medium, Texture, Wrap

KEYS = keys_of(PrincipledEntry)
TEXTURE_DEFAULTS = {name.upper(): field.default for name, field in TextureEntry.model_fields.items()}
# Written along with a field. Alone, an opacity would imply a mode, and the others would get a warning.
COMPANIONS = {"opacity": "alpha_mode"} | STRENGTHS


def differences(first: Material, second: Material) -> list[str]:
    """The fields in which they differ, other than the name."""
    names = (field.name for field in fields(Material) if field.name != "name")
    return [name for name in names if getattr(first, name) != getattr(second, name)]


def new_textures(before: Material, after: Material) -> list[str]:
    """The slots in which `after` has a texture that `before` has not."""
    return [slot for slot, texture in after.textures.items() if getattr(before, slot) is not texture]


def changed_entry(entry: Json, before: Material, after: Material, paths: Paths) -> Json:
    """`entry` makes `before`. It keeps its type if that can make `after`, and else becomes `Principled`.

    Its paths are relative to the source, or absolute.
    """
    kind = entry["TYPE"].lower()
    if kind not in ("principled", "edited"):
        if simple := _simple_entry(entry, before, after, paths):
            return simple
        known = {*KEYS.values(), *keys_of(MODELS[kind]).values()} - {"NAME"}
        entry = {"TYPE": "Principled"} | without(entry, known)
        before = PLAIN
    entry = _with_fields(entry, differences(before, after), after, paths)
    validate(EditedEntry if kind == "edited" else PrincipledEntry, entry, "Materials", after.name)
    return entry


def _with_fields(entry: Json, names: list[str], material: Material, paths: Paths) -> Json:
    """Give the entry with the material's values for these fields. An `Edited` one spells out removals."""
    entry, is_edited = dict(entry), entry["TYPE"].lower() == "edited"
    for name in dict.fromkeys([*names, *(COMPANIONS[name] for name in names if name in COMPANIONS)]):
        key, value = KEYS[name], getattr(material, name)
        if name == "emission":
            entry["EMISSION_RGB"], entry["EMITTANCE"] = exact_factors(value)
        elif name == "dispersion":
            entry = without(entry, ["ABBE"]) | {key: value}
        elif isinstance(value, Medium):
            entry[key] = medium_entry(entry.get(key) or {}, value, paths)
        elif isinstance(value, Texture):
            entry[key] = _texture_entry(value, name, paths)
        elif value is None and not is_edited:
            del entry[key]
        else:
            entry[key] = None if isinstance(value, float) and value == math.inf else value
    return entry


def _texture_entry(texture: Texture, slot: str, paths: Paths) -> str | Json:
    """A bare path, if all else is the default."""
    (scale_u, turn_u, offset_u), (turn_v, scale_v, offset_v) = texture.uv_transform
    values: Json = {
        "WRAP": (Wrap(texture.wrap_u).name.lower(), Wrap(texture.wrap_v).name.lower()),
        "FILTER": "nearest" if texture.nearest else "linear",
        "UV_SET": texture.uv_set,
    }
    if turn_u or turn_v:  # An angle would not give back just these numbers.
        values["MATRIX"] = texture.uv_transform
    else:
        values |= {"TRANS": (offset_u, offset_v), "SCALE": (scale_u, scale_v)}
    stated = {key: value for key, value in values.items() if value != TEXTURE_DEFAULTS[key]}
    file = str(paths.assets.image(texture.pixels, slot))
    return {"FILE": file} | stated if stated else file


def _simple_entry(entry: Json, before: Material, after: Material, paths: Paths) -> Json | None:
    """The entry, changed within the few keys of its type. None if those cannot make `after`."""
    color, roughness, ior = after.base_color, after.roughness, after.ior
    keys: Json
    match entry["TYPE"].lower():
        case "diffuse":
            keys, made = {"RGB": color}, Material.diffuse(color)
        case "emitting":
            tint, emittance = exact_factors(after.emission)
            keys = {"RGB": tint, "EMITTANCE": emittance}
            made = Material.emitter(after.emission)
        case "specular":
            keys, made = {"RGB": color, "ROUGHNESS": roughness}, Material.metal(color, roughness)
        case "refractive":
            changed = [name for name in differences(before, after) if name in ("medium", "dispersion")]
            entry = _with_fields(entry, changed, after, paths)
            keys = {"RGB": color, "IOR": ior, "ROUGHNESS": roughness}
            made = Material.glass(color, ior, roughness)
            made = replace(made, medium=after.medium, dispersion=after.dispersion)
        case "subsurface":
            radius = after.subsurface_radius
            keys, made = {"RGB": color, "SUBSURFACE_RADIUS": radius}, Material.wax(color, radius)
        case "medium" if after.medium:
            entry = medium_entry(entry, after.medium, paths)
            keys = {}
            made = Material.volume(after.medium)
        case _:
            return None
    return None if differences(made, after) else entry | keys
