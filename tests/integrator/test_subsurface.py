"""Subsurface scattering and diffuse transmission."""

from dataclasses import replace

import numpy as np
import pytest

from core import SceneError
from core.scene import CUBE, SPHERE, Camera, DirectionalLight, Environment, Material, Medium, SceneObject
from tests.integrator.volumes import FURNACE, NARROW_VIEW, WHITE, mean_radiance, slab, with_all_features
from tests.stage import FRONT_VIEW, QUAD, placement, render, scene_of, soup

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


TILT = placement(linear=np.linalg.qr(np.random.default_rng(3).normal(size=(3, 3)))[0])


def tilted(*objects):
    """The objects and a view down on them, turned as one so that no face is level."""
    camera = Camera(eye=tuple(3 * TILT[:3, 2]), look_at=(0, 0, 0), view_height=0.5)
    return [replace(placed, transform=TILT @ placed.transform) for placed in objects], camera


def block(material, top, bottom, width=2.0):
    scale = np.array([width, width, top - bottom])
    return SceneObject(CUBE, material, placement((0, 0, (top + bottom) / 2), scale))


@pytest.mark.parametrize("is_tilted", [False, True], ids=["level", "tilted"])
@pytest.mark.parametrize("sunk", [0.0, 0.05])
@pytest.mark.parametrize(
    "floor",
    [Material.diffuse(WHITE), Material.metal(WHITE), *(Material.wax(WHITE, (r, r, r)) for r in (0.2, 0.5))],
    ids=["chalk", "mirror", "another wax", "the same wax"],
)
def test_white_wax_on_or_in_a_white_floor_keeps_all_light(floor, sunk, is_tilted):
    objects = [block(Material.wax(WHITE, (0.5, 0.5, 0.5)), 0.2, -sunk), block(floor, 0, -0.5, width=10.0)]
    objects, camera = tilted(*objects) if is_tilted else (objects, NARROW_VIEW)
    np.testing.assert_allclose(mean_radiance(*objects, camera=camera, spp=32, roulette=False), 1, rtol=0.01)


@pytest.mark.parametrize("width", [1e3, 1e4])
def test_no_light_falls_through_a_tilted_floor_whose_rounding_error_dwarfs_that_of_the_wax(width):
    floor = SceneObject(QUAD, Material.diffuse(WHITE), placement(scale=width))
    cellar = SceneObject(QUAD, Material.diffuse((0, 0, 0)), placement((0, 0, -1), width))
    objects, camera = tilted(block(Material.wax(WHITE, (0.5, 0.5, 0.5)), 0.2, 0), floor, cellar)
    np.testing.assert_allclose(mean_radiance(*objects, camera=camera, spp=32), 1, rtol=0.015)


@pytest.mark.parametrize("sunk", [0.0, 0.05])
@pytest.mark.parametrize(
    "floor",
    [Material.diffuse(COLOR), Material.emitter(COLOR), Material.wax(COLOR, (0.02, 0.02, 0.02))],
    ids=["paint", "lamp", "wax"],
)
def test_wax_shows_its_floor_as_it_does_across_a_gap(floor, sunk):
    """At a depth of 2, since what happens below the surface takes none."""

    def seen(bottom, **settings):
        wax = Material.wax((0.9, 0.9, 0.9), (0.1, 0.1, 0.1))
        objects, camera = tilted(block(wax, 0.1, bottom), block(floor, 0, -0.5, width=10.0))
        return mean_radiance(*objects, camera=camera, spp=128, **settings)

    np.testing.assert_allclose(seen(-sunk, depth=2), seen(1e-3), atol=0.02)


@pytest.mark.parametrize(("distance", "radius"), [(1e3, 1e-3), (1e2, 1e-4), (1e4, 1e-2)])
@pytest.mark.parametrize("is_tilted", [False, True], ids=["level", "tilted"])
@pytest.mark.parametrize("lit_from", [1, -1], ids=["behind", "in front"])
def test_a_thin_slab_far_from_the_origin_is_as_bright_as_near_it(lit_from, is_tilted, distance, radius):
    def seen_at(distance):
        turn = TILT if is_tilted else np.eye(4)
        up = turn[:3, 2]
        wax = block(Material.wax((0.8, 0.5, 0.95), (radius,) * 3), 3 * radius, -3 * radius, 200 * radius)
        wax = replace(wax, transform=placement(distance * up) @ turn @ wax.transform)
        eye, target = (tuple(up * (distance + height)) for height in (100 * radius, 0))
        camera = Camera(eye=eye, look_at=target, view_height=50 * radius)
        sun = DirectionalLight(direction=tuple(lit_from * up), irradiance=(np.pi,) * 3)
        return mean_radiance(wax, camera=camera, lights=(sun,), environment=DARK, spp=128)

    np.testing.assert_allclose(seen_at(distance), seen_at(0), atol=0.012)


def test_a_thick_body_has_its_colour():
    """Over a ball's disc, each angle counts as it does for diffuse light."""
    ball = SceneObject(SPHERE, Material.wax(COLOR, (1e-3, 2e-3, 5e-4)))
    view, disc = replace(NARROW_VIEW, view_height=1.0), np.pi / 4
    np.testing.assert_allclose(
        (mean_radiance(ball, camera=view, spp=256) - 1 + disc) / disc, COLOR, atol=0.012
    )


@pytest.mark.parametrize(
    ("color", "radius", "share"),
    [((1, 0, 0), (0.1, 1e-4, 1e-4), 1 / 1.4), ((0, 1, 1), (1e9, 1e-2, 1e-2), 0.2 / 2.2)],
    ids=["bright", "black but clear"],
)
def test_walks_follow_a_channel_by_its_colour(color, radius, share):
    """No red is lost, and the other channels' walks are too unlike its own to carry any.

    So a sample's red is 1 / share for the share of the walks that follow it, and else 0.
    """
    scene = scene_of(
        SceneObject(SPHERE, Material.wax(color, radius)), camera=NARROW_VIEW, environment=FURNACE
    )
    red = render(with_all_features(scene), resolution=(96, 96), spp=1, nee=False)[..., 0]
    np.testing.assert_allclose([red.mean(), red.var()], [1, 1 / share - 1], rtol=0.12)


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
