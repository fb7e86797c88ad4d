"""The schedulers in scenes with more features, and how waves grow."""

from dataclasses import replace

import numpy as np
import pytest

from core import Renderer, RenderSettings
from core.integrator.scheduler import MEGAKERNEL_SPAN
from core.render.wave_sizing import FIRST_WAVE, LEAST_WAVE, LONG_WAVE_SECONDS, SHORT_WAVE_SECONDS, WaveSizer
from core.scene import CUBE, SPHERE, Camera, Environment, Material, SceneObject
from tests.bvh.trees import poison_allocations
from tests.crowd import crowd
from tests.stage import GREY, QUAD, placement, relative_difference, render, scene_of

pytestmark = [pytest.mark.usefixtures("device"), pytest.mark.slow]


@pytest.fixture(scope="module")
def behind_panes():
    """Behind more panes than a megakernel's launch has bounces, with a block of glass against the wall."""
    pane = Material(base_color=(1, 1, 0.98), transmission=1.0, thin_walled=True, roughness=0.0, ior=1.05)
    tea = replace(Material.glass((1, 1, 1)), attenuation_color=(0.8, 0.5, 0.1), attenuation_distance=1.0)
    panes = [SceneObject(QUAD, pane, placement((-1, 0, 3 + z / 10))) for z in range(MEGAKERNEL_SPAN + 2)]
    block = SceneObject(CUBE, tea, placement((2.5, 0, -1)))
    wall_from_behind = SceneObject(QUAD, GREY, placement((1.5, 1, 3), linear=np.diag([-1, 1, -1])))
    wall = SceneObject(CUBE, GREY, placement((0, 0, -1.6), np.array([9, 9, 0.2])))
    lamp = SceneObject(SPHERE, Material.emitter((30, 30, 30)), placement((-1, 0.5, 5.5), 0.3))
    camera, sky = Camera(eye=(0.5, 0.3, 7), look_at=(0, 0, 0), fov_y=42), Environment((0.2, 0.2, 0.2))
    return scene_of(*panes, block, wall, wall_from_behind, lamp, camera=camera, environment=sky)


@pytest.mark.parametrize("scheduler", ["wavefront", "megakernel"])
@pytest.mark.parametrize(
    "change", [{}, {"cull_back_faces": True}, {"nee": False, "compact": False, "clamp": 0.5}], ids=str
)
def test_schedulers_trace_the_same_paths(behind_panes, scheduler, change):
    settings = RenderSettings(resolution=(64, 56), spp=2, depth=4, **change)
    usual, other = (Renderer(behind_panes, s) for s in (settings, replace(settings, scheduler=scheduler)))
    usual.render()
    other.render()
    assert relative_difference(other.image(), usual.image()) < 2e-3
    assert len(usual.stats().live_paths) > MEGAKERNEL_SPAN
    assert other.stats().rays == pytest.approx(usual.stats().rays, rel=1e-3)
    np.testing.assert_allclose(other.stats().live_paths[:16], usual.stats().live_paths[:16], atol=5)


def test_a_megakernel_sees_instances_textures_and_alpha_alike():
    scene = crowd("always")
    assert relative_difference(render(scene, scheduler="megakernel"), render(scene)) < 2e-3


@pytest.mark.parametrize("depth", [MEGAKERNEL_SPAN, MEGAKERNEL_SPAN + 1, 2 * MEGAKERNEL_SPAN + 3])
def test_a_megakernel_carries_paths_from_launch_to_launch(depth):
    """In a white room that glows, each segment adds the same light."""
    room = SceneObject(SPHERE, replace(Material.diffuse((1, 1, 1)), emission=(1, 1, 1), double_sided=True))
    scene = scene_of(room, camera=Camera(eye=(0.1, 0.2, 0), look_at=(1, 0, 1)))
    image = render(
        scene, resolution=(9, 7), spp=1, depth=depth, roulette=False, nee=False, scheduler="megakernel"
    )
    np.testing.assert_allclose(image, depth, rtol=1e-3)


def test_bounces_without_any_path_read_nothing(device, monkeypatch):
    veil = SceneObject(QUAD, replace(GREY, opacity=0.5, alpha_mode="blend"), placement((0, 0, 9)))
    scene = scene_of(veil, environment=Environment((1.0, 1.0, 1.0)))
    poison_allocations(device, monkeypatch)
    for side in range(1, 9):
        image = render(scene, resolution=(side, side), spp=1, sort=True, sort_key="ray")
        np.testing.assert_allclose(image, 1, rtol=1e-5)


@pytest.mark.parametrize("seconds_a_path", [1e-10, 1e-9, 4e-9, 1e-7])
def test_waves_grow_until_they_are_no_longer_short(seconds_a_path):
    growth = WaveSizer()
    for _ in range(10):
        growth.follow(growth.max_paths, growth.max_paths * seconds_a_path)
    seconds = growth.max_paths * seconds_a_path
    assert seconds >= SHORT_WAVE_SECONDS
    assert seconds < 2 * SHORT_WAVE_SECONDS or growth.max_paths == FIRST_WAVE


def test_waves_shrink_again_when_the_view_gets_slow(device):
    growth = WaveSizer()
    growth.max_paths = 2**24
    growth.follow(2**24, 3 * LONG_WAVE_SECONDS)
    assert growth.max_paths == 2**22
    growth.follow(2**22, 60.0)
    assert growth.max_paths == LEAST_WAVE[device.arch]


def test_where_paths_take_many_steps_waves_start_small_and_grow_by_the_time_of_a_bounce():
    one_slow_bounce, many_quick_ones = WaveSizer(takes_steps=True), WaveSizer(takes_steps=True)
    for _ in range(20):
        one_slow_bounce.follow(one_slow_bounce.max_paths, 1.0, 1.5)
        many_quick_ones.follow(many_quick_ones.max_paths, 1.0 + many_quick_ones.max_paths * 1e-7, 15)
    assert 16 * one_slow_bounce.max_paths <= FIRST_WAVE <= many_quick_ones.max_paths


def test_a_small_wave_says_nothing_about_large_ones():
    growth = WaveSizer()
    growth.follow(1000, 1e-9)
    assert growth.max_paths == FIRST_WAVE
