"""The types of material in a scene file, and their keys.

Each entry gives the fields of a `Material`. Most keys follow from its declarations, and only those that
differ from them stand here. Textures and media may need files, so `materials` adds those.
"""

from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from core.formats.colors import scaled
from core.formats.scene_json.choices import AnyCase
from core.formats.scene_json.entry import Entry, FileName, TypedEntry, file_if_text
from core.formats.scene_json.medium_schema import MediumEntry
from core.formats.scene_json.parameter_keys import Declared, RgbOrGrey, declared_keys, with_keys
from core.formats.validation import NonNegative, Number, Rgb, Triple, Whole, Within
from core.scene import Material
from core.scene.checks import LARGEST
from core.scene.material import (
    ABBE_SCALE,
    MATERIAL_PARAMETERS,
    MAX_DISPERSION,
    TEXTURE_SLOTS,
    WHITE,
    AlphaMode,
)

# The field that must be above 0 for each of these to count.
STRENGTHS = {
    "subsurface_radius": "subsurface",
    "diffuse_transmission_texture": "diffuse_transmission",
    "diffuse_transmission_color": "diffuse_transmission",
    "diffuse_transmission_color_texture": "diffuse_transmission",
}


def _twice_if_text(value: Any) -> Any:
    return (value, value) if isinstance(value, str) else value


Roughness = Annotated[float, Declared(MATERIAL_PARAMETERS["roughness"])]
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
    matrix: tuple[Triple, Triple] | None = None  # In place of those three.


Map = Annotated[TextureEntry | None, file_if_text(TextureEntry)]
MATERIAL_KEYS = declared_keys(MATERIAL_PARAMETERS) | dict.fromkeys(TEXTURE_SLOTS, (Map, None))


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
    roughness: Roughness = 0.0

    def material(self, name: str) -> Material:
        return Material.metal(self.rgb, self.roughness, name)


class SolidEntry(NamedEntry):
    """The keys of solid glass that `Refractive` and `Principled` share."""

    medium: MediumEntry | None = None
    dispersion: Annotated[float, Declared(MATERIAL_PARAMETERS["dispersion"])] = Material.dispersion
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
    ior: Annotated[float, Declared(MATERIAL_PARAMETERS["ior"])] = Material.ior
    roughness: Roughness = 0.0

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


@with_keys(
    MATERIAL_KEYS,
    *("base_color_texture", "normal_texture", "normal_scale", "emission_texture"),
    *("specular_color", "double_sided", "opacity"),
)
class TexturedEntry(NamedEntry):
    """The keys that glTF's two models share."""

    base_color: Rgb = Field(WHITE, alias="RGB")
    emission: Rgb = Field(Material.emission, alias="EMISSION_RGB")
    emittance: NonNegative = 1.0
    alpha_mode: Annotated[AlphaMode, AnyCase] | None = None  # Without it, the opacity decides.
    alpha_cutoff: NonNegative = Material.alpha_cutoff

    def fields(self) -> dict[str, Any]:
        """The fields of a `Material`, but for its name and medium. A texture is still a `TextureEntry`."""
        fields = {name: getattr(self, name) for name in type(self).model_fields if hasattr(Material, name)}
        del fields["name"]
        fields.pop("medium", None)
        return fields | {
            "emission": scaled(self.emission, self.emittance),
            "alpha_mode": self.alpha_mode or ("blend" if fields["opacity"] < 1 else "opaque"),
        }


@with_keys(MATERIAL_KEYS)
class PrincipledEntry(TexturedEntry, SolidEntry):
    """It has a key for every field of a `Material`."""

    roughness: Roughness = 0.0


class SpecularGlossinessEntry(TexturedEntry):
    glossiness: Annotated[Number, Within(0, 1)] = 1.0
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
