"""The forms that a file comes in, and the ways in which it can be broken."""

import base64
import random
import re

import numpy as np
import pygltflib as gltf
import pytest

from core.errors import SceneError
from core.formats import load_scene
from tests.formats.gltf.builder import TRIANGLE
from tests.formats.mutation import mutate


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
        ("accessors", 0, {"count": 10**12, "bufferView": None}, "accessors[0]: has no bufferView"),
        ("accessors", 0, {"count": 2}, "NORMAL has 3 elements, but POSITION has 2"),
        ("accessors", 0, {"byteOffset": -4}, "accessors[0].byteOffset: must be at least 0"),
        ("accessors", 0, {"type": "VEC2"}, "must be VEC3"),
        ("accessors", 3, {"componentType": gltf.SHORT}, "indices must be unsigned"),
        ("accessors", 3, {"bufferView": 0}, "is out of range: there are 3 vertices"),
        ("nodes", 1, {"mesh": 5}, "meshes[5] is out of range: the file has 1"),
        ("nodes", 1, {"children": [0]}, "nodes[0]: is reached twice"),
        ("nodes", 1, {"scale": [1, 1]}, "nodes[1].scale[2]: is missing"),
        ("materials", 0, {"emissiveFactor": [1]}, "materials[0]: emissiveFactor must be a colour"),
        ("materials", 0, {"emissiveFactor": [-1, 0, 0]}, "materials[0]: each component of the emission"),
        ("materials", 0, {"pbrMetallicRoughness": 1}, "materials[0]: a value has the wrong type"),
        ("textures", 0, {"source": -1}, "images[-1] is out of range"),
        ("samplers", 0, {"wrapS": 1}, "samplers[0]: wrapS"),
        ("cameras", 0, {"perspective": {}}, "cameras[0]: perspective.yfov is missing"),
    ],
)
def test_error_names_the_file_the_place_and_the_cause(whole, array, index, change, message):
    content = whole.json()
    content[array][index] |= change
    with pytest.raises(SceneError, match=rf"model\.gltf: .*{re.escape(message)}"):
        whole.load(content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"<!DOCTYPE html>", "not valid JSON"),
        (b"glTF\1\0\0\0\x0c\0\0\0", "GLB version 1"),
        (b"glTF\2\0\0\0\x0c\0\0\0", "no JSON chunk"),
        ({"asset": {"version": "1.0"}, "nodes": {}}, "only glTF 2"),
        ({"Camera": {}}, "asset: is missing"),
    ],
)
def test_file_that_is_not_gltf_2_is_explained(model, content, cause):
    with pytest.raises(SceneError, match=cause):
        model.load(content)


def test_glb_cut_anywhere_is_called_truncated(whole):
    data = whole.glb()
    for length in [*range(4, len(data), 37), len(data) - 1]:
        with pytest.raises(SceneError, match="truncated"):
            whole.load(data[:length])


def flip_a_byte(data, rng):
    damaged = bytearray(data)
    damaged[rng.randrange(len(data))] = rng.choice([0, 127, 255, rng.choice(b"0123456789-")])
    return bytes(damaged)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("form", "damage"), [("json", mutate), ("glb", flip_a_byte)])
def test_damaged_file_loads_or_is_refused_in_one_line(whole, form, damage):
    content, rng, refused = getattr(whole, form)(), random.Random(0), 0
    for _ in range(500):
        try:
            scene = whole.load(damage(content, rng))
        except SceneError as error:
            refused += 1
            assert str(error).startswith(str(whole.folder / "model.gl"))
            assert "\n" not in str(error)
        else:
            assert np.isfinite([*scene.camera.basis(), *scene.bounds()]).all()
    assert 100 < refused < 450
