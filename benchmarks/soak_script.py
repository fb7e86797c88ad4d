"""What the user of `benchmarks.soak` does. Every cycle is the same, and ends as it began."""

import os
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from imgui_bundle import imgui

from benchmarks.flying import darkened, lifted
from core import Scene
from core.render.passes.views import VIEWS
from core.settings import SETTINGS
from ui.panels.final_dialogs import Order
from ui.panels.settings import SWITCH_KEYS
from ui.viewport.viewport import Viewport

Step = Callable[[], object]

FLIGHT_KEYS = (imgui.Key.w, imgui.Key.a, imgui.Key.s, imgui.Key.d, imgui.Key.q, imgui.Key.e)
FLIGHT_SECONDS = 0.3
PAUSES = (0.0, 0.1, 0.5)  # After a step, in seconds. Only the longest lets the view come to rest.
SCALES = (0.5, 1.5)  # Of the window's width and of its height.
CHOICES = {
    "scheduler": SETTINGS["scheduler"].choices,
    "bvh": [builder for builder in SETTINGS["bvh"].choices if builder != "none"],
    "sort_key": SETTINGS["sort_key"].choices,
    "light_picking": SETTINGS["light_picking"].choices,
    "depth": (1, 4, 16),
    "noise_threshold": (0.0, 0.1),
    "transparent": (False, True),
}


class OutOfTimeError(Exception):
    """The deadline has come."""


class Script:
    """Flies, clicks and presses keys through Dear ImGui's input, and calls what the panels would call."""

    def __init__(self, viewport: Viewport, sources: Sequence[str], seed: int, deadline: float) -> None:
        """The viewport shows the first of `sources`. `deadline` is by `time.monotonic`."""
        self.frames = self.frames_in_flight = self.frames_with_selection = self.steps = 0
        self.doing = "starting"
        self._viewport, self._session = viewport, viewport.session
        self._sources, self._seed, self._deadline = sources, seed, deadline
        self._first_settings, self._random = viewport.session.settings, random.Random(seed)
        self._first_window = viewport.window.size

    def cycle(self) -> None:
        """Raises `OutOfTimeError`."""
        self._random.seed(self._seed)
        for source in (*self._sources[1:], self._sources[0]):
            steps = list(self._steps())
            self._random.shuffle(steps)
            steps.append((f"opening {source}", partial(self._open, source)))
            for name, step in steps:
                self.doing = f"{name}, in {self._viewport.opener.file.name}"
                step()
                self._run_for(self._random.choice(PAUSES))
                self.steps += 1
        self.doing = "returning to the start"
        self._return_to_start()

    def _steps(self) -> Iterator[tuple[str, Step]]:
        viewport, choose = self._viewport, self._random.choice
        yield from [("flying", self._fly)] * 8
        yield from [("resizing", self._resize), ("clicking", self._click)] * 2
        yield "returning to the camera", partial(self._press, imgui.Key.f)
        for name, key in SWITCH_KEYS.items():
            yield f"flipping {name}", partial(self._press, key)
        for name, values in CHOICES.items():
            yield f"setting {name}", partial(self._session.change_settings, **{name: choose(values)})
        for pane in ("Inspect", "Profiler"):
            yield f"toggling {pane}", partial(viewport.layout.toggle, pane)
        yield "looking at a view", partial(self._look_at, choose(list(VIEWS)))
        yield "toggling A/B", self._toggle_sides
        yield "editing a material", partial(self._edit, darkened)
        yield "moving an object", partial(self._edit, lifted)
        yield "rendering a final image", self._render_final

    def _fly(self) -> None:
        events, key = imgui.get_io(), self._random.choice(FLIGHT_KEYS)
        (x, y), turn = self._point(), self._random.uniform(-300, 300)  # Pixels a second.
        events.add_mouse_button_event(1, True)
        self._frame()
        events.add_key_event(key, True)
        start = time.monotonic()
        while (seconds := time.monotonic() - start) < FLIGHT_SECONDS:
            self._viewport.window.point_at(x + turn * seconds, y)
            self._frame()
        events.add_key_event(key, False)
        self._frame()
        events.add_mouse_button_event(1, False)

    def _click(self) -> None:
        self._press(imgui.Key.mod_ctrl, imgui.Key.d)  # Or the click might be on the gizmo.
        self._point()
        for down in (True, False):
            imgui.get_io().add_mouse_button_event(0, down)
            self._frame()

    def _point(self) -> tuple[float, float]:
        """Somewhere that the panels leave free."""
        size = imgui.get_io().display_size
        place = size.x * self._random.uniform(0.7, 0.9), size.y * self._random.uniform(0.3, 0.55)
        self._viewport.window.point_at(*place)
        self._frame()
        return place

    def _press(self, *keys: imgui.Key) -> None:
        for down in (True, False):
            for key in keys:
                imgui.get_io().add_key_event(key, down)
            self._frame()

    def _resize(self) -> None:
        width, height = (round(n * self._random.uniform(*SCALES)) for n in self._first_window)
        self._viewport.window.resize((width, height))
        self._run_until(lambda: self._viewport.window.size == (width, height))

    def _look_at(self, view: str) -> None:
        self._viewport.inspection.view = view
        self._run_for(max(PAUSES))
        self._viewport.inspection.view = "image"

    def _toggle_sides(self) -> None:
        self._viewport.inspection.sides.is_wanted ^= True

    def _edit(self, edit: Callable[[Scene], Scene]) -> None:
        self._session.set_scene(edit(self._session.scene))
        self._frame()
        self._press(imgui.Key.mod_ctrl, imgui.Key.z)

    def _render_final(self) -> None:
        final = self._viewport.final
        with TemporaryDirectory() as folder, Path(os.devnull).open("w") as sink, redirect_stdout(sink):
            final.start(Order((160, 90), 2, self._session.settings.denoise, Path(folder, "final.exr")))
            self._run_until(lambda: not final.running)

    def _open(self, source: str) -> None:
        self._viewport.opener.open(source)
        self._run_until(lambda: not self._viewport.opener.loading)
        if self._session.job.source != source:
            raise RuntimeError(f"{source} did not open")

    def _return_to_start(self) -> None:
        viewport, settings = self._viewport, self._first_settings
        viewport.inspection.sides.is_wanted = False
        viewport.layout.reset()
        viewport.window.resize(self._first_window)
        self._session.change_settings(**vars(settings))
        self._run_until(lambda: self._session.is_resting and viewport.window.size == self._first_window)

    def _run_for(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self._run_until(lambda: time.monotonic() >= end)

    def _run_until(self, condition: Callable[[], bool]) -> None:
        self._frame()
        while not condition():
            self._frame()

    def _frame(self) -> None:
        if time.monotonic() >= self._deadline:
            raise OutOfTimeError
        camera = self._session.scene.camera
        self._viewport.frame()
        self.frames += 1
        self.frames_in_flight += self._session.scene.camera != camera
        self.frames_with_selection += self._viewport.editor.selection is not None
        if (dialog := self._viewport.dialogs.current) and not self._viewport.final.tracing:
            raise RuntimeError(f"the window asks: {dialog.title}")
