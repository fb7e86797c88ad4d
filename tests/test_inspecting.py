"""Probes, views and the profiler, on scenes small enough to work out by hand."""

from dataclasses import replace

import numpy as np
import pytest

from core import Renderer, RenderSettings
from core.render.passes.painting import OUTLINE_COLOR
from core.render.passes.views import HEAT_COLORS, VIEWS, Legend
from core.scene import CUBE, Camera, Environment, Material, PointLight, SceneObject
from core.stats import RayCosts
from tests.crowd import crowd
from tests.integrator.volumes import volume
from tests.stage import GREY, QUAD, placement, render, scene_of, soup

pytestmark = pytest.mark.usefixtures("device")

RED = Material.diffuse((1.0, 0.0, 0.0))
SETTINGS = RenderSettings(resolution=(20, 20), spp=4, depth=2)
FROM_ABOVE = Camera(eye=(0, 0, 3), look_at=(0, 0, 0), view_height=4)  # Five pixels a unit.


def tile_on_a_wall(**settings):
    wall = SceneObject(QUAD, GREY, placement((0, 0, -1), 9))
    scene = scene_of(
        wall, SceneObject(QUAD, RED), camera=FROM_ABOVE, environment=Environment((1.0, 1.0, 1.0))
    )
    return Renderer(scene, replace(SETTINGS, **settings))


def painted(renderer, view, legend=None, outlined=frozenset()):
    renderer.passes.show(view, legend or Legend(0, 1), outlined)
    renderer.render()
    renderer.passes.allocate()
    while not renderer.passes.done:
        renderer.passes.step()
    renderer.passes.outline(renderer.passes.paint(), renderer.settings.resolution)
    return renderer.film.screen_image()[..., :3] / 255


@pytest.mark.parametrize("bvh", ["hploc", "none"])
def test_a_probe_finds_the_object_and_its_depth_along_the_axis(bvh):
    renderer = tile_on_a_wall(bvh=bvh)
    renderer.update(scene=replace(renderer.scene, camera=replace(FROM_ABOVE, view_height=None, fov_y=90)))
    tile, wall = renderer.probe(0.6, 0.4), renderer.probe(0.0, 0.5)
    assert (tile.object, wall.object, tile.albedo, tile.normal) == (1, 0, (1, 0, 0), (0, 0, 1))
    np.testing.assert_allclose([*tile.position, tile.depth], [0.6, 0.6, 0, 3], atol=1e-5)
    np.testing.assert_allclose([*wall.position, wall.depth], [-4, 0, -1, 4], atol=1e-5)


def test_a_probe_tells_bulbs_and_the_background_from_objects():
    point = PointLight(position=(1, 0, 0), intensity=(1, 1, 1))
    scene = scene_of(camera=FROM_ABOVE, lights=(point, replace(point, position=(0, 0, 0), radius=0.5)))
    renderer = Renderer(scene, SETTINGS)
    bulb = renderer.probe(0.5, 0.5)
    assert (bulb.object, bulb.light, renderer.probe(0.1, 0.1)) == (None, 1, None)


def test_a_probe_tells_instances_apart():
    baked, instanced = (Renderer(crowd(choice)) for choice in ("never", "always"))
    places = np.random.default_rng(0).uniform(0.2, 0.8, (30, 2))
    found = [[renderer.probe(*place).object for place in places] for renderer in (baked, instanced)]
    assert found[0] == found[1]
    assert len(set(found[0])) > 5


def test_views_of_surfaces():
    renderer = tile_on_a_wall()
    np.testing.assert_allclose(painted(renderer, "albedo")[[10, 1], 10], [(1, 0, 0), [0.735] * 3], atol=0.003)
    np.testing.assert_allclose(painted(renderer, "normals")[10, 10], (0.5, 0.5, 1), atol=0.003)
    assert len(np.unique(painted(renderer, "material").reshape(-1, 3), axis=0)) == 2
    depths = painted(renderer, "depth", Legend(3, 4))
    np.testing.assert_allclose(depths[[10, 1], 10], [HEAT_COLORS[0], HEAT_COLORS[-1]], atol=0.003)


def test_the_guides_show_what_a_mirror_does():
    mirror = SceneObject(QUAD, Material.metal((0.5, 1.0, 1.0)), placement(scale=9))
    behind = SceneObject(QUAD, RED, placement((0, 0, 4), 9))
    renderer = Renderer(scene_of(mirror, behind, camera=FROM_ABOVE), SETTINGS)
    np.testing.assert_allclose(painted(renderer, "albedo")[10, 10], (0.735, 0, 0), atol=0.003)
    assert renderer.probe(0.5, 0.5).object == 0


@pytest.mark.parametrize(("sigma_s", "albedo"), [(1e3, (1, 1, 1)), (0.0, (1, 0, 0))])
def test_the_guides_show_thick_smoke_and_look_through_any_number_of_clear_media(sigma_s, albedo):
    layers = [
        volume(move=(0, 0, z / 4), scale=np.array([9, 9, 0.1]), sigma_s=(sigma_s,) * 3) for z in range(1, 7)
    ]
    renderer = Renderer(scene_of(SceneObject(QUAD, RED), *layers, camera=FROM_ABOVE), SETTINGS)
    np.testing.assert_allclose(painted(renderer, "albedo")[10, 10], albedo, atol=0.003)


def test_a_probe_can_look_through_media_unless_nothing_is_behind_them():
    fog = volume(move=(0, 0, 1), scale=np.array([9, 9, 2]), sigma_s=(1, 1, 1))
    renderer = Renderer(scene_of(SceneObject(QUAD, RED), fog, camera=FROM_ABOVE), SETTINGS)
    probes = [
        renderer.probe(x, 0.5, through_media=through)
        for x, through in ((0.5, False), (0.5, True), (0.1, True))
    ]
    assert [probe.object for probe in probes] == [1, 0, 1]
    np.testing.assert_allclose([probe.depth for probe in probes], [1, 3, 1], rtol=1e-3)


def test_the_outline_runs_just_inside_the_selection_and_is_not_saved():
    renderer = tile_on_a_wall()
    picture = painted(renderer, "image", outlined=frozenset([1]))
    expected = np.zeros((20, 20), bool)
    expected[5:15, 5:15], expected[6:14, 6:14] = True, False
    np.testing.assert_array_equal(np.abs(picture - OUTLINE_COLOR).max(axis=2) < 0.003, expected)
    np.testing.assert_array_equal(renderer.display_image()[..., :3] / 255, painted(renderer, "image"))


def test_no_view_alters_the_image():
    renderer = tile_on_a_wall()
    for samples, view in enumerate(VIEWS, start=1):
        renderer.update(settings=replace(SETTINGS, spp=samples))
        painted(renderer, view, Legend(1, 2))
    np.testing.assert_array_equal(
        renderer.image(), render(replace(renderer.scene, settings=renderer.settings))
    )


def test_the_counters_are_exact_for_one_triangle():
    """It fills the view. A ray that leaves it starts in its box, and so tests the root and it too."""
    triangle = soup([[(-90, -90, -9), (180, -90, 0), (-90, 180, 9)]])
    scene = scene_of(
        triangle, camera=replace(FROM_ABOVE, eye=(0, 0, 5)), environment=Environment((1.0, 1.0, 1.0))
    )
    renderer = Renderer(scene, SETTINGS)
    renderer.profiler.watched = True
    renderer.step(1)
    (paths, shadows), aimed = renderer.profiler.last_costs, renderer.stats().rays - 800
    assert (paths, shadows) == (RayCosts(800, 800, 800), RayCosts(aimed, aimed, aimed))
    assert 100 < aimed <= 400

    renderer.step(1)
    assert renderer.profiler.last_wave.live_paths == (400, 400)
    np.testing.assert_allclose(
        painted(renderer, "path length", Legend(0, 2))[3, 3], HEAT_COLORS[-1], atol=0.003
    )
    renderer.update(settings=replace(SETTINGS, nee=False))
    painted(renderer, "traversal cost")
    assert renderer.passes.costs_at(7) == (2, 4)


def test_a_ray_that_misses_every_box_tests_the_root_alone():
    scene = scene_of(SceneObject(CUBE, GREY, placement((50, 0, 0))), camera=FROM_ABOVE)
    renderer = Renderer(scene, SETTINGS)
    renderer.profiler.watched = True
    renderer.step(1)
    assert renderer.profiler.last_costs == (RayCosts(400, 400, 0), RayCosts(0, 0, 0))


def test_a_closed_profiler_takes_no_marks_and_counts_nothing(device, monkeypatch):
    renderer = tile_on_a_wall()
    monkeypatch.delattr(type(device), "mark")
    renderer.render()
    assert (renderer.profiler.last_wave, renderer.profiler.last_costs) == (None, None)


def test_noise_is_that_of_a_coin():
    """Half of the samples pass a black veil to a white sky, so one has a variance of a quarter."""
    veil = SceneObject(QUAD, Material(base_color=(0, 0, 0), specular=0, opacity=0.5, alpha_mode="blend"))
    scene = scene_of(replace(veil, transform=placement(scale=9)), environment=Environment((1.0, 1.0, 1.0)))
    renderer = Renderer(scene, replace(SETTINGS, depth=1, spp=100))
    hot = painted(renderer, "variance", Legend(0, 0.5))
    assert renderer.film.noise() == pytest.approx((0.25 / 100 / (0.25 + 0.01)) ** 0.5, rel=0.02)
    np.testing.assert_allclose(hot[10, 10], HEAT_COLORS[-1], atol=0.003)
