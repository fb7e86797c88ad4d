"""The examples in the pages about scenes. One that is not a whole file is a part of its top level."""

import json
import logging
import re
import shutil
from pathlib import Path

import pytest

import scenes
from core.formats.lenses import load_lens
from core.scene import SPHERE
from tests.formats.published import ROOT, VALIDATOR
from tests.formats.room import export_room

PAGES = {
    name: (ROOT / f"docs/{name}.md").read_text(encoding="utf-8")
    for name in ("scenes", "gltf", "media", "cameras", "blender", "animation")
}
EMPTY = {"VERSION": 1, "Camera": {"EYE": [0, 0, 5], "LOOKAT": [0, 0, 0]}}


def blocks(page, language):
    return [
        text for kind, text in re.findall(r"```(\w*)\n(.*?)```", PAGES[page], re.DOTALL) if kind == language
    ]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """With the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    export_room(tmp_path).rename("chair.gltf")
    shutil.copy(ROOT / "tests/data/texels.png", "oak.png")


@pytest.mark.parametrize(
    "example",
    [pytest.param(text, id=f"{page} {n}") for page in PAGES for n, text in enumerate(blocks(page, "json"))],
)
def test_json_is_valid_and_loads_without_a_remark(example, caplog):
    content = json.loads(example) if example.startswith("{") else EMPTY | json.loads(f"{{{example}}}")
    VALIDATOR.validate(content)
    Path("room.json").write_text(json.dumps(content))
    caplog.clear()
    caplog.set_level(logging.INFO, "core")
    scene = scenes.open_scene("room.json")
    assert len(scene.objects) >= len(content.get("Objects", ()))
    assert not caplog.messages


def test_a_generator_of_ones_own_is_placed():
    objects = [{"TYPE": "procedural", "GENERATOR": "ball", "SEED": 3}]
    Path("room.json").write_text(json.dumps(EMPTY | {"Objects": objects}))
    [example], names = blocks("scenes", "python"), {}
    exec(example, names)
    assert [(ball.shape, ball.material.roughness) for ball in names["scene"].objects] == [(SPHERE, 0.3)]


def test_the_lens_table_has_the_focal_length_of_the_lensmakers_equation():
    [example] = blocks("cameras", "")
    Path("my.dat").write_text(example)
    power = 0.5 * (2 / 50 - 0.5 * 5 / (1.5 * 50**2))
    assert load_lens(Path("my.dat")).focal_length == pytest.approx(1 / power)


def test_the_page_of_scenes_or_one_that_it_links_to_names_every_key():
    """Settings are listed by their flags."""
    sections = {name: part for name, part in VALIDATOR.schema["$defs"].items() if name != "SettingsEntry"}
    keys = set(re.findall(r'"([A-Z_]+)": \{', json.dumps([VALIDATOR.schema["properties"], sections])))
    named = set(re.findall(r"`\"?([A-Z_]+)[`\"]", "".join(PAGES.values())))
    assert len(keys) > 100
    assert keys <= named
