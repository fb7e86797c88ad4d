"""Scenes whose radiance follows from arithmetic."""

from dataclasses import replace

import numpy as np
import pytest

from core.scene import CUBE, SPHERE, Camera, Environment, Material, Mesh, SceneObject
from tests.stage import GREY, QUAD, placement, render, scene_of, unit

pytestmark = pytest.mark.usefixtures("device")

WHITE = (1.0, 1.0, 1.0)
GLOWING_GREY = replace(GREY, emission=(0.5, 0.5, 0.5), double_sided=True)
INSIDE = Camera(eye=(0.1, 0.2, 0), look_at=(1, 0, 1), fov_y=100)
CLOSE_UP = Camera(eye=(0, 0, 3), look_at=(0, 0, 0), fov_y=13)  # A unit sphere fills it.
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


@pytest.mark.parametrize(("roughness", "least"), [(0.1, 0.99), (0.4, 0.9), (1.0, 0.3)])
@pytest.mark.parametrize("kind", ["metal", "glass"])
def test_rough_surfaces_gain_no_energy_and_agree_with_and_without_nee(kind, roughness, least):
    material = getattr(Material, kind)(WHITE, roughness=roughness)
    scene = scene_of(SceneObject(SPHERE, material), camera=CLOSE_UP, environment=Environment(WHITE))
    on, off = (
        render(scene, resolution=(32, 32), spp=128, depth=32, nee=nee).mean(dtype=float)
        for nee in (True, False)
    )
    assert least < on < 1.003
    assert on == pytest.approx(off, rel=0.01)


def test_fully_rough_metal_seen_head_on_keeps_one_minus_log_two():
    """For alpha 1, D is 1/π and G2 is 2c/(1 + c), which leaves the integral of c/(1 + c) from 0 to 1."""
    camera = replace(CLOSE_UP, fov_y=0.1)
    scene = scene_of(
        SceneObject(QUAD, Material.metal(WHITE, 1.0)), camera=camera, environment=Environment(WHITE)
    )
    assert render(scene, resolution=(32, 32), spp=128).mean(dtype=float) == pytest.approx(
        1 - np.log(2), rel=0.005
    )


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
