"""A format that has only an importer and a line in the table opens everywhere."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from core import Environment, Material, RenderSettings, SceneError, load_scene
from core.formats import save_scene
from core.formats.images import read_linear_image
from core.formats.importers import IMPORTERS
from core.scene import Sky
from tests.formats.triangle_lists import FLOOR, TriangleImporter, add_format
from ui.job.arguments import build_parser


@pytest.fixture(autouse=True)
def floor(monkeypatch, in_an_empty_folder):
    add_format(monkeypatch)
    Path("floor.TRI").write_text(FLOOR)


def test_it_opens_alone_and_is_saved_with_its_edits():
    scene = load_scene("floor.TRI")
    [placed] = scene.objects
    assert (len(placed.shape.triangles), scene.environment.source) == (2, Sky())
    np.testing.assert_allclose(scene.camera.look_at, 0, atol=1e-6)

    red = replace(placed.material, base_color=(1, 0, 0))
    save_scene(replace(scene, objects=(replace(placed, material=red),)), "saved.json")
    assert load_scene("saved.json").objects[0].material == red


def test_it_may_bring_its_own_environment_and_settings(monkeypatch, render):
    class Lit(TriangleImporter):
        def environment(self):
            return Environment((0.25, 0.5, 2.0))

        def settings(self):
            return RenderSettings(depth=1)

    add_format(monkeypatch, Lit)
    outcome = render("floor.TRI", "--out", "a.exr")
    assert (outcome.status, "default sky" in outcome.err) == (0, False)
    image = read_linear_image(Path("a.exr"))
    np.testing.assert_allclose([image[0, 0], image[6, 8]], [(0.25, 0.5, 2.0), (0, 0, 0)], atol=1e-6)


def test_it_is_the_file_of_a_mesh_and_copies_share_it(edited_box):
    def edit(document):
        mesh = {"TYPE": "mesh", "FILE": "floor.TRI"}
        document["Objects"] = [mesh, mesh | {"TRANS": [0, 2, 0], "MATERIAL": "red"}]

    scene = load_scene(edited_box(edit))
    plain, raised = scene.objects
    assert (plain.material, raised.material.name, raised.transform[1, 3]) == (Material(), "red", 2)
    assert plain.shape is raised.shape
    assert Path("floor.TRI").absolute() in scene.files


def test_the_help_and_the_errors_list_it(wavelight, edited_box):
    models = ", ".join(suffix for suffix in IMPORTERS if suffix != ".tri") + " or .tri file"
    assert f"A .json, {models}" in " ".join(build_parser().format_help().split())
    assert f"neither a .json, {models}" in wavelight("--headless", "floor").err
    assert f"a scene must be a .json, {models}" in wavelight("--headless", "a.txt").err
    with pytest.raises(SceneError, match=f"FILE: a.txt: a model must be a {models}"):
        load_scene(edited_box(lambda document: document["Objects"].append({"TYPE": "mesh", "FILE": "a.txt"})))


def test_a_scene_without_models_imports_no_importer(box):
    program = f"import sys, core; core.load_scene({str(box)!r}); sys.exit('core.formats.gltf' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2]).returncode == 0
