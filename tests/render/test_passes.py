"""A render pass outlives the changes that do not concern it."""

from dataclasses import replace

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


def filled_ids():
    renderer = Renderer(SCENE)
    renderer.passes.show("depth", renderer.passes.legend, frozenset())
    renderer.passes.allocate()
    renderer.passes[IDS].fill()
    return renderer, renderer.passes[IDS]


def depth(pixels):
    return pixels.to_numpy()["depth"][CENTER]


def test_first_hits_outlive_a_change_of_shading_and_not_one_of_the_camera():
    renderer, ids = filled_ids()
    renderer.update(settings=replace(SCENE.settings, nee=False, depth=2))
    renderer.update(scene=replace(SCENE, environment=Environment((2, 2, 2))))
    assert (ids.progress, depth(ids.pixels)) == (1, pytest.approx(3))

    renderer.update(scene=FURTHER)
    assert ids.progress == 0
    ids.fill()
    assert depth(ids.pixels) == pytest.approx(3.5)
