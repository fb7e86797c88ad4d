"""From a glTF material and its extensions to the fields of a `Material`.

A texture is still a `TextureInfo` here, so that all of a file's images can then be decoded together.
"""

import math
from typing import Any

from core.errors import SceneError
from core.formats.colors import scaled
from core.formats.glossiness import INFINITE_IOR
from core.formats.gltf.material_schema import MaterialExtensions, SpecularGlossiness, TextureInfo
from core.formats.gltf.scattering import with_scattering
from core.formats.validation import excerpt, validate
from core.scene.arrays import Color
from core.scene.checks import LARGEST

Fields = dict[str, Any]

ALPHA_MODES = {"OPAQUE": "opaque", "MASK": "mask", "BLEND": "blend"}
COLOR_ROUNDING = 0.01  # A change of colour space can leave a pure colour's zeros this far below zero.


def material_fields(source: Any, extensions: MaterialExtensions) -> Fields:
    """`source` is a `pygltflib.Material`."""
    from pygltflib import PbrMetallicRoughness

    pbr = source.pbrMetallicRoughness or PbrMetallicRoughness()
    fields = _coverage(source) | _base_color(pbr)
    if extensions.unlit:
        return fields | {"unlit": True}
    fields |= _normal_map("normal", _texture(source, "normalTexture")) | _emission(source, extensions)
    if extensions.specular_glossiness:
        return fields | _layers(extensions) | _specular_glossiness(extensions.specular_glossiness)
    fields |= _layers(extensions) | _metallic_roughness(pbr) | _dielectric(extensions)
    if extensions.volume_scatter and "attenuation_distance" in fields:
        return with_scattering(fields, extensions.volume_scatter)
    return fields


def _coverage(source: Any) -> Fields:
    if source.alphaMode not in ALPHA_MODES:
        raise SceneError(
            f"alphaMode must be one of {', '.join(ALPHA_MODES)}, not {excerpt(source.alphaMode)}"
        )
    return {
        "double_sided": source.doubleSided,
        "alpha_mode": ALPHA_MODES[source.alphaMode],
        "alpha_cutoff": 0.5 if source.alphaCutoff is None else source.alphaCutoff,
    }


def _base_color(pbr: Any) -> Fields:
    return {
        "base_color": _color("baseColorFactor", pbr.baseColorFactor),
        "opacity": pbr.baseColorFactor[3] if len(pbr.baseColorFactor) > 3 else 1.0,
        "base_color_texture": _texture(pbr, "baseColorTexture"),
    }


def _metallic_roughness(pbr: Any) -> Fields:
    return {
        "metallic": pbr.metallicFactor,
        "roughness": pbr.roughnessFactor,
        "metallic_roughness_texture": _texture(pbr, "metallicRoughnessTexture"),
    }


def _specular_glossiness(source: SpecularGlossiness) -> Fields:
    """`GlossinessConverter` finishes these, once the texture has its pixels."""
    return {
        "base_color": source.diffuse_factor[:3],
        "opacity": source.diffuse_factor[3],
        "base_color_texture": source.diffuse_texture,
        "glossiness": source.glossiness_factor,
        "specular_color": source.specular_factor,
        "specular_color_texture": source.specular_glossiness_texture,
    }


def _emission(source: Any, extensions: MaterialExtensions) -> Fields:
    strength = extensions.emission.emissive_strength if extensions.emission else 1.0
    return {
        "emission": _color("emissiveFactor", source.emissiveFactor, strength),
        "emission_texture": _texture(source, "emissiveTexture"),
    }


def _dielectric(extensions: MaterialExtensions) -> Fields:
    fields = dict(extensions.specular or ()) | dict(extensions.transmission or ())
    fields |= dict(extensions.diffuse_transmission or ()) | dict(extensions.dispersion or ())
    if extensions.refraction:
        fields["ior"] = extensions.refraction.ior or INFINITE_IOR  # 0 stands for infinity.
    # Exporters write 0, or the largest float, for glass that absorbs nothing.
    if (volume := extensions.volume) and 0 < volume.attenuation_distance < LARGEST:
        fields["attenuation_color"] = volume.attenuation_color
        fields["attenuation_distance"] = volume.attenuation_distance
    return fields


def _layers(extensions: MaterialExtensions) -> Fields:
    fields = dict(extensions.sheen or ())
    if coat := extensions.clearcoat:
        fields |= dict(coat) | _normal_map("clearcoat_normal", coat.clearcoat_normal_texture)
    if extensions.anisotropy:
        fields |= dict(extensions.anisotropy)
        fields["anisotropy_rotation"] = math.degrees(fields.pop("radians"))
    if extensions.iridescence:
        fields |= dict(extensions.iridescence)
        fields["iridescence_thickness"] = fields.pop("thinnest"), fields.pop("thickest")
        fields["iridescence_ior"] = max(fields["iridescence_ior"], 1.0)  # Some write 0 for a film of nothing.
    return fields


def _normal_map(name: str, info: TextureInfo | None) -> Fields:
    return {f"{name}_texture": info, f"{name}_scale": info.scale} if info else {}


def _texture(owner: Any, key: str) -> TextureInfo | None:
    """One of pygltflib's texture infos, in the form that those of extensions have."""
    info = getattr(owner, key)
    if info is None:
        return None
    return validate(TextureInfo, {k: value for k, value in vars(info).items() if value is not None}, key)


def _color(key: str, factor: list[float], scale: float = 1.0) -> Color:
    if len(factor) < 3:
        raise SceneError(f"{key} must be a colour, not {excerpt(factor)}")
    return scaled([0.0 if -COLOR_ROUNDING < value < 0 else value for value in factor[:3]], scale)
