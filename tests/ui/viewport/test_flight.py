"""The clean picture of a changing view, in the real window."""

import gc
import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from imgui_bundle import imgui
from OpenGL import GL

from core import Renderer
from core.errors import DeviceError, OutOfDeviceMemoryError
from core.formats.scene_json.saving import save_json_scene
from core.render.preview import Costs, Preview
from ui.job.arguments import build_parser
from ui.job.job import prepare_job
from ui.panels.image_area import image_area
from ui.session.changes import without_flags
from ui.session.fly_camera import Controls
from ui.session.session import Session


@pytest.fixture
def driver(window, drive, box, monkeypatch):
    driver = drive(box, "--denoise", "--spp", 32)
    driver.session.governor.fixed_scale = 1.0
    driver.viewport.layout.hidden = True
    driver.shown = []
    monkeypatch.setattr(type(window), "show_stall", lambda *_: None)  # Its frames are not the viewport's.
    monkeypatch.setattr(type(window), "swap", lambda _: driver.shown.append(middle_row()))
    return driver


def middle_row():
    """What the window shows at the middles of the image's pixels, across its back wall."""
    y = int(imgui.get_io().display_size.y - image_area().point_at(0, 16.5 / 48).y)
    width = int(imgui.get_io().display_size.x)
    row = np.frombuffer(GL.glReadPixels(0, y, width, 1, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE), np.uint8)
    columns = [int(image_area().point_at((column + 0.5) / 64, 0).x) for column in range(24, 40)]
    return row.reshape(-1, 4)[columns, :3].astype(float)


def grain(row):
    return np.abs(np.diff(row, 2, axis=0)).mean()


def fly(driver, frames=6):
    for _ in range(frames):
        driver.session.fly(Controls(wheel=0.05))
        driver.wait(1)


def settle(driver):
    driver.finish()
    driver.until(lambda: not driver.viewport.inspection.is_busy)
    driver.wait(1)


def test_a_flight_is_clean_and_comes_to_rest_with_no_flash_of_noise_and_no_pop(driver, arch, monkeypatch):
    monkeypatch.setattr("ui.inspect.screen.FADE_SECONDS", 1.0)
    session = driver.session
    driver.wait(3)
    fly(driver)
    assert (session.shows_flight, session.renderer.progress) == (True, 0)
    driver.shown.clear()
    settle(driver)

    fresh = Renderer(session.scene, session.settings, arch=arch)
    fresh.step(1)
    fresh.film.tonemap(fresh.settings)
    raw = grain(fresh.film.screen_image()[16, 24:40, :3].astype(float))
    assert max(map(grain, driver.shown)) < raw / 4
    assert np.abs(np.diff(driver.shown, axis=0)).mean(axis=(1, 2)).max() < 5
    fresh.render()
    np.testing.assert_array_equal(session.renderer.image(), fresh.image())
    np.testing.assert_allclose(driver.shown[-1], fresh.display_image()[16, 24:40, :3], atol=4)


def test_flipping_a_technique_shows_raw_samples_until_the_camera_moves_and_says_so(driver):
    session, inspection = driver.session, driver.viewport.inspection
    session.change_settings(spp=2)
    settle(driver)
    clean = grain(driver.shown[-1])
    session.change_settings(sort=True, exposure=1.1)
    assert not inspection.caption

    driver.press(imgui.Key._2)
    settle(driver)
    assert grain(driver.shown[-1]) > 3 * clean
    assert (inspection.caption, session.settings.denoise) == ("Raw samples, until the camera moves", True)
    fly(driver)
    assert (session.shows_flight, inspection.caption) == (True, "")


def test_a_comparison_and_a_view_show_the_film_even_in_flight(driver, monkeypatch):
    monkeypatch.setattr("ui.session.live_render.SLOWEST_SECONDS", 1e6)  # Or a slow frame stops mid-sample.
    session, inspection = driver.session, driver.viewport.inspection
    inspection.sides.is_wanted = True
    fly(driver, 2)
    assert not (session.shows_flight or inspection.sides.comparison.b.settings.denoise)
    inspection.sides.is_wanted, inspection.view = False, "normals"
    fly(driver, 2)
    assert (session.shows_flight, session.renderer.samples > 0) == (False, True)
    inspection.view = "image"
    fly(driver, 2)
    assert session.shows_flight


def test_without_the_library_a_flight_is_still_filtered(job_for, box, arch, monkeypatch, caplog):
    def missing():
        raise DeviceError("cannot denoise: no library")

    monkeypatch.setattr("core.film.denoiser._library", missing)
    session = Session(job_for(box, "--arch", arch, "--denoise", "--spp", 2), (16, 12))
    session.trace()
    assert session.shows_flight
    while not session.finished:
        session.trace()
    assert (session.shows_flight, session.renderer.display_image().shape) == (False, (12, 16, 4))
    assert caplog.text.count("no library") == 1


@pytest.mark.parametrize("room", [200 * 150, 0])
def test_a_flight_shrinks_to_the_memory_that_there_is_and_at_last_goes_raw(
    room, job_for, box, arch, monkeypatch
):
    advance = Preview.advance

    def within_room(preview, quality):
        if math.prod(quality.size) > room:
            raise OutOfDeviceMemoryError("no room")
        return advance(preview, quality)

    monkeypatch.setattr(Preview, "advance", within_room)
    session = Session(job_for(box, "--arch", arch, "--denoise"), (320, 240))
    session.governor.fixed_scale = 1.0
    for _ in range(2):
        session.fly(Controls(wheel=1))
        session.trace()
    assert (session.shows_flight, session.renderer.progress > 0) == (bool(room), not room)


def in_a_window(*arguments):
    return prepare_job(build_parser().parse_args(list(map(str, arguments))), is_windowed=True)


def test_the_window_denoises_unless_a_flag_or_the_file_says_otherwise(box, edited_box, job_for):
    raw = edited_box(lambda document: document.update(Settings={"DENOISE": False}))
    jobs = in_a_window(box), in_a_window(box, "--no-denoise"), in_a_window(raw), in_a_window(raw, "--denoise")
    assert [job.scene.settings.denoise for job in jobs] == [True, False, False, True]
    assert jobs[0].with_scene("cornell").scene.settings.denoise
    assert not job_for(box).scene.settings.denoise


def test_saving_leaves_that_default_out_and_keeps_the_users_refusal(box, arch):
    session = Session(in_a_window(box, "--arch", arch), (16, 12))

    def saved():
        shown = replace(session.scene, settings=session.settings)
        save_json_scene(without_flags(session.job, shown), file := Path("saved.json"))
        return json.loads(file.read_text()).get("Settings", {})

    assert "DENOISE" not in saved()
    session.change_settings(denoise=False)
    assert saved()["DENOISE"] is False


def test_denoising_by_default_gives_way_where_memory_is_short(box, arch, caplog):
    caplog.set_level("INFO")
    # At the larger size there is room for the photons or for the denoiser, and not for both.
    session = Session(in_a_window(box, "--arch", arch, "--memory", 270), (64, 48))
    assert session.renderer.settings.denoise
    session.resize((640, 480))
    assert (session.settings.resolution, session.renderer.settings.denoise) == ((640, 480), False)
    assert caplog.text.count("too little device memory") == 1
    session.resize((64, 48))
    assert session.renderer.settings.denoise


def test_the_hitch_of_a_new_size_is_not_taken_for_the_cost_of_a_frame(job_for, box, arch, monkeypatch):
    session = Session(job_for(box, "--arch", arch, "--denoise"), (64, 48))
    recorded = []
    for name in ("record", "record_window"):
        monkeypatch.setattr(session.governor, name, lambda *_, name=name: recorded.append(name))
    counts = []
    for session.governor.fixed_scale in (1.0, 1.0, 1.0, 0.5, 0.5):
        session.fly(Controls(wheel=1))
        recorded.clear()
        session.trace()
        session.flight.record_frame(0.01)
        session.flight.wait()
        counts.append(len(recorded))
    assert counts[-3:] == [2, 0, 2]


@pytest.mark.parametrize(("slowdown", "keeps_size"), [(2, True), (5, False)])
def test_a_drag_keeps_the_size_of_the_flight_unless_it_is_far_slower(
    job_for, box, arch, monkeypatch, slowdown, keeps_size
):
    def costs(_):
        return Costs(factor * 0.012 * math.prod(session.renderer.settings.resolution) / (64 * 48), 0, 1e-5)

    monkeypatch.setattr(Preview, "wait", costs)
    monkeypatch.setattr(Preview, "neural_filter", None)
    monkeypatch.setattr("ui.session.governor.MIN_PIXELS", 1)
    session = Session(job_for(box, "--arch", arch, "--denoise"), (64, 48))
    session.governor.target_rate, factor = 60, 1
    for _ in range(30):
        session.fly(Controls(wheel=0.01))
        session.trace()
    assert session.flight.plan.resolution == (64, 48)
    factor = slowdown
    for step in range(8):
        session.set_environment(replace(session.scene.environment, strength=2.0 + step))
        session.trace()
    assert (session.flight.plan.resolution == (64, 48)) == keeps_size


def test_a_stall_at_the_end_of_a_flight_shows_that_flights_last_picture(driver, window, monkeypatch):
    monkeypatch.setattr("ui.session.live_render.SETTLING_SECONDS", math.inf)
    kept = []
    monkeypatch.setattr(window._stall_message, "keep_frame", kept.append)
    fly(driver, 2)
    kept.clear()
    fly(driver, 2)
    assert not kept
    driver.wait(2)
    assert driver.session.previewing
    assert kept


def test_the_garbage_collector_passes_over_what_was_loaded_only_while_the_window_is_open(driver):
    def is_searched(thing):
        return any(each is thing for each in gc.get_objects())

    assert not is_searched(driver.session)
    driver.close()
    assert is_searched(driver.session)
