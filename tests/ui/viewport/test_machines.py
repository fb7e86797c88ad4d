"""The window on machines that differ from the tests': other keyboards, fonts and window systems."""

import ctypes
import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from imgui_bundle import imgui

from tests.ui.viewport.driver import SPP
from ui.panels.controls import Chord, read_controls

Key = imgui.Key
NAMES = Path(__file__).parents[2] / "data" / "text" / "names.gltf"
# X11's codes for the keys that a US keyboard marks so.
CODES = {"4": 13, "6": 15, "-": 20, "q": 24, "w": 25, "e": 26, "a": 38, "s": 39, "z": 52, ",": 59, "ctrl": 37}


@pytest.fixture
def minimise():
    """Makes GLFW answer as it does on Windows, to Python and to Dear ImGui's backend."""
    import glfw

    new_frame = imgui.backends.glfw_new_frame

    def new_empty_frame():
        new_frame()
        imgui.get_io().display_size = (0, 0)

    def apply(patch):
        patch.setattr(glfw, "get_framebuffer_size", lambda _: (0, 0))
        patch.setattr(glfw, "get_window_size", lambda _: (0, 0))
        patch.setattr(imgui.backends, "glfw_new_frame", new_empty_frame)

    return apply


def test_a_minimised_window_goes_on_and_comes_back_as_it_was(driver, window, minimise, monkeypatch):
    driver.viewport.layout.open_titles |= {"Profiler", "Inspect"}
    driver.viewport.inspection.sides.is_wanted = True
    driver.press(Key.f1)
    driver.press(Key.mod_ctrl, Key.o)
    driver.session.change_settings(seed=2)  # The profiler is in sight by now, and gets a wave to show.
    driver.finish()
    driver.wait(5)
    places = dict(driver.places)
    with monkeypatch.context() as patch:
        minimise(patch)
        driver.session.change_settings(seed=1)
        driver.finish()
        window.show_stall("Compiling")
        driver.wait()
    driver.wait()
    assert (driver.places, driver.session.samples) == (places, SPP)


def test_a_window_that_starts_minimised_has_its_starting_size(display, minimise, monkeypatch):
    from ui.viewport.window import Window

    minimise(monkeypatch)
    with closing(Window("test", (720, 720))) as window:
        window.show_message("Starting")
        window.show_stall("Compiling")
        assert window.size == (720, 720)


@pytest.fixture
def keyboard(display):
    """Sets the X server's layout, and returns a function that presses or releases keys by their places."""
    if os.environ.get("WAVELIGHT_TEST_DISPLAY"):
        pytest.skip("it would change the layout of a real screen")

    def send(action, *places):
        subprocess.run(["xdotool", action, *(str(CODES[place]) for place in places)], check=True)

    def use(window, *layout):
        import glfw

        window.show_message("Starting")
        subprocess.run(
            ["xdotool", "windowfocus", "--sync", str(glfw.get_x11_window(window._handle))], check=True
        )
        send("key", "ctrl")  # The first key makes the server switch to its test keyboard.
        subprocess.run(["setxkbmap", *layout], check=True)
        return send

    yield use
    send("keyup", *CODES)
    subprocess.run(["setxkbmap", "us"], check=True)


@pytest.mark.parametrize(("layout", "legends"), [(["fr"], "Z Q S D"), (["us", "dvorak"], ", A O E")])
def test_flying_goes_by_the_places_of_keys_and_labels_by_the_layout(
    driver, keyboard, monkeypatch, layout, legends
):
    send, texts = keyboard(driver.window, *layout), []
    monkeypatch.setattr(imgui, "text_disabled", texts.append)
    driver.point((900, 300))
    driver.viewport.layout.hidden = True
    send("keydown", ",", "w", "a", "e")
    driver.until(lambda: read_controls().keys[1])
    assert read_controls().keys == (-1, 1, 1)
    send("keyup", "w", "a", "e")
    driver.until(lambda: read_controls().keys == (0, 0, 0))  # Dvorak's W is still down.
    driver.press(Key.f1)
    assert f"Right + {legends}" in texts


def test_on_azerty_all_switches_work_and_ctrl_goes_with_the_letter(driver, keyboard):
    from core.scene import Environment

    send, session = keyboard(driver.window, "fr"), driver.session
    before = session.scene.environment
    session.set_environment(Environment((0.5, 0.5, 0.5)))
    send("key", "-", "4", "6")
    send("keydown", "ctrl", "w")
    driver.until(lambda: session.scene.environment == before)
    driver.wait(5)
    assert (session.settings.compact, session.settings.cull_back_faces) == (False, True)
    send("keyup", "w")
    send("key", "4")  # AZERTY has an apostrophe there.
    driver.until(lambda: session.scene.cameras and session.scene.cameras[-1].name == "Bookmark 4")
    assert (str(Chord(Key.z, ctrl=True)), str(Chord(Key.w))) == ("Ctrl+Z", "Z")


def test_on_macos_labels_say_cmd_and_option(driver, monkeypatch):
    texts = []
    monkeypatch.setattr(imgui, "text_disabled", texts.append)
    imgui.get_io().config_mac_osx_behaviors = True
    driver.press(Key.f1)
    assert {"Cmd+Option+S", "Cmd + click", "Option + left drag"} <= set(texts)
    assert not [text for text in texts if "Ctrl" in text or "Alt" in text]


@pytest.mark.skipif(sys.platform == "win32", reason="folders stand in for drives")
def test_the_file_dialog_lists_the_drives_of_windows(driver, monkeypatch, box):
    kernel = SimpleNamespace(GetLogicalDrives=lambda: 0b11100)
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel), raising=False)
    monkeypatch.setattr("ui.panels.file_dialog.sys", SimpleNamespace(platform="win32"), raising=False)
    Path("E:\\").mkdir()
    shutil.copy(box, "E:\\/stick.json")
    driver.press(Key.mod_ctrl, Key.o)
    driver.click("Drive", "D:\\")
    assert "Cannot list D:" in driver.viewport.dialogs.current.problem
    driver.click("Drive", "E:\\", "stick.json", "Open")
    driver.until(lambda: driver.session.scene.name == "stick")


def test_names_are_shown_whole_and_in_the_fonts_of_the_system(drive):
    driver = drive(NAMES)
    driver.viewport.layout.open_titles = {"Outliner"}
    driver.wait(5)
    shown = {label.replace("\u200b", "") for label in driver.places}
    assert {"100%s%n%d", "a##b###c", 'x y "q"', r"nul\x00after", r"\x1b[31mred", "日本語 café"} <= shown

    if not (shutil.which("fc-list") and subprocess.check_output(["fc-list", ":lang=ja"])):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Japanese font is installed")
    assert all(imgui.get_font().is_glyph_in_font(ord(character)) for character in "日本語é")
