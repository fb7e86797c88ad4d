"""A Wavelight material as Mitsuba's BSDF and emitter, in the form that Mitsuba renders fastest.

Lambert, mirrors and smooth glass get the plugins that do only that. All else is `principled`, with just the
lobes that it needs. That is Burley's model and not glTF's, so it does the same work for a similar look:

- Its diffuse lobe depends on roughness, and gives up no light to the layers above it.
- Its clearcoat has a longer tail, and does not grow at a slant.
- It does not make up for the light that rough facets lose.
- Its normal maps follow each triangle's own tangent.

A material with a feature that would be left out is refused, since Mitsuba would then do less work.
"""

import math
from typing import Any

import numpy as np

from benchmarks.mitsuba_textures import color_map, emission_map, normal_map, rgb, share_map
from core.scene import Material

Plugin = dict[str, Any]

RED, GREEN, BLUE = range(3)
TRANSLATED_TEXTURES = {
    f"{slot}_texture"
    for slot in ("base_color", "metallic_roughness", "normal", "emission", "clearcoat", "transmission")
}
LAMBERT_ROUGHNESS = 0.5  # Where Burley's diffuse lobe reflects about as much as Lambert's.
MIN_SPECULAR = 1e-3  # At 0, Mitsuba drops the highlight of metals too, and they turn black.
COAT_ALPHAS = (0.001, 0.1)  # At a `clearcoat_gloss` of 1 and of 0.


def surface(material: Material) -> dict[str, Plugin]:
    """The children of a shape."""
    if missing := _untranslated(material):
        raise ValueError(f"the material {material.name!r} has no twin in Mitsuba: {', '.join(missing)}")
    bsdf = _simple(material) or _principled(material)
    if material.normal_texture:
        normals = normal_map(material.normal_texture, material.normal_scale)
        bsdf = {"type": "normalmap", "normalmap": normals, "inner": bsdf}
    # A mirror that is not double-sided is taken to be closed, which saves Mitsuba the test.
    if not material.transmission and (material.double_sided or bsdf["type"] != "conductor"):
        bsdf = {"type": "twosided", "inner": bsdf}
    if not any(material.emission):
        return {"bsdf": bsdf}
    radiance = emission_map(material.emission, material.emission_texture)
    return {"bsdf": bsdf, "emitter": {"type": "area", "radiance": radiance}}


def _untranslated(material: Material) -> list[str]:
    features = {
        "alpha": material.alpha_mode != "opaque",
        "unlit": material.unlit,
        "sheen": any(material.sheen_color),
        "anisotropy": material.anisotropy,
        "iridescence": material.iridescence,
        "specular colour": min(material.specular_color) != 1 or max(material.specular_color) != 1,
        "attenuation": material.attenuation_distance != math.inf,
        "emission from both sides": material.double_sided and any(material.emission),
        "thin glass that is not clear": material.thin_walled
        and material.transmission
        and not _simple(material),
    }
    return [name for name, used in features.items() if used] + sorted(
        material.textures.keys() - TRANSLATED_TEXTURES
    )


def _simple(material: Material) -> Plugin | None:
    if material.clearcoat or material.metallic_roughness_texture or material.transmission_texture:
        return None
    color = color_map(material.base_color, material.base_color_texture)
    if material.metallic == material.transmission == material.specular == 0:
        return {"type": "diffuse", "reflectance": color}
    if material.roughness == 0 and material.metallic == 1:
        return {"type": "conductor", "specular_reflectance": color}
    if material.roughness == material.metallic == 0 and material.transmission == 1:
        kind = "thindielectric" if material.thin_walled else "dielectric"
        is_white = color == rgb((1.0, 1.0, 1.0))
        tint = {} if is_white else {"specular_transmittance": color}
        return {"type": kind, "int_ior": material.ior, "ext_ior": 1.0} | tint
    return None


def _principled(material: Material) -> Plugin:
    """A lobe whose parameter is left out is not compiled."""
    bsdf: Plugin = {
        "type": "principled",
        "base_color": color_map(material.base_color, material.base_color_texture),
        "roughness": share_map(material.roughness, material.metallic_roughness_texture, GREEN),
    }
    if material.metallic:
        bsdf["metallic"] = share_map(material.metallic, material.metallic_roughness_texture, BLUE)
    if material.transmission:
        bsdf["spec_trans"] = share_map(material.transmission, material.transmission_texture, RED)
        bsdf["eta"] = material.ior
    else:  # Its `specular` is the head-on reflectance over 8%.
        specular = material.specular * ((material.ior - 1) / (material.ior + 1)) ** 2 / 0.08
        bsdf["specular"] = max(specular, MIN_SPECULAR) if material.metallic else specular
    if material.metallic == material.transmission == material.specular == 0:
        # There is no highlight to spend samples on, and roughness is left to shape the diffuse lobe alone.
        bsdf |= {"main_specular_sampling_rate": 0.0, "roughness": LAMBERT_ROUGHNESS}
    if material.clearcoat:
        bsdf["clearcoat"] = share_map(material.clearcoat, material.clearcoat_texture, RED)
        bsdf["clearcoat_gloss"] = float(np.interp(material.clearcoat_roughness**2, COAT_ALPHAS, (1, 0)))
    return bsdf
