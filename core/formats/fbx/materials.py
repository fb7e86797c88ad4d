"""FBX's Lambert and Phong materials, as Assimp gives them. Blender writes its own material into these."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import assimp_py
import numpy as np

from core.formats.fbx.records import Records
from core.formats.glossiness import phong_roughness
from core.formats.looks import PLAIN, Look, Map, Role
from core.formats.notes import Notes
from core.formats.references import find_asset
from core.scene.arrays import Color, as_vector

ROLES: dict[int, Role] = {
    assimp_py.TextureType_DIFFUSE: "base_color",
    assimp_py.TextureType_EMISSIVE: "emission",
    assimp_py.TextureType_OPACITY: "opacity",
    assimp_py.TextureType_NORMALS: "normal",
    assimp_py.TextureType_HEIGHT: "bump",
}
TEXTURE_TYPE_METALNESS = 15  # Assimp has it, but its binding does not name it.
BLENDER_ROLES: dict[int, Role] = {
    assimp_py.TextureType_SHININESS: "roughness",
    TEXTURE_TYPE_METALNESS: "metallic",
}
# A path tracer finds ambient light and reflections by itself.
NEEDLESS = (assimp_py.TextureType_AMBIENT, assimp_py.TextureType_LIGHTMAP, assimp_py.TextureType_REFLECTION)


class Looks:
    def __init__(self, path: Path, records: Records, notes: Notes) -> None:
        self._path = path
        self._notes = notes
        self._is_from_blender = records.is_from_blender
        self._embedded = records.embedded_images()
        self.images: list[Path] = []  # The files that the looks so far need.

    def look(self, material: Mapping[str, Any]) -> Look:
        if material.get("NAME") == "DefaultMaterial":  # Assimp's, for a mesh without one.
            return PLAIN
        roles = ROLES | BLENDER_ROLES if self._is_from_blender else ROLES
        textures = {kind: names[0] for kind, names in material.get("TEXTURES", {}).items() if names}
        maps = {roles[kind]: self._map(name, material) for kind, name in textures.items() if kind in roles}
        if textures.keys() - {*roles, *NEEDLESS}:
            self._notes.ignore("maps of specular colour, gloss and displacement")

        emission = _color(material, "COLOR_EMISSIVE", 0)
        fields: dict[str, Any] = {
            "base_color": _color(material, "COLOR_DIFFUSE", 0.8),
            "emission": (1.0, 1.0, 1.0) if "emission" in maps else emission,
            "opacity": _share(material, "OPACITY", 1),
        }
        exponent = max(_color(material, "SHININESS", 20))
        if self._is_from_blender:
            fields["roughness"] = 1 - min(math.sqrt(exponent) / 10, 1)
            fields["specular"] = min(4 * _share(material, "SHININESS_STRENGTH", 0.25), 1)
            fields["metallic"] = _share(material, "REFLECTIVITY", 0)
        else:
            highlight = _share(material, "COLOR_SPECULAR", 0) * _share(material, "SHININESS_STRENGTH", 1)
            fields |= {"roughness": phong_roughness(exponent), "specular": min(2 * highlight, 1)}
            if highlight:
                self._notes.notice("its Phong materials are approximated by physically based ones")
        return Look(str(material.get("NAME", "")), fields, maps)

    def _map(self, name: str, material: Mapping[str, Any]) -> Map:
        """The binding gives just one placement for all of a material's images."""
        offset_u, offset_v, scale_u, scale_v, *_ = material.get("UVTRANSFORM_BASE", (0, 0, 1, 1))
        placement = (scale_u, 0.0, offset_u), (0.0, scale_v, offset_v)
        if name in self._embedded:
            return Map(name, lambda: self._embedded[name], uv_transform=placement)
        self.images.append(find_asset(self._path, name))
        return Map.of_file(self.images[-1], uv_transform=placement)


def _color(material: Mapping[str, Any], key: str, grey: float) -> Color:
    return as_vector(np.nan_to_num(np.resize(np.array(material.get(key, grey), float), 3)).clip(min=0))


def _share(material: Mapping[str, Any], key: str, default: float) -> float:
    return min(max(_color(material, key, default)), 1.0)
