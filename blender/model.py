"""The glTF file: the exporter's meshes, with the scene's instances."""

import json
import struct
from collections.abc import Sequence
from typing import Any

from .links import Links
from .placement import Y_UP, Entry, Placed

GLB_HEADER = struct.Struct("<4sIII4s")  # The file's magic, version and length; its JSON's length and type.
FLOAT = 5126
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


def with_instances(glb: bytes, meshes: Sequence[Placed], links: Links) -> bytes:
    """`glb` has a node for each distinct `data`, with its name. A node for each appearance replaces those."""
    gltf = json_of(glb)
    index_of = {node["name"]: node["mesh"] for node in gltf["nodes"] if "mesh" in node}
    gltf["nodes"] = [
        {
            "name": placed.name,
            "mesh": index_of[placed.data.name],
            "matrix": (placed.matrix @ Y_UP.T).flatten("F").tolist(),  # The exporter has turned the mesh.
            "extras": {
                "lightGroup": links.group(placed),
                "lightMask": links.mask(placed),
                "shadowCatcher": placed.is_shadow_catcher,
            },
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
