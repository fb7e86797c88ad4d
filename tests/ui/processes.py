"""The command line in a process of its own, to which a test can send signals."""

import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from core.formats.checkpoints import read_checkpoint

APP = Path(__file__).parents[2] / "app.py"
PATIENCE = 600  # Seconds, only so that a hang ends.


@contextmanager
def running(*arguments):
    command = [sys.executable, APP, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for_samples(process, path, samples):
    """Every look at the file must find it whole."""
    deadline = time.monotonic() + PATIENCE
    while not (Path(path).exists() and read_checkpoint(Path(path)).samples >= samples):
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.01)
