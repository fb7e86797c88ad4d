"""The window while there is nothing to render yet."""

import signal
import subprocess
import sys
from threading import Event

import pytest
from imgui_bundle import imgui

from ui.panels.notices import Notices
from ui.terminal.interrupt import Terminated
from ui.viewport import startup


class Launch:
    """Starts the viewport with a scene that takes until `loaded`, and a compiler that takes until told."""

    def __init__(self, window, job, monkeypatch):
        self.window, self.job = window, job
        self.loaded, self.messages = Event(), []
        command = [sys.executable, "-c", "import sys; sys.stdin.read()"]
        self.compiler = subprocess.Popen(command, stdin=subprocess.PIPE)
        monkeypatch.setattr(startup, "start_compiling", lambda *_: self.compiler)
        monkeypatch.setattr(startup, "prepare_job", lambda flags, is_windowed: self.loaded.wait() and job)
        monkeypatch.setattr(startup, "draw_message", self._on_message)
        monkeypatch.setattr("ui.viewport.viewport.Viewport.run", lambda _: self.messages.append("Running"))

    def run(self, **reactions):
        """Each reaction is called whenever the window shows a message that starts with its name."""
        self.reactions = reactions
        startup.run_viewport(self.window, self.job.flags, Notices())
        return list(dict.fromkeys(self.messages))

    def _on_message(self, text):
        self.messages.append(text.split()[0])
        self.reactions[self.messages[-1]]()


@pytest.fixture
def launch(window, job_for, box, arch, monkeypatch):
    launch = Launch(window, job_for(box, "--arch", arch), monkeypatch)
    with launch.compiler:
        yield launch
    launch.loaded.set()


def press_escape():
    imgui.get_io().add_key_event(imgui.Key.escape, True)


def test_the_window_draws_while_loading_and_compiling_and_then_fits_the_scene(launch):
    shown = launch.run(Loading=launch.loaded.set, Compiling=launch.compiler.stdin.close)
    assert shown == ["Loading", "Compiling", "Running"]
    assert launch.compiler.returncode == 0
    assert launch.window.size == (720 + 287, 720 + 21)


def test_quitting_does_not_wait_for_the_scene(launch):
    assert launch.run(Loading=press_escape) == ["Loading"]


def test_quitting_ends_the_compiler(launch):
    assert launch.run(Loading=launch.loaded.set, Compiling=press_escape) == ["Loading", "Compiling"]
    assert launch.compiler.returncode == -signal.SIGTERM


def test_ctrl_c_ends_the_compiler(launch):
    with pytest.raises(KeyboardInterrupt):
        launch.run(Loading=launch.loaded.set, Compiling=lambda: signal.raise_signal(signal.SIGINT))
    assert launch.compiler.returncode == -signal.SIGTERM


def test_sigterm_ends_the_compiler_and_gives_its_status(launch):
    with pytest.raises(Terminated) as ending:
        launch.run(Loading=launch.loaded.set, Compiling=lambda: signal.raise_signal(signal.SIGTERM))
    assert (ending.value.status, launch.compiler.returncode) == (143, -signal.SIGTERM)
