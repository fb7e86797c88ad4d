import json
import logging
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import scenes
from core.errors import SceneError
from core.scene import CUBE, SPHERE

FOLDER = Path(scenes.__file__).parent


def test_every_file_is_listed():
    assert {path.stem for path in FOLDER.glob("*.json")} == set(scenes.BUILT_IN)
    assert scenes.DEFAULT in scenes.BUILT_IN


@pytest.mark.parametrize("name", [name for name in scenes.BUILT_IN if name != scenes.EMPTY])
def test_scene_has_a_lamp_and_loads_without_a_remark(name, caplog):
    caplog.set_level(logging.INFO)
    scene = scenes.load_built_in(name)
    assert scene.name == name
    assert any(max(o.material.emission) > 0 for o in scene.objects)
    assert not caplog.messages


def test_open_scene_takes_a_name_or_a_file_with_procedural_objects(tmp_path):
    tree = {"TYPE": "procedural", "GENERATOR": "cypress", "TRANS": [0, 5, 0]}
    file = tmp_path / "cornell.json"
    file.write_text(json.dumps({"Camera": {"EYE": [0, 0, 9], "LOOKAT": [0, 0, 0]}, "Objects": [tree]}))
    assert scenes.open_scene(file).bounds()[0][1] == pytest.approx(5)
    assert scenes.open_scene("cornell").objects[0].shape is CUBE
    with pytest.raises(SceneError, match=r"teapot: neither .*showcase"):
        scenes.open_scene("teapot")


def test_unknown_name_lists_the_known_ones():
    with pytest.raises(SceneError, match=r"'teapot'.*cornell-closed"):
        scenes.load_built_in("teapot")


@pytest.mark.parametrize(("name", "is_closed"), [("cornell", False), ("cornell-closed", True)])
def test_rays_escape_only_from_the_open_box(name, is_closed):
    scene = scenes.load_built_in(name)
    directions = np.random.default_rng(0).normal(size=(5000, 3))
    blocked = np.zeros(len(directions), bool)
    for to_cube in (np.linalg.inv(o.transform) for o in scene.objects if o.shape is CUBE):
        origin = (to_cube @ (*scene.camera.eye, 1))[:3]
        slabs = np.array([-0.5 - origin, 0.5 - origin])[:, None] / (directions @ to_cube[:3, :3].T)
        enter, leave = slabs.min(axis=0).max(axis=1), slabs.max(axis=0).min(axis=1)
        blocked |= (enter > 0) & (enter <= leave)
    assert blocked.all() == is_closed


def test_lamps_of_the_mis_test_differ_in_size_and_not_in_power():
    *lamps, _fill = (o for o in scenes.load_built_in("mis").objects if o.shape is SPHERE)
    diameters = np.array([lamp.transform[0, 0] for lamp in lamps])
    powers = diameters**2 * [max(lamp.material.emission) for lamp in lamps]
    assert diameters.max() > 30 * diameters.min()
    np.testing.assert_allclose(powers, powers[0], rtol=0.01)


def test_a_scene_of_shapes_loads_no_generator_and_no_library_for_images_or_gltf():
    code = "import sys, scenes; scenes.load_built_in('cornell'); print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", code], cwd=FOLDER.parent, capture_output=True, text=True, check=True
    )
    assert not {"pygltflib", "OpenImageIO", "PIL", "scenes.modelling"}.intersection(run.stdout.split())
