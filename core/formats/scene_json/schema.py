"""The keys of a scene file, with their types, limits and defaults. A field's key is its name in capitals.

Those of cameras, materials, media, lights and settings are in `camera_schema`, `material_schema` and so on.
"""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from core.formats.gltf import Glass
from core.formats.validation import LightGroup, LightMask, NonNegative, Number, Rgb, Triple, Whole
from core.scene import Environment, Sky
from core.scene.arrays import Floats
from core.scene.transforms import compose, euler_rotation, is_invertible

VERSION = 1


def _lower_case(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _file_if_text(value: Any) -> Any:
    return {"FILE": value} if isinstance(value, str) else value


def _not_zero(scale: float) -> float:
    if scale == 0:
        raise ValueError("must not be zero, which flattens the object")
    return scale


def _usable_as_a_path(name: str) -> str:
    if any(character < " " for character in name):
        raise ValueError("must not hold control characters; in JSON, a backslash is written twice")
    if any("\ud800" <= character <= "\udfff" for character in name):
        raise ValueError("must not hold half of a surrogate pair, which is no character")
    return name


def affine(rows: Any) -> Floats:
    """The transform of which a file gives the top three rows."""
    return np.array([*rows, (0, 0, 0, 1)], float)


def _not_flat(rows: Any) -> Any:
    if not is_invertible(affine(rows)):
        raise ValueError("has a scale of zero, which flattens the object")
    return rows


AnyCase = BeforeValidator(_lower_case)
FileIfText = BeforeValidator(_file_if_text)
FileName = Annotated[str, AfterValidator(_usable_as_a_path)]
Scale = Annotated[Number, AfterValidator(_not_zero)]
Seed = Annotated[Whole, Field(ge=0, lt=2**32)]
Switch = Annotated[bool, Field(strict=True)]
Row = tuple[Number, Number, Number, Number]
Matrix = Annotated[tuple[Row, Row, Row], AfterValidator(_not_flat)]


class Entry(BaseModel):
    """An object in the file. Unknown keys are kept, so that the reader can warn about them."""

    model_config = ConfigDict(alias_generator=str.upper, extra="allow")


def keys_of(model: type[Entry]) -> dict[str, str]:
    """The key of each field, by the field's name."""
    return {name: field.alias or name for name, field in model.model_fields.items()}


class TypedEntry(Entry):
    """An entry whose `TYPE` decides which other keys it has."""

    type: str


class SkyEntry(Entry):
    sun_elevation: Annotated[Number, Field(ge=0, le=90)] = Sky.sun_elevation
    sun_azimuth: Number = Sky.sun_azimuth


class EnvironmentEntry(Entry):
    file: FileName | None = None
    rgb: Rgb | None = None
    sky: SkyEntry | None = None
    strength: NonNegative = Environment.strength
    rotation: Number = Environment.rotation

    @model_validator(mode="after")
    def _has_one_source_at_most(self) -> Self:
        if sum(source is not None for source in (self.file, self.rgb, self.sky)) > 1:
            raise ValueError("give only one of FILE, RGB and SKY")
        return self


class PlacedEntry(TypedEntry):
    trans: Triple = (0.0, 0.0, 0.0)
    rotat: Triple = (0.0, 0.0, 0.0)
    scale: tuple[Scale, Scale, Scale] = (1.0, 1.0, 1.0)
    matrix: Matrix | None = None
    light_group: LightGroup | None = None  # Without these, the parts of a model keep their own.
    light_mask: LightMask | None = None

    @model_validator(mode="after")
    def _is_placed_in_one_way(self) -> Self:
        if self.matrix and self.model_fields_set & {"trans", "rotat", "scale"}:
            raise ValueError("give either MATRIX, or TRANS, ROTAT and SCALE")
        return self

    def transform(self) -> Floats:
        if self.matrix:
            return affine(self.matrix)
        return compose(self.trans, euler_rotation(self.rotat), self.scale)


class ShapeEntry(PlacedEntry):
    material: str


class CubeEntry(ShapeEntry):
    uvs: Switch | None = None  # Without it, the cube has them if its material needs them.


class OverrideEntry(Entry):
    """One of `BY_MATERIAL`."""

    material: str | None = None
    light_group: LightGroup | None = None
    light_mask: LightMask | None = None


class PartOverrideEntry(OverrideEntry):
    """One of `BY_PART`."""

    matrix: Matrix | None = None  # In world space: through the entry's transform, it would not be exact.


class AssemblyEntry(PlacedEntry):
    """An object of many parts. Its overrides are checked one by one."""

    material: str | None = None
    by_material: dict[str, Any] = {}
    by_part: dict[str, Any] = {}
    by_light: dict[str, dict[str, Any] | None] = {}


class MeshEntry(AssemblyEntry):
    file: FileName
    glass: Annotated[Glass, AnyCase] | None = None
    variant: str | None = None
    light_scale: NonNegative | None = None


class ProceduralEntry(AssemblyEntry):
    generator: str
    seed: Seed = 0


class SceneFile(Entry):
    """The top level. Cameras, the medium, materials, objects and lights are checked one by one."""

    model_config = ConfigDict(alias_generator=str.capitalize)

    version: Annotated[Whole, Field(ge=1)] | None = Field(None, alias="VERSION")
    camera: dict[str, Any]
    cameras: list[Any] | None = None
    settings: dict[str, Any] = {}
    environment: EnvironmentEntry = EnvironmentEntry()
    medium: dict[str, Any] | None = None
    materials: dict[str, Any] = {}
    objects: list[Any] = []
    lights: list[Any] = []


ObjectEntry = ShapeEntry | MeshEntry | ProceduralEntry

OBJECT_TYPES: dict[str, type[ObjectEntry]] = {
    "cube": CubeEntry,
    "sphere": ShapeEntry,
    "mesh": MeshEntry,
    "procedural": ProceduralEntry,
}
