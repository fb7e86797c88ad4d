import json
import random
import shutil
import struct
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import scenes
from core.errors import SceneError
from core.formats import load_scene, save_scene
from core.formats.images import load_environment_map, write_image
from core.scene import (
    CUBE,
    Environment,
    Material,
    PointLight,
    SceneObject,
)
from core.settings import SETTINGS
from tests.formats.editing import assert_same, edit, other_setting, users, with_objects
from tests.formats.published import SCHEMA, VALIDATOR
from tests.formats.room import export_room
from tests.formats.version1 import ASSETS, GRID_GENERATORS

DATA = Path(__file__).parents[1] / "data"
VIEW = {"EYE": [0, 0, 5], "LOOKAT": [0, 0, 0]}


def lantern(seed):
    paper, iron = Material(name="paper"), Material.metal((0.5, 0.5, 0.5))
    bars = [SceneObject(CUBE, iron, name="bar") for _ in range(3)]
    flames = [PointLight(position=(0, y, 0), intensity=(0.7, 0.3, 0.1), name="flame") for y in range(3)]
    return [SceneObject(CUBE, paper, name=f"lantern {seed}"), *bars, *flames]


def wood(seed):
    leaves, bark = Material(name="leaves"), Material(name="bark")
    trees = [SceneObject(CUBE, material, name="tree") for material in (leaves, bark) * 1000]
    return [*trees, *(PointLight(position=(x, 0, 0), intensity=(1, 1, 1), name="fly") for x in range(2000))]


def load(path, **options):
    return load_scene(path, generators={"lantern": lantern, "wood": wood, **GRID_GENERATORS}, **options)


def saved(scene, path):
    """The file's content, once it has been seen to give the same scene."""
    save_scene(scene, path)
    assert_same(load(path), scene)
    return json.loads(path.read_bytes())


def written(path, **content):
    path.write_text(json.dumps({"VERSION": 1, "Camera": VIEW} | content))
    return path


@pytest.fixture
def room(tmp_path):
    return export_room(tmp_path)


@pytest.fixture
def sample(tmp_path):
    for name in (*ASSETS, "version1.json"):
        shutil.copy(DATA / name, tmp_path)
    return tmp_path / "version1.json"


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("source", ["room", "sample", "built-in"])
def test_random_edits_come_back_exactly_however_often_they_are_saved(request, tmp_path, caplog, source, seed):
    rng = random.Random(seed)
    scene = scenes.open_scene("cornell") if source == "built-in" else load(request.getfixturevalue(source))
    (tmp_path / "deep/down").mkdir(parents=True)
    for _ in range(6):
        for _ in range(rng.randrange(12)):
            scene = edit(scene, rng)
        path = tmp_path / rng.choice(["version1.json", "deep/down/copy.json"])
        save_scene(scene, path)
        again = load(path)
        assert_same(again, scene)
        scene = rng.choice([scene, again])
    VALIDATOR.validate(json.loads(path.read_bytes()))
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


def test_unchanged_scene_is_saved_as_it_was_written(sample):
    content = json.loads(sample.read_bytes())
    content["Objects"][5]["BY_LIGHT"]["flame"]["RGB"] = [1, 0.3 / 0.7, 0.1 / 0.7]  # It goes with INTENSITY.
    assert saved(load(sample), sample) == content


@pytest.mark.parametrize("schema", ["https://example.com/scene.schema.json", "gone.json", "x" * 300])
def test_a_schema_that_is_no_file_here_is_kept_as_it_is(tmp_path, caplog, schema):
    (tmp_path / "down").mkdir()
    content = saved(load(written(tmp_path / "a.json", **{"$schema": schema})), tmp_path / "down/b.json")
    assert next(iter(content.items())) == ("$schema", schema)
    assert not caplog.messages


def test_a_schema_beside_the_scene_is_found_from_another_folder(tmp_path):
    shutil.copy(SCHEMA, tmp_path)
    (tmp_path / "down").mkdir()
    scene = load(written(tmp_path / "a.json", **{"$schema": SCHEMA.name}))
    assert saved(scene, tmp_path / "down/b.json")["$schema"] == "../scene.schema.json"


def test_a_glb_depends_on_the_images_beside_it(tmp_path):
    uris = ["oak%20grain.png", "data:image/png;base64,", "oak%20grain.png"]
    text = json.dumps({"asset": {"version": "2.0"}, "images": [{"uri": uri} for uri in uris]}).encode()
    header = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text), len(text), b"JSON")
    (tmp_path / "a.glb").write_bytes(header + text)
    assert load(tmp_path / "a.glb").files == (tmp_path / "a.glb", tmp_path / "oak grain.png")


def test_saving_again_changes_no_byte(room, tmp_path):
    rng, scene, path = random.Random(1), load(room), tmp_path / "room.json"
    for _ in range(30):
        scene = edit(scene, rng)
    save_scene(scene, path)
    first = path.read_bytes()
    save_scene(load(path), path)
    assert path.read_bytes() == first


def test_edits_of_a_model_are_written_as_differences(room, tmp_path):
    scene = load(room)
    oak = scene.objects[0].material
    scene = with_objects(scene, users(scene, oak), material=replace(oak, roughness=0.25))
    lamp, _, second = scene.lights
    scene = replace(with_objects(scene, [2], light_group=3), lights=(lamp, replace(second, radius=0.5)))
    content = saved(scene, tmp_path / "room.json")
    assert content["Materials"] == {
        "oak": {"TYPE": "Edited", "FROM": "model.gltf", "MATERIAL": "oak", "ROUGHNESS": 0.25}
    }
    assert list(content["Objects"][0].pop("FINGERPRINTS")["BY_LIGHT"]) == ["lamp#2"]
    assert content["Objects"] == [
        {
            "TYPE": "mesh",
            "FILE": "model.gltf",
            "BY_MATERIAL": {"oak": {"MATERIAL": "oak"}},
            "BY_PART": {"leg#2": {"LIGHT_GROUP": 3}},
            "BY_LIGHT": {"sun": None, "lamp#2": {"RADIUS": 0.5}},
        }
    ]


def test_edits_do_not_pile_up(room, tmp_path):
    path, scene = tmp_path / "room.json", load(room)
    for roughness, entries in ((0.1, ["oak"]), (0.2, ["oak"]), (1.0, [])):
        oak = scene.objects[0].material
        scene = with_objects(scene, users(scene, oak), material=replace(oak, roughness=roughness))
        assert list(saved(scene, path).get("Materials", {})) == entries
        scene = load(path)


def test_edit_that_thousands_share_is_written_once(tmp_path):
    scene = load(written(tmp_path / "wood.json", Objects=[{"TYPE": "procedural", "GENERATOR": "wood"}]))
    leaves = scene.objects[0].material
    scene = with_objects(scene, users(scene, leaves)[1:], material=replace(leaves, ior=2), light_mask=1)
    flies = list(scene.lights)
    flies[700] = replace(flies[700], name="queen")
    del flies[5]
    scene = replace(scene, lights=(*flies, PointLight(position=(0, 9, 0), intensity=(1, 2, 3), name="moon")))
    assert len(json.dumps(saved(scene, tmp_path / "wood.json"))) < 1000


def test_overrides_outlast_a_new_export_and_those_that_match_nothing_are_kept(room, tmp_path, caplog):
    path, scene = tmp_path / "room.json", load(room)
    scene = with_objects(with_objects(scene, [2], light_group=3), [1], light_mask=5)
    scene = with_objects(scene, [4], material=replace(scene.objects[4].material, ior=1.2))
    lamp, sun, second = scene.lights
    scene = replace(scene, lights=(lamp, replace(sun, angle=2), replace(second, radius=0.5)))
    save_scene(scene, path)

    export_room(tmp_path, nodes=("rug", "leg#2", "leg", "vase", "leg"), lamps=("torch", "lamp", "lamp"))
    changed = load(path)
    assert [part.light_group for part in changed.objects] == [0, 0, 0, 0, 3]
    assert [light.radius for light in changed.lights] == [0, 0, 0.5]
    warnings = "\n".join(record.message for record in caplog.records if record.levelname == "WARNING")
    for place, name in (("BY_PART", "seat"), ("BY_MATERIAL", "glass"), ("BY_LIGHT", "sun")):
        assert f'room.json: Objects[0].{place}: nothing is called "{name}"' in warnings
    assert 'Materials.glass.MATERIAL: model.gltf has no material "glass"' in warnings

    save_scene(changed, path)
    export_room(tmp_path)
    assert_same(load(path), scene)


def test_unknown_keys_outlast_edits(sample):
    content = json.loads(sample.read_bytes())
    places = [
        lambda c: c,
        lambda c: c["Camera"],
        lambda c: c["Cameras"][0],
        lambda c: c["Settings"],
        lambda c: c["Environment"]["SKY"],
        lambda c: c["Materials"]["floor"],
        lambda c: c["Medium"],
        lambda c: c["Medium"]["GRID"],
        lambda c: c["Materials"]["opal"]["MEDIUM"],
        lambda c: c["Objects"][0],
        lambda c: c["Objects"][10]["BY_PART"]["pyramid"],
        lambda c: c["Objects"][5]["BY_LIGHT"]["flame"],
        lambda c: c["Lights"][0],
    ]
    for place in places:
        place(content)["NOTE"] = ["é", {"a": None}]
    content["Materials"]["floor"]["ROUGHNESS"] = 0  # It has no effect, and must not gain one.
    scene = load(written(sample, **content))
    scene = with_objects(scene, [0], material=replace(scene.objects[0].material, clearcoat=0.5))
    scene = replace(scene, lights=tuple(replace(light, group=4) for light in scene.lights))
    opal = scene.document.source.materials["opal"]
    scene = with_objects(
        scene, users(scene, opal), material=replace(opal, medium=replace(opal.medium, g=0.1))
    )
    scene = replace(scene, medium=replace(scene.medium, density=2))
    content = saved(scene.moved({0: np.eye(4), -1: np.eye(4)}), sample)
    assert [place(content).get("NOTE") for place in places] == [["é", {"a": None}]] * len(places)


def test_shape_keeps_its_plain_keys_where_they_are_exact(sample):
    scene = load(sample)
    transform = scene.objects[2].transform.copy()
    transform[:3, 3] = 1, 2, 3
    scene = with_objects(scene, [0], material=Material.diffuse((0.1, 0.2, 0.3), "floor"))
    content = saved(scene.moved({2: transform}), sample)
    assert content["Objects"][2] == {
        "TYPE": "cube",
        "MATERIAL": "ice",
        "TRANS": [1, 2, 3],
        "ROTAT": [0, 30, 0],
    }
    assert content["Materials"]["floor"] == {"TYPE": "Diffuse", "RGB": [0.1, 0.2, 0.3]}


def test_course_file_is_saved_with_its_full_angle(tmp_path):
    content = saved(load(DATA / "course.json"), tmp_path / "course.json")
    assert (content["VERSION"], content["Camera"]["FOVY"]) == (1, 90)


def test_every_setting_is_saved_but_those_of_one_run(room, tmp_path):
    scene, path = load(room), tmp_path / "room.json"
    assert "Settings" not in saved(scene, path)
    changed = replace(scene.settings, **{name: other_setting(scene.settings, name) for name in SETTINGS})
    save_scene(replace(scene, settings=changed), path)
    assert load(path).settings == replace(
        changed, memory=0, first_sample=0, wave_size=scene.settings.wave_size, tracer=scene.settings.tracer
    )


def test_options_of_loading_are_saved(room, sample, tmp_path):
    path = tmp_path / "room.json"
    [entry] = saved(load(room, glass="solid", light_scale=0), path)["Objects"]
    assert (entry["GLASS"], entry["LIGHT_SCALE"]) == ("solid", 0)
    assert saved(load(sample, variant="Crystal", glass="thin"), path)["Objects"][3]["VARIANT"] == "Crystal"


def test_paths_are_relative_to_the_saved_file_whatever_the_current_folder(sample, tmp_path, monkeypatch):
    (tmp_path / "shots").mkdir()
    write_image(tmp_path / "dusk.exr", np.full((2, 4, 3), 7.0))
    monkeypatch.chdir(tmp_path)
    scene = replace(load(sample.name), environment=Environment(load_environment_map(Path("dusk.exr"))))
    monkeypatch.chdir(tmp_path / "shots")
    content = saved(scene, Path("one.json"))
    assert content["Environment"] == {"FILE": "../dusk.exr"}
    assert content["Objects"][3]["FILE"] == "../pyramid.gltf"
    assert content["Materials"]["everything"]["NORMAL_TEXTURE"] == "../texels.png"
    own, *others = (file.resolve().relative_to(tmp_path.resolve()) for file in load("one.json").files)
    assert own == Path("shots/one.json")
    assert sorted(map(str, others)) == ["dusk.exr", "pyramid.gltf", "ramp.vol", "texels.png"]


def test_paths_are_right_from_a_linked_folder(room, tmp_path):
    (tmp_path / "far/away").mkdir(parents=True)
    try:
        (tmp_path / "link").symlink_to(tmp_path / "far/away")
    except OSError:
        pytest.skip("links cannot be made here")
    assert saved(load(room), tmp_path / "link/room.json")["Objects"][0]["FILE"] == "../../model.gltf"


def test_files_of_a_model_include_its_buffers(room):
    assert load(room).files == (room, room.with_name("model.bin"))


def test_a_refusal_comes_before_anything_is_written(room, tmp_path):
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(SceneError, match=r"model.gltf: .*saved as a .json file"):
        save_scene(load(room), room)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_asset_with_the_name_of_a_scene_is_not_replaced(room):
    buffer = room.with_name("model.bin").rename(room.with_name("model.json"))
    room.write_text(room.read_text().replace("model.bin", buffer.name))
    with pytest.raises(SceneError, match="reads a model or an image from this file"):
        save_scene(load(room), buffer)


def test_failed_write_leaves_the_earlier_file_whole(sample, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError("No space left on device")

    scene, before = load(sample), {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(FileExistsError):
        save_scene(scene, sample / "room.json")  # Its folder cannot be made.
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="No space"):
        save_scene(scene.moved({0: np.eye(4)}), sample)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"a":', "}")])
def test_an_unknown_key_is_kept_however_deeply_it_nests(tmp_path, opening, closing):
    deep = json.loads(opening * 600 + "0.5" + closing * 600)
    scene = load(written(tmp_path / "a.json", Notes=deep, Camera=VIEW | {"NOTES": deep}))
    content = saved(scene, tmp_path / "b.json")
    assert content["Notes"] == content["Camera"]["NOTES"] == deep


def test_a_key_too_deep_for_the_encoder_is_an_error_that_leaves_the_file(tmp_path):
    path = written(tmp_path / "a.json", Notes=[])
    scene, before = load(path), path.read_bytes()
    innermost = scene.document.source.content["Notes"]
    for _ in range(100_000):
        innermost.append(innermost := [])
    with pytest.raises(SceneError, match="nested too deeply"):
        save_scene(scene, path)
    assert path.read_bytes() == before
