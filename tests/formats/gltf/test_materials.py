import numpy as np
import pygltflib as gltf
import pytest
from PIL import Image
from pygltflib import PbrMetallicRoughness, TextureInfo

from core.formats.gltf import Model
from core.scene import Material, Wrap

PIXELS = np.arange(24, dtype=np.uint8).reshape(2, 3, 4) * 10


def load_material(model, **keys):
    model.material(**keys)
    return model.load().objects[-1].material


def test_defaults_are_a_rough_white_metal(model):
    model.node(mesh=model.mesh())
    model.material()
    for placed in model.load().objects:
        name = placed.material.name
        assert placed.material == Material(name=name, base_color=(1, 1, 1), metallic=1, roughness=1, ior=1.5)


def test_factors_and_extensions(model):
    material = load_material(
        model,
        name="enamel",
        pbrMetallicRoughness=PbrMetallicRoughness(
            baseColorFactor=[0.1, 0.2, 0.3, 1], metallicFactor=0, roughnessFactor=0.4
        ),
        emissiveFactor=[1, 0.5, 0],
        doubleSided=True,
        extensions={
            "KHR_materials_emissive_strength": {"emissiveStrength": 8},
            "KHR_materials_ior": {"ior": 1.33},
            "KHR_materials_specular": {"specularFactor": 0.25, "specularColorFactor": [2, 1, 0.5]},
        },
    )
    assert material == Material(
        name="enamel",
        base_color=(0.1, 0.2, 0.3),
        metallic=0,
        roughness=0.4,
        emission=(8, 4, 0),
        double_sided=True,
        ior=1.33,
        specular=0.25,
        specular_color=(2, 1, 0.5),
    )


def test_ior_of_zero_reflects_everything(model):
    ior = load_material(model, extensions={"KHR_materials_ior": {"ior": 0}}).ior
    assert ((ior - 1) / (ior + 1)) ** 2 > 0.999


def test_factor_out_of_range_is_clamped_with_a_warning(model, caplog):
    assert load_material(model, pbrMetallicRoughness=PbrMetallicRoughness(roughnessFactor=1.2)).roughness == 1
    assert "roughnessFactor" in caplog.text


def test_material_extension_that_is_not_read_only_warns_even_if_required(model, caplog):
    model.file.extensionsUsed = model.file.extensionsRequired = ["KHR_materials_transmission"]
    material = load_material(model, extensions={"KHR_materials_transmission": {"transmissionFactor": 1}})
    assert material.transmission == 0
    assert caplog.text.count("KHR_materials_transmission") == 1


def test_each_slot_gets_its_image_and_sampler(model):
    shared, other = model.image(PIXELS), model.image(PIXELS[::-1])
    plain = model.texture(shared)
    sampled = model.texture(
        shared, wrapS=gltf.CLAMP_TO_EDGE, wrapT=gltf.MIRRORED_REPEAT, magFilter=gltf.NEAREST
    )
    material = load_material(
        model,
        pbrMetallicRoughness=PbrMetallicRoughness(
            baseColorTexture=TextureInfo(index=plain), metallicRoughnessTexture=TextureInfo(index=sampled)
        ),
        normalTexture=gltf.NormalMaterialTexture(index=model.texture(other), scale=0.5),
        emissiveTexture=TextureInfo(index=plain),
    )
    base, packed = material.base_color_texture, material.metallic_roughness_texture
    np.testing.assert_array_equal(base.pixels, PIXELS, strict=True)  # So alpha is not premultiplied.
    np.testing.assert_array_equal(material.normal_texture.pixels, PIXELS[::-1])
    assert base.pixels is packed.pixels is material.emission_texture.pixels
    assert (base.wrap_u, base.wrap_v, base.nearest) == (Wrap.REPEAT, Wrap.REPEAT, False)
    assert (packed.wrap_u, packed.wrap_v, packed.nearest) == (Wrap.CLAMP, Wrap.MIRROR, True)
    assert material.normal_scale == 0.5


@pytest.mark.parametrize(
    ("image", "kind", "texel"),
    [
        pytest.param(Image.new("L", (1, 1), 90), "PNG", (90, 90, 90, 255), id="grey"),
        pytest.param(Image.new("I;16", (1, 1), 90 * 257), "PNG", (90, 90, 90, 255), id="16-bit grey"),
        pytest.param(Image.new("P", (1, 1), (10, 20, 30)), "PNG", (10, 20, 30, 255), id="palette"),
        pytest.param(Image.new("RGB", (1, 1), (128, 128, 128)), "JPEG", (128, 128, 128, 255), id="JPEG"),
    ],
)
def test_images_become_8_bit_rgba(model, image, kind, texel):
    material = load_material(
        model, emissiveTexture=TextureInfo(index=model.texture(model.image(image, kind)))
    )
    np.testing.assert_array_equal(material.emission_texture.pixels, np.uint8([[texel]]), strict=True)


@pytest.mark.parametrize(
    ("uri", "cause"), [("gone.png", "gone.png: no such file"), ("model.bin", "not a PNG")]
)
def test_unreadable_image_warns_and_does_not_make_the_whole_surface_glow(model, caplog, uri, cause):
    texture = TextureInfo(index=model.texture(model.add("images", gltf.Image(uri=uri))))
    material = load_material(model, emissiveFactor=[1, 1, 1], emissiveTexture=texture)
    assert (material.emission, material.emission_texture) == ((0, 0, 0), None)
    assert cause in caplog.text


def test_override_replaces_materials_without_reading_them(model, caplog):
    model.file.extensionsUsed = ["KHR_materials_sheen"]
    load_material(
        model, emissiveTexture=TextureInfo(index=model.texture(model.add("images", gltf.Image(uri="a.png"))))
    )
    caplog.clear()
    clay = Material.diffuse((0.5, 0.5, 0.5))
    assert [o.material for o in Model(model.folder / "model.gltf").objects(np.eye(4), clay)] == [clay]
    assert not caplog.messages
