"""The habits of Unreal's editor, in the real window."""

import math
import os
import pkgutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from imgui_bundle import imgui

from core.scene import PointLight
from core.settings import SETTINGS
from ui.editing.selection import Selection
from ui.panels.image_area import image_area

Key = imgui.Key
BALL = Selection("object", 7)
BALL_CENTRE = (1.0, 0.65, -0.6)


def orbit(driver, start):
    imgui.get_io().add_key_event(Key.mod_alt, True)
    driver.point(start)
    driver.hold(True)
    for step in (20, 40):
        driver.point((start.x + step, start.y))
    driver.hold(False)
    imgui.get_io().add_key_event(Key.mod_alt, False)
    driver.wait()


def seen_from(camera, point):
    """A point in the camera's own space."""
    return np.array(camera.basis()) @ np.subtract(point, camera.eye)


def test_framing_orbiting_hiding_and_deselecting(driver):
    session, editor, home = driver.session, driver.viewport.editor, driver.session.scene.camera
    driver.wait(4)

    # With no selection, the pivot is what is under the pointer: here the back wall, at z = -2.
    origin, direction = home.ray(0.6, 0.3, 64 / 48)
    wall = origin + direction * (-2 - origin[2]) / direction[2]
    orbit(driver, image_area().point_at(0.6, 0.3))
    assert math.dist(session.scene.camera.eye, home.eye) > 1
    assert seen_from(session.scene.camera, wall) == pytest.approx(seen_from(home, wall), abs=0.01)
    driver.press(Key.f)
    assert (session.scene.camera, editor.selection) == (home, None)

    editor.select(BALL)
    orbit(driver, image_area().point_at(0.6, 0.3))
    turned = session.scene.camera
    assert math.dist(turned.eye, home.eye) > 1
    assert seen_from(turned, BALL_CENTRE) == pytest.approx(seen_from(home, BALL_CENTRE))

    driver.press(Key.f)
    framed = session.scene.camera
    x, y, depth = seen_from(framed, BALL_CENTRE)
    assert (x, y, *framed.basis()[2]) == pytest.approx((0, 0, *turned.basis()[2]), abs=1e-6)
    assert 0.4 < 0.65 / (depth * framed.half_height) < 1  # The ball's share of the image's height.

    # G hides the outline, and the marker of a lamp in the middle can no longer be clicked.
    lamp = PointLight(position=BALL_CENTRE, intensity=(1, 1, 1))
    session.set_scene(replace(session.scene, lights=(lamp,)))
    middle = tuple(image_area().point_at(0.5, 0.5))
    assert session.outlined == {7}
    for clicked in (BALL, Selection("light", 0)):
        driver.press(Key.g)
        assert bool(session.outlined) == (clicked != BALL)
        driver.press(Key.escape)
        assert (editor.selection, driver.dialog, Path("out").exists()) == (None, None, False)
        driver.click(middle)
        assert editor.selection == clicked


def test_a_digit_sets_a_bookmark_with_ctrl_goes_there_with_shift_and_flips_a_switch_only_alone(driver):
    session, home, settings = driver.session, driver.session.scene.camera, driver.session.settings
    driver.press(Key.mod_shift, Key._1)
    assert driver.shows("Bookmark 1 is not set")
    for digit, x in ((Key._1, 1), (Key._0, 2), (Key._1, 3)):
        session.set_camera(replace(home, eye=(x, 2, 7)))
        driver.press(Key.mod_ctrl, digit)
    assert [camera.name for camera in session.scene.cameras] == ["", "Bookmark 1", "Bookmark 0"]
    for digit, x in ((Key._0, 2), (Key._1, 3)):
        driver.press(Key.mod_shift, digit)
        assert session.scene.camera.eye == (x, 2, 7)
    assert session.settings == settings
    driver.press(Key._1)
    assert not session.settings.nee


def test_the_first_start_shows_the_switches_and_a_hint_until_the_first_flight(drive, box, monkeypatch):
    def spy(widget):
        def draw(label, *arguments, **options):
            result = widget(label, *arguments, **options)
            if imgui.get_item_rect_max().y <= imgui.get_io().display_size.y and imgui.is_item_visible():
                in_sight[label] = arguments[0]
            return result

        return draw

    in_sight, hints, io = {}, [], imgui.get_io()
    for name in ("imgui_bundle.imgui.checkbox", "ui.panels.panel.readout", "ui.panels.panel.slider"):
        monkeypatch.setattr(name, spy(pkgutil.resolve_name(name)))
    monkeypatch.setattr("ui.viewport.navigation.draw_hint", hints.append)
    driver = drive(box)
    session, home = driver.session, driver.session.scene.camera
    driver.finish()
    driver.wait(4)
    assert io.display_size.y <= 720
    assert {SETTINGS[name].label for name in ("nee", "roulette", "sort", "compact")} <= set(in_sight)
    assert (in_sight["Frame rate"], "fly with W A S D" in hints[-1]) == ("idle", True)

    # From here on, each frame lasts a twentieth of a second.
    monkeypatch.setattr(imgui.backends, "glfw_new_frame", lambda: setattr(io, "delta_time", 0.05))
    driver.type("Speed", "0.2")
    driver.press(Key.enter)
    driver.point(image_area().point_at(0.5, 0.5))
    io.add_mouse_button_event(1, True)
    driver.wait(2)
    steps = []
    for key, down in ((Key.w, True), (Key.mod_shift, True), (Key.w, False)):
        io.add_key_event(key, down)
        for _ in range(8):
            before = session.scene.camera.eye
            driver.wait(1)
            steps.append(math.dist(session.scene.camera.eye, before) / (0.2 * 0.05))
        if key == Key.mod_shift:
            assert in_sight["Speed"] == pytest.approx(0.2)
            assert in_sight["Frame rate"].endswith(" ms")
    assert steps[:4] == pytest.approx([1 / 6, 3 / 6, 5 / 6, 1])
    assert steps[15:19] == pytest.approx([3, 2.5, 1.5, 0.5])
    assert steps[20:] == [0] * 4
    assert session.scene.camera != home
    io.add_mouse_button_event(1, False)

    hints.clear()
    driver.wait()
    driver.close()
    drive(box).wait()
    assert not hints


def test_looking_goes_on_past_the_edge_of_the_screen_and_the_pointer_comes_back(driver):
    if os.environ.get("WAVELIGHT_TEST_DISPLAY"):
        pytest.skip("it would take the pointer of a real screen")
    import glfw

    def send(commands):
        output = subprocess.run(["xdotool", *commands.split()], check=True, capture_output=True).stdout
        driver.wait(4)
        return output

    def turn():
        """Drag by 1,350 pixels, which is wider than the screen. Returns the degrees, and if it was hidden."""
        driver.press(Key.f)
        send("mousedown 3")
        for _ in range(3):
            send("mousemove_relative 450 0")
        hidden = glfw.get_input_mode(handle, glfw.CURSOR) == glfw.CURSOR_DISABLED
        send("mouseup 3")
        x, _, z = driver.session.scene.camera.basis()[2]
        return math.degrees(math.atan2(x, -z)) % 360, hidden

    handle = driver.window._handle
    driver.wait(4)
    send(f"windowfocus --sync {glfw.get_x11_window(handle)} mousemove 900 300")
    place, pointer = send("getmouselocation"), tuple(imgui.get_io().mouse_pos)
    assert turn() == (pytest.approx(270), True)
    assert (send("getmouselocation"), tuple(imgui.get_io().mouse_pos)) == (place, pointer)

    driver.viewport.preferences.toggle("captures the pointer")
    assert turn() == (pytest.approx(0.2 * (1023 - 900)), False)
    send("mousemove 512 300")


def test_deselecting_brings_back_the_tab_that_selecting_covered(driver):
    editor, layout = driver.viewport.editor, driver.viewport.layout

    def shows_the_render_panel():
        driver.wait(4)
        return "Save image" in driver.places

    assert shows_the_render_panel()
    for selection in (BALL, Selection("object", 0)):
        editor.select(selection)
        assert not shows_the_render_panel()
    driver.press(Key.escape)
    assert shows_the_render_panel()

    editor.select(BALL)
    driver.wait(4)
    layout.toggle("Inspect")  # The user's own choice stays.
    driver.wait(4)
    driver.press(Key.escape)
    assert not shows_the_render_panel()


def grab_the_ball(driver, scale=1.0):
    """Take its X handle and drag that to the right, in a scene of that scale. The button stays down."""
    session, editor = driver.session, driver.viewport.editor
    scaling, (x, y, z) = np.diag([scale, scale, scale, 1]), scale * np.array(BALL_CENTRE)
    session.set_scene(session.scene.moved({7: scaling @ session.scene.objects[7].transform}))
    session.set_camera(replace(session.scene.camera, eye=(x, y, z + 6 * scale), look_at=(x, y, z)))
    editor.select(BALL)
    driver.wait(4)
    editor.draft.mark_saved()
    before, middle = session.scene, image_area().point_at(0.5, 0.5)
    driver.point((middle.x + 50, middle.y))
    driver.hold(True)
    for step in (80, 110):
        driver.point((middle.x + step, middle.y))
    assert editor.draft.modified
    return before


@pytest.mark.parametrize("scale", [1.0, 1e-3])
def test_a_move_is_captioned_with_its_distance_in_the_scene(driver, monkeypatch, scale):
    captions = []
    monkeypatch.setattr("ui.editing.gizmo.draw_caption", lambda text, *_, **__: captions.append(text))
    grab_the_ball(driver, scale)
    axis, distance = captions[-1].split()
    height = 2 * 6 * scale * driver.session.scene.camera.half_height  # Of the view, at the ball.
    assert (axis, float(distance)) == ("X", pytest.approx(60 / image_area().height * height, rel=2e-3))


@pytest.mark.parametrize("tool", [Key.w, Key.r])
def test_escape_cancels_a_drag_and_the_held_button_then_does_nothing(driver, tool):
    session, editor = driver.session, driver.viewport.editor
    driver.press(tool)
    before = grab_the_ball(driver)
    driver.press(Key.escape)
    for _ in range(2):
        driver.point(imgui.get_io().mouse_pos + imgui.ImVec2(20, 20))
    driver.hold(False)
    driver.wait()
    assert session.scene.objects is before.objects
    assert (session.scene.camera, editor.selection, editor.draft.modified) == (before.camera, BALL, False)
    driver.press(Key.mod_ctrl, Key.z)  # The last step is that before the drag.
    assert session.scene.objects is not before.objects
    assert not editor.draft.history.can_undo


def test_a_drag_that_loses_its_gizmo_does_not_go_on_to_move_the_camera(driver):
    before = grab_the_ball(driver)
    driver.press(Key.g)
    driver.point(imgui.get_io().mouse_pos + imgui.ImVec2(20, 20))
    driver.hold(False)
    assert driver.session.scene.camera == before.camera
