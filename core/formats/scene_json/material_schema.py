"""The types of material in a scene file, and their keys.

Each entry gives the fields of a `Material`. A key has its field's name, but colours are called RGB.
Textures and media may need files, so `materials` adds those.
"""

import math
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from core.formats.colors import scaled
from core.formats.scene_json.choices import AnyCase
from core.formats.scene_json.entry import Entry, FileName, Switch, TypedEntry, file_if_text
from core.formats.scene_json.medium_schema import MediumEntry, RgbOrGrey
from core.formats.validation import NonNegative, Number, Positive, Rgb, Whole, Within
from core.scene import Material
from core.scene.checks import LARGEST
from core.scene.material import ABBE_SCALE, MAX_DISPERSION, AlphaMode

WHITE, BLACK = (1.0, 1.0, 1.0), (0.0, 0.0, 0.0)

# The field that must be above 0 for each of these to count.
STRENGTHS = {
    "subsurface_radius": "subsurface",
    "diffuse_transmission_texture": "diffuse_transmission",
    "diffuse_transmission_color": "diffuse_transmission",
    "diffuse_transmission_color_texture": "diffuse_transmission",
}


def _twice_if_text(value: Any) -> Any:
    return (value, value) if isinstance(value, str) else value


def _infinite_if_none(distance: float | None) -> float:
    return math.inf if distance is None else distance


Share = Annotated[Number, Within(0, 1)]
Nanometres = Annotated[Number, Field(ge=0, le=1e6)]
WrapName = Annotated[Literal["repeat", "clamp", "mirror"], AnyCase]
WrapPair = tuple[WrapName, WrapName]
Wraps = Annotated[WrapPair, BeforeValidator(_twice_if_text, json_schema_input_type=WrapName | WrapPair)]


class TextureEntry(Entry):
    file: FileName
    wrap: Wraps = ("repeat", "repeat")
    filter: Annotated[Literal["linear", "nearest"], AnyCase] = "linear"
    uv_set: Annotated[Whole, Field(ge=0, le=1)] = 0
    trans: tuple[Number, Number] = (0.0, 0.0)
    rotat: Number = 0.0
    scale: tuple[Number, Number] = (1.0, 1.0)


Map = Annotated[TextureEntry | None, file_if_text(TextureEntry)]


class NamedEntry(TypedEntry):
    name: str | None = None  # Without it, the material is called by its key.


class DiffuseEntry(NamedEntry):
    rgb: Rgb

    def material(self, name: str) -> Material:
        return Material.diffuse(self.rgb, name)


class EmittingEntry(NamedEntry):
    rgb: Rgb
    emittance: NonNegative

    def material(self, name: str) -> Material:
        return Material.emitter(scaled(self.rgb, self.emittance), name)


class SpecularEntry(NamedEntry):
    rgb: Rgb
    roughness: Share = 0.0

    def material(self, name: str) -> Material:
        return Material.metal(self.rgb, self.roughness, name)


class SolidEntry(NamedEntry):
    """The keys of solid glass that `Refractive` and `Principled` share."""

    medium: MediumEntry | None = None
    dispersion: Annotated[Number, Within(0, MAX_DISPERSION)] = 0.0
    abbe: Annotated[Number, Within(ABBE_SCALE / MAX_DISPERSION, LARGEST)] | None = None

    @model_validator(mode="after")
    def _take_dispersion_from_abbe(self) -> Self:
        if self.abbe is not None:
            if "dispersion" in self.model_fields_set:
                raise ValueError("give only one of DISPERSION and ABBE")
            self.dispersion = ABBE_SCALE / self.abbe  # It now counts as given.
        return self


class RefractiveEntry(SolidEntry):
    rgb: Rgb = WHITE
    ior: Positive = Material.ior
    roughness: Share = 0.0

    def material(self, name: str) -> Material:
        return replace(Material.glass(self.rgb, self.ior, self.roughness, name), dispersion=self.dispersion)


class SubsurfaceEntry(NamedEntry):
    rgb: Rgb
    subsurface_radius: RgbOrGrey

    def material(self, name: str) -> Material:
        return Material.wax(self.rgb, self.subsurface_radius, name)


class VolumeEntry(NamedEntry, MediumEntry):
    """The type `Medium`, which has a medium's keys as its own."""

    def material(self, name: str) -> Material:
        return Material(name=name, surfaceless=True)


class TexturedEntry(NamedEntry):
    """The keys that glTF's two models share."""

    base_color: Rgb = Field(WHITE, alias="RGB")
    base_color_texture: Map = Field(None, alias="RGB_TEXTURE")
    specular_color: Rgb = Field(WHITE, alias="SPECULAR_RGB")
    normal_texture: Map = None
    normal_scale: Number = Material.normal_scale
    emission: Rgb = Field(BLACK, alias="EMISSION_RGB")
    emission_texture: Map = Field(None, alias="EMISSION_RGB_TEXTURE")
    emittance: NonNegative = 1.0
    double_sided: Switch = False
    opacity: Share = Material.opacity
    alpha_mode: Annotated[AlphaMode, AnyCase] | None = None
    alpha_cutoff: NonNegative = Material.alpha_cutoff

    def fields(self) -> dict[str, Any]:
        """Those of a `Material`, but for its name and medium. A texture is still a `TextureEntry`."""
        fields = {name: getattr(self, name) for name in type(self).model_fields if hasattr(Material, name)}
        del fields["name"]
        fields.pop("medium", None)
        return fields | {
            "emission": scaled(self.emission, self.emittance),
            "alpha_mode": self.alpha_mode or ("blend" if self.opacity < 1 else "opaque"),
        }


class PrincipledEntry(TexturedEntry, SolidEntry):
    metallic: Share = 0.0
    roughness: Share = 0.0
    metallic_roughness_texture: Map = None
    unlit: Switch = False

    ior: Positive = Material.ior
    specular: Share = Material.specular
    specular_texture: Map = None
    specular_color_texture: Map = Field(None, alias="SPECULAR_RGB_TEXTURE")

    transmission: Share = 0.0
    transmission_texture: Map = None
    thin_walled: Switch = False
    attenuation_color: Rgb = Field(WHITE, alias="ATTENUATION_RGB")
    attenuation_distance: Annotated[Positive | None, AfterValidator(_infinite_if_none)] = math.inf
    surfaceless: Switch = False

    diffuse_transmission: Share = 0.0
    diffuse_transmission_texture: Map = None
    diffuse_transmission_color: Rgb = Field(WHITE, alias="DIFFUSE_TRANSMISSION_RGB")
    diffuse_transmission_color_texture: Map = Field(None, alias="DIFFUSE_TRANSMISSION_RGB_TEXTURE")

    subsurface: Share = 0.0
    subsurface_radius: RgbOrGrey = Material.subsurface_radius

    clearcoat: Share = 0.0
    clearcoat_texture: Map = None
    clearcoat_roughness: Share = 0.0
    clearcoat_roughness_texture: Map = None
    clearcoat_normal_texture: Map = None
    clearcoat_normal_scale: Number = Material.clearcoat_normal_scale

    sheen_color: Rgb = Field(BLACK, alias="SHEEN_RGB")
    sheen_color_texture: Map = Field(None, alias="SHEEN_RGB_TEXTURE")
    sheen_roughness: Share = 0.0
    sheen_roughness_texture: Map = None

    anisotropy: Share = 0.0
    anisotropy_texture: Map = None
    anisotropy_rotation: Number = 0.0

    iridescence: Share = 0.0
    iridescence_texture: Map = None
    iridescence_ior: Positive = Material.iridescence_ior
    iridescence_thickness: tuple[Nanometres, Nanometres] = Material.iridescence_thickness
    iridescence_thickness_texture: Map = None


class SpecularGlossinessEntry(TexturedEntry):
    glossiness: Share = 1.0
    specular_color_texture: Map = Field(None, alias="SPECULAR_GLOSSINESS_TEXTURE")


class EditedEntry(PrincipledEntry):
    """Another material, of which only the keys given are changed."""

    material: str
    source: str | None = Field(None, alias="FROM")  # A model or a generator; without it, this file.

    def changes(self, original: Material) -> dict[str, Any]:
        given = self.model_fields_set
        changes = {name: value for name, value in self.fields().items() if name in given}
        if "emission" not in given:
            changes["emission"] = scaled(original.emission, self.emittance)
        return changes


MaterialEntry = (
    DiffuseEntry
    | EmittingEntry
    | SpecularEntry
    | RefractiveEntry
    | SubsurfaceEntry
    | VolumeEntry
    | TexturedEntry
)

MATERIAL_TYPES: dict[str, type[MaterialEntry]] = {
    "Diffuse": DiffuseEntry,
    "Emitting": EmittingEntry,
    "Specular": SpecularEntry,
    "Refractive": RefractiveEntry,
    "Subsurface": SubsurfaceEntry,
    "Medium": VolumeEntry,
    "Principled": PrincipledEntry,
    "SpecularGlossiness": SpecularGlossinessEntry,
    "Edited": EditedEntry,
}
MODELS = {kind.lower(): model for kind, model in MATERIAL_TYPES.items()}

PLAIN = Material(**PrincipledEntry.model_validate({"TYPE": "Principled"}).fields())
