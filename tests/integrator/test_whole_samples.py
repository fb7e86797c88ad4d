"""The upper half of the image is sky, and the lower half a wall, so a strip tells nothing of the whole."""

from dataclasses import replace

import pytest

from core import Renderer, RenderSettings
from core.scene import Environment, SceneObject
from tests.stage import GREY, QUAD, placement, scene_of

pytestmark = pytest.mark.usefixtures("device")

PIXELS = 32 * 32
HALF_WALL = scene_of(
    SceneObject(QUAD, GREY, placement((0, -9, 0), scale=9)), environment=Environment((1.0, 1.0, 1.0))
)
SETTINGS = RenderSettings(resolution=(32, 32), spp=4, depth=3, antialias=False)
A_SAMPLE = (PIXELS, PIXELS // 2, 0)


def finish(renderer, samples):
    while not renderer.done:
        renderer.step(samples)


@pytest.mark.parametrize("scheduler", ["persistent", "megakernel"])
@pytest.mark.parametrize("samples", [0.25, 0.3, 1, 4])
def test_the_counts_are_those_of_one_sample_however_it_is_cut(scheduler, samples):
    renderer = Renderer(HALF_WALL, replace(SETTINGS, scheduler=scheduler), profile=True)
    finish(renderer, samples)
    profile = renderer.profiler.last_wave
    assert renderer.stats().live_paths == profile.live_paths == A_SAMPLE
    assert profile.paths == profile.stages[0].paths == PIXELS
    assert len({(timing.stage, timing.bounce) for timing in profile.stages}) == len(profile.stages)
    assert sum(timing.ms for timing in profile.stages) <= profile.ms


def test_a_sample_that_is_begun_counts_nowhere():
    renderer = Renderer(HALF_WALL, SETTINGS, profile=True)
    renderer.step(0.25)
    assert (renderer.stats().live_paths, renderer.timings(), renderer.profiler.last_wave) == ((), [], None)
    renderer.step(1)
    renderer.step(0.25)
    assert renderer.stats().live_paths == renderer.profiler.last_wave.live_paths == A_SAMPLE
    assert renderer.timings()[0].paths == PIXELS


def test_the_rest_of_a_resumed_sample_counts_nowhere():
    renderer = Renderer(HALF_WALL, replace(SETTINGS, spp=2), profile=True)
    renderer.step(0.5)
    renderer.resume_from(renderer.checkpoint())
    finish(renderer, 0.25)
    assert (renderer.stats().live_paths, renderer.timings()[0].paths) == (A_SAMPLE, PIXELS)


def test_a_restart_forgets_the_stages_of_an_interrupted_wave(monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    renderer = Renderer(HALF_WALL, SETTINGS, profile=True)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(renderer.profiler, "end_of_launches", interrupt)
        renderer.step(1)
    renderer.restart()
    renderer.step(1)
    assert renderer.timings()[0].paths == PIXELS


def test_a_profiler_that_opens_midway_counts_the_tests_of_a_whole_sample():
    renderer = Renderer(HALF_WALL, SETTINGS)
    renderer.step(0.25)
    renderer.profiler.watched = True
    finish(renderer, 0.25)
    assert renderer.profiler.last_costs[0].rays == sum(A_SAMPLE)
    assert renderer.profiler.last_wave.live_paths == A_SAMPLE


def test_adaptive_sampling_reports_as_many_paths_as_there_are_pixels():
    renderer = Renderer(HALF_WALL, replace(SETTINGS, spp=64, noise_threshold=1e-3), profile=True)
    finish(renderer, 0.25)
    assert 16 < renderer.samples < 64
    for camera_rays, bounce_rays, _ in (renderer.stats().live_paths, renderer.profiler.last_wave.live_paths):
        assert camera_rays == PIXELS
        assert PIXELS // 2 < bounce_rays < PIXELS  # The wall is the noisy part.
