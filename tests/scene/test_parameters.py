"""One declaration gives a material parameter its check, its key in scene files and its saving."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
ANCHOR = "    def __post_init__"
DECLARATION = """\
    flake_size: float = parameter(2.0, Bounded(1, 5), "Size", "Of a flake.", noun="a flake's size")
    flake_color: Color = parameter(WHITE, ALBEDO, "Colour", "Of the flakes.")

"""
PROGRAM = """
import json
from dataclasses import replace
from pathlib import Path
from core import Material, SceneError, load_scene
from core.formats import save_scene
from core.formats.scene_json.json_schema import scene_schema

def refusal(make):
    try:
        make()
    except SceneError as error:
        return str(error)

def load(**keys):
    Path("a.json").write_text(json.dumps({
        "Camera": {"EYE": [0, 0, 5], "LOOKAT": [0, 0, 0]},
        "Materials": {"paint": {"TYPE": "Principled", **keys}},
        "Objects": [{"TYPE": "sphere", "MATERIAL": "paint"}],
    }))
    return load_scene("a.json")

scene = load(FLAKE_SIZE=3)
[ball] = scene.objects
edited = replace(ball, material=replace(ball.material, flake_color=(1, 0, 0)))
save_scene(replace(scene, objects=(edited,)), "b.json")
print(json.dumps({
    "read": ball.material.flake_size,
    "saved": json.loads(Path("b.json").read_text())["Materials"]["paint"],
    "schema": scene_schema()["$defs"]["PrincipledEntry"]["properties"]["FLAKE_SIZE"],
    "in code": refusal(lambda: Material(flake_size=6)),
    "in a file": refusal(lambda: load(FLAKE_SIZE=0)),
    "clamped": Material(flake_color=(2, 0.5, 0)).flake_color,
}))
"""


def test_a_new_parameter_needs_only_its_declaration(tmp_path):
    shutil.copytree(ROOT / "core", tmp_path / "core")
    source = tmp_path / "core/scene/material.py"
    source.write_text(source.read_text("utf-8").replace(ANCHOR, DECLARATION + ANCHOR), "utf-8")
    assert json.loads(subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path)) == {
        "read": 3,
        "saved": {"TYPE": "Principled", "FLAKE_SIZE": 3, "FLAKE_RGB": [1, 0, 0]},
        "schema": {"type": "number", "minimum": 1, "maximum": 5, "default": 2},
        "in code": "a flake's size must be from 1 to 5, not 6",
        "in a file": "a.json: Materials.paint.FLAKE_SIZE: must be at least 1, not 0",
        "clamped": [1, 0.5, 0],
    }
