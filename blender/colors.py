"""From Blender's working colour space, which a file can choose since 5.0, to Wavelight's linear Rec.709."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .model import FLOAT, json_end, json_of, with_json
from .placement import Entry, Floats, Warn

REC709 = "Linear Rec.709"
TO_REC709 = {
    "Linear Rec.2020": (
        (1.660491, -0.587641, -0.072850),
        (-0.124550, 1.132900, -0.008350),
        (-0.018151, -0.100579, 1.118730),
    ),
    "ACEScg": (
        (1.705051, -0.621792, -0.083259),
        (-0.130256, 1.140805, -0.010549),
        (-0.024003, -0.128969, 1.152972),
    ),
}
# The colours of a glTF material that are a share of the light, and those that may pass 1.
ALBEDOS = ("baseColorFactor", "sheenColorFactor", "attenuationColor", "diffuseTransmissionColorFactor")
RADIANCES = ("emissiveFactor", "specularColorFactor")
COMPONENTS = {5121: "u1", 5123: "<u2", FLOAT: "<f4"}
CHUNK_HEADER_SIZE = 8


def working_space(data: Any, warn: Warn) -> Floats | None:
    """The matrix to Rec.709 for `bpy.data`, or None if its colours stay as they are."""
    name = data.colorspace.working_space if hasattr(data, "colorspace") else REC709
    if name in TO_REC709:
        return np.array(TO_REC709[name])
    if name != REC709:
        warn(f'The working colour space "{name}" is read as {REC709}')
    return None


def convert_scene_file(content: Entry, matrix: Floats) -> None:
    """Changes the colours of its lights and its world."""
    for entry in (*content["Lights"], content["Environment"]):
        if "RGB" in entry:
            entry["RGB"] = _converted(entry["RGB"], matrix, np.inf)


def converted_model(glb: bytes, matrix: Floats) -> bytes:
    """Give it with other factors and vertex colours. Images are sRGB, whatever the working space."""
    gltf = json_of(glb)
    for material in gltf.get("materials", ()):
        for part in (
            material,
            material.get("pbrMetallicRoughness", {}),
            *material.get("extensions", {}).values(),
        ):
            for key in part.keys() & {*ALBEDOS, *RADIANCES}:
                part[key] = _converted(part[key], matrix, 1 if key in ALBEDOS else np.inf)
    data = bytearray(glb)
    for colors in _vertex_colors(gltf, memoryview(data)[json_end(glb) + CHUNK_HEADER_SIZE :]):
        converted = (colors @ matrix.T).clip(min=0)
        is_float = colors.dtype.kind == "f"
        colors[:] = converted if is_float else np.rint(converted).clip(max=np.iinfo(colors.dtype).max)
    return with_json(bytes(data), gltf)


def _converted(color: Sequence[float], matrix: Floats, most: float) -> list[float]:
    """What lies beyond Rec.709 is clipped. Any alpha stays."""
    return [*(matrix @ color[:3]).clip(0, most).tolist(), *color[3:]]


def _vertex_colors(gltf: Entry, buffer: memoryview) -> Iterator[np.ndarray]:
    """Yield a view of the red, green and blue of each set."""
    attributes = [
        primitive["attributes"] for mesh in gltf.get("meshes", ()) for primitive in mesh["primitives"]
    ]
    for index in {each["COLOR_0"] for each in attributes if "COLOR_0" in each}:
        accessor = gltf["accessors"][index]
        view = gltf["bufferViews"][accessor["bufferView"]]
        kind = np.dtype(COMPONENTS[accessor["componentType"]])
        stride = view.get("byteStride") or kind.itemsize * int(accessor["type"].removeprefix("VEC"))
        offset = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        yield np.ndarray((accessor["count"], 3), kind, buffer, offset, (stride, kind.itemsize))
