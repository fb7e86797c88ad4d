"""From an empty scene to a saved one, in the real window."""

from pathlib import Path

import numpy as np
import pytest
from imgui_bundle import imgui

from core import Sky, Studio
from core.formats.images import read_linear_image
from tests.ui.viewport.driver import SIZE, SPP
from ui.editing.projection import View
from ui.panels.image_area import image_area

Key = imgui.Key
DATA = Path(__file__).parents[2] / "data"


def drag_the_gizmo_up(driver):
    area = image_area()
    view = View(driver.session.scene.camera, area.width, area.height, area.left, area.top)
    (origin,), _ = view.project(driver.viewport.editor._current_handle().pivot[None])
    driver.point(origin - (0, 50))
    driver.hold(True)
    driver.point(origin - (0, 90))
    driver.hold(False)


def test_a_scene_is_put_together_undone_redone_and_saved_and_renders_alike_without_a_window(
    driver, wavelight
):
    session = driver.session
    driver.press(Key.mod_ctrl, Key.n)
    driver.until(lambda: session.scene.name == "empty")
    states = [session.scene.document]

    def is_next_step(objects):
        driver.wait()
        states.append(session.scene.document)
        return states[-1] is not states[-2] and len(session.scene.objects) == objects

    driver.press(Key.mod_ctrl, Key.i)
    driver.answer_dialog(DATA / "pyramid.gltf")
    driver.until(lambda: session.scene.objects)
    assert is_next_step(objects=1)
    driver.drop(DATA / "version2-cart.gltf")
    assert is_next_step(objects=6)

    drag_the_gizmo_up(driver)
    assert is_next_step(objects=6)
    pairs = zip(states[-2].objects, states[-1].objects, strict=True)
    still, *rises = (after.transform[1, 3] - before.transform[1, 3] for before, after in pairs)
    assert still == 0 and rises[0] > 0.05 and rises == pytest.approx([rises[0]] * 5)

    driver.press(Key.mod_shift, Key.d)
    assert is_next_step(objects=11)
    driver.press(Key.end)
    assert is_next_step(objects=11)
    driver.click("Add", "Add a floor")
    assert is_next_step(objects=12)
    driver.click("Add", "Add a softbox")
    assert is_next_step(objects=12) and len(session.scene.lights) == 3
    assert session.scene.lights[-1].kind == "rectangle"

    for key, wanted in ((Key.z, states[-2::-1]), (Key.y, states[1:])):
        for state in wanted:
            driver.press(Key.mod_ctrl, key)
            assert session.scene.document is state

    driver.press(Key.mod_ctrl, Key.mod_shift, Key.s)
    driver.answer_dialog("yard.json")
    driver.finish()
    size = "{}x{}".format(*SIZE)
    assert wavelight("yard.json", "--headless", "--res", size, "--spp", SPP, "--out", "yard.exr").status == 0
    np.testing.assert_allclose(read_linear_image(Path("yard.exr")), session.renderer.image(), rtol=1e-5)


def test_one_click_removes_a_models_studio_and_undo_brings_it_back(drive):
    driver = drive(DATA / "pyramid.gltf", "--no-denoise", is_windowed=True)
    staged = driver.session.scene
    assert staged.objects[-1].name == "Floor" and staged.environment.source == Studio()
    driver.click("Remove the studio")
    driver.wait()
    bare = driver.session.scene
    assert (bare.objects, bare.environment.source) == (staged.objects[:-1], Sky())
    assert "Remove the studio" not in driver.places
    driver.press(Key.mod_ctrl, Key.z)
    assert (driver.session.scene.objects, driver.session.scene.environment) == (
        staged.objects,
        staged.environment,
    )
