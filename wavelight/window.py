"""Opening the window from Python.

It runs in a process of its own, so that it has a main thread and signals to itself, even under a notebook.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from core import DeviceError, Scene, SceneError, save_scene

ROOT = Path(__file__).parents[1]
BAD_INPUT = 2  # An exit status.
LONGEST_NAME = 50


def view(scene: Scene | str | os.PathLike[str], *flags: str) -> Path:
    """Open the window on a scene, a file or a built-in name, and wait until it is closed.

    `flags` are those of the command line. It returns what was opened. For a `Scene`, that is a file in a new
    temporary folder, which stays, since the window saves its edits there.
    """
    if isinstance(scene, Scene):
        name = re.sub(r"[^\w-]+", "_", scene.name)[:LONGEST_NAME] or "scene"
        source = Path(tempfile.mkdtemp(prefix="wavelight-")) / f"{name}.json"
        save_scene(scene, source)
        scene = source
    command = [sys.executable, "-P", "-m", "wavelight", *map(str, flags), "--", os.fspath(scene)]
    search_path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(ROOT)]))
    environment = os.environ | {"PYTHONPATH": search_path, "PYTHONIOENCODING": "utf-8"}
    error = ""
    with subprocess.Popen(
        command, env=environment, stderr=subprocess.PIPE, encoding="utf-8", errors="replace"
    ) as window:
        for line in window.stderr or ():
            sys.stderr.write(line)  # A notebook shows only what goes through this.
            if line.startswith("error: "):
                error = line.removeprefix("error: ").strip()
    if window.returncode:
        failure = SceneError if window.returncode == BAD_INPUT else DeviceError
        raise failure(error or f"the window ended with status {window.returncode}")
    return Path(scene)
