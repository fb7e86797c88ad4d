"""Starting Wavelight."""

import shlex
import shutil
import subprocess
from pathlib import Path


def command_line(program: str, arguments: str, scene: Path) -> list[str]:
    """Quotes group words. A backslash is an ordinary character, as Windows' paths need."""
    found = shutil.which(str(Path(program).expanduser()))
    if found is None:
        raise FileNotFoundError(f'there is no program "{program}"')
    words = shlex.shlex(arguments, posix=True)
    words.whitespace_split, words.escape, words.commenters = True, "", ""
    return [str(Path(found).absolute()), *words, str(scene.absolute())]


def launch(program: str, arguments: str, scene: Path) -> subprocess.Popen[bytes]:
    """It outlives Blender. Its messages and its `renders` folder go beside the scene."""
    command = command_line(program, arguments, scene)
    with scene.with_suffix(".log").open("wb") as log:
        return subprocess.Popen(
            command,
            cwd=scene.parent,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
