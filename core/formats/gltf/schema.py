"""The parts of a glTF file that pygltflib does not read for us.

A file can hold a hundred thousand nodes, meshes and accessors, which its decoder would take a minute over,
and it leaves the content of extensions unchecked. Keys that are not listed here are ignored.

The most numerous parts are dataclasses, which pydantic checks just the same, but which are far smaller.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from core.formats.validation import LightGroup, LightMask, Number, Triple
from core.scene.links import ALL_GROUPS

Size = Annotated[int, Field(ge=0, le=2**53)]  # Not `Whole`, which would call into Python for each.
Index = Size
JsonObject = dict[str, Any]
# For `extras`, where other programs may keep any value.
ObjectOrNothing = BeforeValidator(lambda value: value if isinstance(value, dict) else {})


class Property(BaseModel):
    # A model is prepared on first use, so that scenes without a glTF do not pay for it.
    model_config = ConfigDict(alias_generator=to_camel, defer_build=True)


class Buffer(Property):
    uri: str | None = None
    byte_length: Size = 0


class Meshopt(Property):
    buffer: Index
    byte_length: Size
    byte_offset: Size = 0
    byte_stride: Annotated[Size, Field(ge=1, le=256)]
    count: Annotated[Size, Field(ge=1)]
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class BufferViewExtensions(Property):
    meshopt: Meshopt | None = Field(
        None, validation_alias=AliasChoices("EXT_meshopt_compression", "KHR_meshopt_compression")
    )


@dataclass(slots=True, kw_only=True)
class BufferView:
    buffer: Index
    byte_length: Size
    byte_offset: Size = 0
    byte_stride: Annotated[Size, Field(le=252)] | None = None
    extensions: BufferViewExtensions | None = None


class Image(Property):
    uri: str | None = None
    buffer_view: Index | None = None


class SparseValues(Property):
    buffer_view: Index
    byte_offset: Size = 0


class SparseIndices(SparseValues):
    component_type: Literal[5121, 5123, 5125]


class Sparse(Property):
    count: Annotated[Size, Field(ge=1)]
    indices: SparseIndices
    values: SparseValues


@dataclass(slots=True, kw_only=True)
class Accessor:
    type: str
    component_type: Index
    count: Size
    buffer_view: Index | None = None
    byte_offset: Size = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Draco(Property):
    buffer_view: Index
    attributes: dict[str, Index]


class VariantMapping(Property):
    material: Index
    variants: tuple[Index, ...]


class VariantMappings(Property):
    mappings: tuple[VariantMapping, ...] = ()


class PrimitiveExtensions(Property):
    draco: Draco | None = Field(None, alias="KHR_draco_mesh_compression")
    variants: VariantMappings | None = Field(None, alias="KHR_materials_variants")


@dataclass(slots=True, kw_only=True, eq=False)
class Primitive:
    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: Annotated[Index, Field(le=6)] = 4
    targets: tuple[dict[str, Index], ...] = ()
    extensions: PrimitiveExtensions | None = None

    @property
    def draco(self) -> Draco | None:
        return self.extensions.draco if self.extensions else None


@dataclass(slots=True, kw_only=True)
class Mesh:
    primitives: tuple[Primitive, ...] = ()
    weights: tuple[Number, ...] = ()
    name: str | None = None


class Skin(Property):
    joints: Annotated[tuple[Index, ...], Field(min_length=1)]
    inverse_bind_matrices: Index | None = None


class Instancing(Property):
    attributes: dict[str, Index]


class NodeLight(Property):
    light: Index


class NodeVisibility(Property):
    visible: bool = True


class NodeExtensions(Property):
    visibility: NodeVisibility | None = Field(None, alias="KHR_node_visibility")
    instancing: Instancing | None = Field(None, alias="EXT_mesh_gpu_instancing")
    light: NodeLight | None = Field(None, alias="KHR_lights_punctual")


@dataclass(slots=True, kw_only=True, frozen=True)
class NodeExtras:
    """These hold for the node's own light and mesh, and not for its children."""

    light_group: LightGroup = 0
    light_mask: LightMask = ALL_GROUPS
    shadow_catcher: bool = False

    @property
    def of_object(self) -> tuple[int, int, bool]:
        """The light group, the light mask and the shadow catcher, as a `SceneObject` takes them."""
        return self.light_group, self.light_mask, self.shadow_catcher


UNLINKED = NodeExtras()


@dataclass(slots=True, kw_only=True)
class Node:
    name: str | None = None
    children: tuple[Index, ...] = ()
    mesh: Index | None = None
    camera: Index | None = None
    skin: Index | None = None
    weights: tuple[Number, ...] = ()
    matrix: Annotated[list[Number], Field(min_length=16, max_length=16)] | None = None
    translation: Triple = (0.0, 0.0, 0.0)
    rotation: tuple[Number, Number, Number, Number] = (0.0, 0.0, 0.0, 1.0)
    scale: Triple = (1.0, 1.0, 1.0)
    extensions: NodeExtensions | None = None
    extras: Annotated[NodeExtras, ObjectOrNothing] = UNLINKED

    @property
    def is_hidden(self) -> bool:
        return bool(self.extensions and self.extensions.visibility and not self.extensions.visibility.visible)

    @property
    def light(self) -> int | None:
        return self.extensions.light.light if self.extensions and self.extensions.light else None


class Scene(Property):
    nodes: tuple[Index, ...] = ()


class Asset(Property):
    version: str
    generator: str | None = None


class Header(Property):
    """What says whether the rest of the file can be read at all."""

    asset: Asset
    extensions_used: tuple[str, ...] = ()
    extensions_required: tuple[str, ...] = ()


class Variant(Property):
    name: str


class Variants(Property):
    variants: tuple[Variant, ...] = ()


class Lights(Property):
    lights: tuple[JsonObject, ...] = ()  # Each is checked against `light_schema` when it is first needed.


class RelativeToCenter(Property):
    center: Triple  # In Earth's frame, in which +z is up.


class RootExtensions(Property):
    rtc: RelativeToCenter | None = Field(None, alias="CESIUM_RTC")
    lights: Lights | None = Field(None, alias="KHR_lights_punctual")
    variants: Variants | None = Field(None, alias="KHR_materials_variants")


class Root(Property):
    scene: Index = 0
    scenes: tuple[Scene, ...] = ()
    nodes: tuple[Node, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    accessors: tuple[Accessor, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    images: tuple[Image, ...] = ()
    skins: tuple[Skin, ...] = ()
    extensions: RootExtensions | None = None
    # `animations` checks them, since a fault there must not keep a model from opening.
    animations: Any = None

    # These go to pygltflib, each when it is first needed.
    materials: tuple[JsonObject, ...] = ()
    textures: tuple[JsonObject, ...] = ()
    samplers: tuple[JsonObject, ...] = ()
    cameras: tuple[JsonObject, ...] = ()
