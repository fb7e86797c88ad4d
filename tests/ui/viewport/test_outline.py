"""The window never shows the outline of an earlier selection, or of an earlier view."""

from dataclasses import replace

import numpy as np
import pytest
from imgui_bundle import imgui
from OpenGL import GL

from core.render.passes.painting import OUTLINE_COLOR
from ui.editing.selection import Selection
from ui.panels.image_area import image_area

MIRROR_BALL, RED_WALL = Selection("object", 7), Selection("object", 3)  # Right and left of the middle.


@pytest.fixture
def watch(drive, box, monkeypatch):
    """Starts a dark viewport without a gizmo. Its `sides` are those that had an outline in the last frame."""
    monkeypatch.setattr("ui.editing.editor.Editor._draw_overlays", lambda *_: None)

    def start(*arguments):
        driver = drive(box, "--exposure", 1e-4, *arguments)
        monkeypatch.setattr(type(driver.window), "swap", lambda _: setattr(driver, "sides", outlined_sides()))
        driver.viewport.editor.select(MIRROR_BALL)
        driver.finish()
        driver.until(lambda: driver.sides == {"right"})
        return driver

    return start


def outlined_sides():
    area = image_area()
    bottom = imgui.get_io().display_size.y - area.top - area.height
    width, height = int(area.width), int(area.height)
    read = GL.glReadPixels(int(area.left), int(bottom), width, height, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE)
    colors = np.frombuffer(read, np.uint8).reshape(height, width, 4)[::4, :, :3] / 255
    columns = (np.abs(colors - OUTLINE_COLOR).max(axis=2) < 0.1).any(axis=0)
    halves = {"left": columns[: width // 2], "right": columns[width // 2 :]}
    return {side for side, half in halves.items() if half.any()}


@pytest.mark.parametrize("arguments", [(), ("--denoise",)])
def test_it_follows_a_move_and_the_camera_in_the_very_next_frame(watch, arguments):
    driver = watch(*arguments)
    session = driver.session
    moved = session.scene.objects[7].transform.copy()
    moved[:3, 3] = -1.0, 3.0, 1.0
    session.set_scene(session.scene.moved({7: moved}))
    driver.wait(1)
    assert "right" not in driver.sides
    driver.until(lambda: driver.sides == {"left"})

    session.set_camera(replace(session.scene.camera, look_at=(-2.5, 2.0, 0.0)))
    driver.wait(1)
    assert "left" not in driver.sides
    driver.until(lambda: driver.sides == {"right"})


def test_it_does_not_stay_in_the_old_picture_that_shows_through_a_slow_sample(watch, monkeypatch):
    driver = watch()
    monkeypatch.setattr(driver.session, "trace", lambda budget: None)
    driver.session.change_settings(seed=5)
    driver.wait(1)
    driver.viewport.editor.select(RED_WALL)
    driver.wait(2)  # The editor takes its turn after the image is drawn.
    assert "right" not in driver.sides
    driver.until(lambda: driver.sides == {"left"})
    driver.viewport.editor.select(None)
    driver.wait(2)
    assert driver.sides == set()
