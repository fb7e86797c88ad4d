"""Writes small glTF files for tests, with pygltflib."""

import io
import json
import struct

import numpy as np
import pygltflib as gltf
from PIL import Image

from core.formats import load_scene

TRIANGLE = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)], np.float32)
COMPONENT_TYPES = {
    "int8": 5120,
    "uint8": 5121,
    "int16": 5122,
    "uint16": 5123,
    "uint32": 5125,
    "float32": 5126,
}


class Builder:
    """Each method adds a part to the file, and returns its index."""

    def __init__(self, folder):
        self.folder = folder
        self.file = gltf.GLTF2(scene=0, scenes=[gltf.Scene()])
        self.blob = b""

    def add(self, array, part):
        getattr(self.file, array).append(part)
        return len(getattr(self.file, array)) - 1

    def view(self, data, **keys):
        view = gltf.BufferView(buffer=0, byteOffset=len(self.blob), byteLength=len(data), **keys)
        self.blob += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view)

    def accessor(self, values, **keys):
        if "bufferView" not in keys:
            keys["bufferView"] = self.view(values.tobytes())
        kind = "MAT4" if values.ndim == 3 else "SCALAR" if values.ndim == 1 else f"VEC{values.shape[1]}"
        component = COMPONENT_TYPES[values.dtype.name]
        return self.add(
            "accessors", gltf.Accessor(type=kind, componentType=component, count=len(values), **keys)
        )

    def primitive(self, indices=None, mode=gltf.TRIANGLES, material=None, **attributes):
        """Attributes are arrays, or the indices of accessors."""
        attributes = {"POSITION": TRIANGLE} | attributes
        attributes = {name: a if isinstance(a, int) else self.accessor(a) for name, a in attributes.items()}
        indices = None if indices is None else self.accessor(indices)
        return gltf.Primitive(
            attributes=gltf.Attributes(**attributes), indices=indices, mode=mode, material=material
        )

    def mesh(self, **keys):
        return self.add("meshes", gltf.Mesh(primitives=[self.primitive(**keys)]))

    def node(self, parent=None, **keys):
        index = self.add("nodes", gltf.Node(**keys))
        (self.file.scenes[0].nodes if parent is None else self.file.nodes[parent].children).append(index)
        return index

    def material(self, **keys):
        """A material, with a triangle that shows it."""
        index = self.add("materials", gltf.Material(**keys))
        self.node(mesh=self.mesh(material=index))
        return index

    def image(self, pixels, kind="PNG", **options):
        data = io.BytesIO()
        (Image.fromarray(pixels) if isinstance(pixels, np.ndarray) else pixels).save(data, kind, **options)
        return self.add(
            "images", gltf.Image(bufferView=self.view(data.getvalue()), mimeType=f"image/{kind.lower()}")
        )

    def texture(self, image, **sampler):
        index = self.add("samplers", gltf.Sampler(**sampler)) if sampler else None
        return self.add("textures", gltf.Texture(source=image, sampler=index))

    def flat_texture(self, *texel):
        return self.texture(self.image(np.uint8([[texel]])))

    def camera(self, **keys):
        return self.add(
            "cameras", gltf.Camera(type="perspective", perspective=gltf.Perspective(znear=0.1, **keys))
        )

    def light(self, **keys):
        self.file.extensionsUsed = ["KHR_lights_punctual"]
        lights = self.file.extensions.setdefault("KHR_lights_punctual", {"lights": []})["lights"]
        lights.append(keys)
        return len(lights) - 1

    def light_node(self, light, parent=None, **keys):
        return self.node(parent, extensions={"KHR_lights_punctual": {"light": light}}, **keys)

    def glb(self):
        """Put together here: pygltflib would move the buffer views, and lose the compressed ones."""
        self.file.buffers = [gltf.Buffer(byteLength=len(self.blob))]
        text = self.file.gltf_to_json(separators=(",", ":"), indent=None).encode()
        chunks = {b"JSON": text + b" " * (-len(text) % 4), b"BIN\0": self.blob}
        body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks.items())
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body

    def json(self):
        """The content of a .gltf file, whose buffer is written beside it."""
        self.file.buffers = [gltf.Buffer(uri="model.bin", byteLength=len(self.blob))]
        (self.folder / "model.bin").write_bytes(self.blob)
        return json.loads(self.file.gltf_to_json())

    def load(self, content=None, **options):
        """Load the file as it was built, or the JSON or GLB bytes given."""
        content = self.json() if content is None else content
        path = self.folder / ("model.glb" if isinstance(content, bytes) else "model.gltf")
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return load_scene(path, **options)
