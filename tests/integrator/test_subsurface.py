"""Subsurface scattering and diffuse transmission."""

from dataclasses import replace

import numpy as np
import pytest

from core import SceneError
from core.scene import CUBE, SPHERE, DirectionalLight, Environment, Material, Medium, SceneObject
from tests.integrator.volumes import NARROW_VIEW, WHITE, mean_radiance, slab
from tests.stage import FRONT_VIEW, QUAD, placement, soup

pytestmark = pytest.mark.usefixtures("device")

DARK = Environment()
BACKLIGHT = SceneObject(QUAD, Material.emitter(WHITE), placement((0, 0, -0.6), 200.0))
COLOR = (0.2, 0.6, 0.9)


@pytest.mark.parametrize("nee", [True, False])
@pytest.mark.parametrize("shape", [CUBE, SPHERE], ids=["cube", "sphere"])
@pytest.mark.parametrize("radius", [(0.0, 0.0, 0.0), (0.01, 0.1, 1.0), (1e9, 1e9, 1e9)], ids=str)
def test_white_wax_keeps_all_light(radius, shape, nee):
    view = replace(FRONT_VIEW, eye=(1, 1, 2), fov_y=15)
    radiance = mean_radiance(SceneObject(shape, Material.wax(WHITE, radius)), camera=view, nee=nee, spp=48)
    np.testing.assert_allclose(radiance, 1, rtol=0.03)


def test_overlapping_parts_are_one_body():
    wax = Material.wax(COLOR, (0.3, 0.3, 0.3))
    whole = mean_radiance(slab(wax), BACKLIGHT, environment=DARK, spp=512)
    parts = mean_radiance(slab(wax, 0.7, 0.15), slab(wax, 0.6, -0.2), BACKLIGHT, environment=DARK, spp=512)
    np.testing.assert_allclose(parts, whole, rtol=0.03)


def test_a_backlit_slab_matches_the_equivalent_medium():
    """The albedos are those of Kulla and Conty's (2017) fit, which inverts the same formula."""
    color, radius = np.array([0.5, 0.8, 1.0]), np.array([0.5, 0.25, 0.1])
    albedo = 1 - (4.09712 + 4.20863 * color - np.sqrt(9.59217 + 41.6808 * color + 17.7126 * color**2)) ** 2
    medium = Medium(sigma_s=tuple(albedo / radius), sigma_a=tuple((1 - albedo) / radius))
    wax, fog = (
        mean_radiance(slab(material), BACKLIGHT, environment=DARK, spp=512)
        for material in (Material.wax(tuple(color), tuple(radius)), Material.volume(medium))
    )
    np.testing.assert_allclose(wax, fog, rtol=0.03)


@pytest.mark.parametrize("overlap", [0.0, 0.01])
@pytest.mark.parametrize("kind", ["fog in front", "fog behind", "water in front"])
def test_a_walk_may_lead_into_or_out_of_fog_and_water(kind, overlap):
    material, side = Material.volume(Medium(sigma_a=WHITE)), -1 if "behind" in kind else 1
    if "water" in kind:
        material = replace(Material.glass(WHITE, 1.0), attenuation_color=COLOR, attenuation_distance=1.0)
    wax = slab(Material.wax(WHITE, WHITE), 0.2)
    apart, joined = (
        mean_radiance(
            wax, slab(material, 0.3 + reach, side * (0.25 - reach / 2)), BACKLIGHT, environment=DARK
        )
        for reach in (-1e-3, overlap)
    )
    np.testing.assert_allclose(joined, apart, rtol=0.02)


def test_no_light_comes_through_a_floor_that_wax_rests_on():
    floor = SceneObject(QUAD, Material.diffuse((0, 0, 0)), placement((0, 0, -0.5), 500.0))
    assert not mean_radiance(
        slab(Material.wax(WHITE, WHITE)), floor, BACKLIGHT, environment=DARK, spp=8
    ).any()


def test_a_thick_body_has_its_colour():
    """Over a ball's disc, each angle counts as it does for diffuse light."""
    ball = SceneObject(SPHERE, Material.wax(COLOR, (1e-3, 2e-3, 5e-4)))
    view, disc = replace(NARROW_VIEW, view_height=1.0), np.pi / 4
    np.testing.assert_allclose(
        (mean_radiance(ball, camera=view, spp=256) - 1 + disc) / disc, COLOR, atol=0.012
    )


def test_a_body_keeps_its_colour_a_kilometre_from_the_origin():
    def seen_at(z):
        ball = SceneObject(SPHERE, Material.wax(COLOR, (0.01, 0.01, 0.01)), placement((0, 0, z)))
        return mean_radiance(ball, camera=replace(NARROW_VIEW, eye=(0, 0, z + 3), look_at=(0, 0, z)), spp=256)

    np.testing.assert_allclose(seen_at(-1000), seen_at(0), atol=0.015)


def test_a_walk_takes_no_depth():
    ball = SceneObject(SPHERE, Material.wax(WHITE, (0.1, 0.1, 0.1)))
    assert not mean_radiance(ball, depth=1, spp=4).any()
    np.testing.assert_allclose(mean_radiance(ball, depth=2), 1, rtol=0.02)


def test_a_glowing_body_glows_once_and_a_glossy_one_creates_no_light():
    glowing = replace(Material.wax(WHITE, (0.1, 0.1, 0.1)), emission=(1, 2, 3), double_sided=True)
    np.testing.assert_allclose(
        mean_radiance(SceneObject(SPHERE, glowing), environment=DARK, spp=4), (1, 2, 3)
    )
    glossy = Material(base_color=WHITE, roughness=0.3, subsurface=0.7, diffuse_transmission=0.2)
    radiance = mean_radiance(SceneObject(SPHERE, glossy), camera=replace(FRONT_VIEW, fov_y=15))
    assert 0.97 < radiance.min() <= radiance.max() < 1.01


def test_an_open_sheet_of_wax_ends_its_walks():
    radiance = mean_radiance(SceneObject(QUAD, Material.wax(WHITE, (0.01, 0.01, 0.01))), spp=16)
    np.testing.assert_allclose(radiance, 1, rtol=0.03)


def test_walks_among_many_primitives_need_a_tree():
    dust = soup(np.random.default_rng(0).random((9000, 3, 3)), Material.wax(WHITE, WHITE))
    with pytest.raises(SceneError, match="subsurface scattering and 9,003 primitives; with --bvh none"):
        mean_radiance(dust, bvh="none")


@pytest.mark.parametrize("side", [1, -1])
def test_a_leaf_shares_sunlight_between_its_sides(side):
    leaf = replace(
        Material.diffuse((0.5, 0.4, 0.3)), diffuse_transmission=0.25, diffuse_transmission_color=COLOR
    )
    sun = DirectionalLight(direction=(0.6, 0, -0.8 * side), irradiance=(5, 5, 5))
    albedo = 0.75 * np.array(leaf.base_color) if side == 1 else 0.25 * np.array(COLOR)
    radiance = mean_radiance(SceneObject(QUAD, leaf), lights=(sun,), environment=DARK, spp=4)
    np.testing.assert_allclose(radiance, albedo * 4 / np.pi, rtol=1e-3)


@pytest.mark.parametrize("nee", [True, False])
def test_a_leaf_passes_on_a_lamp_behind_it(nee):
    leaf = Material(
        base_color=WHITE, specular=0.0, diffuse_transmission=0.5, diffuse_transmission_color=COLOR
    )
    lamp = SceneObject(SPHERE, Material.emitter((8, 8, 8)), placement((0, 0, -1)))
    radiance = mean_radiance(SceneObject(QUAD, leaf), lamp, environment=DARK, nee=nee, spp=256)
    np.testing.assert_allclose(radiance, 0.5 * np.array(COLOR) * 8 * 0.5**2, rtol=0.01)
