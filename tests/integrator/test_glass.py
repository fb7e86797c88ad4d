"""Thin walls, absorption, and solids within and against each other."""

from dataclasses import replace

import numpy as np
import pytest

from core.scene import CUBE, SPHERE, Camera, Environment, Material, SceneObject
from tests.stage import GREY, QUAD, placement, relative_difference, render, scene_of

pytestmark = pytest.mark.usefixtures("device")

WHITE, TEA, INK = (1.0, 1.0, 1.0), (0.8, 0.5, 0.1), (0.2, 0.3, 0.9)
BEAM = Camera(eye=(0.01, 0.02, 5), look_at=(0.01, 0.02, 0), view_height=0.01)
LAMP_BEHIND = SceneObject(QUAD, Material.emitter(WHITE), placement((0, 0, -5)))


def liquid(color=WHITE, ior=1.0):
    return replace(Material.glass(WHITE, ior), attenuation_color=color, attenuation_distance=2.0)


def slab(material, near, far, width=3.0):
    return SceneObject(
        CUBE, material, placement((0, 0, (near + far) / 2), np.array([width, width, near - far]))
    )


def seen(*objects, camera=BEAM, **settings):
    settings = {"resolution": (16, 16), "spp": 128, "depth": 32} | settings
    return render(scene_of(*objects, camera=camera), **settings).mean(axis=(0, 1), dtype=float)


def through_boundaries(*iors):
    """The light that gets through a stack head-on, with all its inner reflections (Stokes)."""
    reflectances = [((a - b) / (a + b)) ** 2 for a, b in zip((1, *iors), (*iors, 1), strict=True)]
    return 1 / (1 + sum(r / (1 - r) for r in reflectances))


@pytest.mark.parametrize("thickness", [0.1, 2.0, 5.0])
def test_absorption_follows_beer_and_lambert(thickness):
    expected = np.power(TEA, thickness / 2)
    np.testing.assert_allclose(seen(slab(liquid(TEA), 1, 1 - thickness), LAMP_BEHIND), expected, rtol=1e-3)


def test_a_camera_inside_a_solid_sees_through_what_is_left_of_it():
    np.testing.assert_allclose(seen(slab(liquid(TEA), 9, 1), LAMP_BEHIND), np.power(TEA, 2), rtol=1e-3)


@pytest.mark.parametrize(
    ("ink", "tea_length", "ink_length"),
    [((1, 0), 2, 1), ((-1, -3), 3, 2), ((0, -3), 2, 3), ((-2, -3), 3, 1)],
    ids=["nested", "touching", "overlapping", "apart"],
)
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("bvh", ["hploc", "none"])
def test_each_stretch_absorbs_as_the_solid_entered_last(ink, tea_length, ink_length, order, bvh):
    solids = [slab(liquid(TEA), 2, -1), slab(liquid(INK), *ink, width=2.0)][::order]
    expected = np.power(TEA, tea_length / 2) * np.power(INK, ink_length / 2)
    np.testing.assert_allclose(seen(*solids, LAMP_BEHIND, spp=1, bvh=bvh), expected, rtol=1e-3)


@pytest.mark.parametrize(
    ("inner", "iors"),
    [((1, 0), (2.0, 2.4, 2.0)), ((-1, -3), (2.0, 2.4)), ((-2, -3), (2.0, 1, 2.4))],
    ids=["nested", "touching", "apart"],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_boundary_between_solids_reflects_by_the_ratio_of_their_indices(inner, iors, order):
    solids = [slab(liquid(ior=2.0), 2, -1), slab(liquid(ior=2.4), *inner, width=2.0)][::order]
    np.testing.assert_allclose(seen(*solids, LAMP_BEHIND), through_boundaries(*iors), rtol=0.015)


def test_two_tilted_blocks_of_one_glass_that_touch_look_like_one_block():
    glass, turn = (
        Material.glass(TEA),
        placement(linear=np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]),
    )
    halves, whole = (
        [replace(block, transform=turn @ block.transform) for block in blocks]
        for blocks in (
            [slab(glass, 0.4, 0.1, 0.8), slab(glass, 0.1, -0.4, 0.8)],
            [slab(glass, 0.4, -0.4, 0.8)],
        )
    )
    first, second = (
        render(scene_of(*blocks, environment=Environment(WHITE)), resolution=(12, 12), spp=1024, depth=16)
        for blocks in (halves, whole)
    )
    assert relative_difference(first, second) < 0.01


@pytest.mark.parametrize("order", [1, -1])
def test_glass_that_rests_on_a_lamp_shows_it(order):
    """The lamp shines straight into the glass, where radiance is not concentrated by a boundary."""
    objects = [slab(liquid(ior=1.5), -4, -5), LAMP_BEHIND][::order]
    np.testing.assert_allclose(seen(*objects), 0.96 / 1.5**2, rtol=0.01)


def test_shadow_rays_are_absorbed_too():
    lamp = SceneObject(SPHERE, Material.emitter((9.0, 9.0, 9.0)), placement((0.8, 0, 1)))
    objects = slab(liquid(TEA), 2, -1, width=5.0), SceneObject(QUAD, GREY), lamp
    np.testing.assert_allclose(seen(*objects, spp=1024, nee=False), seen(*objects), rtol=0.02)


@pytest.mark.parametrize("compact", [True, False])
def test_thin_panes_do_not_count_towards_the_depth(compact):
    pane = Material(base_color=(1.0, 0.9, 0.8), transmission=1.0, thin_walled=True, roughness=0.0)
    panes = [SceneObject(QUAD, pane, placement((0, 0, -z / 4))) for z in range(10)]
    expected = (0.96 * np.array(pane.base_color)) ** 10
    np.testing.assert_allclose(seen(*panes, LAMP_BEHIND, depth=1, compact=compact), expected, rtol=0.015)


def test_a_floor_under_a_pane_is_lit_at_depth_two_with_and_without_nee():
    pane = SceneObject(
        QUAD, Material(transmission=1.0, thin_walled=True, roughness=0.0, ior=1.0), placement((0, 0, 1), 1e3)
    )
    scene = scene_of(pane, SceneObject(QUAD, GREY), camera=BEAM, environment=Environment(WHITE))
    for nee in (True, False):
        assert render(scene, resolution=(8, 8), spp=16, depth=2, nee=nee).mean() == pytest.approx(
            0.8 * 0.5 * 0.8, rel=0.005
        )


@pytest.mark.parametrize("ulps", [-5, 0, 3, 8, 12, 16, 20, 100])
@pytest.mark.parametrize(
    ("glass", "floor"),
    [
        (liquid(ior=1.5), GREY),
        (liquid(ior=1.5), replace(GREY, alpha_mode="mask")),
        (replace(liquid(), thin_walled=True), GREY),
    ],
    ids=["solid", "on a mask", "thin"],
)
def test_no_light_comes_through_a_floor_under_glass_however_small_the_gap(glass, floor, ulps):
    objects = [
        slab(glass, 2, 1 + ulps * 2.0**-23, width=1.0),
        SceneObject(QUAD, floor, placement((0, 0, 1), 1e3)),
    ]
    for order in (1, -1):
        assert not seen(*objects[::order], LAMP_BEHIND, camera=replace(BEAM, view_height=0.8), spp=8).any()
