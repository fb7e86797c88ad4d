"""Changing the keys of a material's entry so that it makes another material."""

import math
from dataclasses import fields

from core.formats.scene_json.light_keys import exact_factors
from core.formats.scene_json.material_schema import MATERIAL_TYPES, PLAIN, EditedEntry, PrincipledEntry
from core.formats.scene_json.saving.entries import Json, without
from core.formats.scene_json.schema import keys_of
from core.formats.validation import validate
from core.scene import Material
from core.scene.material import TEXTURE_SLOTS

KEYS = keys_of(PrincipledEntry)
MODELS = {kind.lower(): model for kind, model in MATERIAL_TYPES.items()}


def differences(first: Material, second: Material) -> list[str]:
    """The fields in which they differ, other than the name."""
    names = (field.name for field in fields(Material) if field.name != "name")
    return [name for name in names if getattr(first, name) != getattr(second, name)]


def can_become(before: Material, after: Material) -> bool:
    """Keys can drop a texture. They cannot add one, which may have no file of its own."""
    return all(getattr(before, slot) is texture for slot, texture in after.textures.items())


def changed_entry(entry: Json, before: Material, after: Material) -> Json:
    """`entry` makes `before`. It keeps its type if that can make `after`, and else becomes `Principled`."""
    kind = entry["TYPE"].lower()
    if kind not in ("principled", "edited"):
        keys, simple = _simple(kind, after)
        if not differences(simple, after):
            return entry | keys
        known = {*KEYS.values(), *keys_of(MODELS[kind]).values()} - {"NAME"}
        entry, before = {"TYPE": "Principled"} | without(entry, known), PLAIN

    entry, changed = dict(entry), differences(before, after)
    if "opacity" in changed:  # It would imply a mode.
        changed.append("alpha_mode")
    for name in changed:
        value = getattr(after, name)
        if name == "emission":
            entry["EMISSION_RGB"], entry["EMITTANCE"] = exact_factors(value)
        elif kind != "edited" and name in TEXTURE_SLOTS:
            del entry[KEYS[name]]
        else:
            entry[KEYS[name]] = None if isinstance(value, float) and value == math.inf else value
    validate(EditedEntry if kind == "edited" else PrincipledEntry, entry, "Materials", after.name)
    return entry


def _simple(kind: str, material: Material) -> tuple[Json, Material]:
    """The keys of one of the course's types that come closest to a material, and what they make."""
    color, roughness, ior = material.base_color, material.roughness, material.ior
    match kind:
        case "diffuse":
            return {"RGB": color}, Material.diffuse(color)
        case "specular":
            return {"RGB": color, "ROUGHNESS": roughness}, Material.metal(color, roughness)
        case "refractive":
            return {"RGB": color, "IOR": ior, "ROUGHNESS": roughness}, Material.glass(color, ior, roughness)
    tint, emittance = exact_factors(material.emission)
    return {"RGB": tint, "EMITTANCE": emittance}, Material.emitter(material.emission)
