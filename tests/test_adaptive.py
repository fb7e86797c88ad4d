"""Adaptive sampling."""

from dataclasses import replace

import numpy as np
import pytest

from core import Renderer, RenderSettings, SceneError
from core.checkpoint import merge
from core.formats.checkpoints import write_checkpoint
from core.scene import Environment, Material, SceneObject
from tests.stage import GREY, QUAD, placement, scene_of

# The left of the picture is sky. On the right, a wall is lit by what a half-hidden sky sends it by chance.
SCENE = scene_of(
    SceneObject(QUAD, GREY, placement((2.3, 0, 0), scale=2)),
    SceneObject(QUAD, GREY, placement((0, -10, 0), 1e5, linear=[(1, 0, 0), (0, 0, 1), (0, -1, 0)])),
    environment=Environment((1.0, 1.0, 1.0)),
)
SETTINGS = RenderSettings(resolution=(48, 32), spp=2048, depth=2, nee=False, sampler="independent")
SKY, WALL = np.s_[:10, :20], np.s_[:, 34:]

pytestmark = pytest.mark.usefixtures("device")


def rendered(**settings):
    renderer = Renderer(SCENE, replace(SETTINGS, **settings))
    renderer.render()
    return renderer


def assert_each_pixel_has_its_first_samples(checkpoint, first_sample=0):
    even = Renderer(SCENE, replace(SETTINGS, first_sample=first_sample))
    for count in np.unique(checkpoint.counts):
        while even.samples < count:
            even.step(count - even.samples)
        chosen = checkpoint.counts == count
        np.testing.assert_allclose(checkpoint.color[chosen], even.image()[chosen], rtol=1e-4)


def test_the_noise_of_alpha_counts_too():
    """Each sample of the black veil is opaque or clear by chance, so only its alpha is noisy."""
    veil = replace(Material.diffuse((0, 0, 0)), alpha_mode="blend", opacity=0.5)
    settings = replace(SETTINGS, transparent=True, noise_threshold=0.03)
    renderer = Renderer(scene_of(SceneObject(QUAD, veil, placement(scale=100))), settings)
    renderer.render()
    assert 0.02 < np.sqrt(np.mean((renderer.checkpoint().transparency - 0.5) ** 2)) < 0.033


def test_it_is_off_by_default():
    assert np.all(rendered(spp=40).checkpoint().counts == 40)


def test_a_pixel_gets_the_samples_that_it_would_get_anyway_and_only_their_number_differs():
    checkpoint = rendered(noise_threshold=0.05, first_sample=100, wave_size=1000).checkpoint()
    assert np.all(checkpoint.counts[SKY] == 16)
    assert np.all(checkpoint.counts[WALL] > 100)
    assert_each_pixel_has_its_first_samples(checkpoint, first_sample=100)


def test_a_dim_scene_with_more_exposure_gets_the_same_samples():
    settings = replace(SETTINGS, noise_threshold=0.05, exposure=128)
    dim = Renderer(replace(SCENE, environment=replace(SCENE.environment, strength=1 / 128)), settings)
    dim.render()
    assert dim.progress == pytest.approx(rendered(noise_threshold=0.05).progress, rel=0.01)


def test_the_noise_is_estimated_again_under_a_new_exposure():
    """The scene is so dim that it shows no noise until the exposure is raised."""
    scene = replace(SCENE, environment=replace(SCENE.environment, strength=1 / 128))
    renderer = Renderer(scene, replace(SETTINGS, noise_threshold=0.05))
    renderer.render()
    assert renderer.progress == 16
    renderer.update(settings=replace(SETTINGS, noise_threshold=0.049, exposure=128))
    renderer.render()
    assert np.all(renderer.checkpoint().counts[WALL] > 100)


@pytest.mark.parametrize("threshold", [0.02, 0.06])
def test_it_stops_at_the_noise_that_was_asked_for_and_keeps_the_mean(threshold):
    """Half of the wall's rays find the sky, so its radiance is a quarter."""
    image = rendered(noise_threshold=threshold).image()[..., 0]
    wall = image[WALL].astype(float)
    share_of_wall = 0.5 - 0.3 / (2 * 3 * np.tan(np.radians(15)) * 1.5)
    noise = np.sqrt(share_of_wall * np.mean((wall - 0.25) ** 2 / (0.25**2 + 0.01)))
    assert 0.7 * threshold < noise < 1.1 * threshold
    assert wall.mean() == pytest.approx(0.25, rel=4 * noise / np.sqrt(share_of_wall * wall.size) + 0.002)


@pytest.mark.parametrize("spp", [1, 7, 50])
def test_no_pixel_gets_more_than_spp(spp):
    counts = rendered(noise_threshold=1e-30, spp=spp).checkpoint().counts
    assert (counts[WALL].min(), counts.max()) == (spp, spp)


def test_the_counts_do_not_depend_on_the_schedule():
    a, b = (
        rendered(noise_threshold=0.08, **more).checkpoint() for more in ({}, {"wave_size": 333, "sort": True})
    )
    np.testing.assert_array_equal(a.counts, b.counts)


def test_a_lower_threshold_goes_on_and_none_starts_again():
    renderer = rendered(noise_threshold=0.1)
    before = renderer.progress
    renderer.update(settings=replace(renderer.settings, noise_threshold=0.05))
    assert (renderer.progress, renderer.done) == (before, False)
    renderer.render()
    assert renderer.progress == renderer.goal > 2 * before
    renderer.update(settings=SETTINGS)
    assert renderer.progress == 0


def test_resuming_at_any_moment_neither_repeats_nor_skips_a_sample(tmp_path):
    renderer, rng = Renderer(SCENE, replace(SETTINGS, noise_threshold=0.05)), np.random.default_rng(0)
    while not renderer.done:
        renderer.step(rng.choice([0.1, 3, 10]))
        renderer.save(tmp_path / "a.exr")
        renderer.restart()
        renderer.resume(tmp_path / "a.exr")
    assert_each_pixel_has_its_first_samples(renderer.checkpoint())
    assert renderer.progress == pytest.approx(rendered(noise_threshold=0.05).progress, rel=0.2)


def test_files_that_cannot_go_on_are_refused_by_name(tmp_path):
    path = tmp_path / "a.exr"
    parts = [rendered(noise_threshold=0.1, spp=64, first_sample=first) for first in (0, 64)]
    parts[0].save(path)
    with pytest.raises(SceneError, match=r"noise_threshold is 0\.1, not 0\.0"):
        rendered(spp=1).resume(path)
    with pytest.raises(SceneError, match="adaptive render can only go on from its first sample, 0"):
        parts[1].resume(path)
    write_checkpoint(path, merge(("", part.checkpoint()) for part in parts))
    with pytest.raises(SceneError, match="merges adaptive renders"):
        parts[0].resume(path)
