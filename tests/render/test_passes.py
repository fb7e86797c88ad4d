"""A render pass outlives the changes that do not concern it, and may keep its history."""

from dataclasses import replace

import numpy as np
import pytest

from core import Environment, Renderer, RenderSettings, SceneObject
from core.render.passes.kinds import IDS
from tests.stage import FRONT_VIEW, GREY, QUAD, scene_of

pytestmark = pytest.mark.usefixtures("device")

SCENE = scene_of(
    SceneObject(QUAD, GREY), environment=Environment((1, 1, 1)), settings=RenderSettings(resolution=(8, 6))
)
FURTHER = replace(SCENE, camera=replace(FRONT_VIEW, eye=(0, 0, 3.5)))
CENTER = 3 * 8 + 4


def filled(kind):
    renderer = Renderer(SCENE)
    renderer.passes.requested = [kind]
    renderer.passes.allocate()
    renderer.passes[kind].fill()
    return renderer, renderer.passes[kind]


def depth(pixels):
    return pixels.to_numpy()["depth"][CENTER]


def test_first_hits_outlive_a_change_of_shading_and_not_one_of_the_camera():
    renderer, ids = filled(IDS)
    renderer.update(settings=replace(SCENE.settings, nee=False, depth=2))
    renderer.update(scene=replace(SCENE, environment=Environment((2, 2, 2))))
    assert (ids.progress, depth(ids.pixels)) == (1, pytest.approx(3))

    renderer.update(scene=FURTHER)
    assert (ids.progress, ids.history) == (0, None)
    ids.fill()
    assert depth(ids.pixels) == pytest.approx(3.5)


def test_the_history_is_the_last_whole_image_with_its_camera_and_size():
    renderer, ids = filled(replace(IDS, keeps_history=True))
    before = ids.pixels.to_numpy()
    renderer.update(scene=FURTHER, settings=replace(SCENE.settings, resolution=(16, 12)))
    ids.step(0.5)
    renderer.update(scene=SCENE)  # Half an image is no history.

    assert (ids.history.camera, ids.history.resolution) == (FRONT_VIEW, (8, 6))
    np.testing.assert_array_equal(ids.history.pixels.to_numpy(), before)
    assert not ids.pixels.to_numpy()["depth"].any()
