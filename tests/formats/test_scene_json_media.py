"""Media, subsurface scattering and dispersion in a scene file: warnings, grids and saving."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from core.errors import SceneError
from core.formats import load_scene, save_scene
from core.formats.grids import load_grid
from core.scene import Material, Medium
from tests.formats.editing import assert_same, with_objects
from tests.formats.version1 import ASSETS, GRID_GENERATORS

DATA = Path(__file__).parents[1] / "data"
FOG = {"SIGMA_S": 1}
GLASS = {"TRANSMISSION": 1}
PYRAMID = {"TYPE": "mesh", "FILE": "pyramid.gltf"}


@pytest.fixture
def load(tmp_path):
    """A scene with a ball for each material. They are `Principled` unless they say otherwise."""
    for name in ASSETS:
        shutil.copy(DATA / name, tmp_path)
    np.save(tmp_path / "smoke.npy", np.arange(6).reshape(1, 2, 3))

    def load(*materials, **content):
        names = [f"m{index}" for index in range(len(materials))]
        content = {
            "Camera": {"EYE": [0, 0, 5], "LOOKAT": [0, 0, 0]},
            "Materials": {n: {"TYPE": "Principled"} | keys for n, keys in zip(names, materials, strict=True)},
            "Objects": [{"TYPE": "sphere", "MATERIAL": name} for name in names],
        } | content
        (tmp_path / "room.json").write_text(json.dumps(content))
        return load_scene(tmp_path / "room.json", generators=GRID_GENERATORS)

    return load


@pytest.fixture
def saved(tmp_path):
    """What Save As writes in another folder, once that has been seen to give the same scene."""
    path = tmp_path / "elsewhere/copy.json"
    path.parent.mkdir()

    def saved(scene):
        save_scene(scene, path)
        assert_same(load_scene(path, generators=GRID_GENERATORS), scene)
        return json.loads(path.read_bytes())

    return saved


def repainted(scene, **changes):
    return with_objects(scene, [0], material=replace(scene.objects[0].material, **changes))


@pytest.mark.parametrize(
    ("keys", "warning"),
    [
        ({"MEDIUM": FOG}, "MEDIUM: has no effect, since only solid glass holds a medium"),
        (GLASS | {"THIN_WALLED": True, "MEDIUM": FOG}, "MEDIUM: has no effect, since only solid glass"),
        (
            GLASS | {"MEDIUM": {"EMITTANCE": 5}},
            "MEDIUM.EMITTANCE: has no effect, since EMISSION_RGB is black",
        ),
        ({"DISPERSION": 1}, "DISPERSION: has no effect, since only solid glass disperses light"),
        ({"ABBE": 30}, "ABBE: has no effect, since only solid glass disperses light"),
        ({"METALLIC": 1, "SUBSURFACE": 1}, "SUBSURFACE: has no effect, since metal, glass and unlit"),
        (GLASS | {"DIFFUSE_TRANSMISSION": 1}, "DIFFUSE_TRANSMISSION: has no effect, since metal, glass"),
        ({"DIFFUSE_TRANSMISSION": 1, "SUBSURFACE": 1}, "SUBSURFACE: has no effect, since diffuse trans"),
        ({"SUBSURFACE_RADIUS": 1}, "SUBSURFACE_RADIUS: has no effect, since SUBSURFACE is 0 unless"),
        ({"DIFFUSE_TRANSMISSION_RGB": [1, 0, 0]}, "DIFFUSE_TRANSMISSION_RGB: has no effect, since"),
    ],
)
def test_key_without_an_effect_warns_and_is_kept(load, saved, caplog, keys, warning):
    scene = load(keys)
    [message] = caplog.messages
    assert f"room.json: Materials.m0.{warning}" in message
    assert saved(scene)["Materials"]["m0"] == {"TYPE": "Principled"} | keys


@pytest.mark.parametrize(
    "keys",
    [
        {"SURFACELESS": True, "MEDIUM": FOG, "DISPERSION": 1},
        {"SUBSURFACE": 0, "SUBSURFACE_RADIUS": 1, "DISPERSION": 0, "MEDIUM": None},
        {"METALLIC": 1, "METALLIC_ROUGHNESS_TEXTURE": "texels.png", "SUBSURFACE": 1},
    ],
)
def test_key_that_is_switched_off_or_may_count_does_not_warn(load, caplog, keys):
    load(keys)
    assert not caplog.messages


def test_edited_material_keeps_its_medium_unless_it_gives_another(load):
    edits = [{"TYPE": "Edited", "MATERIAL": "m0"} | keys for keys in ({"IOR": 2}, {"MEDIUM": {"G": 0.5}})]
    first, kept, other = (placed.material for placed in load({"TYPE": "Medium"} | FOG, *edits).objects)
    assert kept.filling is first.filling
    assert other.filling == Medium(g=0.5)


def test_grid_is_read_or_generated_once_however_it_is_spelled(load, tmp_path):
    grids = ["smoke.npy", {"FILE": f"..\\{tmp_path.name}\\smoke.npy"}]
    grids += [{"GENERATOR": "haze"}, {"GENERATOR": "HAZE", "SEED": 0}, {"GENERATOR": "haze", "SEED": 1}]
    scene = load(*({"TYPE": "Medium", "GRID": grid} for grid in grids), Medium={"GRID": "./smoke.npy"})
    read, read_again, made, made_again, other = (placed.material.medium.grid for placed in scene.objects)
    assert read is read_again is scene.medium.grid
    assert made is made_again is not other
    assert scene.files == (tmp_path / "room.json", tmp_path / "smoke.npy")


def test_without_generators_the_error_says_where_to_get_them(load):
    scene = load(Medium={"GRID": {"GENERATOR": "haze"}})
    with pytest.raises(SceneError, match=r'Medium.GRID: "haze" .*scenes.open_scene'):
        load_scene(scene.files[0])


def test_the_generator_of_an_object_is_refused_as_a_grid(load):
    scene = load(Medium={"GRID": {"GENERATOR": "haze"}})
    with pytest.raises(SceneError, match=r'Medium.GRID: "haze" makes an object, and not a density grid'):
        load_scene(scene.files[0], generators={"haze": lambda _: []})


def test_every_grid_is_found_from_another_folder(load, saved):
    smoke = {"GRID": "smoke.npy"}
    content = saved(
        load(
            {"TYPE": "Medium"} | smoke,
            {"TYPE": "Refractive", "MEDIUM": {"GRID": {"FILE": "smoke.npy"}}},
            GLASS | {"MEDIUM": smoke},
            {"TYPE": "Edited", "MATERIAL": "m1", "MEDIUM": smoke},
            Medium=smoke,
        )
    )
    assert json.dumps(content).count('"../smoke.npy"') == 5


def test_medium_keeps_its_type_and_the_keys_that_are_still_right(load, saved, tmp_path):
    keys = {"TYPE": "Medium", "SIGMA_S": 2, "EMISSION_RGB": [0.5, 0.2, 0.1], "EMITTANCE": 3}
    scene = load(keys | {"GRID": "smoke.npy"})
    medium = scene.objects[0].material.medium
    generated = load(Medium={"GRID": {"GENERATOR": "HAZE", "SEED": 7}}).medium.grid
    for grid, written in (
        (None, {}),
        (load_grid(tmp_path / "ramp.vol"), {"GRID": "../ramp.vol"}),
        (generated, {"GRID": {"GENERATOR": "haze", "SEED": 7}}),
    ):
        content = saved(repainted(scene, medium=replace(medium, g=0.25, grid=grid)))
        assert content["Materials"] == {"m0": keys | {"G": 0.25} | written}


def test_abbe_number_stays_until_the_dispersion_changes(load, saved):
    scene = load({"TYPE": "Refractive", "ABBE": 30})
    plain = {"TYPE": "Refractive", "RGB": [1, 1, 1], "IOR": 1.5, "ROUGHNESS": 0}
    filled = saved(repainted(scene, medium=Medium(g=0.5)))["Materials"]["m0"]
    assert filled == plain | {"ABBE": 30, "MEDIUM": {"G": 0.5}}
    assert saved(repainted(scene, dispersion=2))["Materials"]["m0"] == plain | {"DISPERSION": 2}


def test_part_of_a_model_becomes_a_medium_and_keeps_its_surface(load, saved, tmp_path):
    smoke = Medium(sigma_a=(1, 2, 3), grid=load_grid(tmp_path / "smoke.npy"))
    content = saved(repainted(load(Objects=[PYRAMID]), surfaceless=True, medium=smoke))
    assert content["Objects"][0]["BY_MATERIAL"] == {"paint": {"MATERIAL": "paint"}}
    assert content["Materials"]["paint"] == {
        "TYPE": "Edited",
        "FROM": "pyramid.gltf",
        "MATERIAL": "paint",
        "SURFACELESS": True,
        "MEDIUM": {"SIGMA_A": [1, 2, 3], "GRID": "../smoke.npy"},
    }


def test_medium_that_gets_a_surface_loses_its_keys(load, saved):
    scene = with_objects(
        load({"TYPE": "Medium", "GRID": "smoke.npy"} | FOG), [0], material=Material(name="m0")
    )
    assert saved(scene)["Materials"]["m0"] == {"TYPE": "Principled", "RGB": [0.8] * 3, "ROUGHNESS": 1}


def test_scenes_medium_comes_and_goes(load, saved):
    assert saved(replace(load(), medium=Medium()))["Medium"] == {}
    assert "Medium" not in saved(replace(load(Medium=FOG), medium=None))
