"""The viewport in a real window, one frame at a time."""

import json
from pathlib import Path
from threading import Event

import numpy as np
import pytest
from imgui_bundle import imgui
from PIL import Image

from core.scene import Camera, Environment
from tests.full_disk import full_disk
from tests.ui.viewport.driver import SIZE, SPP
from ui.job.job import Job
from ui.session.fly_camera import Controls


def is_the_image(path, session):
    return np.array_equal(Image.open(path), session.renderer.display_image()[..., :3])


def test_many_resizes_and_a_minimised_window_end_in_a_whole_image(driver):
    driver.finish()
    image = driver.session.renderer.image()
    for size in [*np.random.default_rng(0).integers(1, 80, (40, 2)).tolist(), (1, 1), (0, 0), (0, 0), SIZE]:
        driver.size = tuple(size)
        driver.viewport.frame()
    driver.finish()
    assert np.allclose(driver.session.renderer.image(), image, rtol=1e-4)


def test_the_preview_shows_through_until_every_pixel_has_a_sample(driver, window, slow_device, monkeypatch):
    from OpenGL import GL

    def corners():
        """What one frame shows at the top and the bottom of its right edge."""
        driver.notices.current = []
        driver.viewport.frame()
        width, height = map(int, imgui.get_io().display_size)
        return [
            bytes(GL.glReadPixels(width - 1, y, 1, 1, GL.GL_RGB, GL.GL_UNSIGNED_BYTE))
            for y in (height - 1, 0)
        ]

    session = driver.session
    driver.viewport.layout.hidden = True
    monkeypatch.setattr(window, "swap", lambda: None)
    session.set_camera(Camera(eye=(0, 0, 100), look_at=(0, 0, 101)))  # It sees only the environment.
    session.set_environment(Environment((1.0, 1.0, 1.0)))
    session.change_settings(tonemap="none")
    white, grey = bytes([255] * 3), bytes([137] * 3)
    assert corners() == [white, white]

    session.end_preview()
    session.change_settings(exposure=0.25)
    session.renderer.step(0.5)
    monkeypatch.setattr(session, "trace", lambda budget: None)
    assert corners() == [grey, white]


def test_a_screenshot_and_the_statistics_wait_for_the_full_size(driver, slow_device, monkeypatch):
    driver.press(imgui.Key.escape)
    assert driver.session.previewing
    assert not Path("out").exists()
    monkeypatch.setattr("ui.session.live_render.SETTLING_SECONDS", 0)
    driver.viewport.run()
    assert Image.open("out/shot.png").size == SIZE
    assert json.loads(Path("stats.json").read_text())["rays"] >= SIZE[0] * SIZE[1]


def test_closing_in_flight_reports_no_samples_of_the_preview(driver, slow_device):
    driver.viewport.frame()
    driver.close_window()
    driver.viewport.run()
    assert json.loads(Path("stats.json").read_text())["spp"] == 0


def test_the_old_scene_renders_until_the_new_one_is_read(driver, monkeypatch):
    read, with_scene = Event(), Job.with_scene
    monkeypatch.setattr(Job, "with_scene", lambda job, source: read.wait() and with_scene(job, source))
    driver.viewport.opener.open("cornell")
    driver.session.fly(Controls(wheel=1))
    driver.finish()
    assert driver.session.scene.name == "box"
    assert driver.shows("Loading cornell")
    read.set()
    driver.until(lambda: driver.session.scene.name == "cornell")
    assert not driver.shows("Loading")


@pytest.mark.parametrize("source", ["missing.json", "nowhere"])
def test_a_scene_that_fails_to_load_leaves_the_old_one_and_shows_the_error(driver, source):
    driver.finish()
    driver.viewport.opener.open(source)
    driver.until(lambda: not driver.shows("Loading") and driver.shows(source))
    assert (driver.session.scene.name, driver.session.samples) == ("box", SPP)


def test_an_unwritable_folder_keeps_the_image_until_a_place_is_found(driver, spare_folders):
    driver.finish()
    Path("out").touch()
    driver.press(imgui.Key.mod_ctrl, imgui.Key.s)
    assert driver.shows("cannot write out/shot.png")
    driver.answer_dialog("/")
    driver.until(lambda: driver.shows("must end in"))
    driver.answer_dialog("other/kept.png")
    driver.until(lambda: driver.shows("Saved"))
    assert is_the_image("other/kept.png", driver.session)


def test_esc_on_a_full_disk_stays_and_offers_the_home_folder(driver, spare_folders):
    driver.finish()
    with full_disk(1024):
        driver.press(imgui.Key.escape)
    assert driver.shows("File too large")
    assert not list(Path("out").iterdir())
    driver.answer_dialog("")
    driver.until(lambda: driver.shows("Saved"))
    assert is_the_image(spare_folders[0] / "shot.png", driver.session)


def test_tab_hides_the_panels_and_esc_closes_the_help_or_a_menu_before_it_quits(driver):
    driver.finish()
    driver.press(imgui.Key.tab)
    assert not driver.places
    driver.press(imgui.Key.tab)
    assert {"File", "Save image"} <= set(driver.places)
    for show in (lambda: driver.press(imgui.Key.f1), lambda: driver.click("File")):
        show()
        driver.press(imgui.Key.escape)
        assert not Path("out").exists()
    driver.press(imgui.Key.escape)
    assert Path("out/shot.png").exists()


def test_compiling_in_the_middle_of_a_frame_shows_a_message_over_the_last_one(driver, window, monkeypatch):
    from OpenGL import GL

    from core.device.compile_time import before_compiling

    def read_window():
        width, height = map(int, imgui.get_io().display_size)
        pixels = GL.glReadPixels(0, 0, width, height, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE)
        shown.append(np.frombuffer(pixels, np.uint8).reshape(height, width, 4)[..., :3])

    driver.finish()
    driver.notices.current, shown = [], []
    driver.wait(10)  # A card is done before the panels have found their sizes.
    monkeypatch.setattr(window, "swap", read_window)
    driver.wait(1)
    monkeypatch.setattr(driver.session, "trace", lambda budget: [tell() for tell in 2 * before_compiling])
    driver.wait(1)
    before, message, after = shown
    rows = np.flatnonzero((message != before).any(axis=(1, 2)))
    assert rows[0] < len(before) / 2 < rows[-1] < rows[0] + 60
    assert np.array_equal(after, before)
