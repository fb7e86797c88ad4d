import numpy as np
import pygltflib as gltf
import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from pygltflib import PbrMetallicRoughness, TextureInfo

from core.formats.gltf import GltfImporter
from core.formats.import_options import ImportOptions
from core.scene import Material, Wrap

PIXELS = np.arange(24, dtype=np.uint8).reshape(2, 3, 4) * 10


def load_material(model, **keys):
    model.material(**keys)
    return model.load().objects[-1].material


def test_defaults_are_a_rough_white_metal(model):
    model.node(mesh=model.mesh())
    model.material()
    for placed in model.load(back_faces="show").objects:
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
    assert "roughness is outside 0 to 1" in caplog.text


def test_harmless_values_that_exporters_write_are_read_as_they_were_meant(model):
    material = load_material(
        model,
        pbrMetallicRoughness=PbrMetallicRoughness(baseColorFactor=[1, -1e-5, 0, 1]),
        extensions={
            "KHR_materials_iridescence": {"iridescenceIor": 0},
            "KHR_materials_transmission": {"transmissionFactor": 1},
            "KHR_materials_volume": {"thicknessFactor": -1},
        },
    )
    assert (material.base_color, material.iridescence_ior, material.thin_walled) == ((1, 0, 0), 1, True)


def test_png_with_megabytes_of_metadata_is_read(model):
    metadata = PngInfo()
    metadata.add_text("XML:com.adobe.xmp", "history " * 500_000, zip=True)
    texture = TextureInfo(index=model.texture(model.image(PIXELS, pnginfo=metadata)))
    material = load_material(model, pbrMetallicRoughness=PbrMetallicRoughness(baseColorTexture=texture))
    np.testing.assert_array_equal(material.base_color_texture.pixels, PIXELS)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"alphaMode": "BLEND"}, ("blend", 0.25, 0.5)),
        ({"alphaMode": "MASK"}, ("mask", 0.25, 0.5)),
        ({"alphaMode": "MASK", "alphaCutoff": 0.0}, ("mask", 0.25, 0)),
    ],
)
def test_alpha(model, keys, expected):
    pbr = PbrMetallicRoughness(baseColorFactor=[1, 1, 1, 0.25])
    material = load_material(model, pbrMetallicRoughness=pbr, **keys)
    assert (material.alpha_mode, material.opacity, material.alpha_cutoff) == expected


def transformed(texture, **transform):
    return TextureInfo(index=texture, extensions={"KHR_texture_transform": transform})


def test_transform_of_the_specifications_example_shows_the_lower_left_quarter_turned(model):
    info = transformed(
        model.texture(model.image(PIXELS)), offset=[0, 1], rotation=np.pi / 2, scale=[0.5, 0.5]
    )
    rows = load_material(model, emissiveTexture=info).emission_texture.uv_transform
    corners = np.array([(0, 0, 1), (1, 0, 1), (0, 1, 1)]) @ np.transpose(rows)
    np.testing.assert_allclose(corners, [(0, 1), (0, 0.5), (0.5, 1)], atol=1e-12)


def test_transform_scales_before_it_turns(model):
    info = transformed(model.texture(model.image(PIXELS)), rotation=np.pi / 2, scale=[2, 3])
    rows = load_material(model, emissiveTexture=info).emission_texture.uv_transform
    np.testing.assert_allclose(np.dot(rows, (1, 1, 1)), (3, -2))


@pytest.mark.parametrize(("base", "glow"), [(0, 0), (0, 1), (1, 0), (1, 1), (3, 2), (0, 3), (-1, 1)])
def test_each_texture_finds_its_own_set_of_uvs(model, base, glow):
    texture = model.texture(model.image(PIXELS))
    material = gltf.Material(
        pbrMetallicRoughness=PbrMetallicRoughness(baseColorTexture=TextureInfo(index=texture, texCoord=base)),
        emissiveTexture=transformed(texture, texCoord=glow),
    )
    sets = {f"TEXCOORD_{n}": np.full((3, 2), n, np.float32) for n in range(4)}
    model.node(mesh=model.mesh(material=model.add("materials", material), **sets))
    [placed] = model.load().objects
    uvs = placed.shape.uvs, placed.shape.second_uvs
    found = [uvs[texture.uv_set][0, 0] for texture in placed.material.textures.values()]
    assert found == [max(base, 0), glow]
    assert (placed.shape.second_uvs is None) == (base == glow)


def test_third_set_of_uvs_gets_a_warning(model, caplog):
    texture = model.texture(model.image(PIXELS))
    material = load_material(
        model,
        pbrMetallicRoughness=PbrMetallicRoughness(baseColorTexture=TextureInfo(index=texture)),
        normalTexture=gltf.NormalMaterialTexture(index=texture, texCoord=1),
        emissiveTexture=TextureInfo(index=texture, texCoord=2),
    )
    assert [texture.uv_set for texture in material.textures.values()] == [0, 1, 0]
    assert "more than two UV sets" in caplog.text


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
    ("uri", "cause"),
    [
        ("gone.png", "gone.png: no such file"),
        ("model.bin", "its format is unknown"),
        ("https://example.invalid/a.png", "never fetched"),
        ("data:image/png,%89PNG", "not a readable image"),
        ("data:image/ktx2,%ABKTX%2020", "not a readable image"),
    ],
)
def test_unreadable_image_is_magenta_as_a_colour_and_left_out_as_data(model, caplog, uri, cause):
    texture = model.texture(model.add("images", gltf.Image(uri=uri)))
    material = load_material(
        model,
        pbrMetallicRoughness=PbrMetallicRoughness(baseColorTexture=TextureInfo(index=texture)),
        normalTexture=gltf.NormalMaterialTexture(index=texture),
    )
    assert material.base_color_texture.pixels.tolist() == [[[255, 0, 255, 255]]]
    assert material.normal_texture is None
    assert caplog.text.count(cause) == 1


def test_webp_is_preferred_to_its_fallback(model):
    texture = model.flat_texture(1, 2, 3)
    webp = model.image(PIXELS, "WEBP", lossless=True, exact=True)
    model.file.textures[texture].extensions = {"EXT_texture_webp": {"source": webp}}
    material = load_material(model, emissiveTexture=TextureInfo(index=texture))
    np.testing.assert_array_equal(material.emission_texture.pixels, PIXELS)


def test_override_replaces_materials_without_reading_them(model, caplog):
    load_material(
        model, emissiveTexture=TextureInfo(index=model.texture(model.add("images", gltf.Image(uri="a.png"))))
    )
    caplog.clear()
    clay = Material.diffuse((0.5, 0.5, 0.5))
    objects = GltfImporter(model.folder / "model.gltf").objects(np.eye(4), clay, ImportOptions())
    assert [o.material for o in objects] == [clay]
    assert not caplog.messages
