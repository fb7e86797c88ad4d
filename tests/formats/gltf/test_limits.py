"""Small files that ask for too much are refused before the memory is spent."""

import struct
import tracemalloc
import zlib

import numpy as np
import pygltflib as gltf
import pytest

from core.errors import SceneError
from core.formats import limits


def assert_refused_cheaply(model, content, cause):
    tracemalloc.start()
    try:
        with pytest.raises(SceneError, match=cause):
            model.load(content)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 200 * 2**20


def instanced(model, mesh, count):
    offsets = model.add("accessors", gltf.Accessor(type="VEC3", componentType=gltf.FLOAT, count=count))
    model.node(mesh=mesh, extensions={"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": offsets}}})


def test_instances_of_a_large_mesh_count_once(model):
    instanced(model, model.mesh(indices=np.zeros(300_000, np.uint8)), 30_000)
    assert model.load().triangle_count == 3_000_000_000


def test_many_meshes_of_the_same_large_accessor(model):
    primitive = model.primitive(indices=np.zeros(300_000, np.uint8))
    for _ in range(2001):
        model.node(mesh=model.add("meshes", gltf.Mesh(primitives=[primitive])))
    assert_refused_cheaply(model, model.json(), "200,100,000 triangles.*the limit is 200,000,000")


def test_each_pose_of_a_mesh_counts(model):
    mesh = model.mesh(indices=np.zeros(300_000, np.uint8))
    model.node(mesh=mesh)
    nodes = [{"mesh": mesh, "weights": [weight]} for weight in range(2001)]
    content = model.json() | {"nodes": nodes, "scenes": [{"nodes": list(range(2001))}]}
    assert_refused_cheaply(model, content, "200,100,000 triangles")


def test_each_flattened_copy_of_a_mesh_counts(model):
    mesh = model.mesh(POSITION=np.random.default_rng(0).random((300_000, 3), np.float32))
    for _ in range(2000):
        model.node(mesh=mesh, scale=[1, 1, 0])
    assert_refused_cheaply(model, model.json(), "200,100,000 triangles")


def test_instances_of_many_primitives(model):
    instanced(model, model.add("meshes", gltf.Mesh(primitives=[model.primitive()] * 10)), 1_000_000)
    assert_refused_cheaply(model, model.json(), "10,000,000 objects.*the limit is 2,000,000")


def test_nodes(model):
    content = model.json() | {"nodes": [{}] * (limits.NODES.most + 1)}
    with pytest.raises(SceneError, match="1,000,001 nodes; the limit is 1,000,000"):
        model.load(content)


def test_nesting(model):
    chain = [{"children": [index + 1]} for index in range(limits.NESTING.most)]
    with pytest.raises(SceneError, match="levels of nested nodes; the limit is 100,000"):
        model.load(model.json() | {"nodes": [*chain, {}]})


def png_header(side):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 6, 0, 0, 0), b"IDAT"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


@pytest.mark.parametrize(
    ("side", "count", "cause"),
    [
        (16_385, 1, r"images\[0\]: has 16,385 texels along a side"),
        (16_384, 17, "texels in all of its images"),
    ],
)
def test_textures_are_refused_by_their_headers(model, side, count, cause):
    view = model.view(png_header(side))
    for _ in range(count):
        texture = model.texture(model.add("images", gltf.Image(bufferView=view)))
        model.material(emissiveTexture=gltf.TextureInfo(index=texture))
    assert_refused_cheaply(model, model.json(), cause)
