"""What holds for every format of meshes."""

import json
import random
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from core import SceneError, load_scene
from core.formats import save_scene
from tests.formats.meshes import files
from tests.formats.meshes.files import PYRAMID, appearance, ply
from tests.formats.meshes.mutation import mutated

DATA = Path(__file__).parents[2] / "data"
SAMPLES = {
    "a.obj": files.OBJ.encode(),
    "text.ply": ply(),
    "binary.ply": ply("binary_little_endian"),
    "text.stl": files.text_stl(),
    "binary.stl": files.binary_stl(word=0x801F),
    "a.3mf": files.package_3mf(),
}
MUTATIONS = 150
VIEW = {"EYE": [0, 0, 5], "LOOKAT": [0, 0, 0]}


@pytest.mark.parametrize("name", SAMPLES)
def test_an_edited_model_survives_saving_with_its_options(load, tmp_path, name):
    scene = load(name, SAMPLES[name], up_axis="x", units="in", crease_angle=100)
    first, *others = scene.objects
    edited = replace(
        first, material=replace(first.material, metallic=0.25), transform=np.diag([2.0, 3, 4, 1])
    )
    scene = replace(scene, objects=(edited, *others))
    save_scene(scene, tmp_path / "saved.json")
    saved = load_scene(tmp_path / "saved.json")
    assert appearance(saved) == appearance(scene)
    assert [each.name for each in saved.objects] == [each.name for each in scene.objects]


@pytest.mark.parametrize(
    ("comment", "options", "apex"),
    [
        ("", {}, (1, 1, 3)),
        ("Created in Blender", {}, (1, 3, -1)),
        ("Created in Blender", {"up_axis": "y"}, (1, 1, 3)),
        ("", {"up_axis": "x", "units": "ft"}, (-0.3048, 0.3048, 0.9144)),
    ],
)
def test_the_up_axis_and_the_units(load, comment, options, apex):
    [pyramid] = load("a.ply", ply(comment=comment), **options).objects
    assert pyramid.transform[:3, :3] @ PYRAMID[-1] == pytest.approx(apex)
    assert np.linalg.det(pyramid.transform) > 0


def test_a_scene_places_a_model_by_its_keys_and_the_callers_choice_wins(load):
    load("a.stl", files.binary_stl(word=0x801F))
    entry = {"TYPE": "mesh", "FILE": "a.stl", "TRANS": [7, 0, 0]}
    objects = [
        entry,
        entry | {"UNITS": "CM", "UP_AXIS": "y", "MATERIAL": "clay"},
        entry | {"CREASE_ANGLE": 0},
    ]
    text = json.dumps(
        {"Camera": VIEW, "Materials": {"clay": {"TYPE": "Diffuse", "RGB": [1, 1, 1]}}, "Objects": objects}
    )
    usual, chosen, flat = load("a.json", text).objects
    assert usual.transform @ (0, 0, 1, 1) == pytest.approx((7, 0.001, 0, 1))
    assert chosen.transform @ (0, 0, 1, 1) == pytest.approx((7, 0, 0.01, 1))
    assert (chosen.material.name, chosen.shape.colors, flat.shape.normals) == ("clay", None, None)
    assert load("a.json", text, units="m").objects[1].transform[0, 0] == 1


def test_a_gltf_is_turned_and_scaled_with_its_camera(load):
    content = json.loads((DATA / "pyramid.gltf").read_bytes())
    content["cameras"] = [
        {"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 1, "znear": 0, "zfar": 99}}
    ]
    content["scenes"][0]["nodes"].append(len(content["nodes"]))
    content["nodes"].append({"camera": 0, "translation": [1, 2, 30]})
    before = load("a.gltf", json.dumps(content))
    after = load("a.gltf", json.dumps(content), up_axis="z", units="km")
    for old, new in ((before.camera.eye, after.camera.eye), (before.camera.look_at, after.camera.look_at)):
        assert new == pytest.approx((1000 * old[0], 1000 * old[2], -1000 * old[1]))
    assert (after.camera.up, after.camera.view_height) == ((0, 0, -1), 2000)
    assert load_scene(DATA / "version1-meshes.json").objects[0].transform[1, 2] > 0


@pytest.mark.parametrize("option", [{"up_axis": "w"}, {"units": "yard"}, {"crease_angle": 181}])
def test_an_impossible_option_is_refused(load, option):
    with pytest.raises(SceneError, match="must be"):
        load("a.ply", ply(), **option)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [*SAMPLES, "the paints.mtl", "a.model"])
def test_a_damaged_file_loads_or_is_refused_in_one_line(load, tmp_path, name):
    def load_damaged(rng):
        if name.endswith(".mtl"):
            (tmp_path / name).write_bytes(mutated(files.MTL.encode(), rng))
            return load("a.obj", files.OBJ)
        if name.endswith(".model"):
            return load("a.3mf", files.package_3mf(mutated(files.PAINTED_3MF.encode(), rng)))
        return load(name, mutated(SAMPLES[name], rng))

    refused = 0
    for seed in range(MUTATIONS):
        try:
            scene = load_damaged(random.Random(seed))
        except SceneError as error:
            refused += 1
            assert str(error).startswith(str(tmp_path))
            assert "\n" not in str(error)
        else:
            assert np.isfinite([*scene.camera.basis(), *scene.bounds()]).all()
    assert 0 < refused < MUTATIONS


@pytest.mark.parametrize(
    ("name", "triangles"),
    [
        ("obj/fuze/fuze.obj", 1000),
        ("fbx/ufbx-tests/blender_282_suzanne.obj", 968),
        ("fbx/ufbx-tests/maya_dq_weights_10.obj", 1344),
        ("pbrt/water-caustic/models/Mesh001.ply", 102_938),
        ("stl/featuretype/featuretype.STL", 3476),
        ("3mf/samples/cube_gears.3mf", 25_692),
        ("3mf/samples/dodeca_chain_loop_color.3mf", 7680),
        ("3mf/samples/sphere_logo.3mf", 3032),
    ],
)
def test_real_files_open_with_their_triangles_and_no_warning(test_data, name, triangles, caplog):
    assert load_scene(test_data / "assets/formats" / name).triangle_count == triangles
    assert "WARNING" not in caplog.text


@pytest.mark.parametrize(
    ("name", "module", "package"), [("usd", "pxr", "usd-core"), ("fbx", "assimp_py", "assimp-py")]
)
def test_without_its_extra_a_format_gives_the_command_that_installs_it(
    load, monkeypatch, name, module, package
):
    for loaded in [each for each in sys.modules if each.startswith(f"core.formats.{name}")]:
        monkeypatch.delitem(sys.modules, loaded)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(SceneError, match=f'a.{name}: .*extra "{name}": `pip install {package}`'):
        load(f"a.{name}", "")
