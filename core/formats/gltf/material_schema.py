"""The extensions of materials and textures, which pygltflib leaves unchecked.

Where a value means what a field of `Material` does, it has that field's name.
"""

import math
from typing import Annotated

from pydantic import AliasChoices, Field

from core.formats.gltf.schema import Index, Property
from core.formats.validation import Channel, NonNegative, Number, Rgb, Whole

WHITE = (1.0, 1.0, 1.0)


class TextureTransform(Property):
    offset: tuple[Number, Number] = (0.0, 0.0)
    rotation: Number = 0.0
    scale: tuple[Number, Number] = (1.0, 1.0)
    tex_coord: Whole | None = None


class TextureInfoExtensions(Property):
    transform: TextureTransform | None = Field(None, alias="KHR_texture_transform")


class TextureInfo(Property):
    """A material's use of a texture."""

    index: Index
    tex_coord: Whole = 0
    scale: Number = 1.0  # Of a normal map.
    extensions: TextureInfoExtensions | None = None

    @property
    def transform(self) -> TextureTransform:
        return (self.extensions and self.extensions.transform) or TextureTransform()

    @property
    def uv_set(self) -> int:
        override = self.transform.tex_coord
        return max(self.tex_coord if override is None else override, 0)  # Blender writes −1 for "no UVs".


class ImageSource(Property):
    source: Index | None = None


class TextureExtensions(Property):
    webp: ImageSource | None = Field(None, alias="EXT_texture_webp")
    ktx2: ImageSource | None = Field(None, alias="KHR_texture_basisu")
    avif: ImageSource | None = Field(None, alias="EXT_texture_avif")
    dds: ImageSource | None = Field(None, alias="MSFT_texture_dds")


class EmissiveStrength(Property):
    emissive_strength: NonNegative = 1.0


class Ior(Property):
    ior: NonNegative = 1.5


class Specular(Property):
    specular: Number = Field(1.0, alias="specularFactor")
    specular_texture: TextureInfo | None = None
    specular_color: Rgb = Field(WHITE, alias="specularColorFactor")
    specular_color_texture: TextureInfo | None = None


class Transmission(Property):
    transmission: Number = Field(0.0, alias="transmissionFactor")
    transmission_texture: TextureInfo | None = None


class Volume(Property):
    """Its thickness, with the texture for it, is a rasteriser's guess at what rays measure."""

    thickness_factor: Number = 0.0
    attenuation_color: Rgb = WHITE
    attenuation_distance: Annotated[float, Field(strict=True, ge=0)] = math.inf


class VolumeScatter(Property):
    multiscatter_color: Rgb = Field(
        (0.0, 0.0, 0.0), validation_alias=AliasChoices("multiscatterColor", "multiscatterColorFactor")
    )
    scatter_anisotropy: Number = 0.0


class Dispersion(Property):
    dispersion: Number = 0.0


class DiffuseTransmission(Property):
    diffuse_transmission: Number = Field(0.0, alias="diffuseTransmissionFactor")
    diffuse_transmission_texture: TextureInfo | None = None
    diffuse_transmission_color: Rgb = Field(WHITE, alias="diffuseTransmissionColorFactor")
    diffuse_transmission_color_texture: TextureInfo | None = None


class Clearcoat(Property):
    clearcoat: Number = Field(0.0, alias="clearcoatFactor")
    clearcoat_texture: TextureInfo | None = None
    clearcoat_roughness: Number = Field(0.0, alias="clearcoatRoughnessFactor")
    clearcoat_roughness_texture: TextureInfo | None = None
    clearcoat_normal_texture: TextureInfo | None = None


class Sheen(Property):
    sheen_color: Rgb = Field((0.0, 0.0, 0.0), alias="sheenColorFactor")
    sheen_color_texture: TextureInfo | None = None
    sheen_roughness: Number = Field(0.0, alias="sheenRoughnessFactor")
    sheen_roughness_texture: TextureInfo | None = None


class Anisotropy(Property):
    anisotropy: Number = Field(0.0, alias="anisotropyStrength")
    radians: Number = Field(0.0, alias="anisotropyRotation")
    anisotropy_texture: TextureInfo | None = None


class Iridescence(Property):
    iridescence: Number = Field(0.0, alias="iridescenceFactor")
    iridescence_texture: TextureInfo | None = None
    iridescence_ior: Number = 1.3
    thinnest: NonNegative = Field(100.0, alias="iridescenceThicknessMinimum")
    thickest: NonNegative = Field(400.0, alias="iridescenceThicknessMaximum")
    iridescence_thickness_texture: TextureInfo | None = None


class SpecularGlossiness(Property):
    diffuse_factor: tuple[Channel, Channel, Channel, Number] = (*WHITE, 1.0)
    diffuse_texture: TextureInfo | None = None
    specular_factor: Rgb = WHITE
    glossiness_factor: Number = 1.0
    specular_glossiness_texture: TextureInfo | None = None


class MaterialExtensions(Property):
    anisotropy: Anisotropy | None = Field(None, alias="KHR_materials_anisotropy")
    clearcoat: Clearcoat | None = Field(None, alias="KHR_materials_clearcoat")
    diffuse_transmission: DiffuseTransmission | None = Field(None, alias="KHR_materials_diffuse_transmission")
    dispersion: Dispersion | None = Field(None, alias="KHR_materials_dispersion")
    emission: EmissiveStrength | None = Field(None, alias="KHR_materials_emissive_strength")
    iridescence: Iridescence | None = Field(None, alias="KHR_materials_iridescence")
    refraction: Ior | None = Field(None, alias="KHR_materials_ior")
    sheen: Sheen | None = Field(None, alias="KHR_materials_sheen")
    specular: Specular | None = Field(None, alias="KHR_materials_specular")
    specular_glossiness: SpecularGlossiness | None = Field(None, alias="KHR_materials_pbrSpecularGlossiness")
    transmission: Transmission | None = Field(None, alias="KHR_materials_transmission")
    unlit: Property | None = Field(None, alias="KHR_materials_unlit")
    volume: Volume | None = Field(None, alias="KHR_materials_volume")
    volume_scatter: VolumeScatter | None = Field(None, alias="KHR_materials_volume_scatter")
