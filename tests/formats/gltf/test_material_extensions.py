import math

import numpy as np
import pygltflib as gltf
import pytest

from core.errors import SceneError
from core.scene import CUBE, Material

PLAIN = {"name": "material 0", "base_color": (1, 1, 1), "metallic": 1}
GLASS = {"KHR_materials_transmission": {"transmissionFactor": 1}}
BLENDER = "Khronos glTF Blender I/O v4.2.70"


def load_material(model, **extensions):
    model.material(extensions={f"KHR_materials_{name}": value for name, value in extensions.items()})
    return model.load(back_faces="show").objects[-1].material


@pytest.mark.parametrize(
    ("extension", "given", "expected"),
    [
        ("transmission", {"transmissionFactor": 0.5}, {"transmission": 0.5, "thin_walled": True}),
        (
            "volume",
            {"thicknessFactor": 1, "attenuationColor": [0.1, 0.2, 0.3], "attenuationDistance": 2},
            {"attenuation_color": (0.1, 0.2, 0.3), "attenuation_distance": 2},
        ),
        ("volume", {"attenuationDistance": 3.4e38}, {"attenuation_distance": math.inf}),
        (
            "clearcoat",
            {"clearcoatFactor": 0.7, "clearcoatRoughnessFactor": 0.2},
            {"clearcoat": 0.7, "clearcoat_roughness": 0.2},
        ),
        (
            "sheen",
            {"sheenColorFactor": [1, 0.5, 0], "sheenRoughnessFactor": 0.3},
            {"sheen_color": (1, 0.5, 0), "sheen_roughness": 0.3},
        ),
        (
            "anisotropy",
            {"anisotropyStrength": 0.6, "anisotropyRotation": math.pi / 2},
            {"anisotropy": 0.6, "anisotropy_rotation": 90},
        ),
        (
            "iridescence",
            {"iridescenceFactor": 1, "iridescenceIor": 1.8, "iridescenceThicknessMinimum": 50},
            {"iridescence": 1, "iridescence_ior": 1.8, "iridescence_thickness": (50, 400)},
        ),
        ("iridescence", {"iridescenceThicknessMaximum": 700}, {"iridescence_thickness": (100, 700)}),
        ("dispersion", {"dispersion": 2.04}, {"dispersion": 2.04}),
        (
            "diffuse_transmission",
            {"diffuseTransmissionFactor": 0.25, "diffuseTransmissionColorFactor": [1, 0.9, 0.85]},
            {"diffuse_transmission": 0.25, "diffuse_transmission_color": (1, 0.9, 0.85)},
        ),
        *[(name, {}, {}) for name in ("dispersion", "diffuse_transmission")],
        ("unlit", {}, {"unlit": True, "metallic": 0}),
        *[(name, {}, {}) for name in ("transmission", "volume", "clearcoat", "sheen", "specular", "ior")],
    ],
)
def test_factors_and_their_defaults(model, extension, given, expected):
    assert load_material(model, **{extension: given}) == Material(**PLAIN | expected)


@pytest.mark.parametrize(
    ("extension", "key", "slot"),
    [
        ("specular", "specularTexture", "specular_texture"),
        ("specular", "specularColorTexture", "specular_color_texture"),
        ("transmission", "transmissionTexture", "transmission_texture"),
        ("diffuse_transmission", "diffuseTransmissionTexture", "diffuse_transmission_texture"),
        ("diffuse_transmission", "diffuseTransmissionColorTexture", "diffuse_transmission_color_texture"),
        ("clearcoat", "clearcoatTexture", "clearcoat_texture"),
        ("clearcoat", "clearcoatRoughnessTexture", "clearcoat_roughness_texture"),
        ("clearcoat", "clearcoatNormalTexture", "clearcoat_normal_texture"),
        ("sheen", "sheenColorTexture", "sheen_color_texture"),
        ("sheen", "sheenRoughnessTexture", "sheen_roughness_texture"),
        ("anisotropy", "anisotropyTexture", "anisotropy_texture"),
        ("iridescence", "iridescenceTexture", "iridescence_texture"),
        ("iridescence", "iridescenceThicknessTexture", "iridescence_thickness_texture"),
        ("pbrSpecularGlossiness", "diffuseTexture", "base_color_texture"),
    ],
)
def test_each_texture_reaches_its_slot_with_its_transform(model, extension, key, slot):
    info = {
        "index": model.flat_texture(1, 2, 3, 4),
        "extensions": {"KHR_texture_transform": {"offset": [5, 6]}},
    }
    [(found, texture)] = load_material(model, **{extension: {key: info}}).textures.items()
    assert (found, texture.pixels.tolist()) == (slot, [[[1, 2, 3, 4]]])
    assert texture.uv_transform == ((1, 0, 5), (0, 1, 6))


def test_file_may_require_dispersion_and_diffuse_transmission(model, caplog):
    model.file.extensionsRequired = ["KHR_materials_dispersion", "KHR_materials_diffuse_transmission"]
    assert load_material(model, dispersion={"dispersion": 1}).dispersion == 1
    assert "WARNING" not in caplog.text


def test_dispersion_and_diffuse_transmission_are_clamped_with_a_warning(model, caplog):
    material = load_material(
        model, dispersion={"dispersion": 50}, diffuse_transmission={"diffuseTransmissionFactor": 2}
    )
    assert (material.dispersion, material.diffuse_transmission) == (20, 1)
    assert "dispersion is outside 0 to 20" in caplog.text
    assert "diffuse transmission is outside 0 to 1" in caplog.text


@pytest.mark.parametrize(("choice", "warnings"), [(None, 1), ("solid", 0), ("thin", 0)])
def test_dispersion_in_glass_that_the_file_makes_thin_warns(model, caplog, choice, warnings):
    model.material(extensions=GLASS | {"KHR_materials_dispersion": {"dispersion": 1}})
    model.load(glass=choice)
    assert caplog.text.count("dispersion has no effect on thin glass") == warnings


def test_clearcoat_has_its_own_normal_scale(model):
    info = {"index": model.flat_texture(128, 128, 255), "scale": 0.25}
    material = load_material(model, clearcoat={"clearcoatNormalTexture": info})
    assert (material.clearcoat_normal_scale, material.normal_scale) == (0.25, 1)


def test_specular_glossiness_keeps_its_reflectance_at_normal_incidence(model):
    given = {
        "diffuseFactor": [0.1, 0.2, 0.3, 0.4],
        "specularFactor": [0.9, 0.5, 0.04],
        "glossinessFactor": 0.75,
    }
    material = load_material(model, pbrSpecularGlossiness=given)
    f0 = ((material.ior - 1) / (material.ior + 1)) ** 2 * np.array(material.specular_color)
    np.testing.assert_allclose(f0, (0.9, 0.5, 0.04), rtol=1e-3)
    assert (material.base_color, material.opacity) == ((0.1, 0.2, 0.3), 0.4)
    assert (material.metallic, material.specular, material.roughness) == (0, 1, 0.25)


@pytest.mark.parametrize("alpha", [0, 102, 255])
def test_glossiness_in_alpha_becomes_roughness_in_green(model, alpha):
    given = {
        "glossinessFactor": 0.5,
        "specularGlossinessTexture": {"index": model.flat_texture(9, 8, 7, alpha)},
    }
    material = load_material(model, pbrSpecularGlossiness=given)
    baked = material.metallic_roughness_texture
    roughness = material.roughness * (baked.pixels[0, 0, 1] / 255 if baked else 1)
    assert roughness == pytest.approx(1 - 0.5 * alpha / 255, abs=0.002)
    assert material.specular_color_texture.pixels[0, 0, :3].tolist() == [9, 8, 7]


def cube_part(model, faces, material):
    return model.primitive(POSITION=CUBE.positions[CUBE.triangles[faces].ravel()], material=material)


@pytest.mark.parametrize(
    ("generator", "thickness", "choice", "closed_is_solid", "open_is_solid"),
    [
        ("other", None, None, False, False),
        ("other", 0.1, None, True, True),
        ("other", 0, None, False, False),
        ("other", None, "solid", True, True),
        ("other", 0.1, "thin", False, False),
        (BLENDER, None, None, True, False),
        (BLENDER, 0, None, False, False),
        (BLENDER, None, "thin", False, False),
    ],
)
def test_glass_is_solid_or_thin(model, generator, thickness, choice, closed_is_solid, open_is_solid):
    model.file.asset.generator = generator
    volume = {} if thickness is None else {"KHR_materials_volume": {"thicknessFactor": thickness}}
    glass = model.add("materials", gltf.Material(extensions=GLASS | volume))
    for faces in (slice(12), slice(10)):
        model.node(mesh=model.add("meshes", gltf.Mesh(primitives=[cube_part(model, faces, glass)])))
    found = [placed.material.is_solid_glass for placed in model.load(glass=choice).objects]
    assert found == [closed_is_solid, open_is_solid]


def test_blenders_glass_is_solid_where_a_label_closes_it(model):
    model.file.asset.generator = BLENDER
    glass = model.add("materials", gltf.Material(extensions=GLASS))
    parts = [cube_part(model, slice(10), glass), cube_part(model, slice(10, 12), None)]
    model.node(mesh=model.add("meshes", gltf.Mesh(primitives=parts)))
    assert model.load().objects[0].material.is_solid_glass


def test_unknown_kind_of_glass_is_refused(model):
    with pytest.raises(SceneError, match="solid or thin"):
        model.load(glass="frosted")


@pytest.fixture
def shoe(model):
    model.file.extensions = {"KHR_materials_variants": {"variants": [{"name": "Beach"}, {"name": "Street"}]}}
    model.material(name="leather")
    mappings = [{"material": model.add("materials", gltf.Material(name="canvas")), "variants": [0]}]
    model.file.meshes[0].primitives[0].extensions = {"KHR_materials_variants": {"mappings": mappings}}
    return model


@pytest.mark.parametrize(("variant", "name"), [(None, "leather"), ("Beach", "canvas"), ("Street", "leather")])
def test_variant_changes_the_materials_that_it_maps(shoe, variant, name):
    assert shoe.load(variant=variant).objects[0].material.name == name


def test_unknown_variant_is_refused_with_the_valid_ones(shoe):
    with pytest.raises(SceneError, match=r"model\.gltf: unknown variant 'Snow'.*'Beach', 'Street'"):
        shoe.load(variant="Snow")
