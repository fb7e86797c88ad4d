"""Memory that a render no longer needs goes back to the device, where other programs can have it."""

import gc
from dataclasses import replace

import numpy as np
import pytest

from core import Renderer, RenderSettings
from core.budget.sizes import MB
from core.device.array import allocated_bytes
from core.scene import CUBE, Environment, SceneObject
from tests.stage import GREY, QUAD, placement, render, scene_of

pytestmark = pytest.mark.usefixtures("device")

SETTINGS = RenderSettings(resolution=(512, 512), spp=4, depth=2)
WALL, BLOCK = (
    scene_of(SceneObject(shape, GREY), environment=Environment((1.0, 1.0, 1.0)), settings=SETTINGS)
    for shape in (QUAD, CUBE)
)


@pytest.fixture
def trims(device, monkeypatch):
    """The bytes that were in use at each."""
    gc.collect()
    in_use = []
    monkeypatch.setattr(device, "trim", lambda: in_use.append(allocated_bytes()))
    return in_use


def test_another_scene_gives_back_and_edits_and_previews_do_not(trims):
    renderer = Renderer(WALL)
    renderer.step()
    trims.clear()
    renderer.update(scene=WALL.moved({0: placement((1, 0, 0))}))
    renderer.update(settings=replace(SETTINGS, resolution=(64, 64)))
    assert not trims
    renderer.update(scene=BLOCK)
    assert trims == [allocated_bytes()]


def test_a_rest_gives_back_the_queues_and_leaves_the_image_as_it_was(trims):
    renderer = Renderer(WALL)
    renderer.step()
    tracing = allocated_bytes()
    renderer.rest()
    assert trims[-1] == allocated_bytes() < tracing - 8 * MB
    renderer.render()
    np.testing.assert_array_equal(renderer.image(), render(WALL))


def test_a_renderer_that_is_dropped_gives_back_all(trims):
    render(WALL, spp=1)  # Compiling may hold on to a kernel's first arguments.
    renderer = Renderer(WALL)
    renderer.step()
    tracing = allocated_bytes()
    trims.clear()
    del renderer
    assert trims[-1] < tracing - 12 * MB


def test_the_cards_pool_shrinks(device):
    if device.arch == "cpu":
        pytest.skip("the CPU has no pool")
    from core.device.cuda import _unused_bytes

    device.trim()
    before = _unused_bytes(device._pool)
    device.free(device.allocate(1024 * MB))
    device.synchronize()
    kept = _unused_bytes(device._pool)
    device.trim()
    assert _unused_bytes(device._pool) <= before + 64 * MB < kept
