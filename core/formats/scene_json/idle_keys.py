"""The keys of a material's entry that have no effect."""

from core.formats.scene_json.entry import keys_of
from core.formats.scene_json.material_schema import STRENGTHS, MaterialEntry, PrincipledEntry, SolidEntry
from core.scene import Material
from core.scene.idle import idle_fields


def idle_keys(entry: MaterialEntry, material: Material) -> dict[str, str]:
    """Why each is idle in the `material` that the entry makes."""
    given = entry.model_fields_set
    keys = keys_of(type(entry))
    reasons = idle_fields(material)
    if isinstance(entry, SolidEntry) and entry.abbe:
        keys["dispersion"] = keys["abbe"]
    if isinstance(entry, PrincipledEntry):
        for field, strength in STRENGTHS.items():
            # A strength that is given as 0 was switched off, and not forgotten.
            if getattr(entry, field) and not getattr(material, strength) and strength not in given:
                reasons[field] = f"{keys[strength]} is 0 unless it is given"
    return {keys[field]: reason for field, reason in reasons.items() if field in given}
