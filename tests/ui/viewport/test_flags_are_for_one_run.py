"""Saving writes what the user has changed in the window, and nothing that a flag has set."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from imgui_bundle import imgui

from core import load_scene
from core.scene import Sky
from tests.formats.meshes.files import binary_stl
from ui.editing.edits import with_material_replaced
from ui.session.fly_camera import Controls

Key = imgui.Key
PYRAMID = Path(__file__).parents[2] / "data" / "pyramid.gltf"
FLAGS = ["--res", "320x200", "--spp", 1, "--exposure", 2, "--no-rr", "--fovy", 20, "--aperture", 0.1]
FLAGS += ["--focus", 3, "--env", "sky", "--env-rotation", 30]


@pytest.fixture
def file(edited_box):
    def add_cameras(document):
        document["Cameras"] = [{"NAME": "side", "EYE": [4, 5, 9], "LOOKAT": [0, 5, 0], "ASPECT": 2}]

    return edited_box(add_cameras, "room.json")


def save(driver):
    driver.press(Key.mod_ctrl, Key.mod_shift, Key.s)


def view_of(file):
    scene = load_scene(file)
    return scene.camera, scene.environment, scene.settings


@pytest.mark.parametrize("flags", [FLAGS, ["--camera", "side"], ["--floor"]])
def test_saving_twice_leaves_the_file_as_it_was_and_the_window_too(drive, file, flags):
    before, driver = view_of(file), drive(file, *flags)
    shown = driver.session.scene, driver.session.settings
    for _ in range(2):
        save(driver)
        assert view_of(file) == before
    assert driver.shows("without what the flags set")
    assert (driver.session.scene, driver.session.settings) == shown


def test_what_the_user_changes_is_saved_and_outlasts_its_flag_on_a_reload(drive, file):
    (camera, environment, settings), driver = view_of(file), drive(file, *FLAGS)
    session = driver.session
    session.fly(Controls(wheel=1))
    session.set_camera(replace(session.scene.camera, focus=4.0))
    session.set_environment(replace(session.scene.environment, rotation=45.0))
    session.change_settings(exposure=3.0, depth=5)
    moved = session.scene.camera
    expected = (
        replace(camera, eye=moved.eye, look_at=moved.look_at, focus=4.0),
        replace(environment, rotation=45.0),
        replace(settings, exposure=3.0, depth=5),
    )
    driver.viewport.opener.file.save_as()
    driver.answer_dialog("other.json")
    assert view_of("other.json") == expected

    driver.press(Key.f5)
    driver.until(lambda: driver.shows("Reloaded"))
    assert (session.settings.exposure, session.settings.spp) == (3, 1)
    assert (session.scene.environment.source, session.scene.environment.rotation) == (Sky(), 45)
    save(driver)
    assert view_of("other.json") == expected


def test_the_options_of_a_model_are_saved_only_with_edits_of_its_materials(drive):
    shutil.copy(PYRAMID, "model.gltf")
    driver = drive("model.gltf", "--glass", "thin", "--light-scale", 2, "--res", "320x200")
    save(driver)
    driver.answer_dialog("model.json")
    assert json.loads(Path("model.json").read_text())["Objects"] == [{"TYPE": "mesh", "FILE": "model.gltf"}]
    assert load_scene("model.json").settings == load_scene("model.gltf").settings

    scene = driver.session.scene
    material = scene.objects[0].material
    document = with_material_replaced(scene.document, material, replace(material, metallic=0.75))
    driver.session.set_scene(scene.with_document(document))
    driver.wait()
    save(driver)
    [entry] = json.loads(Path("model.json").read_text())["Objects"]
    assert (entry["GLASS"], "LIGHT_SCALE" in entry) == ("thin", False)


def test_a_models_axes_and_units_are_saved_but_do_not_follow_to_another(drive):
    for name in ("first.stl", "second.stl"):
        Path(name).write_bytes(binary_stl())
    driver = drive("first.stl", "--up-axis", "y", "--units", "in", "--res", "320x200")
    save(driver)
    driver.answer_dialog("first.json")
    assert load_scene("first.json").objects[0].transform[:3, 2].tolist() == [0, 0, 0.0254]

    driver.opener.open("second.stl")
    driver.until(lambda: driver.session.scene.name == "second")
    assert driver.session.scene.objects[0].transform[:3, 2].tolist() == [0, 0.001, 0]
