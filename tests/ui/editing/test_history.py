from dataclasses import replace

import pytest

from core.scene import Camera, Environment, PointLight, Scene
from ui.editing.history import MAX_STEPS, History


class Desk:
    def __init__(self):
        self.scene = Scene(objects=(), camera=Camera(eye=(0, 0, 1), look_at=(0, 0, 0)))
        self.history = History(self.scene)

    def show(self, scene):
        self.scene = scene
        return True

    def edit(self, **parts):
        self.scene = replace(self.scene, **parts)
        self.history.record(self.scene)

    def undo(self):
        self.history.undo(self.scene, self.show)


@pytest.fixture
def desk():
    return Desk()


def test_undo_restores_lights_environment_and_bookmarks_but_not_the_camera(desk):
    first = desk.scene
    elsewhere = replace(first.camera, eye=(1, 2, 3))
    desk.edit(camera=elsewhere)
    assert desk.history.is_saved(desk.scene) and not desk.history.can_undo
    desk.edit(lights=(PointLight(position=(0, 0, 0), intensity=(1, 1, 1)),))
    desk.edit(environment=Environment(strength=2))
    desk.edit(cameras=(elsewhere,))
    for part in ("cameras", "environment", "lights"):
        assert getattr(desk.scene, part) != getattr(first, part)
        desk.undo()
        assert getattr(desk.scene, part) == getattr(first, part)
    assert desk.scene.camera is elsewhere and desk.history.is_saved(desk.scene)


def test_the_saved_state_can_be_left_and_found_again(desk):
    desk.edit(environment=Environment(strength=2))
    desk.history.mark_saved(desk.scene)
    desk.undo()
    assert not desk.history.is_saved(desk.scene)
    desk.history.redo(desk.scene, desk.show)
    assert desk.history.is_saved(desk.scene)


def test_a_new_edit_ends_what_could_be_redone(desk):
    desk.edit(environment=Environment(strength=2))
    desk.undo()
    desk.edit(environment=Environment(strength=3))
    assert not desk.history.can_redo


def test_a_step_that_is_refused_stays_in_the_history(desk):
    desk.edit(environment=Environment(strength=2))
    desk.history.undo(desk.scene, lambda scene: False)
    assert desk.history.can_undo and not desk.history.can_redo


def test_the_oldest_steps_are_forgotten(desk):
    for strength in range(MAX_STEPS + 5):
        desk.edit(environment=Environment(strength=strength))
    while desk.history.can_undo:
        desk.undo()
    assert desk.scene.environment.strength == 4
