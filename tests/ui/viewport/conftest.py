import os
import shutil
import subprocess
from contextlib import ExitStack, closing

import pytest

from ui.terminal.console import logging_to


@pytest.fixture(scope="session")
def x_server():
    """An Xvfb, unless WAVELIGHT_TEST_DISPLAY names a display. Interop needs one on the NVIDIA card."""
    given = os.environ.get("WAVELIGHT_TEST_DISPLAY")
    for program in ["xdotool"] if given else ["xdotool", "Xvfb"]:
        if not shutil.which(program):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    if given:
        yield given
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1024x800x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"  # It prints its number when it is ready.
        server.terminate()


@pytest.fixture
def display(x_server, monkeypatch):
    """Sends the windows of this process and its children to the X server."""
    monkeypatch.setenv("DISPLAY", x_server)
    monkeypatch.setenv("XDG_SESSION_TYPE", "x11")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)


@pytest.fixture
def window(display):
    from ui.viewport.window import Window

    with closing(Window("test", (1280, 720))) as window:
        yield window


@pytest.fixture
def drive(window, job_for, arch, monkeypatch):
    """Starts a viewport on a scene, with more arguments if need be. Its frames never sleep.

    It compiles at once, so that nothing is put off.
    """
    from tests.ui.viewport.driver import SPP, Driver

    for name in ("viewport.NAP", "viewport.SLEEP", "watching.POLL_SECONDS"):
        monkeypatch.setattr(f"ui.viewport.{name}", 0)
    monkeypatch.setattr("ui.viewport.viewport.COMPILES_AHEAD_ON", ())
    with ExitStack() as stack:

        def start(scene, *arguments, **how):
            job = job_for(scene, "--arch", arch, "--spp", SPP, *arguments, **how)
            driver = stack.enter_context(closing(Driver(window, job, monkeypatch)))
            stack.enter_context(logging_to(driver.notices))
            return driver

        yield start


@pytest.fixture
def driver(drive, box):
    return drive(box, "--out", "out/shot.png", "--stats", "stats.json")
