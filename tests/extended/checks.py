"""What must hold once the manual's light and stage, and `infinite_light.md`, are added to the project.

`tests/test_extending.py` adds them to a copy, and runs this there as a test of `tests/ui`.
"""

import json
from dataclasses import replace

import numpy as np
import pytest
from imgui_bundle import imgui

from core import load_scene
from core.budget.sizes import light_bytes
from core.formats import save_scene
from core.formats.scene_json.json_schema import scene_schema
from core.scene import Camera, DirectionalLight, PointLight, SceneObject
from core.scene.lights import DomeLight, LineLight
from tests.stage import GREY, QUAD, placement, render, scene_of
from tests.ui.widgets import watch_widgets
from ui.editing.edits import new_light
from ui.editing.handle import handle_of
from ui.editing.light import LightEditor
from ui.editing.markers import Markers
from ui.editing.projection import View

WALL = SceneObject(QUAD, GREY, placement(scale=50))
SPOT_METER = Camera(eye=(0, 0, 3), look_at=(0, 0, 0), fov_y=0.01)
LINE = LineLight(position=(0, 0, 1), intensity=(2, 0, 0), height=4)
DOME = DomeLight(irradiance=(0, 2, 0), direction=(3**0.5, 0, -1))  # 60° from the wall's normal.


@pytest.mark.usefixtures("device")
@pytest.mark.parametrize("scheduler", ["wavefront", "megakernel"])
def test_a_wall_is_lit_and_faded_as_arithmetic_says(scheduler):
    """Old and new kinds are mixed, in another order than that of their arrays."""
    lights = (
        PointLight(position=(0, 0, 2), intensity=(0, 0, 4)),
        DOME,
        LINE,
        DirectionalLight(irradiance=(0, 0, 0.5), direction=(0, 0, -1)),
        replace(LINE, position=(0, 0, 2), height=3),
    )
    scene = scene_of(WALL, camera=SPOT_METER, lights=lights)
    image = render(scene, resolution=(8, 8), spp=1024, depth=2, scheduler=scheduler)

    # Over a line's height h, at the distance d, the mean of cosine / r² is 1 / (d √(d² + h²/4)).
    of_lines = 2 / np.hypot(1, 2) + 2 / (2 * np.hypot(2, 1.5))
    of_dome = 2 * (1 + np.cos(np.radians(60))) / 2
    irradiance = np.array([of_lines, of_dome, 4 / 2**2 + 0.5])
    expected = 0.5 / np.pi * irradiance * np.exp(-0.1 * 3)
    np.testing.assert_allclose(image.mean(axis=(0, 1), dtype=float), expected, rtol=0.01)


def test_they_are_budgeted():
    assert light_bytes([LINE]) >= 7 * 4 and light_bytes([DOME]) >= 7 * 4  # The words of each record.


def test_they_are_read_and_saved(edited_box, tmp_path):
    entries = [
        {"TYPE": "line", "POSITION": [0, 0, 1], "RGB": [1, 0, 0], "INTENSITY": 2, "HEIGHT": 4, "NAME": ""},
        {"TYPE": "dome", "DIRECTION": DOME.direction, "RGB": [0, 1, 0], "INTENSITY": 2, "NAME": ""},
    ]
    scene = load_scene(edited_box(lambda document: document.update(Lights=entries)))
    assert scene.lights == (LINE, DOME)

    lights = replace(LINE, height=2.5), replace(DOME, group=3, name="sky"), replace(LINE, name="new")
    save_scene(replace(scene, lights=lights), tmp_path / "saved.json")
    assert load_scene(tmp_path / "saved.json").lights == lights
    assert '"HEIGHT"' in json.dumps(scene_schema()["$defs"]["LineEntry"])


@pytest.mark.parametrize(
    ("kind", "tool", "widget"), [("line", "Move", "Height"), ("dome", "Rotate", "Bearing")]
)
def test_they_are_added_listed_marked_edited_and_moved(gui, monkeypatch, kind, tool, widget):
    origin, places = np.zeros(3), watch_widgets(monkeypatch, ("drag_float", "slider_float"))
    document = scene_of(WALL).current_document()
    node = new_light(document, kind, np.array([0.0, 0.0, 1.0]), origin, exposure=1)
    scene = scene_of(WALL).with_document(document.with_nodes([node]))
    (light,) = scene.lights
    assert node.name == f"{kind.capitalize()} light 1"

    markers, view = Markers(origin, sun_distance=0.001), View(scene.camera, 800, 600)
    imgui.new_frame()
    markers.draw(scene.lights, view, selected=0)
    assert LightEditor().edit(light, scene_size=1) == light and widget in places
    assert markers.at(imgui.ImVec2(400, 300)) == 0
    imgui.end_frame()

    handle = handle_of(scene.document, (node.id,), origin)
    (moved,) = handle.moved(placement((1, 0, 0), linear=np.diag([-1, -1, 1]))).lights
    assert handle.tools == (tool,)
    expected = {"line": ((1, 0, 1), None), "dome": (None, (0.4, 0.8, -0.45))}
    assert (moved.location, moved.axis) == expected[kind]
