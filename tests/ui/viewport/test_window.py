"""Wavelight in a process of its own, driven with xdotool."""

import json
import os
import re
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageGrab

from core import Renderer, load_scene
from ui.session.fly_camera import Controls, FlyCamera

pytestmark = pytest.mark.slow

APP = Path(__file__).parents[3] / "app.py"
PATIENCE, PATIENCE_TO_COMPILE = 120, 600  # Seconds, for a busy machine.
SIZE, SPP, DEPTH = (400, 300), 2, 6
CLEAR = np.s_[:100]  # Above the notices, once a few have expired.


class App:
    """Wavelight in a process of its own, seen from outside."""

    def __init__(self, *arguments, **variables):
        self.environment = os.environ | variables
        self.window = None
        self.saves = 0
        with Path("out.txt").open("w") as out, Path("err.txt").open("w") as err:
            command = [sys.executable, APP, *map(str, arguments)]
            self.process = subprocess.Popen(command, stdout=out, stderr=err, env=self.environment)

    @property
    def log(self):
        return Path("err.txt").read_text()

    @property
    def saved(self):
        """The file and the sample count of each image so far."""
        lines = re.findall(r"Saved (.*) \((\d+) samples?\)\n", Path("out.txt").read_text())
        return [(Path(name), int(samples)) for name, samples in lines]

    def until(self, condition, patience=PATIENCE):
        deadline = time.monotonic() + patience
        while not (result := condition()):
            assert self.process.poll() is None, f"it has quit:\n{self.log}"
            assert time.monotonic() < deadline, f"it never happened:\n{self.log}"
            time.sleep(0.1)
        return result

    def xdotool(self, commands, check=True):
        command = ["xdotool", *commands.split()]
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, check=check
        ).stdout

    def focus(self):
        search = f"search --all --onlyvisible --pid {self.process.pid} --name Wavelight"
        self.window = self.until(lambda: self.xdotool(search, check=False)).strip()
        self.xdotool(f"windowfocus --sync {self.window}")

    def geometry(self):
        values = dict(
            line.split("=") for line in self.xdotool(f"getwindowgeometry --shell {self.window}").split()
        )
        return [int(values[key]) for key in ("X", "Y", "WIDTH", "HEIGHT")]

    def screen(self):
        x, y, width, height = self.geometry()
        return pixels(ImageGrab.grab((x, y, x + width, y + height), xdisplay=self.environment["DISPLAY"]))

    def save(self):
        """Press Ctrl+S, and return the image and its sample count."""
        self.xdotool("key ctrl+s")
        self.saves += 1
        self.until(lambda: len(self.saved) == self.saves)
        path, samples = self.saved[-1]
        return pixels(Image.open(path)), samples

    def finished_image(self):
        """Save until the image has all its samples. Input is taken in order, so it shows all done before."""
        self.until(lambda: self.save()[1] == SPP)
        return pixels(Image.open(self.saved[-1][0]))


@pytest.fixture
def start(display, arch):
    """Starts Wavelight with these arguments and environment variables."""
    apps = []

    def run(*arguments, **variables):
        apps.append(App("--arch", arch, "--spp", SPP, "--out", "shot.png", *arguments, **variables))
        return apps[-1]

    yield run
    for app in apps:
        app.process.kill()
        app.process.wait()


def pixels(image):
    return np.asarray(image.convert("RGB"), int)


def same(a, b):
    return a.shape == b.shape and np.mean(np.abs(a - b) > 1) < 0.002


def test_fly_flip_each_switch_and_save(start, box, arch):
    app = start(box, "--depth", DEPTH, "--stats", "stats.json")
    app.until(lambda: "Rendering box" in app.log, PATIENCE_TO_COMPILE)
    app.focus()
    assert app.xdotool(f"getwindowname {app.window}") == "box - Wavelight\n"
    assert app.geometry()[2:] == [720 + 287, 720 + 21]  # The image, and the panels beside it.
    app.xdotool(f"key Tab windowsize --sync {app.window} {SIZE[0]} {SIZE[1]}")
    image = app.finished_image()

    # What the window saves is compared with the same render made here.
    scene = load_scene(box)
    reference = Renderer(scene, replace(scene.settings, resolution=SIZE, spp=SPP, depth=DEPTH), arch=arch)

    def expected(camera=scene.camera, **changes):
        reference.update(scene=replace(scene, camera=camera), settings=replace(reference.settings, **changes))
        reference.render()
        return reference.display_image()[..., :3]

    assert same(image, expected(denoise=True))
    app.until(lambda: same(app.screen()[CLEAR], image[CLEAR]))

    # Look to the right, fly ahead, and return.
    app.xdotool(f"mousemove --window {app.window} 320 50 mousedown 3 mousemove_relative 40 10 mouseup 3")
    turned = app.finished_image()
    assert same(
        turned, expected(FlyCamera(scene.camera, 1).move(scene.camera, Controls(right=True, drag=(40, 10))))
    )
    app.xdotool("key f")
    app.until(lambda: same(app.screen()[CLEAR], image[CLEAR]))
    app.xdotool("mousedown 3 keydown w")
    app.until(lambda: not same(app.screen()[CLEAR], image[CLEAR]))
    app.xdotool("keyup w mouseup 3")
    assert not same(app.finished_image(), image)
    app.xdotool("key f")
    assert same(app.finished_image(), image)

    # Sorting and compaction keep the image and its samples.
    for key in "34":
        app.xdotool(f"key {key}")
        unchanged, samples = app.save()
        assert samples == SPP
        assert same(unchanged, image)

    # The other switches start a different image, which is shown and saved raw.
    for key, name in {"2": "roulette", "5": "antialias", "1": "nee"}.items():
        app.xdotool(f"key {key}")
        before, image = image, app.finished_image()
        assert not same(image, before), name
        assert same(image, expected(denoise=False, **{name: False})), name

    app.xdotool("key Escape")
    assert app.process.wait(PATIENCE) == 0, app.log
    assert same(pixels(Image.open(app.saved[-1][0])), image)
    assert len(list(Path().glob("shot*.png"))) == app.saves + 1
    assert json.loads(Path("stats.json").read_text())["spp"] == SPP
    if arch == "cuda" and os.environ.get("WAVELIGHT_TEST_DISPLAY"):
        assert "by CUDA-GL interop" in app.log


def test_losing_focus_with_w_held_stops_the_flight(start, box):
    app = start(box, "--depth", 2, "--no-caustics")
    app.until(lambda: "Rendering box" in app.log, PATIENCE_TO_COMPILE)
    app.focus()
    app.xdotool(f"key Tab windowsize --sync {app.window} {SIZE[0]} {SIZE[1]}")
    home = app.finished_image()[CLEAR]
    app.until(lambda: same(app.screen()[CLEAR], home))
    app.xdotool(f"mousemove --window {app.window} 320 50 mousedown 3 keydown w")
    app.until(lambda: not same(app.screen()[CLEAR], home))

    # The key comes up while no window has the focus, so Wavelight never hears of it.
    app.xdotool("windowfocus 0 keyup w")
    app.focus()
    app.xdotool("key f")
    assert same(app.finished_image()[CLEAR], home)
    app.xdotool("mouseup 3")


@pytest.mark.parametrize("problem", ["a dead display", "no OpenGL 3"])
def test_an_unusable_display_is_explained_and_the_image_rendered_headless(start, box, tmp_path, problem):
    if problem == "a dead display":
        variables = {"DISPLAY": f"{tmp_path}/gone:0"}
    else:
        variables = {"MESA_GL_VERSION_OVERRIDE": "2.1", "__GLX_VENDOR_LIBRARY_NAME": "mesa"}
    app = start(box, "--res", "16x12", "--no-caustics", **variables)
    assert app.process.wait(PATIENCE_TO_COMPILE) == 0, app.log
    assert re.match(r"No usable display \(.+\): rendering headless", app.log)
    assert app.saved == [(Path("shot.png"), SPP)]


def test_cuda_without_a_card_closes_the_window_and_names_the_way_out(start, box):
    app = start(box, "--arch", "cuda", CUDA_VISIBLE_DEVICES="-1")
    assert app.process.wait(PATIENCE_TO_COMPILE) == 1
    assert re.fullmatch(r"error: .*CUDA.*--arch cpu.*", app.log.splitlines()[-1])
    assert "Traceback" not in app.log


@pytest.mark.parametrize("arguments", [["missing.json"], ["cornell", "--fovy", "180"]])
def test_bad_input_closes_the_window_with_status_2_and_one_line(start, arguments):
    app = start(*arguments)
    assert app.process.wait(PATIENCE) == 2
    assert re.fullmatch(r"error: (missing.json|--fovy).*\n", app.log)


def test_edits_outlive_a_killed_process_and_sigterm_gives_143(start, edited_box, state_folder):
    def launch():
        app = start(file, "--depth", 2, "--no-caustics", "--res", "64x48")
        app.until(lambda: "Rendering room" in app.log, PATIENCE_TO_COMPILE)
        app.focus()
        return app

    def is_unsaved_after(keys):
        app.xdotool(f"key {keys}")
        return "unsaved" in app.xdotool(f"getwindowname {app.window}")

    file = edited_box(lambda document: None, "room.json")
    app = launch()
    app.xdotool("key ctrl+b")
    app.until(lambda: is_unsaved_after("Return"))
    [copy] = app.until(lambda: list(state_folder.glob("recovery/edits-*.json")))
    app.process.kill()
    app.process.wait()

    app = launch()
    app.until(lambda: is_unsaved_after("Return"))
    app.process.terminate()
    assert app.process.wait(PATIENCE) == 143, app.log
    assert (len(app.saved), load_scene(copy).cameras[-1].name) == (1, "View 1")
