"""What needs new kernels waits for another process, while the window goes on."""

import gc
import subprocess
import sys
from dataclasses import replace
from functools import partial

import pytest
from imgui_bundle import imgui

from core import Renderer
from core.device.compiler import Kernel
from core.kernel_cache import background, precompile
from core.kernel_cache.background import USES
from core.kernel_cache.folders import cache_folder
from core.kernel_cache.precompile import KernelSet
from core.render.passes.views import VIEWS
from core.render.warm_up import REHEARSALS, example
from core.scene.features import SceneFeatures
from tests.animation.rigged import CARRIER, TIP, deformer_of, track, with_rig
from ui.editing.selection import Selection
from ui.panels.image_area import image_area

BALL = 0.66, 0.73  # Where the box's mirror ball is in the image.
MIRROR_BALL = Selection("object", 7)
WAITING = "in the background"


class Processes:
    """In place of the warm-up: processes that compile nothing, and end when their input does."""

    def __init__(self):
        self.started = []

    def start(self, arch, scheduler, kernels, uses, *, in_background):
        self.arch, self.kernels, self.uses = arch, kernels, uses
        command = [sys.executable, "-c", "import sys; sys.stdin.read()"]
        self.started.append(subprocess.Popen(command, stdin=subprocess.PIPE))
        return self.started[-1]

    def deliver(self, *uses):
        for use in uses:
            precompile.receipt_path(self.arch, use, self.kernels).touch()

    def end(self):
        self.started[-1].stdin.close()
        self.started[-1].wait()


@pytest.fixture
def processes(drive, arch, tmp_path, monkeypatch):
    processes = Processes()
    monkeypatch.setattr("ui.viewport.viewport.COMPILES_AHEAD_ON", (arch,))
    monkeypatch.setattr(precompile, "code_folder", lambda: tmp_path)
    monkeypatch.setattr(background, "start_warm_up", processes.start)
    return processes


def choose_view(driver, view):
    """The list has the same label as a menu, so it cannot be clicked by its name."""
    driver.wait()
    driver.viewport.layout.toggle("Inspect")
    answers = [view]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ui.inspect.inspection.choice", lambda *_: answers.pop())
        driver.until(lambda: not answers)


def fly_aside(session):
    camera = session.scene.camera
    session.set_camera(replace(camera, look_at=(-6.0, 2.0, 0.0)))


def test_a_click_waits_and_then_selects_what_it_was_aimed_at(processes, driver):
    editor = driver.viewport.editor
    driver.finish()
    driver.click(image_area().point_at(*BALL))
    fly_aside(driver.session)
    driver.finish()
    assert editor.selection is None
    assert driver.shows(f"{WAITING} for selecting")
    assert driver.session.renderer.probe(*BALL) is None

    processes.deliver("picking")
    driver.wait(1)
    assert editor.selection == MIRROR_BALL
    assert not driver.shows(WAITING)


def test_a_later_choice_replaces_one_that_waits(processes, driver):
    session, editor = driver.session, driver.viewport.editor
    driver.wait()
    driver.click(image_area().point_at(*BALL))
    driver.wait(1)
    assert driver.shows(f"{WAITING} for selecting")
    editor.select(Selection("object", 0))
    session.change_settings(scheduler="megakernel")
    session.change_settings(scheduler="wavefront")
    driver.finish()
    assert not session.renderer.passes.has_outline
    assert session.settings.scheduler == "persistent"

    processes.deliver(*USES)
    driver.until(lambda: session.renderer.passes.has_outline)
    assert (editor.selection, session.settings.scheduler) == (Selection("object", 0), "wavefront")


def with_bending_wall(scene):
    """The first object is skinned, and the mirror ball is carried."""
    mesh = scene.objects[0].shape
    tracks = [track(TIP, "angles", (0, 0, 0), (0, 5, 0)), track(CARRIER, "translation", (0, 0, 0), (0, 1, 0))]
    return with_rig(scene, tracks, {0: deformer_of(mesh, mesh.positions[:, 0] + 0.5)}, carried=[7])


def test_playing_waits_and_then_begins(processes, driver):
    session = driver.session
    session.set_scene(with_bending_wall(session.scene))
    driver.wait()
    driver.press(imgui.Key.space)
    assert driver.shows(f"{WAITING} for animation") and session.renderer.scene.moment is None
    processes.deliver("animation")
    driver.wait(2)
    assert session.playhead.is_playing and session.renderer.scene.moment


def test_the_megakernel_is_compiled_only_on_request(processes, driver):
    driver.wait(1)
    assert processes.uses == [use for use in USES if use not in ("megakernel", "optix", "studio")]
    processes.deliver(*processes.uses)
    processes.end()
    driver.wait()
    assert (len(processes.started), processes.uses) == (2, ["studio"])
    driver.session.change_settings(scheduler="megakernel")
    driver.wait(1)
    assert (len(processes.started), processes.uses) == (3, ["megakernel"])
    assert processes.started[1].poll() is not None
    driver.close()
    assert processes.started[-1].poll() is not None


def test_optix_takes_over_only_once_another_process_has_compiled_it(processes, driver, caplog):
    driver.wait(1)
    processes.deliver(*processes.uses)
    processes.end()
    driver.session.change_settings(tracer="optix")
    driver.wait(2)
    assert driver.shows(f"{WAITING} for OptiX")
    assert processes.uses == ["optix"]
    assert "cannot trace with OptiX" not in caplog.text
    processes.deliver("optix")
    driver.wait(1)
    assert driver.session.settings.tracer == "optix" or "cannot trace with OptiX" in caplog.text


def test_after_the_process_has_failed_a_view_compiles_at_once(processes, driver):
    inspection = driver.viewport.inspection
    choose_view(driver, "depth")
    assert inspection.view == "image"
    processes.end()
    driver.wait()
    assert (inspection.view, len(processes.started)) == ("depth", 1)


def test_other_features_get_another_process_and_no_cache_gets_none(processes, monkeypatch):
    compiler = background.BackgroundCompiler()
    plain = KernelSet(SceneFeatures())
    for kernels in (plain, plain, KernelSet(SceneFeatures(), culls=True)):
        compiler.follow("cuda", "persistent", kernels)
    assert [process.poll() is None for process in processes.started] == [False, True]
    assert processes.kernels.culls and not compiler.is_ready("views")

    monkeypatch.setattr(precompile, "code_folder", lambda: None)
    compiler.follow("cuda", "persistent", plain)
    assert [process.poll() is None for process in processes.started] == [False, False]
    assert compiler.is_ready("views")


@pytest.fixture
def cold_start(drive, arch, tmp_path, monkeypatch):
    """Forgets all kernels, and gives the function that a start on such a scene compiles with.

    On the CPU no other process can help, so this one rehearses. That still shows if a kernel is left out.
    """
    for kernel in [each for each in gc.get_objects() if type(each) is Kernel]:
        monkeypatch.setattr(kernel, "_compiled", {})

    def rehearse(features):
        renderer = Renderer(example(features), arch=arch)
        for use in USES:
            if use not in ("optix", "studio"):
                REHEARSALS[use](renderer)

    def start(features):
        assert precompile.start_compiling(arch, "persistent", KernelSet(features)).wait() == 0

    if arch == "cuda":
        monkeypatch.setattr("ui.viewport.viewport.COMPILES_AHEAD_ON", (arch,))
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        cache_folder.cache_clear()
    yield start if arch == "cuda" else rehearse
    cache_folder.cache_clear()


@pytest.mark.slow
def test_from_a_cold_cache_the_window_itself_never_compiles(cold_start, drive, box, monkeypatch):
    cold_start(SceneFeatures())
    driver = drive(box, "--denoise")
    session, viewport, renderer = driver.session, driver.viewport, driver.session.renderer
    assert renderer.features == SceneFeatures()
    stalls = []
    monkeypatch.setattr(type(driver.window), "show_stall", lambda *_: stalls.append(kernel_being_compiled()))

    driver.wait()
    driver.click(image_area().point_at(*BALL))
    driver.until(lambda: renderer.passes.has_outline)
    moved = session.scene.objects[7].transform.copy()
    moved[1, 3] += 0.5
    assert session.set_scene(session.scene.moved({7: moved}))
    driver.until(lambda: renderer.passes.denoiser.paths)

    choose_view(driver, "depth")
    driver.until(lambda: viewport.inspection.view == "depth")
    for viewport.inspection.view in reversed(VIEWS):
        driver.finish()

    viewport.layout.toggle("Profiler")
    driver.until(lambda: renderer.profiler.watched)
    for scheduler, turn in (("wavefront", partial(fly_aside, session)), ("megakernel", session.reset_camera)):
        session.change_settings(scheduler=scheduler)
        driver.until(lambda scheduler=scheduler: session.settings.scheduler == scheduler)
        turn()
        driver.finish()
    assert renderer.profiler.last_costs

    session.change_settings(scheduler="persistent")
    session.set_scene(with_bending_wall(session.scene))
    driver.press(imgui.Key.space)
    driver.until(lambda: session.playhead.is_playing)
    driver.wait(5)
    assert session.shows_flight and renderer.scene.objects[0].pose
    assert stalls == []


def kernel_being_compiled():
    frame = sys._getframe()
    while not isinstance(frame.f_locals.get("self"), Kernel):
        frame = frame.f_back
    return frame.f_locals["self"]._source.func.__name__
