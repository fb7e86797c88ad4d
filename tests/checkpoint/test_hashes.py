import json
import pickle
import shutil
from dataclasses import replace

import numpy as np
import pytest

from core import load_scene
from core.checkpoint.hashes import scene_hashes
from core.scene import CUBE, SPHERE, Environment, EnvironmentMap, Medium, PointLight, SceneObject, Texture
from tests.formats.version1 import GRID_GENERATORS
from tests.stage import DATA, FRONT_VIEW, GREY, QUAD, placement, scene_of

IMAGE = np.full((2, 2, 4), 200, np.uint8)
POSTER = SceneObject(QUAD, replace(GREY, base_color_texture=Texture(IMAGE)))
SCENE = scene_of(
    POSTER,
    SceneObject(SPHERE, GREY),
    lights=(PointLight(position=(0, 2, 0), intensity=(1, 1, 1)),),
    environment=Environment(EnvironmentMap(np.ones((2, 4, 3), np.float32))),
)


def with_poster(**changes):
    return replace(SCENE, objects=(replace(POSTER, **changes), SCENE.objects[1]))


def with_texture(texture):
    return with_poster(material=replace(GREY, base_color_texture=texture))


def one_changed(array):
    array = array.copy()
    array.flat[-1] += 1
    return array


def differences(a, b):
    ours, theirs = scene_hashes(a), scene_hashes(b)
    return [part for part in ours if ours[part] != theirs[part]]


@pytest.mark.parametrize(
    ("part", "other"),
    [
        ("geometry", with_poster(transform=placement((0, 1e-4, 0)))),
        ("geometry", with_poster(shape=CUBE)),
        ("geometry", with_poster(shape=replace(QUAD, uvs=one_changed(QUAD.uvs)))),
        ("materials", with_poster(material=replace(POSTER.material, roughness=0.99))),
        ("materials", with_texture(Texture(IMAGE, nearest=True))),
        ("textures", with_texture(Texture(one_changed(IMAGE)))),
        ("textures", with_texture(Texture(IMAGE.reshape(1, 4, 4)))),
        ("lights", replace(SCENE, lights=(replace(SCENE.lights[0], radius=0.1),))),
        ("lights", with_poster(light_mask=2**32 - 3)),
        ("camera", replace(SCENE, camera=replace(FRONT_VIEW, fov_y=30.01))),
        ("environment", replace(SCENE, environment=replace(SCENE.environment, rotation=1))),
        ("environment", replace(SCENE, environment=Environment(EnvironmentMap(np.full((2, 4, 3), 2.0))))),
        ("medium", replace(SCENE, medium=Medium(sigma_s=(1, 1, 1)))),
    ],
)
def test_a_change_shows_in_its_own_part_alone(part, other):
    assert differences(SCENE, other) == [part]


@pytest.mark.parametrize(
    "same",
    [
        with_poster(name="other", material=replace(POSTER.material, name="other")),
        with_poster(shape=replace(QUAD, triangles=QUAD.triangles.astype(np.int32))),
        with_poster(transform=placement((-0.0, 0, 0), scale=1 + 1e-12)),
        replace(SCENE, camera=replace(FRONT_VIEW, eye=(0.0, 0.0, 3.0), name="front")),
        pickle.loads(pickle.dumps(SCENE)),
    ],
    ids=["names", "type of indices", "rounding", "whole numbers", "a copy"],
)
def test_what_cannot_be_seen_changes_nothing(same):
    assert not differences(SCENE, same)


def test_a_scene_may_move_to_another_folder(tmp_path):
    for name in ("smoke.json", "smoke.npy"):
        shutil.copy(DATA / name, tmp_path)
    assert not differences(load_scene(DATA / "smoke.json"), load_scene(tmp_path / "smoke.json"))


def test_hashes_are_still_those_that_frames_of_version_1_hold():
    generators = {"lantern": lambda _: (POSTER,)}
    scene = load_scene(DATA / "version1.json", generators=generators | GRID_GENERATORS)
    assert scene_hashes(scene) == json.loads((DATA / "version1.hashes.json").read_text())
