"""Surfaces that are partly there, or there from one side only."""

from dataclasses import replace

import numpy as np
import pytest

from core.scene import CUBE, SPHERE, Camera, Environment, Material, SceneObject, Texture
from tests.stage import GREY, QUAD, placement, render, scene_of

pytestmark = pytest.mark.usefixtures("device")

WHITE = (1.0, 1.0, 1.0)
SOOT = Material.diffuse((0.0, 0.0, 0.0))
WHOLE_QUAD = Camera(eye=(0, 0, 3), look_at=(0, 0, 0), view_height=2.0)
NARROW = replace(WHOLE_QUAD, view_height=0.01)
RAMP = Texture(np.array([[(255, 255, 255, alpha) for alpha in (0, 102, 153, 255)]], np.uint8), nearest=True)


def against_the_sky(*objects, camera=WHOLE_QUAD, **settings):
    settings = {"resolution": (4, 1), "spp": 16384, "antialias": False} | settings
    camera = replace(camera, view_height=camera.view_height / settings["resolution"][0])
    return render(scene_of(*objects, camera=camera, environment=Environment(WHITE)), **settings)[0, :, 0]


@pytest.mark.parametrize(
    ("changes", "covered"),
    [
        ({"alpha_mode": "opaque"}, [1, 1, 1, 1]),
        ({"alpha_mode": "mask"}, [0, 0, 1, 1]),
        ({"alpha_mode": "mask", "alpha_cutoff": 0.25, "opacity": 0.3}, [0, 0, 0, 1]),
        ({"alpha_mode": "blend", "opacity": 0.5}, [0, 0.2, 0.3, 0.5]),
    ],
)
@pytest.mark.parametrize("bvh", ["hploc", "none"])
def test_coverage(changes, covered, bvh):
    screen = SceneObject(QUAD, replace(SOOT, base_color_texture=RAMP, **changes))
    np.testing.assert_allclose(1 - against_the_sky(screen, depth=1, bvh=bvh), covered, atol=0.015)


def test_layers_and_both_sides_of_a_sphere_cover_independently():
    veil = replace(SOOT, alpha_mode="blend", opacity=0.3)
    objects = SceneObject(SPHERE, veil), SceneObject(QUAD, veil, placement((0, 0, 1)))
    assert against_the_sky(*objects, camera=NARROW, depth=1).mean() == pytest.approx(0.7**3, abs=0.008)


@pytest.mark.parametrize("nee", [True, False])
def test_a_veil_casts_a_partial_shadow(nee):
    veil = SceneObject(QUAD, replace(SOOT, alpha_mode="blend", opacity=0.25), placement((0, 0, 4), 1e4))
    lit = against_the_sky(SceneObject(QUAD, GREY), veil, camera=NARROW, depth=2, nee=nee)
    assert lit.mean() == pytest.approx(0.5 * 0.75, rel=0.012)


@pytest.mark.parametrize("nee", [True, False])
def test_a_lamp_that_is_half_there_gives_half_its_light(nee):
    lamp = replace(Material.emitter(WHITE), alpha_mode="blend", opacity=0.5, double_sided=True)
    scene = scene_of(SceneObject(QUAD, GREY), SceneObject(CUBE, lamp, placement(scale=10.0)), camera=NARROW)
    assert render(scene, resolution=(8, 8), spp=1024, depth=2, nee=nee).mean() == pytest.approx(
        0.25, rel=0.015
    )


def test_vertex_colours_multiply_colour_and_opacity():
    mesh = replace(QUAD, colors=np.array([(0, 0, 0, 0.5), (1, 0, 0, 0.5), (1, 0, 0, 0.5), (0, 0, 0, 0.5)]))
    seen = against_the_sky(SceneObject(mesh, replace(GREY, alpha_mode="blend")))
    np.testing.assert_allclose(seen, 0.5 + 0.25 * np.array([1, 3, 5, 7]) / 8, atol=0.015)


@pytest.mark.parametrize(
    ("facing", "changes", "culled"),
    [(1, {}, False), (-1, {}, True), (-1, {"double_sided": True}, False), (-1, {"transmission": 1.0}, False)],
)
def test_culling_hides_the_backs_of_single_sided_opaque_surfaces(facing, changes, culled):
    wall = SceneObject(QUAD, replace(SOOT, **changes), placement(scale=np.array([1, 1, facing])))
    assert (against_the_sky(wall, spp=1, depth=1, cull_back_faces=True) == culled).all()
    assert not against_the_sky(wall, spp=1, depth=1).any()


def test_a_culled_wall_still_blocks_light():
    ceiling = SceneObject(QUAD, SOOT, placement((0, 0, 0.001), np.array([1e4, 1e4, -1])))
    assert not against_the_sky(ceiling, SceneObject(QUAD, GREY), spp=64, cull_back_faces=True).any()


def test_the_far_side_of_a_veiled_sphere_lamp_shines_through_the_near_side():
    lamp = replace(Material.emitter((4.0, 4.0, 4.0)), alpha_mode="blend", opacity=0.3, double_sided=True)
    scene = scene_of(
        SceneObject(QUAD, GREY), SceneObject(SPHERE, lamp, placement((0.6, 0, 0.8))), camera=NARROW
    )
    expected = 0.5 * 4 * 0.5**2 * 0.8 * (1 - 0.7**2)
    assert render(scene, resolution=(16, 16), spp=512, depth=2).mean() == pytest.approx(expected, rel=0.02)
