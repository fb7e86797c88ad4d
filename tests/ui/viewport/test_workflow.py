"""From a model to a saved scene and a final image, as an artist would go."""

from pathlib import Path

import numpy as np
from imgui_bundle import imgui
from PIL import Image

from core.formats.images import read_linear_image, write_image
from tests.ui.viewport.driver import SIZE, SPP
from ui.editing.projection import View
from ui.panels.final_dialogs import Order
from ui.panels.image_area import image_area
from ui.session.fly_camera import Controls

Key = imgui.Key
PYRAMID = Path(__file__).parents[2] / "data" / "pyramid.gltf"


def test_a_model_is_opened_edited_and_saved_and_renders_alike_without_a_window(driver, wavelight):
    session, editor = driver.session, driver.viewport.editor
    driver.press(Key.mod_ctrl, Key.o)
    driver.answer_dialog(PYRAMID)
    driver.until(lambda: session.scene.name == "pyramid")
    driver.finish()
    untouched = session.renderer.image()

    middle = np.array(image_area().point_at(0.5, 0.5))
    driver.click(tuple(middle + np.array([0, 40])))
    assert (editor.selection.index, session.outlined) == (0, {0})
    driver.type("Metallic", "0.75")
    driver.press(Key.enter)
    assert session.scene.objects[0].material.metallic == 0.75

    # The gizmo's upright arrow stands on the model's origin.
    camera = session.scene.camera
    area = image_area()
    (origin,), _ = View(camera, area.width, area.height, area.left, area.top).project(np.zeros((1, 3)))
    driver.point(origin - (0, 50))
    driver.hold(True)
    driver.point(origin - (0, 90))
    driver.hold(False)
    moved = session.scene.objects[0].transform
    assert moved[1, 3] > 0.05
    assert session.scene.camera == camera

    driver.press(Key.mod_ctrl, Key.z)
    assert np.array_equal(session.scene.objects[0].transform, np.eye(4))
    assert session.scene.objects[0].material.metallic == 0.75
    driver.press(Key.mod_ctrl, Key.y)
    assert np.array_equal(session.scene.objects[0].transform, moved)

    driver.press(Key._2)
    assert driver.window.title == "pyramid (unsaved) - Wavelight"
    driver.press(Key.mod_ctrl, Key.mod_shift, Key.s)
    driver.answer_dialog(Path.cwd() / "lit 100% ##é")
    assert driver.window.title == "lit 100% ##é - Wavelight"

    driver.finish()
    assert wavelight("lit 100% ##é.json", "--headless", "--spp", SPP, "--out", "headless.exr").status == 0
    image = session.renderer.image()
    assert np.allclose(read_linear_image(Path("headless.exr")), image, rtol=1e-4, atol=1e-6)
    assert not np.allclose(image, untouched, rtol=0.1)


def test_a_final_render_has_its_own_size_and_samples_and_leaves_the_viewport_as_it_was(
    driver, wavelight, box
):
    driver.finish()
    settings, image = driver.session.settings, driver.session.renderer.image()
    driver.press(Key.f12)
    driver.type("Pixels", "0")
    driver.press(Key.enter)
    assert driver.dialog == "Render final"  # There is no such size.
    for label, text in {"Pixels": "24", "Samples": "3", "File": "final/box.exr"}.items():
        driver.type(label, text)
    driver.press(Key.enter)
    driver.click("Close")

    assert wavelight(box, "--headless", "--res", "24x128", "--spp", 3, "--out", "headless.exr").status == 0
    final, headless = (read_linear_image(Path(name)) for name in ("final/box.exr", "headless.exr"))
    assert np.allclose(final, headless, rtol=1e-4)
    driver.finish()
    assert driver.session.renderer.settings == settings
    assert np.allclose(driver.session.renderer.image(), image, rtol=1e-4)


def test_the_final_dialog_names_the_settings_that_it_takes_from_the_viewport(driver, monkeypatch):
    texts = []
    monkeypatch.setattr(imgui, "text_wrapped", texts.append)
    driver.session.change_settings(noise_threshold=0.125, transparent=True)
    driver.press(Key.f12)
    driver.wait()
    (mention,) = {text for text in texts if "0.125" in text}
    assert "transparent" in mention and "AOVs" not in mention


def test_cancelling_a_final_render_offers_to_go_on_or_to_keep_it(driver):
    final, renderer = driver.viewport.final, driver.session.renderer
    final.start(Order((20, 10), 2**24, False, Path("part.png")))
    driver.until(lambda: renderer.samples)
    driver.wait(2)
    driver.press(Key.escape)
    driver.click("Go on")
    assert final.tracing
    driver.wait(2)
    driver.press(Key.escape)
    kept = renderer.display_image()[..., :3]
    driver.click("Save it")
    assert np.array_equal(Image.open("part.png"), kept)
    assert not final.running


def test_a_final_render_that_cannot_be_written_is_kept_until_a_place_is_found(driver, spare_folders, capsys):
    driver.finish()
    Path("gone").touch()
    driver.viewport.final.start(Order(SIZE, SPP - 1, False, Path("gone/final.png")))
    driver.click("Save it elsewhere…", "Cancel", "Save it elsewhere…")
    driver.answer_dialog("")
    assert f"Saved {spare_folders[0] / 'final.png'} (1 sample)" in capsys.readouterr().out
    assert driver.dialog == "Saved final.png"


def test_the_window_saves_over_no_file_that_the_scene_reads(drive, box):
    write_image(Path("studio.exr"), np.ones((2, 4, 3)))
    panorama = Path("studio.exr").read_bytes()
    driver = drive(box, "--env", "studio.exr")
    driver.finish()
    driver.press(Key.f12)
    driver.type("File", "studio.exr")
    driver.press(Key.enter)
    assert (driver.dialog, driver.viewport.final.running) == ("Render final", False)
    driver.click("Cancel", "File", "Save image as…")
    driver.answer_dialog(Path.cwd() / "studio.exr")
    driver.click("Replace")
    driver.wait(1)
    assert (driver.dialog, Path("studio.exr").read_bytes()) == ("The image was not saved", panorama)


def test_an_unfinished_final_render_leaves_a_finished_image_alone(driver):
    Path("part.png").write_text("finished")
    driver.viewport.final.start(Order((20, 10), 2**24, False, Path("part.png")))
    driver.until(lambda: driver.session.renderer.samples)
    driver.wait(2)
    driver.press(Key.escape)
    driver.click("Save it")
    assert (Path("part.png").read_text(), Image.open("part-2.png").size) == ("finished", (20, 10))


def test_screenshots_take_the_chosen_format_or_name(driver):
    driver.finish()
    driver.click("File", "Image format", "JPEG, as on screen")
    driver.press(Key.mod_ctrl, Key.s)
    assert Image.open("out/shot.jpg").format == "JPEG"
    driver.click("File", "Save image as…")
    driver.answer_dialog("linear.exr")
    driver.wait(1)
    assert np.array_equal(read_linear_image(Path("out/linear.exr")), driver.session.renderer.image())


def test_a_bookmark_is_added_visited_renamed_and_deleted(driver):
    session = driver.session
    others = session.scene.cameras
    session.fly(Controls(wheel=2))
    eye = session.scene.camera.eye
    driver.press(Key.mod_ctrl, Key.b)
    driver.answer_dialog("50% ##près")
    assert "unsaved" in driver.window.title
    driver.press(Key.f)
    assert session.scene.camera.eye != eye
    driver.click("Cameras", "50% ##près")
    assert session.scene.camera.eye == eye

    driver.click("Cameras", "Rename", "50% ##près")
    driver.answer_dialog(" ")
    assert driver.dialog
    driver.wait(2)
    driver.answer_dialog("near")
    assert session.scene.cameras[-1].name == "near"
    driver.click("Cameras", "Delete", "near")
    assert session.scene.cameras == others
