"""The keys of a physical camera, read and saved."""

import json
import math
import pickle
from dataclasses import replace

import pytest

from core import Camera, SceneError, load_scene
from core.checkpoint.hashes import scene_hashes
from core.formats import save_scene
from core.formats.lenses import load_lens
from tests.lenses import DOUBLE_GAUSS, SINGLET_TABLE, WIDE_ANGLE, singlet

VIEW = {"EYE": [0, 0, 5], "LOOKAT": [0, 0, 0]}
BODY = {"SENSOR_HEIGHT": 15, "F_NUMBER": 8, "BLADES": 6, "BLADE_ROTATION": 10, "UNITS_PER_METER": 2.5}


@pytest.fixture
def load(tmp_path):
    """The scene's folder has the lens `glass/my.dat`."""
    (tmp_path / "glass").mkdir()
    (tmp_path / "glass" / "my.dat").write_text(SINGLET_TABLE)

    def load(keys, **sections):
        (tmp_path / "a.json").write_text(json.dumps({"VERSION": 1, "Camera": VIEW | keys, **sections}))
        return load_scene(tmp_path / "a.json")

    return load


def saved(scene, path):
    path.parent.mkdir(exist_ok=True)
    save_scene(scene, path)
    return json.loads(path.read_text())["Camera"]


def test_a_photographers_keys_give_the_view_and_the_opening(load):
    camera = load({"FOCAL_LENGTH": 30, **BODY}).camera
    assert (camera.lens, camera.blades, camera.blade_rotation) == ("thin", 6, 10)
    assert camera.vertical_angle == pytest.approx(2 * math.degrees(math.atan(7.5 / 30)))
    assert camera.aperture_radius == pytest.approx(0.030 / 8 / 2 * 2.5)


def test_an_f_number_beside_fovy_takes_the_focal_length_that_the_sensor_implies(load):
    assert load({"FOVY": 90, "F_NUMBER": 2}).camera.aperture_radius == pytest.approx(0.012 / 2 / 2)


def test_a_lens_is_a_name_in_any_case_or_a_path_from_the_scene_file(load, tmp_path):
    assert load({"LENS": "Double-Gauss"}).camera.lens == DOUBLE_GAUSS
    scene = load({}, Cameras=[VIEW | {"LENS": "glass\\my.dat"}])
    assert scene.cameras[0].lens.surfaces == singlet().surfaces
    assert scene.files == (tmp_path / "a.json", tmp_path / "glass" / "my.dat")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"FOVY": 30, "FOCAL_LENGTH": 50}, "Camera: FOVY and FOCAL_LENGTH both set the field of view"),
        ({"APERTURE": 0.1, "F_NUMBER": 2}, "Camera: APERTURE and F_NUMBER both set"),
        ({"VIEW_HEIGHT": 2, "FOCAL_LENGTH": 50}, "Camera: an orthographic view can have neither"),
        ({"VIEW_HEIGHT": 2, "LENS": "wide-angle"}, "Camera: an orthographic view can have neither"),
        ({"BLADES": 2}, "Camera: there must be 0 blades, or 3 to 32, not 2"),
        ({"F_NUMBER": 0}, "Camera.F_NUMBER: must be at least 0.1"),
        ({"UNITS_PER_METER": 0}, "Camera.UNITS_PER_METER: must be at least"),
        ({"LENS": "fisheye"}, "Camera.LENS: 'fisheye' is neither a file nor one of pinhole, thin, double"),
        ({"LENS": "gone.dat"}, r"Camera.LENS: .*gone\.dat: no such file"),
        ({"LENS": "wide-angle", "F_NUMBER": 2}, "Camera: wide-angle cannot open to f/2: its widest is f/2.8"),
        ({"LENS": "glass/my.dat", "FOCUS": 0.05}, "Camera.FOCUS: my.dat cannot focus at 0.05: .* is 0.098"),
        ({"LENS": "glass/my.dat", "UNITS_PER_METER": 100}, "Camera.LOOKAT: my.dat cannot focus .* is 9.8"),
    ],
)
def test_keys_that_conflict_or_ask_too_much_are_refused(load, keys, message):
    with pytest.raises(SceneError, match=rf"a\.json: {message}"):
        load(keys)


def test_keys_that_a_real_lens_ignores_are_pointed_out(load, caplog):
    load({"LENS": "wide-angle", "FOVY": 30, "APERTURE": 1})
    assert "Camera.FOVY: a real lens has its own" in caplog.text
    assert "Camera.APERTURE: a real lens has its own; see F_NUMBER" in caplog.text


@pytest.mark.parametrize("keys", [{"FOCAL_LENGTH": 35}, {"LENS": "wide-angle"}, {"LENS": "glass/my.dat"}])
def test_saving_in_place_keeps_the_keys(load, tmp_path, keys):
    scene = load(keys | BODY)
    assert saved(scene, tmp_path / "a.json").items() >= (keys | BODY).items()
    assert load_scene(tmp_path / "a.json").camera == scene.camera


def test_saving_elsewhere_still_finds_the_lens_of_every_camera(load, tmp_path):
    scene = load({"LENS": "glass/my.dat"}, Cameras=[VIEW | {"LENS": "glass/my.dat"}])
    assert saved(scene, tmp_path / "other" / "b.json")["LENS"] == "../glass/my.dat"
    assert load_scene(tmp_path / "other" / "b.json").cameras[0].lens.surfaces == singlet().surfaces


def test_a_lens_file_with_the_name_of_a_lens_stays_a_file(load, tmp_path):
    scene = load({})
    (tmp_path / "thin").write_text(SINGLET_TABLE)
    saved(scene.seen_by(scene.camera.with_lens(load_lens(tmp_path / "thin"))), tmp_path / "a.json")
    assert load_scene(tmp_path / "a.json").camera.lens.surfaces == singlet().surfaces


@pytest.mark.parametrize("change", [{"focal_length": 85, "f_number": 2}, {"lens": WIDE_ANGLE}])
def test_saving_drops_the_keys_whose_place_others_have_taken(load, tmp_path, change, caplog):
    scene = load({"FOVY": 30, "APERTURE": 0.1})
    camera = replace(scene.camera, **change)
    assert not saved(scene.seen_by(camera), tmp_path / "a.json").keys() & {"FOVY", "APERTURE"}
    assert load_scene(tmp_path / "a.json").camera == replace(camera, fov_y=45, aperture=0)
    assert not caplog.text


def test_a_lens_from_no_file_cannot_be_saved(load, tmp_path):
    scene = load({})
    with pytest.raises(SceneError, match="the lens came from no file"):
        save_scene(scene.seen_by(scene.camera.with_lens(singlet())), tmp_path / "a.json")


@pytest.mark.parametrize("opening", [{"aperture": 0.5}, {"f_number": 2}])
def test_in_python_too_an_opening_implies_a_thin_lens(load, opening):
    view = {"eye": (0, 0, 5), "look_at": (0, 0, 0)}
    from_json = load({name.upper(): value for name, value in opening.items()}).camera
    assert Camera(**view, **opening) == from_json == Camera(**view, **opening, lens="thin")
    for plain in (Camera(**view), load({}).camera, pickle.loads(pickle.dumps(Camera(**view)))):
        assert plain.lens == "pinhole"
        assert replace(plain, **opening) == from_json


def test_a_pinhole_that_was_asked_for_stays_one(load, tmp_path):
    scene = load({"LENS": "pinhole"})
    camera = replace(scene.camera, aperture=0.5)
    assert camera == Camera(eye=(0, 0, 5), look_at=(0, 0, 0), aperture=0.5, lens="pinhole")
    assert saved(replace(scene, camera=camera), tmp_path / "b.json")["LENS"] == "pinhole"


@pytest.mark.parametrize(
    ("keys", "digest"),
    [
        ({}, "0e39996a77a48923"),
        ({"LENS": "pinhole"}, "0e39996a77a48923"),
        ({"APERTURE": 0.5}, "3a0139624bc5e6d4"),
        ({"APERTURE": 0.5, "LENS": "pinhole"}, "05793fc8db8413b6"),
    ],
)
def test_a_camera_has_the_hash_that_frames_of_version_1_hold(load, keys, digest):
    assert scene_hashes(load(keys))["camera"] == digest
