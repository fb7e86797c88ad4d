"""Rectangle and disc lights, against the closed forms of their irradiance."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest

from core import AreaLight, Renderer, RenderSettings, SceneError, load_scene, save_scene
from core.scene import CUBE, SPHERE, Camera, DirectionalLight, Environment, Material, PointLight, SceneObject
from core.scene.transforms import compose, euler_rotation
from tests.stage import DATA, GREY, QUAD, placement, render, scene_of

FLOOR = SceneObject(CUBE, GREY, placement((0, -0.5, 0), scale=(40, 1, 40)))
FROM_ABOVE = Camera(eye=(0, 5, 0), look_at=(0, 0, 0), up=(0, 0, -1), view_height=0.01)
PANEL = AreaLight(position=(0, 1, 0), intensity=(3, 2, 1), size=(2, 1))
SHARP = {"resolution": (8, 8), "spp": 256}


def under_corner(width, length, height):
    """The form factor from a point to a parallel rectangle that has a corner above it."""
    sides = [(width, length), (length, width)]
    return sum(a / math.hypot(a, height) * math.atan(b / math.hypot(a, height)) for a, b in sides) / math.tau


def floor_under(*lights, objects=(FLOOR,), **settings):
    scene = scene_of(*objects, camera=FROM_ABOVE, lights=lights)
    return render(scene, **SHARP | settings).mean((0, 1))


UNDER_PANEL = 0.5 * np.array(PANEL.intensity) * 4 * under_corner(1, 0.5, 1)


@pytest.mark.usefixtures("device")
class TestRendering:
    @pytest.mark.parametrize("settings", [{}, {"nee": False, "spp": 2048}, {"light_picking": "power"}])
    def test_a_rectangle_and_a_disc_match_their_closed_forms(self, settings):
        assert floor_under(PANEL, **settings) == pytest.approx(UNDER_PANEL, rel=0.005)
        disc = replace(PANEL, shape="disc", size=3)
        expected = 0.5 * np.array(disc.intensity) * 1.5**2 / (1.5**2 + 1)
        assert floor_under(disc, **settings) == pytest.approx(expected, rel=0.005)

    def test_up_turns_a_rectangle_in_its_plane(self):
        aside = replace(PANEL, position=(1, 1, 0))
        assert floor_under(aside)[2] == pytest.approx(under_corner(2, 0.5, 1), rel=0.005)
        turned = under_corner(1.5, 1, 1) - under_corner(0.5, 1, 1)
        assert floor_under(replace(aside, up=(1, 0, 0)))[2] == pytest.approx(turned, rel=0.005)

    def test_its_back_is_dark_and_casts_no_shadow(self):
        sun = DirectionalLight(irradiance=math.pi)
        assert floor_under(replace(PANEL, direction=(0, 1, 0)), sun) == pytest.approx([0.5] * 3, rel=1e-4)

    def test_twins_add_up_and_a_ceiling_may_be_flush(self):
        ceiling = SceneObject(CUBE, Material.diffuse((0, 0, 0)), placement((0, 1.5, 0), scale=(40, 1, 40)))
        camera = replace(FROM_ABOVE, eye=(0, 0.5, 0))
        scene = scene_of(FLOOR, ceiling, camera=camera, lights=(PANEL, PANEL))
        assert render(scene, **SHARP).mean((0, 1)) == pytest.approx(2 * UNDER_PANEL, rel=0.005)

    def test_links_kelvin_and_other_lights_hold(self):
        unlinked = replace(FLOOR, light_mask=0b011)
        bulb = PointLight(position=(0, 6, 0), intensity=36 * math.pi, radius=0.1)
        warm = replace(PANEL, intensity=1, temperature=3000, group=1)
        seen = floor_under(replace(PANEL, group=2), warm, bulb, objects=[unlinked])
        assert seen == pytest.approx(0.5 + UNDER_PANEL[2] * np.array(warm.color), rel=0.005)

    @pytest.mark.parametrize("visible", [False, True])
    def test_the_camera_sees_it_only_if_asked_and_a_mirror_always(self, visible):
        light = AreaLight(position=(0, 0, 0), intensity=9, size=9, direction=(0, 0, 1), visible=visible)
        scene = scene_of(lights=[light], environment=Environment(0.25))
        renderer = Renderer(scene, RenderSettings(resolution=(4, 4), spp=1))
        renderer.render()
        np.testing.assert_allclose(renderer.image(), 0.25 + 9 * visible, rtol=1e-5)
        assert (renderer.probe(0.5, 0.5) is not None) == visible

        pane = replace(Material.glass((1, 1, 1)), specular=0, thin_walled=True)
        mirror = SceneObject(QUAD, Material.metal((1, 1, 1)), placement((0, 0, -1), 9))
        for placed, direction, expected in (
            (SceneObject(QUAD, pane, placement((0, 0, 1), 9)), (0, 0, 1), 9 * visible),
            (mirror, (0, 0, -1), 9),
        ):
            renderer.update(scene=scene_of(placed, lights=[replace(light, direction=direction)]))
            renderer.render()
            np.testing.assert_allclose(renderer.image(), expected, rtol=1e-3)

    @pytest.mark.parametrize("visible", [False, True])
    def test_a_lamps_ball_may_be_hidden_too(self, visible):
        lamp = PointLight(position=(0, 0, 0), intensity=math.pi, radius=1, visible=visible)
        camera = Camera(eye=(0, 0, 3), look_at=(0, 0, 0), fov_y=1)
        scene = scene_of(lights=[lamp], camera=camera, environment=Environment(0.25))
        np.testing.assert_allclose(render(scene, resolution=(4, 4), spp=1), 0.25 + visible, rtol=1e-3)

    def test_a_changing_view_does_not_draw_a_small_hidden_one(self):
        light = AreaLight(position=(0, 0, 0), intensity=1e4, size=0.02, direction=(0, 0, 1))
        renderer = Renderer(scene_of(lights=[light]), RenderSettings(resolution=(16, 16)))
        assert renderer.preview()[..., :3].max() <= 1
        renderer.update(scene=scene_of(lights=[replace(light, visible=True)]))
        assert renderer.preview()[..., :3].max() > 200

    def test_photons_carry_its_light_as_paths_do(self):
        ball = SceneObject(SPHERE, Material.glass((1, 1, 1)), placement((0, 0.8, 0)))
        camera = replace(FROM_ABOVE, eye=(0, 0.2, 0), view_height=1)
        scene = scene_of(FLOOR, ball, camera=camera, lights=[replace(PANEL, position=(0, 3, 0), size=0.8)])
        renderer = Renderer(scene, RenderSettings(resolution=(16, 16), spp=256, guiding=False))
        renderer.render()
        assert renderer.stats().photons_per_sample > 0
        by_paths = render(scene, resolution=(16, 16), spp=2048, caustics=False, guiding=False)
        assert renderer.image().mean() == pytest.approx(by_paths.mean(), rel=0.02)

    def test_an_edit_gives_what_a_new_renderer_does(self):
        scene = scene_of(FLOOR, camera=FROM_ABOVE, lights=[PANEL], settings=RenderSettings(**SHARP))
        renderer = Renderer(scene)
        for changes in ({"position": (1, 2, 0), "size": 3}, {"intensity": 0}, {"shape": "disc"}):
            edited = replace(scene, lights=[replace(PANEL, **changes)])
            renderer.update(scene=edited)
            renderer.render()
            np.testing.assert_allclose(renderer.image(), render(edited), rtol=1e-5)


def test_a_transform_takes_its_corners_along():
    def corners(light):
        signs = np.array([(x, y, 0) for x in (-0.5, 0.5) for y in (-0.5, 0.5)])
        return light.position + (signs * (*light.size, 0)) @ light.axes().T

    transform = compose((1, 2, 3), euler_rotation((20, 30, 40)), (2, -3, 4))
    moved = PANEL.transformed(transform)
    expected = corners(PANEL) @ transform[:3, :3].T + transform[:3, 3]
    np.testing.assert_allclose(np.sort(corners(moved), axis=0), np.sort(expected, axis=0))
    np.testing.assert_allclose(moved.direction, transform[:3, :3] @ PANEL.direction / 3)
    assert moved.intensity == PANEL.intensity


def test_the_sample_file_has_both_kinds():
    rectangle, disc = load_scene(DATA / "version2-area-lights.json").lights
    placing = {"position": (0, 2, 2), "direction": (0, -1, -1), "up": (1, 0, 0)}
    assert rectangle == AreaLight(**placing, size=(2, 1), intensity=5, name="rectangle 0")
    assert disc == AreaLight(
        shape="disc", position=(0, 3, 0), size=0.5, intensity=1, visible=True, name="disc 1"
    )


def test_they_are_saved_and_loaded(tmp_path):
    lights = (
        replace(PANEL, up=(1, 0, 1), visible=True, temperature=3200, group=3, name="key"),
        replace(PANEL, shape="disc", size=0.5, name="fill"),
    )
    save_scene(scene_of(lights=lights), path := tmp_path / "a.json")
    assert load_scene(path).lights == lights
    content = json.loads(path.read_text())
    assert content["VERSION"] == 2
    assert [(e["TYPE"], e["SIZE"]) for e in content["Lights"]] == [("rectangle", [2, 1]), ("disc", 0.5)]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"size": 0}, "above 0"),
        ({"size": (1, 2, 3)}, "2 comp"),
        ({"shape": "x"}, "disc"),
        ({"up": [0] * 3}, "up"),
        ({"visible": "no"}, "True or False"),
    ],
)
def test_an_impossible_one_is_refused(changes, cause):
    with pytest.raises(SceneError, match=cause):
        replace(PANEL, **changes)


def test_a_switch_may_be_numpys():
    assert replace(PANEL, visible=np.True_).visible is True
    assert SceneObject(CUBE, shadow_catcher=np.False_).shadow_catcher is False
