"""Names from a user's files and flags stay text in a terminal."""

from pathlib import Path

import pytest

from core import SceneError, load_scene
from core.util.text import printable

ESCAPE = Path(__file__).parents[1] / "data" / "text" / "escape.gltf"


def test_a_model_can_neither_send_escapes_nor_forge_a_line(render):
    outcome = render(ESCAPE, "--out", "a.png")
    assert r"EXT_\x1b]0;TITLE\x07\x1b[2J\x1b[31m\nerror: fake" in outcome.err
    assert "\x1b" not in outcome.err
    assert not [line for line in outcome.err.splitlines() if line.startswith("error:")]


def test_nor_through_python(caplog):
    load_scene(ESCAPE)
    with pytest.raises(SceneError) as caught:
        load_scene("a\x1b[2J.json")
    texts = [*caplog.messages, str(caught.value)]
    assert sum("\\x1b[2J" in text for text in texts) == 2
    assert all(text.isprintable() for text in texts)


def test_an_error_is_one_line_whatever_the_name(render):
    outcome = render("a\x1b[2J\nb.json")
    assert (outcome.status, outcome.err.count("\n"), outcome.err.count("\x1b")) == (2, 1, 0)


def test_a_result_is_one_line_whatever_the_name(render, box):
    assert render(box, "--out", "a\u2028\x9bb.png").out == "Saved a\\u2028\\x9bb.png (2 samples)\n"


@pytest.mark.parametrize("name", ["José", "椅子", "کرسی\u200cها", "C:\\new\\table", "👩\u200d🎨 100%"])
def test_real_names_are_left_alone(name):
    assert printable(name) == name
