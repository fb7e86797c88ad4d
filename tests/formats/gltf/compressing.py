"""Adds compressed geometry to a `Builder`'s file."""

import DracoPy
import meshopt
import numpy as np


def meshopt_view(model, rows, mode="ATTRIBUTES", filter="NONE", extension="EXT_meshopt_compression"):
    """A buffer view whose bytes are those of `rows`, before the filter."""
    stride = rows.nbytes // len(rows)
    index = model.view(meshopt.encode_gltf_buffer(rows, mode))
    view = model.file.bufferViews[index]
    where = {"buffer": 0, "byteOffset": view.byteOffset, "byteLength": view.byteLength}
    view.extensions = {
        extension: where | {"byteStride": stride, "count": len(rows), "mode": mode, "filter": filter}
    }
    view.byteOffset, view.byteLength = 0, rows.nbytes
    view.byteStride = stride if mode == "ATTRIBUTES" else None
    return index


def draco_mesh(model, positions, triangles, colors):
    """`colors` are normalised bytes."""
    data = DracoPy.encode(positions, triangles, quantization_bits=20, generic_attributes={7: colors})
    position = DracoPy.decode(data).get_attribute_by_type(DracoPy.AttributeType.POSITION)["unique_id"]
    index = model.mesh(
        POSITION=model.accessor(positions, bufferView=None),
        COLOR_0=model.accessor(colors, bufferView=None, normalized=True),
    )
    primitive = model.file.meshes[index].primitives[0]
    primitive.indices = model.accessor(triangles.astype(np.uint16).ravel(), bufferView=None)
    layout = {"bufferView": model.view(data), "attributes": {"POSITION": position, "COLOR_0": 7}}
    primitive.extensions = {"KHR_draco_mesh_compression": layout}
    return index
