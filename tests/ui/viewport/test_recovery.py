"""Unsaved edits outlive the window."""

import json
import signal
from dataclasses import replace
from pathlib import Path
from threading import Event

import numpy as np
import pytest
from imgui_bundle import imgui
from PIL import Image

from core import DeviceError, load_scene
from core.scene import Environment
from tests.ui.viewport.driver import SIZE
from ui.panels.final_dialogs import Order
from ui.terminal.interrupt import Terminated

Key = imgui.Key
GREY = Environment((0.5, 0.5, 0.5))
OFFER = "Recover unsaved edits?"
PYRAMID = Path(__file__).parents[2] / "data" / "pyramid.gltf"


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("ui.viewport.recovery.PAUSE_SECONDS", 0)
    monkeypatch.setattr("ui.viewport.recovery.LONGEST_DELAY", 0)


@pytest.fixture
def file(edited_box):
    return edited_box(lambda document: None, "room.json")


@pytest.fixture
def copies(state_folder):
    return lambda: sorted(state_folder.glob("recovery/edits-*.json"))


def edit(driver, environment=GREY):
    driver.session.set_environment(environment)
    settle(driver)


def settle(driver):
    driver.wait(1)
    driver.until(lambda: not driver.viewport.recovery.busy)


def abandon(driver):
    edit(driver)
    driver.close()


def recover(driver):
    driver.click("Recover")
    driver.until(lambda: driver.shows("Recovered"))


def save(driver):
    driver.press(Key.mod_ctrl, Key.mod_shift, Key.s)


def test_the_copy_follows_the_edits_and_goes_when_they_are_undone_or_saved(drive, file, copies, state_folder):
    driver = drive(file)
    settle(driver)
    assert not copies()
    edit(driver)
    driver.press(Key.mod_ctrl, Key.z)
    settle(driver)
    assert not copies()
    edit(driver, Environment((1.0, 1.0, 1.0)))
    edit(driver)
    assert [load_scene(copy).environment for copy in copies()] == [GREY]
    assert list(Path().iterdir()) == [file]
    save(driver)
    assert not list(state_folder.glob("recovery/*"))


@pytest.mark.parametrize("change", [{"transparent": True}, {"background": "#203040"}])
def test_the_copy_follows_the_background(drive, file, copies, change):
    driver = drive(file)
    driver.session.change_settings(**change)
    settle(driver)
    assert [load_scene(copy).settings for copy in copies()] == [replace(load_scene(file).settings, **change)]


def test_the_window_goes_on_while_a_copy_is_written(drive, file, copies, monkeypatch):
    from ui.viewport import copies as module

    driver, disk, write = drive(file), Event(), module.save_scene
    monkeypatch.setattr(module, "save_scene", lambda *arguments: disk.wait() and write(*arguments))
    driver.session.set_environment(GREY)
    driver.finish()
    save(driver)
    disk.set()
    settle(driver)
    assert not copies()


def test_discarding_at_the_exit_removes_the_copy(drive, file, copies):
    driver = drive(file)
    edit(driver)
    driver.press(Key.mod_ctrl, Key.q)
    driver.click("Discard")
    driver.close()
    assert not copies()


def test_a_lost_device_leaves_even_the_last_edit_which_is_saved_to_its_own_file(drive, file, copies):
    def lose_device(_):
        raise DeviceError("the device is lost")

    first = drive(file, "--exposure", 2, "--fovy", 20)
    first.session.change_settings(exposure=3.0)
    first.session.trace = lose_device
    with pytest.raises(DeviceError):
        first.viewport.run()
    first.close()
    imgui.end_frame()  # The next viewport shares its window.

    camera, second = load_scene(file).camera, drive(file, "--exposure", 2, "--fovy", 20)
    recover(second)
    assert (second.session.settings.exposure, second.session.scene.camera.fov_y) == (3, 20)
    assert (second.window.title, len(copies())) == ("room (unsaved) - Wavelight", 1)
    save(second)
    assert (load_scene(file).settings.exposure, load_scene(file).camera, copies()) == (3, camera, [])
    second.wait(5)
    assert not (second.opener.loading or second.dialog or second.shows("Reloaded"))


def test_a_recovered_model_can_still_leave_its_studio(drive):
    abandon(drive(PYRAMID, "--no-denoise", is_windowed=True))
    driver = drive(PYRAMID, "--no-denoise", is_windowed=True)
    recover(driver)
    assert driver.session.scene.objects[-1].name == "Floor"
    driver.click("Remove the studio")
    driver.wait()
    assert len(driver.session.scene.objects) == len(load_scene(PYRAMID).objects)


def test_a_model_is_recovered_with_its_texture_from_another_folder(drive, box, monkeypatch):
    model = json.loads(PYRAMID.read_text())
    model |= {"images": [{"uri": "red.png"}], "textures": [{"source": 0}]}
    model["materials"][0]["emissiveTexture"] = {"index": 0}
    model["materials"][0]["emissiveFactor"] = [1, 1, 1]
    for folder in ("models", "elsewhere"):
        Path(folder).mkdir()
    Path("models/model.gltf").write_text(json.dumps(model))
    Image.new("RGB", (2, 2), "red").save("models/red.png")
    first = drive("models/model.gltf")
    first.session.set_scene(first.session.scene.moved({0: np.diag([2, 2, 2, 1])}))
    textures = first.session.scene.objects[0].material.textures.keys()
    first.close()

    monkeypatch.chdir("elsewhere")
    second = drive(box)
    recover(second)
    save(second)
    second.answer_dialog("")
    assert json.loads(Path("../models/model.json").read_text())["Objects"][0]["FILE"] == "model.gltf"
    for scene in (second.session.scene, load_scene("../models/model.json")):
        assert scene.objects[0].transform[0, 0] == 2
        assert scene.objects[0].material.textures.keys() == textures != set()


def test_a_built_in_scene_is_recovered_again_and_again(drive, file, copies):
    abandon(drive("cornell"))
    for strength in (1, 2):
        driver = drive(file)
        recover(driver)
        assert driver.session.job.source == "cornell"
        assert driver.session.scene.environment == replace(GREY, strength=strength)
        edit(driver, replace(GREY, strength=strength + 1))
        driver.close()
    assert len(copies()) == 1


def test_a_file_that_has_changed_since_is_not_replaced_unasked(drive, file):
    abandon(drive(file))
    file.write_text(file.read_text() + "\n")
    driver = drive(file)
    recover(driver)
    save(driver)
    assert driver.dialog == "Replace the file?"


def test_only_a_click_discards_a_copy(drive, file, copies):
    abandon(drive(file))
    second = drive(file)
    second.wait()
    second.press(Key.escape)
    assert (second.dialog, len(copies())) == (None, 1)
    drive(file).click("Discard them")
    assert not copies()


def test_two_windows_keep_their_own_copies_and_only_one_is_offered_each(drive, file, copies):
    first = drive(file)
    edit(first)
    second = drive(file)
    assert second.dialog is None
    edit(second, Environment((1.0, 1.0, 1.0)))
    assert len(copies()) == 2
    first.close()
    assert (drive(file).dialog, drive(file).dialog) == (OFFER, None)


@pytest.mark.parametrize("damage", [b"", b"\xff\0", b'{"source": 3}', b"[" * 100_000], ids=range(4))
def test_a_damaged_copy_is_reported_and_kept_and_a_damaged_note_loses_no_edit(drive, file, copies, damage):
    abandon(drive(file))
    [copy] = copies()
    whole = copy.read_bytes()
    copy.write_bytes(damage)
    copy.with_suffix(".note").write_bytes(damage)
    driver = drive(file)
    driver.click("Recover")
    driver.until(lambda: driver.shows(copy.name))
    driver.finish()
    assert (driver.window.title, copy.read_bytes()) == ("room - Wavelight", damage)
    driver.close()

    copy.write_bytes(whole)
    driver = drive(file)
    recover(driver)
    assert driver.session.scene.environment == GREY


def test_a_copy_that_cannot_be_written_gets_a_warning_and_another_try(drive, file, state_folder, copies):
    state_folder.touch()
    driver = drive(file)
    edit(driver)
    assert driver.shows("no recovery copy")
    state_folder.unlink()
    driver.close()
    assert len(copies()) == 1


@pytest.mark.parametrize("work", ["the window's image", "a final render", "a blocked folder"])
def test_sigterm_asks_nothing_and_keeps_the_image_and_the_edits(drive, file, copies, spare_folders, work):
    driver = drive(file, "--out", "out/shot.png", "--stats", "stats.json")
    driver.session.set_environment(GREY)
    path, size, frame = Path("out/shot.png"), SIZE, driver.viewport.frame
    if work == "a final render":
        path, size = Path("final.png"), (20, 10)
        driver.viewport.final.start(Order(size, 2**24, False, path))
        driver.until(lambda: driver.session.renderer.samples)
    elif work == "a blocked folder":
        Path("out").touch()
        path = spare_folders[0] / "shot.png"
    driver.viewport.frame = lambda: (frame(), signal.raise_signal(signal.SIGTERM))
    with pytest.raises(Terminated) as ending:
        driver.viewport.run()
    driver.close()
    assert (ending.value.status, Image.open(path).size, Path("stats.json").exists()) == (143, size, True)
    assert [load_scene(copy).environment for copy in copies()] == [GREY]


def test_the_copy_waits_for_the_end_of_a_drag_but_not_for_ever(drive, file, copies, monkeypatch):
    monkeypatch.setattr("ui.viewport.recovery.LONGEST_DELAY", 1e6)
    driver = drive(file)
    driver.hold(True)
    edit(driver)
    assert not copies()
    driver.hold(False)
    settle(driver)
    assert load_scene(*copies()).environment == GREY

    driver.hold(True)
    edit(driver, white := Environment((1.0, 1.0, 1.0)))
    monkeypatch.setattr("ui.viewport.recovery.LONGEST_DELAY", 0)
    settle(driver)
    assert load_scene(*copies()).environment == white
