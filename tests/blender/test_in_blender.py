"""The add-on, zipped and installed in a real Blender."""

import json
import os
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from blender.placement import Y_UP
from core import load_scene
from core.formats.images import write_image
from core.scene import Sky


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    python = os.environ.get("WAVELIGHT_BPY")
    if not python:
        pytest.skip("WAVELIGHT_BPY does not name an interpreter that has bpy")
    folder = tmp_path_factory.mktemp("artist")
    write_image(folder / "dusk.hdr", np.full((2, 4, 3), 4, np.float32))
    command = [Path(python).absolute(), "-I", Path(__file__).with_name("artist.py")]
    environment = os.environ | {"BLENDER_USER_RESOURCES": str(folder / "user")}
    with (folder / "reports.txt").open("w") as reports:
        subprocess.run(command, cwd=folder, env=environment, stdout=reports, check=True)
    return folder


@pytest.fixture(scope="module")
def results(folder):
    return json.loads((folder / "results.json").read_text())


def test_the_export_has_what_a_render_would_show(folder):
    scene = load_scene(folder / "room.json")
    once = (
        "Cube",
        'é "odd"\\#2',
        "eye shut",
        "text",
        "array",
        "repainted",
        "disabled",
        "smooth",
        "heavy",
        "shelved",
    )
    assert Counter(part.name for part in scene.objects) == dict.fromkeys(once, 1) | {
        "part": 2,
        "scattered": 4,
    }
    assert sorted(light.name for light in scene.lights) == ["Light", "lamp", "lamp"]
    assert {light.position for light in scene.lights if light.name == "lamp"} == {(5, 20, 0), (10, 20, 0)}
    parts = {part.name: part for part in scene.objects}
    assert len(parts["Cube"].shape.triangles) == 4 * 12  # As it is in Edit Mode.
    assert len(parts["array"].shape.triangles) == 3 * 12
    assert [len(parts[name].shape.triangles) for name in ("smooth", "heavy")] == [4**2 * 12, 2 * 12]
    assert (parts["repainted"].material.name, parts["eye shut"].material.name) == ("red", "Material")
    assert len({id(part.shape) for part in scene.objects if part.name == "scattered"}) == 1


def test_every_frame_is_as_blender_shows_it_and_at_rest_the_current_one(folder, results, caplog):
    scene = load_scene(folder / "moving.json")
    assert (scene.timing.fps, scene.timing.frames, scene.timing.shutter) == (30, range(2, 13), 0.5)
    assert not caplog.records
    moments = [(scene.at(int(frame) / 30), shown) for frame, shown in results["frames"].items()]
    turn = Y_UP[:3, :3].T
    for now, shown in [*moments, (scene, results["frames"]["5"])]:
        np.testing.assert_allclose(now.camera.pose("opengl"), Y_UP @ shown["camera"], atol=1e-5)
        assert now.camera.half_height == pytest.approx(18 * 9 / 16 / shown["lens"])
        (light,), (*place, watts) = now.lights, shown["light"]
        assert (*light.position, light.intensity[0]) == pytest.approx((*place @ turn, watts / 4 / np.pi))
        for part in (part for part in now.objects if part.name in shown):
            mesh, linear = part.posed_shape, part.transform[:3, :3].T
            normals = mesh.normals @ linear / np.linalg.norm(mesh.normals, axis=1, keepdims=True)
            ours = np.hstack([mesh.positions @ linear + part.transform[:3, 3], 0.05 * normals])
            places, directions = np.hsplit(np.array(shown[part.name]), 2)
            theirs = np.hstack([places @ turn, 0.05 * directions @ turn])
            assert np.linalg.norm(ours[:, None] - theirs, axis=2).min(axis=1).max() < 0.01, part.name
    names = [{part.name for part in now.objects} for now, _ in moments]
    assert names[1] - names[2] == {"gone"} and names[2] >= {"child", "Cylinder"}


def test_only_what_is_lost_is_reported(folder):
    lines = (folder / "reports.txt").read_text("utf-8").splitlines()
    assert {line for line in lines if line.startswith("Warning:") and "Exported" not in line} == {
        'Warning: Object "growing": it keeps its present shape, since its faces change',
        'Warning: World: the image "lost" cannot be read',
        "Warning: World: Wavelight's sky replaces it, since it is no Background with a colour or a panorama",
    }


def test_panoramas_that_are_packed_on_disk_or_lost(folder):
    assert load_scene(folder / "room.json").environment.source.pixels == pytest.approx(0.2159, abs=1e-3)
    assert (folder / "shown/my room_files/world.hdr").read_bytes() == (folder / "dusk.hdr").read_bytes()
    assert load_scene(folder / "lost.json").environment.source == Sky()


@pytest.mark.parametrize(
    ("case", "error"),
    [
        ("export", ""),
        ("open", ""),
        ("animation", ""),
        ("unkeyed", ""),
        ("failure", "the disk is full"),
        ("no program", "no-such-wavelight"),
        ("no camera", "no active camera"),
    ],
)
def test_the_file_is_left_as_it_was(results, case, error):
    assert results[case]["after"] == results[case]["before"]
    assert error in results[case]["error"] if error else not results[case]["error"]


def test_opening_starts_the_program_and_without_one_keeps_the_files(folder):
    assert (folder / "shown/my room.log").read_text().strip() == "42"
    assert load_scene(folder / "wavelight/my room.json").settings.resolution == (1920, 1080)
