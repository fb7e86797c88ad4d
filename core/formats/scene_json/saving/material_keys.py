"""Changing the keys of a material's entry so that it makes another material."""

import math
from dataclasses import fields, replace
from pathlib import Path

from core.formats.colors import exact_factors
from core.formats.scene_json.entry import keys_of
from core.formats.scene_json.material_schema import MODELS, PLAIN, STRENGTHS, EditedEntry, PrincipledEntry
from core.formats.scene_json.saving.entries import Json, without
from core.formats.scene_json.saving.media import medium_entry
from core.formats.validation import validate
from core.scene import Material, Medium

KEYS = keys_of(PrincipledEntry)
# Written along with a field. Alone, an opacity would imply a mode, and the others would get a warning.
COMPANIONS = {"opacity": "alpha_mode"} | STRENGTHS


def differences(first: Material, second: Material) -> list[str]:
    """The fields in which they differ, other than the name."""
    names = (field.name for field in fields(Material) if field.name != "name")
    return [name for name in names if getattr(first, name) != getattr(second, name)]


def can_become(before: Material, after: Material) -> bool:
    """Keys can drop a texture. They cannot add one, which may have no file of its own."""
    return all(getattr(before, slot) is texture for slot, texture in after.textures.items())


def changed_entry(entry: Json, before: Material, after: Material, source: Path) -> Json:
    """`entry` makes `before`. It keeps its type if that can make `after`, and else becomes `Principled`.

    Its paths are relative to `source`.
    """
    kind = entry["TYPE"].lower()
    if kind not in ("principled", "edited"):
        if simple := _simple_entry(entry, before, after, source):
            return simple
        known = {*KEYS.values(), *keys_of(MODELS[kind]).values()} - {"NAME"}
        entry, before = {"TYPE": "Principled"} | without(entry, known), PLAIN
    entry = _with_fields(entry, differences(before, after), after, source)
    validate(EditedEntry if kind == "edited" else PrincipledEntry, entry, "Materials", after.name)
    return entry


def _with_fields(entry: Json, names: list[str], material: Material, source: Path) -> Json:
    """With the material's values for these fields. An `Edited` entry must spell out what it removes."""
    entry, is_edited = dict(entry), entry["TYPE"].lower() == "edited"
    for name in dict.fromkeys([*names, *(COMPANIONS[name] for name in names if name in COMPANIONS)]):
        key, value = KEYS[name], getattr(material, name)
        if name == "emission":
            entry["EMISSION_RGB"], entry["EMITTANCE"] = exact_factors(value)
        elif name == "dispersion":
            entry = without(entry, ["ABBE"]) | {key: value}
        elif isinstance(value, Medium):
            entry[key] = medium_entry(entry.get(key) or {}, value, source)
        elif value is None and not is_edited:
            del entry[key]
        else:
            entry[key] = None if isinstance(value, float) and value == math.inf else value
    return entry


def _simple_entry(entry: Json, before: Material, after: Material, source: Path) -> Json | None:
    """The entry, changed within the few keys of its type. None if those cannot make `after`."""
    color, roughness, ior = after.base_color, after.roughness, after.ior
    keys: Json
    match entry["TYPE"].lower():
        case "diffuse":
            keys, made = {"RGB": color}, Material.diffuse(color)
        case "emitting":
            tint, emittance = exact_factors(after.emission)
            keys, made = {"RGB": tint, "EMITTANCE": emittance}, Material.emitter(after.emission)
        case "specular":
            keys, made = {"RGB": color, "ROUGHNESS": roughness}, Material.metal(color, roughness)
        case "refractive":
            changed = [name for name in differences(before, after) if name in ("medium", "dispersion")]
            entry = _with_fields(entry, changed, after, source)
            keys = {"RGB": color, "IOR": ior, "ROUGHNESS": roughness}
            made = Material.glass(color, ior, roughness)
            made = replace(made, medium=after.medium, dispersion=after.dispersion)
        case "subsurface":
            radius = after.subsurface_radius
            keys, made = {"RGB": color, "SUBSURFACE_RADIUS": radius}, Material.wax(color, radius)
        case "medium" if after.medium:
            entry = medium_entry(entry, after.medium, source)
            keys, made = {}, Material.volume(after.medium)
        case _:
            return None
    return None if differences(made, after) else entry | keys
