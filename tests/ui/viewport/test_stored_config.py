"""Each release wrote the folder `config` among its samples in tests/data. No file there may ever change."""

import shutil

import pytest
from imgui_bundle import imgui

from tests.stage import DATA
from ui.viewport.config import Preferences
from ui.viewport.recent import recent_files


@pytest.mark.parametrize("release", ["release1", "release2"])
def test_the_window_opens_with_the_layout_and_the_recent_files_of_a_release(
    drive, box, config_folder, release
):
    shutil.copytree(DATA / release / "config", config_folder)
    assert [path.name for path in recent_files()] == ["théière.glb", "room.json"]
    driver = drive(box)
    driver.wait(4)
    assert driver.viewport.layout.open_titles == {"Outliner", "Render", "Profiler"}
    assert imgui.internal.find_window_by_name("Render").size.x == 499


def test_the_preferences_of_release_2_are_read(config_folder):
    shutil.copytree(DATA / "release2" / "config", config_folder)
    preferences = Preferences()
    assert preferences["has flown"] and preferences["fits the final frame"]
    assert not (preferences["captures the pointer"] or preferences["shows the final frame"])
