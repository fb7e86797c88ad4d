"""The forms that a file comes in, and the ways in which it can be broken."""

import base64
import re

import numpy as np
import pygltflib as gltf
import pytest

from core.errors import SceneError
from core.formats import load_scene
from tests.formats.gltf.builder import TRIANGLE

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:0123\nsize 1234\n"


@pytest.fixture
def whole(model):
    """A model with one of everything."""
    texture = model.texture(model.image(np.zeros((2, 2, 3), np.uint8)), wrapS=gltf.CLAMP_TO_EDGE)
    material = gltf.Material(
        name="paint",
        pbrMetallicRoughness=gltf.PbrMetallicRoughness(baseColorTexture=gltf.TextureInfo(index=texture)),
        normalTexture=gltf.NormalMaterialTexture(index=texture),
        extensions={"KHR_materials_ior": {"ior": 1.4}, "KHR_materials_specular": {"specularFactor": 0.5}},
    )
    mesh = model.mesh(
        indices=np.uint16([0, 1, 2]),
        material=model.add("materials", material),
        NORMAL=np.float32([(0, 0, 1)] * 3),
        TEXCOORD_0=TRIANGLE[:, :2],
    )
    root = model.node(matrix=np.eye(4).ravel().tolist())
    model.node(root, mesh=mesh, translation=[1, 2, 3], rotation=[0, 0, 0, 1], scale=[1, 1, 1])
    model.node(root, camera=model.camera(yfov=0.7, aspectRatio=1.5))
    return model


def assert_is_whole(scene):
    [only] = scene.objects
    np.testing.assert_array_equal(only.shape.positions, TRIANGLE)
    assert only.material.base_color_texture.pixels.shape == (2, 2, 4)


def test_glb(whole):
    assert_is_whole(whole.load(whole.glb()))


@pytest.mark.parametrize("media_type", ["octet-stream", "gltf-buffer"])
def test_data_uri(whole, media_type):
    content = whole.json()
    content["buffers"][0]["uri"] = (
        f"data:application/{media_type};base64,{base64.b64encode(whole.blob).decode()}"
    )
    assert_is_whole(whole.load(content))


@pytest.mark.parametrize("uri", ["my%20files/%E2%9D%A4.bin", "my files/❤.bin", "my files\\❤.bin"])
def test_buffer_name_escaped_or_not(whole, uri):
    (whole.folder / "my files").mkdir()
    (whole.folder / "my files/❤.bin").write_bytes(whole.blob)
    content = whole.json()
    content["buffers"][0]["uri"] = uri
    assert_is_whole(whole.load(content))


def test_byte_order_mark_and_extras_that_are_not_objects(whole):
    content = whole.json()
    content["materials"][0]["extras"] = "text"
    content["materials"][0]["normalTexture"]["extras"] = [1, 2]
    whole.load(content)
    path = whole.folder / "model.gltf"
    path.write_text(path.read_text(), encoding="utf-8-sig")
    assert_is_whole(load_scene(path))


def test_unknown_extension_warns_once_and_is_an_error_if_required(whole, caplog):
    whole.file.extensionsUsed = ["VENDOR_splats"]
    assert_is_whole(whole.load())
    assert caplog.text.count("VENDOR_splats") == 1
    whole.file.extensionsRequired = ["VENDOR_splats"]
    with pytest.raises(SceneError, match="requires VENDOR_splats"):
        whole.load()


@pytest.mark.parametrize(
    ("array", "index", "change", "message"),
    [
        ("buffers", 0, {"uri": "gone.bin"}, "gone.bin: no such file"),
        ("buffers", 0, {"uri": "https://example.invalid/a.bin"}, "is a URL, which is never fetched"),
        ("buffers", 0, {"uri": "data:;base64,A"}, "not valid base64"),
        ("buffers", 0, {"uri": None}, "buffers[0]: has no uri"),
        ("bufferViews", 1, {"byteLength": 10**6}, "bufferViews[1] ends at byte"),
        ("bufferViews", 1, {"byteStride": 4}, "byteStride"),
        (
            "accessors",
            0,
            {"count": 4},
            "accessors[0]: a count of 4 needs 48 bytes, but bufferViews[1] has 36",
        ),
        (
            "accessors",
            0,
            {"count": 10**12, "bufferView": None},
            "1,000,000,000,000 elements and no bufferView",
        ),
        ("accessors", 1, {"count": 2}, "NORMAL has 2 elements, but POSITION has 3"),
        ("accessors", 3, {"count": 2**32}, "a count of 4,294,967,296 needs"),
        ("accessors", 0, {"byteOffset": -4}, "accessors[0].byteOffset: must be at least 0"),
        ("accessors", 0, {"type": "VEC2"}, "must be VEC3"),
        ("accessors", 3, {"componentType": gltf.SHORT}, "indices must be unsigned"),
        ("accessors", 3, {"bufferView": 0}, "is out of range: there are 3 vertices"),
        ("nodes", 1, {"mesh": 5}, "meshes[5] is out of range: the file has 1"),
        ("nodes", 1, {"children": [0]}, "nodes[0]: its parents form a cycle"),
        ("nodes", 1, {"children": [2]}, "nodes[2]: is a child twice"),
        ("nodes", 1, {"children": [3]}, "nodes[3] is out of range"),
        ("materials", 0, {"alphaMode": "CLIP"}, "alphaMode must be one of OPAQUE, MASK, BLEND"),
        ("nodes", 1, {"scale": [1, 1]}, "nodes[1].scale[2]: is missing"),
        ("materials", 0, {"emissiveFactor": [1]}, "materials[0]: emissiveFactor must be a colour"),
        ("materials", 0, {"emissiveFactor": [-1, 0, 0]}, "materials[0]: each component of the emission"),
        ("materials", 0, {"pbrMetallicRoughness": 1}, "materials[0].pbrMetallicRoughness: must be an obj"),
        ("textures", 0, {"source": -1}, "images[-1] is out of range"),
    ],
)
def test_error_names_the_file_the_place_and_the_cause(whole, array, index, change, message):
    content = whole.json()
    content[array][index] |= change
    with pytest.raises(SceneError, match=rf"model\.gltf: .*{re.escape(message)}"):
        whole.load(content)


@pytest.mark.parametrize(
    ("array", "index", "change", "message"),
    [
        ("cameras", 0, {"type": "orthographic"}, "cameras[0]: orthographic.xmag and ymag"),
        ("cameras", 0, {"perspective": {}}, "cameras[0]: perspective.yfov is missing"),
        ("nodes", 2, {"scale": [0, 0, 0]}, "cameras[0]: its node has a scale of zero"),
        ("samplers", 0, {"wrapS": 0}, "samplers[0]: an unknown wrap mode"),
    ],
)
def test_flaw_that_leaves_the_model_whole_only_warns(whole, caplog, array, index, change, message):
    content = whole.json()
    content[array][index] |= change
    assert_is_whole(whole.load(content))
    assert message in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n<!DOCTYPE html>", "an HTML page"),
        (LFS_POINTER, "a Git LFS pointer"),
        (b"glTF\1\0\0\0\x0c\0\0\0", "GLB version 1"),
        (b"glTF\2\0\0\0\x0c\0\0\0", "no JSON chunk"),
        ({"asset": {"version": "1.0"}, "nodes": {}}, "only glTF 2"),
        ({"Camera": {}}, "asset: is missing"),
    ],
)
def test_file_that_is_not_gltf_2_is_explained(model, content, cause):
    with pytest.raises(SceneError, match=cause):
        model.load(content)


@pytest.mark.parametrize(
    ("data", "cause"),
    [(LFS_POINTER, "model.bin: this is a Git LFS pointer"), (bytes(10), "is truncated to 10")],
)
def test_buffer_that_was_not_downloaded_whole_is_explained(whole, data, cause):
    content = whole.json()
    (whole.folder / "model.bin").write_bytes(data)
    with pytest.raises(SceneError, match=cause):
        whole.load(content)


def test_glb_cut_anywhere_is_called_truncated(whole):
    data = whole.glb()
    for length in [*range(4, len(data), 37), len(data) - 1]:
        with pytest.raises(SceneError, match="truncated"):
            whole.load(data[:length])
