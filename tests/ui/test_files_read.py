"""A scene names every file that was opened to load it, so that no output can replace one."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pygltflib as gltf
import pytest

from core.formats import save_scene
from core.formats.images import write_image
from core.formats.inputs import input_files, require_not_an_input
from tests.formats.gltf.builder import Builder
from tests.lenses import SINGLET_TABLE
from tests.stage import DATA

VIEW = {"EYE": [0, 0, 5], "LOOKAT": [0, 0, 0]}
RECORDINGS = []  # An audit hook cannot be removed, so it serves those who ask.


def record_opening(event, arguments):
    if RECORDINGS and event == "open" and not isinstance(arguments[0], int):
        RECORDINGS[-1].append(arguments[0])


sys.addaudithook(record_opening)


def write_model(folder):
    folder.mkdir()
    model = Builder(folder)
    shutil.copy(DATA / "texels.png", folder / "a b.png")
    (folder / "broken.png").write_bytes(b"no image")
    for uri in ("a%20b.png", ".\\broken.png"):
        texture = model.texture(model.add("images", gltf.Image(uri=uri)))
        model.material(emissiveTexture=gltf.TextureInfo(index=texture))
    (folder / "model.gltf").write_text(json.dumps(model.json()))


@pytest.fixture
def folder(tmp_path):
    """A scene that uses each reader in each place, in a folder with just the files that it and flags name."""
    write_model(tmp_path / "model")
    for name in ("used.png", "unused.png", "edited.png"):
        shutil.copy(DATA / "texels.png", tmp_path / name)
    (tmp_path / "broken.jpg").write_bytes(b"no image")
    for name in ("current.dat", "other.dat", "flag.dat"):
        (tmp_path / name).write_text(SINGLET_TABLE)
    for name in ("air.npy", "unused.npy", "edited.npy"):
        np.save(tmp_path / name, np.ones((2, 2, 2)))
    shutil.copy(DATA / "ramp.vol", tmp_path)
    for name in ("sky.exr", "flag.hdr"):
        write_image(tmp_path / name, np.ones((2, 4, 3), np.float32))
    edited = {"NORMAL_TEXTURE": "edited.png", "TRANSMISSION": 1, "MEDIUM": {"GRID": "edited.npy"}}
    content = {
        "VERSION": 1,
        "Camera": VIEW | {"LENS": "current.dat"},
        "Cameras": [VIEW | {"LENS": "other.dat"}, VIEW],
        "Environment": {"FILE": "sky.exr"},
        "Medium": {"SIGMA_S": 1, "GRID": "air.npy"},
        "Materials": {
            "used": {"TYPE": "Principled", "RGB_TEXTURE": "used.png", "NORMAL_TEXTURE": "broken.jpg"},
            "unused": {"TYPE": "SpecularGlossiness", "RGB_TEXTURE": {"FILE": "unused.png"}},
            "smoke": {"TYPE": "Medium", "GRID": "unused.npy"},
            "opal": {"TYPE": "Refractive", "MEDIUM": {"GRID": "ramp.vol"}},
            "edited": {"TYPE": "Edited", "MATERIAL": "used", **edited},
        },
        "Objects": [{"TYPE": "cube", "MATERIAL": "used"}, {"TYPE": "mesh", "FILE": "model\\model.gltf"}],
    }
    (tmp_path / "scene.json").write_text(json.dumps(content))
    return tmp_path.resolve()


@pytest.mark.parametrize(
    ("arguments", "unopened"),
    [
        ("scene.json", "flag.*"),
        ("scene.json --env flag.hdr --lens flag.dat", "nothing"),
        ("scene.json --env none --lens pinhole --camera 1", "flag.*"),
        ("model/model.gltf", "*"),
    ],
)
def test_the_scene_names_each_file_that_loading_opens(job_for, folder, arguments, unopened):
    RECORDINGS.append(recorded := [])
    try:
        scene = job_for(*arguments.split()).scene
    finally:
        RECORDINGS.pop()
    opened = {path for name in recorded if (path := Path(name).resolve()).is_relative_to(folder)}
    assert opened == set(filter(Path.is_file, folder.rglob("*"))) - set(folder.glob(unopened))
    assert all(path.is_absolute() for path in input_files(scene))
    assert {path.resolve() for path in input_files(scene)} == opened


def test_an_image_whose_name_no_file_can_have_keeps_nothing_from_being_saved(job_for, tmp_path):
    model = Builder(tmp_path)
    texture = model.texture(model.add("images", gltf.Image(uri="x" * 5000)))
    model.material(emissiveTexture=gltf.TextureInfo(index=texture))
    scene, path = model.load(), tmp_path / "saved.json"
    path.write_text("earlier")
    require_not_an_input(path, scene)
    save_scene(scene, path)
    assert len(job_for(path).scene.objects) == 1
