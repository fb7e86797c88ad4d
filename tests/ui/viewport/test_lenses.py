"""Real lenses in the viewport."""

import json
from pathlib import Path

import pytest
from imgui_bundle import imgui

from tests.lenses import SINGLET_TABLE
from tests.ui.widgets import watch_widgets


@pytest.fixture
def driver(drive, edited_box, monkeypatch):
    """With the Camera section open, and the sections above it closed."""
    driver = drive(edited_box(lambda document: None))
    headers = watch_widgets(monkeypatch, ["collapsing_header"])
    for title in ("Path tracing", "Film", "Performance", "Camera"):
        driver.wait()
        driver.click(headers[title])
    return driver


def test_a_lens_file_is_loaded_saved_and_followed_on_disk(driver):
    Path("bad.dat").write_text("50 5 1.5")
    Path("my.dat").write_text(SINGLET_TABLE)
    before = driver.session.scene.camera
    driver.click("Load a lens…")
    driver.answer_dialog("bad.dat")
    assert driver.shows("bad.dat: line 1: expected 4 numbers")
    assert driver.session.scene.camera == before

    driver.click("Load a lens…")
    driver.answer_dialog("my.dat")
    assert driver.viewport.editor.draft.modified
    driver.press(imgui.Key.mod_ctrl, imgui.Key.mod_shift, imgui.Key.s)
    assert json.loads(Path("edited.json").read_text())["Camera"]["LENS"] == "my.dat"

    Path("my.dat").write_text(SINGLET_TABLE.replace("1.5", "1.75"))
    driver.until(lambda: driver.shows("Reloaded"))
    assert driver.session.scene.camera.lens.surfaces[1].index == 1.75
    assert not driver.viewport.editor.draft.modified
