"""The settings of a material that the rest of it leaves without effect."""

from core.scene.material import Material


def idle_fields(material: Material) -> dict[str, str]:
    """Say why each such field is idle. A surfaceless object's unused surface does not count."""
    if material.surfaceless:
        return {}
    reasons = {}
    if not material.is_solid_glass:
        reasons["medium"] = "only solid glass holds a medium"
        reasons["dispersion"] = "only solid glass disperses light"
    if not _has_diffuse_lobe(material):
        reason = "metal, glass and unlit surfaces have no diffuse light"
        reasons["subsurface"] = reasons["diffuse_transmission"] = reason
    elif material.diffuse_transmission == 1 and not material.diffuse_transmission_texture:
        reasons["subsurface"] = "diffuse transmission takes all of the diffuse light"
    return {field: reason for field, reason in reasons.items() if getattr(material, field)}


def scatters_below_surface(material: Material) -> bool:
    """Whether any light takes a random walk in it."""
    return material.subsurface > 0 and not material.surfaceless and "subsurface" not in idle_fields(material)


def _has_diffuse_lobe(material: Material) -> bool:
    is_metal = material.metallic == 1 and not material.metallic_roughness_texture
    is_glass = material.transmission == 1 and not material.transmission_texture
    return not (is_metal or is_glass or material.unlit)
