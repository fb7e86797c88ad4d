"""Opening, reloading and saving, none of which may lose an edit."""

import json
import os
import time
from pathlib import Path
from threading import Event

import numpy as np
import pytest
from imgui_bundle import imgui

import scenes
from core import load_scene
from core.formats.images import write_image
from core.scene import Environment
from tests.formats.triangle_lists import FLOOR, add_format
from ui.job.job import Job
from ui.session.fly_camera import Controls
from ui.viewport.recent import recent_files

Key = imgui.Key
GREY = Environment((0.5, 0.5, 0.5))
UNSAVED = "Unsaved edits"


@pytest.fixture
def file(edited_box):
    return edited_box(lambda document: None, "room.json")


@pytest.fixture
def driver(drive, file):
    return drive(file, "--out", "shot.png")


def remove_an_object(file):
    document = json.loads(file.read_text())
    document["Objects"].pop()
    file.write_text(json.dumps(document))


def test_a_half_written_file_keeps_the_scene_and_a_whole_one_keeps_the_view(driver, file):
    session, text = driver.session, file.read_text()
    session.fly(Controls(wheel=1))
    session.change_settings(exposure=2.0)
    before = session.scene
    file.write_text(text[:200])
    driver.until(lambda: any(notice.level == 40 for notice in driver.notices.current))
    assert session.scene is before

    file.write_text(text.replace('"DEPTH": 12', '"DEPTH": 3'))
    remove_an_object(file)
    driver.until(lambda: driver.shows("Reloaded"))
    assert not any(notice.level == 40 for notice in driver.notices.current)
    assert len(session.scene.objects) == len(before.objects) - 1
    assert (session.scene.camera, session.settings.exposure, session.settings.depth) == (before.camera, 2, 3)
    assert driver.viewport.editor.draft.modified  # The exposure is still not saved.


def test_saving_does_not_reload_and_opening_the_file_brings_back_its_settings(driver, file):
    session = driver.session
    session.set_environment(GREY)
    session.change_settings(nee=False, tonemap="neutral")
    saved, resolution = session.settings, load_scene(file).settings.resolution
    driver.press(Key.mod_ctrl, Key.mod_shift, Key.s)
    driver.wait(4)
    assert load_scene(file).environment == GREY
    assert load_scene(file).settings.resolution == resolution != saved.resolution
    assert not (driver.opener.loading or driver.shows("Reloaded") or Path("shot.png").exists())

    session.change_settings(nee=True, tonemap="none", exposure=4.0)
    driver.drop(file)
    driver.click("Discard")
    driver.until(lambda: not driver.opener.loading)
    assert session.settings == saved


def test_a_change_on_disk_replaces_neither_the_edits_nor_is_replaced_by_them_unasked(driver, file):
    session = driver.session
    session.set_environment(GREY)
    remove_an_object(file)
    theirs = file.read_text()
    driver.click("Keep mine")
    driver.wait()
    assert (session.scene.environment, driver.dialog) == (GREY, None)
    driver.press(Key.mod_ctrl, Key.mod_shift, Key.s)
    driver.click("Cancel")
    assert file.read_text() == theirs

    remove_an_object(file)
    driver.click("Discard and reload")
    assert (len(session.scene.objects), driver.window.title) == (7, "room - Wavelight")


@pytest.fixture
def changed_once_read(monkeypatch):
    """Another program saves the file after the window has read it, as while the kernels compile."""
    open_scene = scenes.open_scene

    def open_and_change(source, **options):
        monkeypatch.setattr(scenes, "open_scene", open_scene)
        scene = open_scene(source, **options)
        remove_an_object(Path(source))
        return scene

    monkeypatch.setattr(scenes, "open_scene", open_and_change)


def test_a_change_before_the_scene_is_shown_is_loaded_too(changed_once_read, driver, file):
    assert len(driver.session.scene.objects) == len(load_scene(file).objects) + 1
    driver.wait(2)
    assert driver.opener.loading
    driver.until(lambda: not driver.opener.loading)
    assert len(driver.session.scene.objects) == len(load_scene(file).objects)


def test_nor_is_such_a_change_replaced_unasked(changed_once_read, driver, file):
    theirs = file.read_text()
    driver.opener.file.save()
    assert (driver.dialog, file.read_text()) == ("Replace the file?", theirs)


@pytest.mark.parametrize(("is_changed", "brightness"), [(True, 2), (False, 1)])
def test_an_image_is_loaded_again_if_it_changed_while_its_scene_was_read(
    drive, edited_box, monkeypatch, is_changed, brightness
):
    def write_sky(brightness, at):
        write_image(Path("sky.exr"), np.full((4, 8, 3), brightness, np.float32))
        os.utime("sky.exr", ns=(at, at))

    def open_and_change(source, **options):
        readings.append(open_scene(source, **options))
        if is_changed and len(readings) == 1:
            write_sky(2, time.time_ns())
        return readings[-1]

    open_scene, readings = scenes.open_scene, []
    write_sky(1, time.time_ns() + 10**13)  # The clock of a network drive may be ahead.
    monkeypatch.setattr(scenes, "open_scene", open_and_change)
    driver = drive(edited_box(lambda document: document.update(Environment={"FILE": "sky.exr"})))
    for _ in range(2):
        driver.wait(3)
        driver.until(lambda: not driver.opener.loading)
    assert len(readings) == 1 + is_changed
    assert driver.session.scene.environment.source.pixels.max() == brightness


def test_opening_asks_about_edits_and_again_about_those_made_meanwhile(driver, file, box, monkeypatch):
    session, read, with_scene = driver.session, Event(), Job.with_scene
    monkeypatch.setattr(Job, "with_scene", lambda job, source: read.wait() and with_scene(job, source))
    session.set_environment(GREY)
    driver.drop(box)
    driver.click("Discard")
    session.set_environment(Environment((1.0, 1.0, 1.0)))
    read.set()
    driver.until(lambda: driver.dialog == UNSAVED)
    driver.click("Save")
    driver.until(lambda: session.scene.name == "box")
    assert load_scene(file).environment.source == (1, 1, 1)
    assert recent_files() == [box.resolve(), file.resolve()]

    driver.click("File", "Open recent", "room.json")
    driver.until(lambda: session.scene.name == "room")


@pytest.mark.parametrize("way", ["Esc", "closing"])
def test_quitting_asks_about_edits(driver, file, monkeypatch, way):
    frame, steps = driver.viewport.frame, []

    def try_to_quit():
        if way == "Esc":
            driver.press(Key.escape)
        else:
            driver.close_window()

    def user():
        try_to_quit()
        yield
        steps.append(driver.dialog)
        driver.click("Cancel")
        driver.wait(2)
        yield
        try_to_quit()
        yield
        steps.append(driver.dialog)
        driver.click("Save")
        while True:
            yield

    def frame_of_the_loop():
        with monkeypatch.context() as patch:
            patch.setattr(driver.viewport, "frame", frame)
            next(script)
        frame()

    script = user()
    driver.session.set_environment(GREY)
    monkeypatch.setattr(driver.viewport, "frame", frame_of_the_loop)
    driver.viewport.run()
    assert steps == [UNSAVED, UNSAVED]
    assert load_scene(file).environment == GREY
    assert Path("shot.png").exists() == (way == "Esc")


def test_an_edit_made_while_esc_waits_for_a_sample_is_asked_about(driver, slow_device):
    driver.press(Key.escape)
    driver.session.set_environment(GREY)
    driver.session.end_preview()
    driver.session.renderer.step(1)
    driver.wait(1)
    assert (Path("shot.png").exists(), driver.dialog) == (True, UNSAVED)


def test_a_built_in_asks_for_a_path_and_neither_a_taken_nor_a_bad_one_loses_anything(drive, file):
    driver, before = drive("cornell"), file.read_text()
    driver.session.set_environment(GREY)
    driver.press(Key.mod_ctrl, Key.mod_shift, Key.s)
    driver.answer_dialog("room.json/inside")
    assert driver.shows("room.json/inside.json")
    assert "unsaved" in driver.window.title
    driver.wait(2)
    driver.answer_dialog("room")
    driver.click("Cancel")
    assert (file.read_text(), driver.dialog) == (before, "Save the scene")
    driver.click("Save", "Replace")
    assert load_scene(file).environment == GREY


def test_a_new_format_can_be_dropped_and_chosen_in_the_dialog(driver, monkeypatch):
    add_format(monkeypatch)
    for name in ("dropped.tri", "chosen.tri"):
        Path(name).write_text(FLOOR)
    driver.drop("dropped.tri")
    assert driver.session.scene.files[-1].name == "dropped.tri"
    driver.press(Key.mod_ctrl, Key.z)
    driver.opener.ask_for_scene()
    driver.answer_dialog("chosen.tri")
    driver.until(lambda: not driver.opener.loading)
    assert driver.session.scene.name == "chosen"


def test_a_dropped_panorama_lights_the_scene_and_another_file_is_refused(driver):
    write_image(Path("dusk.exr"), np.full((4, 8, 3), 0.25, np.float32))
    driver.drop("notes.txt")
    assert driver.shows("notes.txt is neither a scene nor a panorama")
    driver.drop("dusk.exr")
    assert driver.session.scene.environment.source.name == "dusk.exr"
    driver.press(Key.mod_ctrl, Key.z)
    assert driver.session.scene.environment == Environment()


def test_the_file_dialog_browses_folders(driver, file):
    Path("a ##b").mkdir()
    Path("a ##b/100% é.json").write_text(file.read_text())
    Path("a ##b/notes.txt").touch()
    driver.press(Key.mod_ctrl, Key.o)
    driver.answer_dialog("missing.json")
    assert "no file" in driver.viewport.dialogs.current.problem
    io = imgui.get_io()
    io.mouse_double_click_time, io.mouse_single_click_delay = 1e3, 1e4  # Frames may be slow.
    driver.click("a ##b/", "a ##b/")
    io.mouse_double_click_time = 0
    driver.click("100% é.json")
    assert "notes.txt" not in driver.places
    driver.click("Open")
    driver.until(lambda: driver.window.title == "100% é - Wavelight")
