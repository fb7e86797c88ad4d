"""With photons too, a sample depends only on the scene, the settings, its pixel and its number."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from core import Renderer, RenderSettings
from core.checkpoint import merge
from core.scene import Camera
from core.scene.color import from_srgb
from tests.integrator.caustics.rigs import (
    GLASS,
    MIRROR,
    WATER,
    ball,
    block,
    box,
    floor,
    from_above,
    lit,
    pane,
    panel,
    planned,
    point,
    sun,
    through_slabs,
)
from tests.stage import relative_difference

pytestmark = pytest.mark.usefixtures("device")

SETTINGS = RenderSettings(resolution=(21, 14), spp=12, tonemap="none")
SCENE = lit(
    floor(),
    ball(GLASS, (0, 0.6, 0), 1),
    box(MIRROR, (-1, 0.5, 0), (0.02, 1, 2)),
    box(WATER, (1, 0.3, -0.5), 0.5),
    pane(height=1.5, side=2),
    panel((0.5, 2, 1), 0.3),
    lights=[point((1, 3, 0)), point((1, 0.3, -0.5))],
    camera=Camera(eye=(0.5, 1.3, 3), look_at=(0, 0.2, 0)),
)


def rendered(scene=SCENE, resume=None, **settings):
    renderer = Renderer(scene, replace(SETTINGS, **settings))
    if resume:
        renderer.resume(resume)
    renderer.render()
    return renderer


@cache
def single_run():
    return rendered().image()


def test_the_scene_has_photons():
    assert relative_difference(rendered(caustics=False).image(), single_run()) > 0.1


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"wave_size": 21 * 14 * 5},
        {"sort": True},
        {"sort": True, "sort_key": "ray"},
        {"compact": False},
        {"scheduler": "wavefront"},
    ],
    ids=str,
)
def test_scheduling_changes_no_bit(change):
    np.testing.assert_array_equal(rendered(**change).image(), single_run())


@pytest.mark.slow
def test_the_megakernel_differs_only_by_rounding():
    scene = replace(SCENE, objects=SCENE.objects[:3])  # Other tests compile for these features too.
    image = rendered(scene, scheduler="megakernel").image()
    assert relative_difference(image, rendered(scene).image()) < 1e-3


def test_ranges_merge_into_the_single_run():
    parts = [("", rendered(first_sample=first, spp=spp).checkpoint()) for first, spp in ((5, 7), (0, 5))]
    np.testing.assert_allclose(merge(parts).color, single_run(), rtol=1e-5)


def test_a_render_resumes_within_a_sample(tmp_path):
    renderer = Renderer(SCENE, SETTINGS)
    for samples in (2, 1, 0.5):
        renderer.step(samples)
    assert renderer.is_mid_sample
    renderer.save(tmp_path / "a.exr")
    np.testing.assert_allclose(rendered(resume=tmp_path / "a.exr").image(), single_run(), rtol=1e-5)


def test_the_film_after_a_flight_and_edits_is_a_fresh_one():
    renderer = Renderer(replace(SCENE, lights=[point((1, 3, 0)), point((2, 1, 0))]), SETTINGS)
    renderer.step()
    for x in (2, 1):
        renderer.update(scene=replace(SCENE, camera=replace(SCENE.camera, eye=(x, 1, 3))))
        renderer.preview()
    renderer.update(scene=SCENE)
    renderer.preview()
    renderer.render()
    np.testing.assert_array_equal(renderer.image(), single_run())


def test_without_light_samples_the_switch_changes_nothing():
    with_switch, without = (rendered(nee=False, caustics=is_on).image() for is_on in (True, False))
    assert with_switch.any()
    np.testing.assert_array_equal(with_switch, without)


def test_adaptive_sampling_keeps_a_caustics_brightness():
    scene = lit(floor(), ball(GLASS, (0, 0.8, 0), 1), lights=[sun()], camera=from_above(width=1.5))
    with planned(count=512):
        adaptive = rendered(scene, spp=256, noise_threshold=0.03)
        uniform = rendered(scene, spp=128)
    assert np.ptp(adaptive.checkpoint().counts) > 0
    assert adaptive.image().mean() == pytest.approx(uniform.image().mean(), rel=0.02)


def test_a_preview_shows_a_caustic():
    scene = lit(floor(), block(), lights=[sun()], camera=from_above(width=0.4))
    renderer = Renderer(scene, replace(SETTINGS, resolution=(64, 48)))
    pictures = [renderer.preview() for _ in range(8)]
    radiance = from_srgb(pictures[-1][..., :3] / 255).mean()
    assert radiance == pytest.approx(0.5 / np.pi * through_slabs(1.0), rel=0.1)
