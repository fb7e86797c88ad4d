"""Metallic-roughness materials, with the extensions that `schema.MaterialExtensions` lists."""

from typing import Any

from core.errors import SceneError
from core.formats.gltf.document import Document
from core.formats.gltf.extensions import UNSUPPORTED_MATERIALS
from core.formats.gltf.schema import MaterialExtensions
from core.formats.gltf.textures import Textures
from core.formats.reading import located
from core.formats.validation import excerpt, validate
from core.scene import Material
from core.scene.arrays import Color

DEFAULT_MATERIAL = Material(name="default", base_color=(1.0, 1.0, 1.0), metallic=1.0, roughness=1.0)
INFINITE_IOR = 1e4  # KHR_materials_ior writes 0 for a surface that reflects everything.


class Materials:
    """The materials of one file, each read when it is first asked for."""

    def __init__(self, document: Document) -> None:
        document.ignore(*(document.unsupported_extensions & UNSUPPORTED_MATERIALS))
        self._document = document
        self._textures = Textures(document)
        self._materials: dict[int, Material] = {}

    def get(self, index: int | None) -> Material:
        if index is None:
            return DEFAULT_MATERIAL
        if index not in self._materials:
            source = self._document.decode("materials", index)
            with located(f"materials[{index}]"):
                self._materials[index] = self._convert(source, source.name or f"material {index}")
        return self._materials[index]

    def _convert(self, source: Any, name: str) -> Material:
        """`source` is a `pygltflib.Material`."""
        from pygltflib import PbrMetallicRoughness

        pbr = source.pbrMetallicRoughness or PbrMetallicRoughness()
        extensions = validate(MaterialExtensions, source.extensions, "extensions")
        specular = extensions.specular
        if source.alphaMode != "OPAQUE":
            self._document.ignore("alpha transparency")
        if specular.specular_texture or specular.specular_color_texture:
            self._document.ignore("specular textures")
        emission_texture = self._textures.get(source.emissiveTexture)
        strength = extensions.emission.emissive_strength
        if source.emissiveTexture and not emission_texture:
            strength = 0  # Without the image that says where it glows, the whole surface would.
        return Material(
            name=name,
            base_color=_color("baseColorFactor", pbr.baseColorFactor),
            metallic=self._share("metallicFactor", pbr.metallicFactor),
            roughness=self._share("roughnessFactor", pbr.roughnessFactor),
            ior=extensions.refraction.ior or INFINITE_IOR,
            specular=self._share("specularFactor", specular.specular_factor),
            specular_color=specular.specular_color_factor,
            emission=_color("emissiveFactor", source.emissiveFactor, strength),
            double_sided=source.doubleSided,
            base_color_texture=self._textures.get(pbr.baseColorTexture),
            metallic_roughness_texture=self._textures.get(pbr.metallicRoughnessTexture),
            normal_texture=self._textures.get(source.normalTexture),
            normal_scale=source.normalTexture.scale if source.normalTexture else 1.0,
            emission_texture=emission_texture,
        )

    def _share(self, key: str, value: float) -> float:
        """Exporters do write factors outside [0, 1], and viewers clamp them."""
        if value < 0 or value > 1:
            self._document.warn(f"a {key} outside 0 to 1 is clamped")
            return min(max(value, 0.0), 1.0)
        return value


def _color(key: str, factor: list[float], scale: float = 1.0) -> Color:
    if len(factor) < 3 or None in factor:
        raise SceneError(f"{key} must be a colour, not {excerpt(factor)}")
    return scale * factor[0], scale * factor[1], scale * factor[2]
