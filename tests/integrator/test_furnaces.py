"""Scenes whose radiance follows from arithmetic."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from core.scene import CUBE, SPHERE, Camera, Environment, Material, Mesh, SceneObject
from tests.stage import GREY, QUAD, placement, render, scene_of, unit

pytestmark = pytest.mark.usefixtures("device")

WHITE = (1.0, 1.0, 1.0)
GLOWING_GREY = replace(GREY, emission=(0.5, 0.5, 0.5), double_sided=True)
INSIDE = Camera(eye=(0.1, 0.2, 0), look_at=(1, 0, 1), fov_y=100)
CLOSE_UP = Camera(eye=(0, 0, 3), look_at=(0, 0, 0), fov_y=13)  # A unit sphere fills it.
WHOLE_BALL = Camera(eye=(0, 0, 3), look_at=(0, 0, 0), view_height=1.0)
SKEWED = placement(linear=[[2, 0.5, 0], [0, 1, 0], [0, 0.3, -1.5]])


@pytest.mark.parametrize("shape", [SPHERE, CUBE], ids=["sphere", "cube"])
@pytest.mark.parametrize("nee", [True, False])
@pytest.mark.parametrize("depth", [1, 2, 3, 24])
def test_inside_a_glowing_grey_room_each_segment_adds_half_of_the_last(shape, nee, depth):
    scene = scene_of(SceneObject(shape, GLOWING_GREY, SKEWED), camera=INSIDE)
    image = render(scene, resolution=(32, 32), spp=64, depth=depth, nee=nee)
    assert image.mean(dtype=float) == pytest.approx(1 - 0.5**depth, rel=0.004)


@pytest.mark.parametrize(
    "material",
    [Material.diffuse(WHITE), Material.metal(WHITE), Material.glass(WHITE), Material.glass(WHITE, 1.0, 0.5)],
    ids=["lambert", "mirror", "glass", "rough glass of index 1"],
)
@pytest.mark.parametrize("roulette", [True, False])
def test_objects_that_absorb_nothing_vanish_under_a_white_sky(material, roulette):
    objects = SceneObject(SPHERE, material), SceneObject(CUBE, material, placement((0.9, 0.2, 0), 0.7))
    scene = scene_of(*objects, environment=Environment(WHITE))
    image = render(scene, resolution=(32, 32), spp=128, depth=64, roulette=roulette)
    assert image.mean(dtype=float) == pytest.approx(1, rel=0.003)


@pytest.mark.parametrize("roughness", [0.05, 0.15, 0.3, 0.5, 0.75, 1.0])
@pytest.mark.parametrize(
    "changes",
    [
        {"metallic": 1.0},
        {"transmission": 1.0},
        {"transmission": 1.0, "thin_walled": True},
        {"transmission": 1.0, "anisotropy": 0.4},
    ],
    ids=["metal", "glass", "thin glass", "brushed glass"],
)
def test_white_metal_and_white_glass_keep_their_light_at_every_roughness(changes, roughness):
    material = Material(base_color=WHITE, roughness=roughness, **changes)
    scene = scene_of(SceneObject(SPHERE, material), camera=WHOLE_BALL, environment=Environment(WHITE))
    image = render(scene, resolution=(32, 32), spp=512, depth=256, roulette=False)
    assert (
        0.97 <= 1 + (image.mean(dtype=float) - 1) / (np.pi / 4) <= 1.005
    )  # The ball covers π/4 of the view.


@pytest.mark.parametrize(
    ("changes", "least"),
    [
        ({"metallic": 1.0, "roughness": 0.3, "anisotropy": 1.0}, 0.98),
        ({"metallic": 1.0, "roughness": 0.6, "anisotropy": 0.6}, 0.98),
        ({"specular": 0.0, "clearcoat": 1.0, "clearcoat_roughness": 0.5}, 0.995),
        ({"specular": 0.0, "sheen_color": WHITE, "sheen_roughness": 0.3}, 0.995),
        ({"roughness": 0.0}, 0.98),
        ({"roughness": 0.5}, 0.98),
    ],
    ids=["brushed", "slightly brushed", "clearcoat", "sheen", "polished plastic", "plastic"],
)
def test_layers_create_no_light_and_agree_with_and_without_nee(changes, least):
    material = Material(base_color=WHITE, **changes)
    scene = scene_of(SceneObject(SPHERE, material), camera=WHOLE_BALL, environment=Environment(WHITE))
    on, off = (
        render(scene, resolution=(32, 32), spp=128, nee=nee).mean(dtype=float) for nee in (True, False)
    )
    assert least < on < 1.005
    assert on == pytest.approx(off, rel=0.005)


def test_a_sphere_light_gives_the_irradiance_of_its_solid_angle():
    lamp = SceneObject(SPHERE, Material.emitter((100.0, 100.0, 100.0)), placement((3, 0, 4)))
    scene = scene_of(SceneObject(QUAD, GREY), lamp, camera=replace(CLOSE_UP, fov_y=0.1))
    expected = 0.5 * 100 * (0.5 / 5) ** 2 * (4 / 5)
    assert render(scene, resolution=(16, 16), spp=16).mean(dtype=float) == pytest.approx(expected, rel=0.003)


@pytest.mark.parametrize(
    ("mirror", "double_sided", "seen"),
    [((1, 1, 1), False, 1), ((-1, 1, 1), False, 1), ((1, 1, -1), False, 0), ((1, 1, -1), True, 1)],
)
def test_only_the_front_emits_even_when_mirrored(mirror, double_sided, seen):
    lamp = replace(Material.emitter(WHITE), double_sided=double_sided)
    scene = scene_of(SceneObject(QUAD, lamp, placement(scale=np.array(mirror))))
    assert (render(scene, resolution=(2, 2), spp=1) == seen).all()


def test_wild_shading_normals_let_no_light_through_a_closed_box():
    normals = unit(np.random.default_rng(0).normal(size=(8, 3)))
    box = SceneObject(Mesh(CUBE.positions, CUBE.triangles, normals), Material(roughness=0.4))
    assert not render(
        scene_of(box, camera=INSIDE, environment=Environment(WHITE)), resolution=(32, 32), spp=16
    ).any()


def coarse_ball(material):
    points = unit(np.random.default_rng(1).normal(size=(150, 3)))
    faces = ConvexHull(points).simplices
    inward = np.linalg.det(points[faces]) < 0
    faces[inward] = faces[inward, ::-1]
    return SceneObject(Mesh(0.5 * points, faces, points), material)


@pytest.mark.parametrize("material", [Material.diffuse(WHITE), Material.metal(WHITE)])
def test_a_coarse_smooth_shaded_ball_has_no_dark_rim(material):
    scene = scene_of(coarse_ball(material), camera=WHOLE_BALL, environment=Environment(WHITE))
    image = render(scene, resolution=(48, 48), spp=16, depth=64, nee=False, roulette=False)
    assert np.quantile(image, 0.002) > 0.9


def test_a_coarse_smooth_shaded_ball_has_no_facets_in_its_shadow_edge():
    """Lit from +x, the brightness is the shading normal's x right up to the edge, with no black facets."""
    lamp = SceneObject(SPHERE, Material.emitter((4e6, 4e6, 4e6)), placement((1000, 0, 0)))
    scene = scene_of(coarse_ball(Material.diffuse(WHITE)), lamp, camera=replace(WHOLE_BALL, view_height=0.6))
    image = render(scene, resolution=(60, 60), spp=1, depth=2, antialias=False)[..., 0]
    assert (image[:, 32:] > 0).mean() > 0.995


def test_a_sealed_box_on_smooth_shaded_ground_stays_dark():
    ground = SceneObject(replace(CUBE, normals=unit(CUBE.positions)), GREY, placement((0, -2, 0), 4.0))
    box = SceneObject(CUBE, GREY, placement((0.7, 0, 0.5), 0.4))
    camera = Camera(eye=(0.7, 0.1, 0.5), look_at=(0.8, 0, 0.5), fov_y=100)
    assert not render(
        scene_of(ground, box, camera=camera, environment=Environment(WHITE)), resolution=(32, 32), spp=16
    ).any()


@pytest.mark.parametrize("roughness", [0.4, 1.0])
@pytest.mark.parametrize(
    "changes",
    [
        {"specular": 0.0},
        {"specular": 0.5, "ior": 1.7},
        {"specular_color": (0.0, 0.0, 0.0), "ior": 1.7},
        {"specular_color": (12.0, 3.0, 0.5), "specular": 0.8},
    ],
    ids=["none", "half", "only grazing", "coloured"],
)
def test_rough_glass_keeps_its_light_whatever_its_specular(changes, roughness):
    """The specification transmits what the strongest channel does not reflect, so the others lose some."""
    material = Material(base_color=WHITE, transmission=1.0, roughness=roughness, **changes)
    scene = scene_of(SceneObject(SPHERE, material), camera=CLOSE_UP, environment=Environment(WHITE))
    image = render(scene, resolution=(16, 16), spp=256, depth=256, roulette=False)
    assert image.mean(axis=(0, 1), dtype=float).max() == pytest.approx(1, abs=0.015)
