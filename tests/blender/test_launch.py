import json
import sys

import pytest

from blender.launch import command_line, launch


def test_a_name_reaches_the_program_as_it_is(tmp_path):
    program = tmp_path / "my app.py"
    program.write_text("import json, os, sys; print(json.dumps([os.getcwd(), *sys.argv[1:]]))")
    scene = tmp_path / "-é $HOME; 'a' & b.json"
    assert launch(sys.executable, f'"{program}" --spp 4', scene).wait() == 0
    assert json.loads(scene.with_suffix(".log").read_text()) == [str(tmp_path), "--spp", "4", str(scene)]


def test_arguments_keep_their_backslashes_and_hashes(tmp_path):
    words = command_line(
        sys.executable, r'C:\tools\app.py --out "D:\my renders\a.png" #1', tmp_path / "a.json"
    )
    assert words[1:-1] == [r"C:\tools\app.py", "--out", r"D:\my renders\a.png", "#1"]


@pytest.mark.parametrize("program", ["", "no-such-wavelight"])
def test_a_missing_program_is_named(tmp_path, program):
    with pytest.raises(FileNotFoundError, match=f'"{program}"'):
        launch(program, "", tmp_path / "a.json")
