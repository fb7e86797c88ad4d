"""The parts of a glTF file that pygltflib does not read for us.

A file can hold a hundred thousand nodes, meshes and accessors, which its decoder would take a minute over,
and it leaves the content of extensions unchecked. Keys that are not listed here are ignored.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from core.formats.validation import NonNegative, Number, Rgb, Triple, Whole

Size = Annotated[Whole, Field(ge=0, le=2**53)]
Index = Size
JsonObject = dict[str, Any]


class Property(BaseModel):
    # A model is prepared on first use, so that scenes without a glTF do not pay for it.
    model_config = ConfigDict(alias_generator=to_camel, defer_build=True)


class Buffer(Property):
    uri: str | None = None


class BufferView(Property):
    buffer: Index
    byte_length: Size
    byte_offset: Size = 0
    byte_stride: Annotated[Size, Field(le=252)] | None = None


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


class Accessor(Property):
    type: str
    component_type: Index
    count: Size
    buffer_view: Index | None = None
    byte_offset: Size = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Primitive(Property):
    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: Annotated[Index, Field(le=6)] = 4
    targets: list[Any] | None = None


class Mesh(Property):
    primitives: list[Primitive] = Field(default_factory=list)
    name: str | None = None


class Instancing(Property):
    attributes: dict[str, Index]


class NodeExtensions(Property):
    instancing: Instancing | None = Field(None, alias="EXT_mesh_gpu_instancing")


class Node(Property):
    name: str | None = None
    children: tuple[Index, ...] = ()
    mesh: Index | None = None
    camera: Index | None = None
    skin: Index | None = None
    matrix: Annotated[list[Number], Field(min_length=16, max_length=16)] | None = None
    translation: Triple = (0.0, 0.0, 0.0)
    rotation: tuple[Number, Number, Number, Number] = (0.0, 0.0, 0.0, 1.0)
    scale: Triple = (1.0, 1.0, 1.0)
    extensions: NodeExtensions | None = None


class Scene(Property):
    nodes: tuple[Index, ...] = ()


class Asset(Property):
    version: str


class Header(Property):
    """What says whether the rest of the file can be read at all."""

    asset: Asset
    extensions_used: tuple[str, ...] = ()
    extensions_required: tuple[str, ...] = ()


class Root(Property):
    scene: Index = 0
    scenes: tuple[Scene, ...] = ()
    nodes: tuple[Node, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    accessors: tuple[Accessor, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    images: tuple[Image, ...] = ()

    # These go to pygltflib, each when it is first needed.
    materials: tuple[JsonObject, ...] = ()
    textures: tuple[JsonObject, ...] = ()
    samplers: tuple[JsonObject, ...] = ()
    cameras: tuple[JsonObject, ...] = ()


class EmissiveStrength(Property):
    emissive_strength: NonNegative = 1.0


class Ior(Property):
    ior: NonNegative = 1.5


class Specular(Property):
    specular_factor: Number = 1.0
    specular_color_factor: Rgb = (1.0, 1.0, 1.0)
    specular_texture: JsonObject | None = None
    specular_color_texture: JsonObject | None = None


class MaterialExtensions(Property):
    """An extension's defaults describe a material without it, so an absent one is simply empty."""

    emission: EmissiveStrength = Field(
        default_factory=EmissiveStrength, alias="KHR_materials_emissive_strength"
    )
    refraction: Ior = Field(default_factory=Ior, alias="KHR_materials_ior")
    specular: Specular = Field(default_factory=Specular, alias="KHR_materials_specular")
