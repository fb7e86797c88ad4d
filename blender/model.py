"""The glTF files: the exporter's meshes with the scene's instances, and the shapes of area lights."""

import base64
import json
import math
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from .links import Links
from .placement import Y_UP, Entry, Placed

GLB_HEADER = struct.Struct("<4sIII4s")  # The file's magic, version and length; its JSON's length and type.
FLOAT, TRIANGLE_FAN = 5126, 6
DISK_CORNERS = 32
# What Blender shows where a mesh has no material. glTF would show rough metal.
GREY = {
    "name": "Default",
    "doubleSided": True,
    "pbrMetallicRoughness": {
        "baseColorFactor": [0.8, 0.8, 0.8, 1],
        "metallicFactor": 0,
        "roughnessFactor": 0.5,
    },
}


def _polygon(corners: int, area: float) -> list[tuple[float, float, float]]:
    """A regular one around the origin, which faces −Z."""
    step = math.tau / corners
    radius = math.sqrt(2 * area / (corners * math.sin(step)))
    angles = (-step * (corner + 0.5) for corner in range(corners))
    return [(radius * math.cos(angle), radius * math.sin(angle), 0) for angle in angles]


OUTLINES = {"square": _polygon(4, area=1), "disk": _polygon(DISK_CORNERS, area=math.pi / 4)}


def outline_gltf(shape: str) -> Entry:
    corners = np.array(OUTLINES[shape], "<f4")
    uri = "data:application/octet-stream;base64," + base64.b64encode(corners.tobytes()).decode()
    bounds = {"min": corners.min(axis=0).tolist(), "max": corners.max(axis=0).tolist()}
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "Area light", "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": TRIANGLE_FAN}]}],
        "accessors": [
            {"bufferView": 0, "componentType": FLOAT, "type": "VEC3", "count": len(corners), **bounds}
        ],
        "bufferViews": [{"buffer": 0, "byteLength": corners.nbytes}],
        "buffers": [{"uri": uri, "byteLength": corners.nbytes}],
    }


def with_instances(glb: bytes, meshes: Sequence[Placed], links: Links) -> bytes:
    """`glb` has a node for each distinct `data`, with its name. A node for each appearance replaces those."""
    gltf = json_of(glb)
    index_of = {node["name"]: node["mesh"] for node in gltf["nodes"] if "mesh" in node}
    gltf["nodes"] = [
        {
            "name": placed.name,
            "mesh": index_of[placed.data.name],
            "matrix": (placed.matrix @ Y_UP.T).flatten("F").tolist(),  # The exporter has turned the mesh.
            "extras": {"lightGroup": links.group(placed), "lightMask": links.mask(placed)},
        }
        for placed in meshes
        if placed.data.name in index_of
    ]
    gltf["scene"], gltf["scenes"] = 0, [{"nodes": list(range(len(gltf["nodes"])))}]
    materials = gltf["materials"] = [*gltf.get("materials", ()), GREY]
    for mesh in gltf.get("meshes", ()):
        for primitive in mesh["primitives"]:
            primitive.setdefault("material", len(materials) - 1)
    return with_json(glb, gltf)


def json_end(glb: bytes) -> int:
    return GLB_HEADER.size + int(GLB_HEADER.unpack_from(glb)[3])


def json_of(glb: bytes) -> Any:
    return json.loads(glb[GLB_HEADER.size : json_end(glb)])


def with_json(glb: bytes, gltf: Entry) -> bytes:
    magic, version, _, length, kind = GLB_HEADER.unpack_from(glb)
    end = json_end(glb)
    text = json.dumps(gltf).encode()
    text += b" " * (-len(text) % 4)
    return GLB_HEADER.pack(magic, version, len(glb) - length + len(text), len(text), kind) + text + glb[end:]
