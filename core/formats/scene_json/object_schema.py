"""The keys of each type of object in a scene file, and of its overrides."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, PlainValidator, model_validator

from core.formats.import_options import Axis, BackFaces, Glass, Unit
from core.formats.scene_json.choices import AnyCase, ChangesByType
from core.formats.scene_json.entry import Entry, FileName, NodeId, Seed, Switch, TypedEntry
from core.formats.scene_json.light_schema import LIGHT_TYPES
from core.formats.scene_json.matrix import Matrix, affine
from core.formats.validation import Kelvin, LightGroup, LightMask, NonNegative, Number, Triple, excerpt
from core.scene.arrays import Floats
from core.scene.shapes import CatcherMode
from core.scene.transforms import compose, euler_rotation


def _not_zero(scale: float) -> float:
    if scale == 0:
        raise ValueError("must not be zero, which flattens the object")
    return scale


def _catcher_mode(value: Any) -> CatcherMode:
    if isinstance(value, bool):
        return value
    if str(value).lower() != "auto":
        raise ValueError(f'must be true, false or "auto", not {excerpt(value)}')
    return "auto"


CatcherKey = Annotated[CatcherMode, PlainValidator(_catcher_mode, json_schema_input_type=CatcherMode)]
Scale = Annotated[Number, AfterValidator(_not_zero), Field(json_schema_extra={"not": {"const": 0}})]
LightChanges = Annotated[dict[str, Any], ChangesByType(LIGHT_TYPES)]


# The fields of an object that an entry or an override states for many parts at once.
SHARED_FIELDS = ("light_group", "light_mask", "shadow_catcher")


class NodeEntry(TypedEntry):
    name: str | None = None
    id: NodeId | None = None
    parent: NodeId | None = None  # The `ID` of the group or the model in whose space it is placed.
    visible: Switch = True
    trans: Triple = (0.0, 0.0, 0.0)
    rotat: Triple = (0.0, 0.0, 0.0)
    scale: tuple[Scale, Scale, Scale] = (1.0, 1.0, 1.0)
    matrix: Matrix | None = None

    @model_validator(mode="after")
    def _is_placed_in_one_way(self) -> Self:
        if self.matrix and self.model_fields_set & {"trans", "rotat", "scale"}:
            raise ValueError("give either MATRIX, or TRANS, ROTAT and SCALE")
        return self

    def transform(self) -> Floats:
        if self.matrix:
            return affine(self.matrix)
        return compose(self.trans, euler_rotation(self.rotat), self.scale)


class GroupEntry(NodeEntry):
    """It only holds the objects and lights that name it as their `PARENT`."""


class PlacedEntry(NodeEntry):
    light_group: LightGroup | None = None  # Without these, the parts of a model keep their own.
    light_mask: LightMask | None = None
    shadow_catcher: CatcherKey | None = None


class ShapeEntry(PlacedEntry):
    material: str


class CubeEntry(ShapeEntry):
    uvs: Switch | None = None  # Without it, the cube has them if its material needs them.


class TrianglesEntry(ShapeEntry):
    file: FileName


class PartEntry(ShapeEntry):
    """Another use of the mesh of a model's part."""

    source: str = Field(alias="FROM")
    part: str


class OverrideEntry(Entry):
    """An entry of `BY_MATERIAL`."""

    material: str | None = None
    light_group: LightGroup | None = None
    light_mask: LightMask | None = None
    shadow_catcher: CatcherKey | None = None


class PartOverrideEntry(OverrideEntry):
    """An entry of `BY_PART`."""

    matrix: Matrix | None = None  # In world space: through the entry's transform, it would not be exact.
    name: str | None = None
    visible: Switch = True


class GroupOverrideEntry(Entry):
    """An entry of `BY_GROUP`."""

    matrix: Matrix | None = None  # It moves the group from where its model has it, in the model's space.
    name: str | None = None
    id: NodeId | None = None
    visible: Switch = True


class AssemblyEntry(PlacedEntry):
    """An object of many parts."""

    material: str | None = None
    by_group: dict[str, GroupOverrideEntry | None] = Field(default_factory=dict)
    by_material: dict[str, OverrideEntry] = Field(default_factory=dict)
    by_part: dict[str, PartOverrideEntry | None] = Field(default_factory=dict)
    by_light: dict[str, LightChanges | None] = Field(default_factory=dict)
    fingerprints: dict[str, dict[str, str]] = Field(default_factory=dict)  # By section and label.


class MeshEntry(AssemblyEntry):
    file: FileName
    glass: Annotated[Glass, AnyCase] | None = None
    variant: str | None = None
    light_scale: NonNegative | None = None
    light_temperature: Kelvin | None = None
    up_axis: Annotated[Axis, AnyCase] | None = None
    units: Annotated[Unit, AnyCase] | None = None
    crease_angle: Annotated[Number, Field(ge=0, le=180)] | None = None
    back_faces: Annotated[BackFaces, AnyCase] | None = None


class ProceduralEntry(AssemblyEntry):
    generator: str
    seed: Seed = 0


ObjectEntry = ShapeEntry | MeshEntry | ProceduralEntry | GroupEntry

OBJECT_TYPES: dict[str, type[ObjectEntry]] = {
    "cube": CubeEntry,
    "sphere": ShapeEntry,
    "mesh": MeshEntry,
    "procedural": ProceduralEntry,
    "group": GroupEntry,
    "part": PartEntry,
    "triangles": TrianglesEntry,
}
