import json
import math
from dataclasses import dataclass
from pathlib import Path

import pytest

from ui.cli.main import main
from ui.job.arguments import build_parser
from ui.job.job import prepare_job

BOX = Path(__file__).parents[1] / "data" / "box.json"


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def config_folder(tmp_path_factory, monkeypatch):
    """Keeps the layout and the recent files away from those of whoever runs the tests."""
    folder = tmp_path_factory.mktemp("config")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder))
    return folder / "wavelight"


@pytest.fixture(autouse=True)
def state_folder(tmp_path_factory, monkeypatch):
    """Likewise for recovery copies."""
    folder = tmp_path_factory.mktemp("state")
    for variable in ("XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(variable, str(folder))
    return folder / "wavelight"


@pytest.fixture
def spare_folders(tmp_path, monkeypatch):
    """Stand-ins for the home folder and the temporary one, where an image goes if it cannot be saved."""
    home, temporary = tmp_path / "home", tmp_path / "temporary"
    monkeypatch.setattr(Path, "home", lambda: home)
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    home.mkdir()
    temporary.mkdir()
    return home, temporary


@pytest.fixture
def box():
    return BOX


@pytest.fixture
def edited_box():
    """Writes the box as `edit` leaves its JSON, and returns the file."""

    def write(edit, name="edited.json"):
        document = json.loads(BOX.read_text())
        edit(document)
        Path(name).write_text(json.dumps(document))
        return Path(name)

    return write


@pytest.fixture
def job_for():
    """Turns arguments into a job, which needs no device."""
    return lambda *arguments, **how: prepare_job(build_parser().parse_args(list(map(str, arguments))), **how)


@pytest.fixture
def wavelight(capsys, arch):
    """Runs the command line in this process."""

    def run(*arguments):
        status = main(["--arch", arch, *map(str, arguments)])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def render(wavelight):
    """Renders a tiny image. Arguments that come later win, so a test can override these."""
    return lambda *arguments: wavelight("--headless", "--res", "16x12", "--spp", 2, *arguments)


@pytest.fixture
def at_sample(monkeypatch):
    """Arranges for something to happen once the image has that many samples."""
    from core import Renderer

    step = Renderer.step

    def arrange(samples, happen):
        def step_by_step(renderer, _=None):
            step(renderer, 1)
            if renderer.progress == samples:
                monkeypatch.setattr(Renderer, "step", step)
                happen()

        monkeypatch.setattr(Renderer, "step", step_by_step)

    return arrange


@pytest.fixture
def session(job_for, arch):
    from ui.session.session import Session

    return Session(job_for(BOX, "--arch", arch, "--spp", 2), resolution=(16, 12))


@pytest.fixture
def slow_device(monkeypatch):
    """Previews are 4×3 and always whole, and the view does not come to rest until the test says so."""
    monkeypatch.setattr("ui.session.governor.Governor._resolution", lambda *_, **__: (4, 3))
    monkeypatch.setattr("ui.session.live_render.SLOWEST_SECONDS", 1e6)
    monkeypatch.setattr("ui.session.live_render.SETTLING_SECONDS", math.inf)


@pytest.fixture
def gui():
    """Dear ImGui without a window. Returns its input and output, to which a test adds events."""
    from imgui_bundle import imgui

    from ui.panels import theme

    context = imgui.create_context()
    io = imgui.get_io()
    io.set_ini_filename(None)
    io.config_flags |= imgui.ConfigFlags_.docking_enable
    io.display_size = (1280, 1200)
    io.delta_time = 0.1
    io.config_mac_osx_behaviors = False
    io.backend_flags |= imgui.BackendFlags_.renderer_has_textures
    theme.apply(scale=1)
    yield io
    imgui.destroy_context(context)
