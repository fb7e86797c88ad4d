"""Saving what is on screen, the reports, and the end of a final render, in the real window."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from imgui_bundle import imgui
from OpenGL import GL
from PIL import Image

from core.formats.checkpoints import read_checkpoint
from core.render.passes.views import HEAT_COLORS
from tests.stage import render
from tests.ui.viewport.driver import SIZE, SPP
from ui.editing.selection import Selection
from ui.panels.final_dialogs import Order

Key = imgui.Key


def settle(driver):
    driver.finish()
    driver.until(lambda: not driver.viewport.inspection.is_busy)
    driver.wait(1)


def save(driver):
    driver.press(Key.mod_ctrl, Key.s)
    driver.until(lambda: driver.dialog or driver.shows("Saved"))


def opened(path):
    """The image at the top of a saved picture, and the band below it."""
    pixels = np.asarray(Image.open(path))
    left = (pixels.shape[1] - SIZE[0]) // 2
    return pixels[: SIZE[1], left : left + SIZE[0]], pixels[SIZE[1] :]


def rows_of(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def written(monkeypatch):
    """The text that Pillow has set, with the x of each."""
    from PIL.ImageDraw import ImageDraw

    texts, write = {}, ImageDraw.text

    def watched(pen, place, text, *arguments, **options):
        texts[text] = place[0]
        write(pen, place, text, *arguments, **options)

    monkeypatch.setattr(ImageDraw, "text", watched)
    return texts


def test_a_heat_map_is_saved_with_a_legend_by_which_it_can_be_read(drive, box, written):
    driver = drive(box, "--spp", 3, "--out", "shot.png")
    driver.viewport.inspection.view = "samples"
    driver.viewport.editor.select(Selection("object", 0))
    settle(driver)
    save(driver)
    image, band = opened("shot.samples.png")
    hottest = np.rint(255 * np.array(HEAT_COLORS[-1]))
    np.testing.assert_allclose(image, np.broadcast_to(hottest, image.shape), atol=1)  # It has no outline.
    assert (band[:, round(written["3"])] == hottest).all(axis=-1).any()
    assert written["1"] < written["Samples, logarithmic"] < written["3"]
    assert not Path("shot.png").exists()


def test_the_split_is_saved_where_the_divider_is_and_names_its_sides(driver, written):
    sides, session = driver.viewport.inspection.sides, driver.session
    sides.is_wanted, sides.divider = True, 0.25
    settle(driver)
    save(driver)
    image, _ = opened("out/shot.ab.png")
    np.testing.assert_array_equal(image[:, :16], session.renderer.display_image()[:, :16, :3])
    np.testing.assert_array_equal(image[:, 17:], sides.comparison.b.display_image()[:, 17:, :3])
    assert written["Next event estimation on"] < written["Next event estimation off"]
    assert {text[:11] for text in written} >= {"A (left): 2", "B (right): "}


def test_a_view_goes_beside_an_exr_and_esc_saves_the_samples(drive, box):
    driver = drive(box, "--out", "shot.exr")
    Path("shot.path-length.png").write_text("taken")
    driver.viewport.inspection.view = "path length"
    settle(driver)
    save(driver)
    assert Path("shot.path-length.png").read_text() == "taken"
    assert Image.open("shot.path-length-2.png").height > SIZE[1]
    driver.press(Key.escape)
    driver.until(lambda: Path("shot.exr").exists())
    assert read_checkpoint(Path("shot.exr")).samples == SPP


def test_save_as_takes_the_view_unless_the_file_is_linear_or_one_that_the_scene_reads(driver):
    session = driver.session
    Path("texture.png").write_text("read")
    session.set_scene(replace(session.scene, files=(Path("texture.png").absolute(),)))
    driver.viewport.inspection.view = "variance"
    settle(driver)
    for name in ("map.jpg", "samples.exr", "texture.png"):
        driver.click("File", "Save image as…")
        driver.answer_dialog(Path.cwd() / name)
    driver.click("Replace")
    driver.wait(1)
    assert Image.open("map.jpg").height > SIZE[1]
    assert read_checkpoint(Path("samples.exr")).samples == SPP
    assert (driver.dialog, Path("texture.png").read_text()) == ("The image was not saved", "read")


def test_the_profile_is_saved_elsewhere_if_need_be_and_a_name_stays_text(driver, spare_folders, written):
    session, home = driver.session, spare_folders[0]
    Path("out").touch()
    (home / "shot.profile.csv").write_text("taken")
    driver.viewport.layout.toggle("Profiler")
    driver.wait(4)
    session.set_scene(replace(session.scene, name='=1+1,"é"'))
    session.change_settings(seed=1, spp=4)
    settle(driver)
    driver.click("Save the profile")
    driver.answer_dialog("")
    driver.until(lambda: driver.shows("Saved"))

    rows, wave = rows_of(home / "shot.profile-2.csv"), session.renderer.profiler.last_wave
    assert {row["scene"] for row in rows} == {'\'=1+1,"é"'}
    paths = {row["bounce"]: int(row["value"]) for row in rows if row["figure"] == "paths"}
    assert paths["1"] == SIZE[0] * SIZE[1] > paths["2"]
    times = [float(row["value"]) for row in rows if row["figure"] == "stage time"]
    assert times == pytest.approx([timing.ms for timing in wave.stages], rel=1e-5)
    assert Image.open(home / "shot.profile-2.png").width > 1000
    assert {"Bounce", "Device time (ms)", "Rays (% of camera rays)"} <= set(written)


def test_the_error_plot_covers_both_sides_once_they_start_again(drive, box, written):
    driver = drive(box, "--spp", 16, "--out", "shot.png")
    driver.size = 16, 12
    driver.viewport.layout.open_titles = {"Inspect"}
    driver.finish()
    sides = driver.viewport.inspection.sides
    sides.is_wanted = True
    settle(driver)
    driver.session.change_settings(spp=1)
    driver.click("Start again")
    driver.session.change_settings(spp=16)
    settle(driver)
    driver.click("Save the plot")

    rows = rows_of("shot.error.csv")
    assert [(row["side"], row["samples"]) for row in rows] == [("A", "1"), ("A", "2"), ("B", "1"), ("B", "2")]
    errors = [float(row["relative_rms_error"]) for row in rows]
    assert errors[1] < errors[0] < errors[2]
    assert rows[2]["settings"] == "Next event estimation off"
    assert {"Tracing time (s)", "Samples a pixel", "Relative RMS error (%)"} <= set(written)
    assert Image.open("shot.error.png").width > 1000


def test_a_finished_final_render_stays_on_screen_as_it_was_saved(driver, window, monkeypatch):
    def read_screen(_):
        width, height = (int(side) for side in imgui.get_io().display_size)
        x, y = (width - height) // 2 + height * 5 // 18, height // 2  # The middle of the pixel (2, 4) of 9×9.
        shown[:] = GL.glReadPixels(x, y, 1, 1, GL.GL_RGB, GL.GL_UNSIGNED_BYTE)[:3]

    shown, final = [], driver.viewport.final
    monkeypatch.setattr(type(window), "swap", read_screen)
    final.start(Order((9, 9), 3, True, Path("final.png")))
    driver.until(lambda: driver.shows("Saved"))
    driver.wait(10)
    assert driver.dialog == "Saved final.png"
    np.testing.assert_allclose(shown, Image.open("final.png").getpixel((2, 4)), atol=2)

    driver.press(Key.escape)
    driver.finish()
    assert (driver.dialog, final.running, Path("out").exists()) == (None, False, False)
    expected = render(replace(driver.session.scene, settings=driver.session.settings))
    np.testing.assert_allclose(driver.session.renderer.image(), expected, rtol=1e-4)


def test_the_window_can_be_closed_over_a_finished_final_render(driver):
    driver.viewport.final.start(Order((9, 9), 1, False, Path("final.png")))
    driver.until(lambda: driver.dialog == "Saved final.png")
    driver.close_window()
    driver.viewport.run()
    assert [path.name for path in Path().rglob("*.png")] == ["final.png"]
