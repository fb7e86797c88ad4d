"""Compressed geometry. Each decoder is imported when a file needs it."""

from dataclasses import dataclass

import numpy as np

from core.errors import SceneError
from core.formats.gltf import schema
from core.scene.arrays import Integers

MAX_MESHOPT_RATIO = 1024  # At best, one byte stands for 256 elements of 4 bytes.


def decode_meshopt(data: memoryview, layout: schema.Meshopt) -> memoryview:
    """The bytes of a buffer view that EXT_meshopt_compression or KHR_meshopt_compression holds."""
    import meshopt

    if layout.count * layout.byte_stride > MAX_MESHOPT_RATIO * len(data):
        raise SceneError(f"a count of {layout.count:,} is more than {len(data):,} compressed bytes can hold")
    try:
        decoded = meshopt.decode_gltf_buffer(
            data, layout.count, layout.byte_stride, layout.mode, layout.filter
        )
    except (ValueError, RuntimeError) as error:
        raise SceneError(f"its meshopt data cannot be decoded: {error}") from error
    return memoryview(decoded.reshape(-1).view(np.uint8))


@dataclass(frozen=True)
class DracoMesh:
    triangles: Integers
    attributes: dict[str, np.ndarray]  # Vertices × components, by glTF's names for them.


def decode_draco(data: memoryview, layout: schema.Draco) -> DracoMesh:
    """The primitive that KHR_draco_mesh_compression holds."""
    import DracoPy

    try:
        mesh = DracoPy.decode(bytes(data))
    except (DracoPy.FileTypeException, ValueError, TypeError, RuntimeError, MemoryError) as error:
        raise SceneError(f"its Draco data cannot be decoded: {error}") from error
    if not isinstance(mesh, DracoPy.DracoMesh):
        raise SceneError("its Draco data holds points, not triangles")
    attributes = {}
    for name, identifier in layout.attributes.items():
        attribute = mesh.get_attribute_by_unique_id(identifier)
        if attribute is None or attribute["data"] is None:
            raise SceneError(f"its Draco data lacks attribute {identifier}, which should be {name!r}")
        attributes[name] = attribute["data"]
    return DracoMesh(np.reshape(mesh.faces, (-1, 3)), attributes)
