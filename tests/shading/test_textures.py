from dataclasses import replace

import numpy as np
import pytest

from core.device import Array, kernel
from core.device.language import vec2, vec3
from core.scene import SPHERE, Camera, Environment, EnvironmentMap, Material, SceneObject, Texture, Wrap
from core.scene.features import SceneFeatures
from core.shading.material import Materials
from core.upload.materials import upload_materials
from tests.stage import QUAD, placement, relative_difference, render, scene_of, unit

pytestmark = pytest.mark.usefixtures("device")

WHITE = (1.0, 1.0, 1.0)
PIXELS = np.array([[(255, 0, 0, 255), (0, 128, 0, 255)], [(0, 0, 10, 255), (188, 188, 188, 255)]], np.uint8)
# By the sRGB standard: 128 is 0.21586, 188 is 0.50289, and 10 is on the linear toe.
LINEAR = np.array([[(1, 0, 0), (0, 0.21586, 0)], [(0, 0, 10 / 255 / 12.92), (0.50289,) * 3]])
FILLS_THE_VIEW = Camera(eye=(0, 0, 1), look_at=(0, 0, 0), fov_y=90)
NARROW_VIEW = replace(FILLS_THE_VIEW, fov_y=0.1)


@kernel
def _look_up(colors: Array[vec3], materials: Materials, uv: vec2) -> None:
    colors[0] = materials.textures[0].at(uv).xyz


def look_up(uv, slot="base_color_texture", **sampler):
    colors = Array[vec3].empty(1)
    _look_up(
        colors,
        upload_materials([Material(**{slot: Texture(PIXELS, **sampler)})], SceneFeatures(textured=True)),
        vec2(*uv),
    )
    return colors.to_numpy()[0]


def solid(*rgb):
    return Texture(np.array([[(*rgb, 255)]], np.uint8))


def test_srgb_is_decoded_before_it_is_filtered():
    np.testing.assert_allclose(look_up((0.5, 0.5)), LINEAR.mean(axis=(0, 1)), atol=1e-5)
    np.testing.assert_allclose(look_up((0.375, 0.25)), 0.75 * LINEAR[0, 0] + 0.25 * LINEAR[0, 1], atol=1e-5)


def test_data_textures_are_linear():
    np.testing.assert_allclose(look_up((0.75, 0.25), "normal_texture"), (0, 128 / 255, 0), atol=1e-6)


@pytest.mark.parametrize(
    ("wrap", "u", "share_of_right"),
    [
        (Wrap.REPEAT, 0.0, 0.5),
        (Wrap.REPEAT, 1.125, 0.25),
        (Wrap.REPEAT, -7.25, 1.0),
        (Wrap.CLAMP, -3.0, 0.0),
        (Wrap.CLAMP, 1e9, 1.0),
        (Wrap.MIRROR, 1.0, 1.0),
        (Wrap.MIRROR, 1.625, 0.25),
        (Wrap.MIRROR, -0.25, 0.0),
    ],
)
def test_wrapping(wrap, u, share_of_right):
    shares = [1 - share_of_right, share_of_right]
    np.testing.assert_allclose(look_up((u, 0.25), wrap_u=wrap), shares @ LINEAR[0], atol=1e-5)
    np.testing.assert_allclose(look_up((0.25, u), wrap_v=wrap), shares @ LINEAR[:, 0], atol=1e-5)


def test_nearest_does_not_blend():
    np.testing.assert_allclose(look_up((0.51, 0.49), nearest=True), LINEAR[0, 1], atol=1e-5)


def test_an_emissive_texture_appears_upright():
    lamp = Material(emission=(2.0, 2.0, 2.0), emission_texture=Texture(PIXELS))
    image = render(
        scene_of(SceneObject(QUAD, lamp), camera=FILLS_THE_VIEW), resolution=(2, 2), spp=1, antialias=False
    )
    np.testing.assert_allclose(image, 2 * LINEAR, atol=1e-4)


def test_a_base_colour_texture_is_the_albedo_under_a_white_sky():
    paint = Material(base_color=(0.5, 1.0, 1.0), specular=0.0, base_color_texture=Texture(PIXELS))
    scene = scene_of(SceneObject(QUAD, paint), camera=FILLS_THE_VIEW, environment=Environment(WHITE))
    image = render(scene, resolution=(2, 2), spp=1, antialias=False, nee=False)
    np.testing.assert_allclose(image, LINEAR * (0.5, 1, 1), atol=1e-4)


def test_roughness_is_green_and_metalness_is_blue():
    textured = Material(metallic=0.5, roughness=0.8, metallic_roughness_texture=solid(0, 102, 204))
    sky = Environment(EnvironmentMap(np.random.default_rng(0).random((4, 8, 3))))
    first, second = (
        render(scene_of(SceneObject(SPHERE, material), environment=sky), resolution=(16, 16), spp=4)
        for material in (textured, Material(metallic=0.4, roughness=0.32))
    )
    np.testing.assert_allclose(first, second, rtol=1e-3)


@pytest.mark.parametrize(("flip", "normal_scale"), [((1, 1, 1), 1.0), ((-1, 1, 1), 1.0), ((1, -1, 1), 0.5)])
def test_a_normal_map_tilts_a_mirror_right_and_up_in_the_texture(flip, normal_scale):
    """The environment's colour is the direction itself, so the image tells where the mirror looks."""
    polar, azimuth = np.pi * (np.indices((128, 256)) + 0.5) / 128 - [[[0]], [[np.pi]]]
    directions = np.dstack([np.sin(polar) * np.cos(azimuth), np.cos(polar), np.sin(polar) * np.sin(azimuth)])
    mirror = replace(Material.metal(WHITE), normal_texture=solid(170, 150, 240), normal_scale=normal_scale)
    scene = scene_of(
        SceneObject(QUAD, mirror, placement(scale=np.array(flip))),
        camera=NARROW_VIEW,
        environment=Environment(EnvironmentMap(directions + 1)),
    )
    normal = (np.array([170, 150, 240]) / 127.5 - 1) * (normal_scale, normal_scale, 1) * flip
    reflected = 2 * normal[2] * normal / (normal @ normal) - (0, 0, 1)
    np.testing.assert_allclose(render(scene, resolution=(1, 1), spp=1)[0, 0] - 1, reflected, atol=3e-3)


def test_a_texture_uses_its_own_uv_set_and_transform():
    """The second set runs the other way in u, and the transform swaps u and v."""
    mesh = replace(QUAD, second_uvs=np.array([(1, 1), (0, 1), (0, 0), (1, 0)]))
    texture = Texture(PIXELS, uv_set=1, uv_transform=((0, 1, 0), (1, 0, 3)))
    unlit = Material(base_color=(0.5, 0.5, 0.5), base_color_texture=texture, unlit=True)
    image = render(
        scene_of(SceneObject(mesh, unlit), camera=FILLS_THE_VIEW), resolution=(2, 2), spp=1, antialias=False
    )
    np.testing.assert_allclose(image, 0.5 * LINEAR.transpose(1, 0, 2)[:, ::-1], atol=1e-4)


EVERYTHING = Material(
    metallic=0.3,
    roughness=0.4,
    transmission=0.5,
    thin_walled=True,
    clearcoat=0.5,
    clearcoat_roughness=0.5,
    sheen_color=(0.5, 0.5, 0.5),
    sheen_roughness=0.5,
    anisotropy=0.5,
    anisotropy_rotation=20.0,
    iridescence=0.5,
)
SRGB = ((np.array([51, 153, 204]) / 255 + 0.055) / 1.055) ** 2.4


@pytest.mark.parametrize(
    ("slot", "same_as"),
    [
        ("specular", {"specular": 0.4}),
        ("specular_color", {"specular_color": tuple(SRGB)}),
        ("transmission", {"transmission": 0.1}),
        ("clearcoat", {"clearcoat": 0.1}),
        ("clearcoat_roughness", {"clearcoat_roughness": 0.3}),
        ("sheen_color", {"sheen_color": tuple(SRGB / 2)}),
        ("sheen_roughness", {"sheen_roughness": 0.2}),
        ("anisotropy", {"anisotropy": 0.4, "anisotropy_rotation": 20 + np.degrees(np.arctan2(0.2, -0.6))}),
        ("iridescence", {"iridescence": 0.1}),
        ("iridescence_thickness", {"iridescence_thickness": (0.0, 280.0)}),
    ],
)
def test_each_texture_multiplies_its_value_by_its_own_channel(slot, same_as):
    texture = Texture(np.array([[(51, 153, 204, 102)]], np.uint8))
    sky = Environment(EnvironmentMap(np.random.default_rng(0).random((4, 8, 3)) ** 4))
    textured, constant, untouched = (
        render(
            scene_of(SceneObject(SPHERE, replace(EVERYTHING, **changes)), environment=sky),
            resolution=(16, 16),
            spp=4,
        )
        for changes in ({f"{slot}_texture": texture}, same_as, {})
    )
    assert relative_difference(textured, constant) < 0.05 * relative_difference(textured, untouched)


def test_anisotropy_stretches_a_highlight_along_its_turned_tangent():
    lamp = SceneObject(SPHERE, Material.emitter(WHITE), placement((0, 0, 3)))
    brushed = Material(metallic=1.0, roughness=0.2, anisotropy=0.8, anisotropy_rotation=45.0)
    image = render(
        scene_of(SceneObject(QUAD, brushed), lamp, camera=FILLS_THE_VIEW), resolution=(5, 5), spp=64
    )
    assert min(image[0, 4, 0], image[4, 0, 0]) > 20 * max(image[0, 0, 0], image[4, 4, 0])


def test_a_clearcoat_has_a_normal_map_of_its_own():
    normal = unit(np.array([170, 128, 240]) / 127.5 - 1)
    lamp = SceneObject(SPHERE, Material.emitter(WHITE), placement(5 * (2 * normal[2] * normal - (0, 0, 1))))
    soot = Material(base_color=(0.0, 0.0, 0.0), specular=0.0, clearcoat=1.0)
    for slot, expected in (("clearcoat_normal_texture", 0.04), ("normal_texture", 0.0)):
        scene = scene_of(
            SceneObject(QUAD, replace(soot, **{slot: solid(170, 128, 240)})), lamp, camera=NARROW_VIEW
        )
        assert render(scene, resolution=(1, 1), spp=1)[0, 0, 0] == pytest.approx(expected, abs=1e-4)
