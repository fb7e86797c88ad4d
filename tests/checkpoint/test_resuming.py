"""Renders in pieces, against the same render in one piece."""

from dataclasses import replace

import numpy as np
import pytest

from core import Renderer, SceneError, load_scene
from core.checkpoint import merge
from core.formats.checkpoints import read_checkpoint, write_checkpoint
from core.scene import SceneObject, Texture
from tests.stage import DATA, GREY, QUAD, scene_of

BOX = load_scene(DATA / "box.json")
SETTINGS = replace(BOX.settings, resolution=(16, 12), spp=12)

pytestmark = pytest.mark.usefixtures("device")


def rendered(scene=BOX, resume=None, **settings):
    renderer = Renderer(scene, replace(SETTINGS, **settings))
    if resume:
        renderer.resume(resume)
    renderer.render()
    return renderer


def assert_is_the_single_run(image, **settings):
    np.testing.assert_allclose(image, rendered(**settings).image(), rtol=1e-4)


@pytest.mark.parametrize("sampler", ["sobol", "independent"])
def test_a_render_saved_and_resumed_after_every_wave_is_the_single_run(tmp_path, sampler):
    path, rng = tmp_path / "a.exr", np.random.default_rng(0)
    renderer, halves = Renderer(BOX, replace(SETTINGS, sampler=sampler)), 0
    while not renderer.done:
        renderer.step(rng.uniform(0.2, 2))
        halves += renderer.is_mid_sample
        renderer.save(path)
        renderer.restart()
        renderer.resume(path)
    assert halves > 2
    assert_is_the_single_run(renderer.image(), sampler=sampler)


def test_resuming_a_merge_finishes_its_begun_samples_and_fills_its_gaps(tmp_path):
    parts = []
    for first in (7, 0):
        renderer = Renderer(BOX, replace(SETTINGS, first_sample=first))
        renderer.step(2)
        renderer.step(0.5)
        parts.append((str(first), renderer.checkpoint()))
    write_checkpoint(tmp_path / "a.exr", merge(parts))
    assert_is_the_single_run(rendered(resume=tmp_path / "a.exr").image())


def test_ranges_across_a_run_of_sobol_points_are_the_single_run():
    first = 2**16 - 5
    parts = [("", rendered(first_sample=first + offset, spp=6).checkpoint()) for offset in (6, 0)]
    assert_is_the_single_run(merge(parts).color, first_sample=first)
    assert not np.allclose(merge(parts).color, rendered().image(), rtol=0.01)


def test_settings_that_change_only_the_speed_or_the_look_may_differ(tmp_path):
    rendered(spp=5).save(tmp_path / "a.exr")
    others = {"sort": True, "compact": False, "wave_size": 50, "bvh": "hploc", "exposure": 2, "aovs": True}
    assert_is_the_single_run(rendered(resume=tmp_path / "a.exr", **others).image())


def test_a_file_with_enough_samples_gets_no_more(tmp_path):
    rendered().save(tmp_path / "a.exr")
    renderer = rendered(resume=tmp_path / "a.exr", spp=3)
    assert (renderer.samples, renderer.stats().rays) == (12, 0)


def test_a_refused_file_leaves_the_samples_that_there_were(tmp_path):
    rendered(seed=1).save(tmp_path / "a.exr")
    renderer = rendered()
    with pytest.raises(SceneError, match=r"a\.exr: .*seed is 1, not 0"):
        renderer.resume(tmp_path / "a.exr")
    assert_is_the_single_run(renderer.image())


def test_an_edit_changes_the_hashes_that_are_saved(tmp_path):
    renderer = rendered()
    renderer.save(tmp_path / "a.exr")
    renderer.update(scene=replace(BOX, camera=replace(BOX.camera, fov_y=20)))
    with pytest.raises(SceneError, match="different camera"):
        renderer.resume(tmp_path / "a.exr")


def test_textures_that_a_budget_has_shrunk_make_other_samples(tmp_path):
    texture = Texture(np.zeros((2048, 2048, 4), np.uint8))
    scene = scene_of(SceneObject(QUAD, replace(GREY, base_color_texture=texture)))
    rendered(scene, memory=12).save(tmp_path / "a.exr")
    assert rendered(scene, resume=tmp_path / "a.exr", memory=12, spp=13).samples == 13
    with pytest.raises(SceneError, match=r"different texture shrinking$"):
        rendered(scene, resume=tmp_path / "a.exr")


def test_a_plain_frame_of_version_1_resumes():
    renderer = rendered(resume=DATA / "version1.exr")
    assert renderer.stats().rays > 0
    # Another processor rounds otherwise, which sends a rare path another way.
    assert np.isclose(renderer.image(), rendered(caustics=False).image(), rtol=1e-3).mean() > 0.97


def test_a_frame_of_version_1_with_every_layer_opens_whole_and_resumes():
    checkpoint = read_checkpoint(DATA / "version1-layers.exr")
    assert (len(checkpoint.aovs), checkpoint.counts.min(), checkpoint.counts.max()) == (9, 16, 64)
    settings = {"spp": 128, "noise_threshold": 0.05, "transparent": True}
    counts = rendered(resume=DATA / "version1-layers.exr", **settings).checkpoint().counts
    assert np.all(counts >= checkpoint.counts)
    assert counts.max() == 128
