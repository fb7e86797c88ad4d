"""Following a move gives the image of a fresh start, and redoes only what moved."""

from dataclasses import replace

import numpy as np
import pytest

from core import Renderer, SceneError
from core.errors import OutOfDeviceMemoryError
from core.scene.transforms import euler_rotation
from core.upload import objects, trees
from tests.crowd import MIRROR, crowd
from tests.stage import placement, relative_difference, render

pytestmark = pytest.mark.usefixtures("device")

BUMPY, WALL, BALL, CUT_OUT, LAMP = 0, 3, 5, 7, 12
ELSEWHERE = placement((0.4, -0.3, 2.5), 1.5, euler_rotation((10, 20, 30)) @ MIRROR)


@pytest.mark.parametrize("instancing", ["always", "never"])
@pytest.mark.parametrize("which", [[BUMPY], [WALL], [BALL], [LAMP], [LAMP + 1, CUT_OUT, BALL, WALL]], ids=str)
def test_a_move_gives_the_image_of_a_fresh_start(instancing, which, monkeypatch):
    scene = crowd(instancing)
    moved = scene.moved({index: placement((0.5 * n, 0, -n)) @ ELSEWHERE for n, index in enumerate(which)})
    expected, renderer = render(moved), Renderer(scene)
    renderer.render()
    before = renderer.image()

    monkeypatch.delattr(objects.UploadedObjects, "__init__")  # Nothing is uploaded afresh.
    for wanted, image in ((moved, expected), (scene, before)):
        renderer.update(scene=wanted)
        assert renderer.samples == 0
        renderer.render()
        assert relative_difference(renderer.image(), image) < 1e-5
    assert relative_difference(before, expected) > 0.02


def test_a_move_builds_the_worlds_tree_alone(monkeypatch):
    renderer, built = Renderer(crowd("always")), []
    build = trees.build_bvh
    monkeypatch.setattr(
        trees, "build_bvh", lambda members, *more: built.append(members) or build(members, *more)
    )
    renderer.update(scene=renderer.scene.moved({BUMPY: ELSEWHERE}))
    assert [(members.primitives, members.instances) for members in built] == [(13, 16)]


@pytest.mark.parametrize("instancing", ["always", "never"])
def test_a_move_that_fails_leaves_the_scene_whole(instancing, monkeypatch):
    def no_room(*_):
        raise OutOfDeviceMemoryError("no room")

    scene = crowd(instancing)
    renderer = Renderer(scene)
    renderer.step(2)
    with pytest.raises(SceneError, match="from the origin"):
        renderer.update(scene=scene.moved({BUMPY: placement((1e11, 0, 0))}))
    with monkeypatch.context() as patch:
        patch.setattr(trees, "build_bvh", no_room)
        with pytest.raises(OutOfDeviceMemoryError):
            renderer.update(scene=scene.moved(dict.fromkeys((BUMPY, WALL, BALL, LAMP), ELSEWHERE)))
    assert (renderer.scene, renderer.samples) == (scene, 2)
    renderer.update(settings=replace(scene.settings, bvh="lbvh"))
    renderer.render()
    np.testing.assert_array_equal(renderer.image(), render(scene))
