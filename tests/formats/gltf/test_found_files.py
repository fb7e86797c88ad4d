"""Models and images under the names and in the formats that people have."""

import numpy as np
import pygltflib as gltf
import pytest
from PIL import Image

from core.formats import load_scene
from core.formats.images import write_image

WOOD = (200, 100, 50)


def material_with(model, uri, extension=None):
    image = model.add("images", gltf.Image(uri=uri))
    texture = (
        gltf.Texture(extensions={extension: {"source": image}}) if extension else gltf.Texture(source=image)
    )
    model.file.extensionsRequired = [extension] if extension else []
    index = model.add("textures", texture)
    model.material(
        pbrMetallicRoughness=gltf.PbrMetallicRoughness(baseColorTexture=gltf.TextureInfo(index=index)),
        normalTexture=gltf.NormalMaterialTexture(index=index),
    )
    return model.load().objects[0].material


@pytest.mark.parametrize(
    ("suffix", "extension"),
    [
        ("avif", "EXT_texture_avif"),
        ("dds", "MSFT_texture_dds"),
        *((s, None) for s in ("tga", "tif", "gif", "qoi")),
    ],
)
def test_image_formats(model, caplog, suffix, extension):
    Image.new("RGB", (4, 4), WOOD).save(model.folder / f"wood.{suffix}")
    pixels = material_with(model, f"wood.{suffix}", extension).base_color_texture.pixels
    assert pixels.mean((0, 1)) == pytest.approx((*WOOD, 255), abs=2)
    assert not caplog.messages


@pytest.mark.parametrize("suffix", ["exr", "hdr"])
def test_a_linear_image_keeps_its_values_as_a_colour_and_as_data(model, suffix):
    write_image(model.folder / f"a.{suffix}", np.full((2, 2, 3), 0.25, np.float32))
    material = material_with(model, f"a.{suffix}")
    assert material.base_color_texture.pixels[0, 0].tolist() == [137, 137, 137, 255]
    assert material.normal_texture.pixels[0, 0].tolist() == [64, 64, 64, 255]


def test_a_name_in_another_case_is_found_if_it_has_one_match(model):
    (model.folder / "maps").mkdir()
    Image.new("RGB", (1, 1), WOOD).save(model.folder / "maps/wood.png")
    assert material_with(model, "Maps\\Wood.PNG").base_color_texture.pixels.tolist() == [[[*WOOD, 255]]]
    if not (twin := model.folder / "maps/WOOD.png").exists():
        Image.new("RGB", (1, 1), WOOD).save(twin)
        assert model.load().objects[0].material.base_color_texture.pixels.tolist() == [[[255, 0, 255, 255]]]


def test_vrm_is_a_glb(model):
    model.node(mesh=model.mesh())
    (path := model.folder / "avatar.vrm").write_bytes(model.glb())
    assert load_scene(path).triangle_count == 1
