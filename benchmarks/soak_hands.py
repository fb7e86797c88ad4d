"""The hands of the user of `benchmarks.soak`: frames, keys and the mouse, through Dear ImGui's input."""

import faulthandler
import math
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from imgui_bundle import imgui

from core.device.compile_time import compile_seconds
from ui.viewport.viewport import Viewport

FLIGHT_KEYS = (imgui.Key.w, imgui.Key.a, imgui.Key.s, imgui.Key.d, imgui.Key.q, imgui.Key.e)
FLIGHT_SECONDS = 0.3
PATIENCE = 120  # The seconds that anything may take, apart from compiling.
HANG_SECONDS = 600  # Without a frame. On a busy machine, one may compile for minutes.


class OutOfTimeError(Exception):
    """The deadline has come."""


class Hands:
    """Whatever draws a frame raises `OutOfTimeError` after `deadline`, which is by `time.monotonic`."""

    def __init__(self, viewport: Viewport, deadline: float) -> None:
        self.frames = 0
        self.frames_in_flight = 0
        self.frames_with_selection = 0
        self.random = random.Random()
        self._viewport = viewport
        self._deadline = deadline
        self._expects_dialogs = False

    def frame(self) -> None:
        if time.monotonic() >= self._deadline:
            raise OutOfTimeError
        viewport = self._viewport
        camera = viewport.session.camera
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        viewport.frame()
        self.frames += 1
        self.frames_in_flight += viewport.session.camera != camera
        self.frames_with_selection += bool(viewport.editor.selected.ids)
        if (dialog := viewport.dialogs.current) and not self._expects_dialogs:
            raise RuntimeError(f"the window asks: {dialog.title}")

    @contextmanager
    def in_dialogs(self) -> Iterator[None]:
        """Any dialog outside of this block is an error."""
        self._expects_dialogs = True
        yield
        self._expects_dialogs = False

    def wait_until(self, condition: Callable[[], object], patience: float = PATIENCE) -> None:
        start = time.monotonic() - compile_seconds()
        self.frame()
        while not condition():
            if time.monotonic() - compile_seconds() - start > patience:
                raise RuntimeError("what the step waits for does not happen")
            self.frame()

    def wait_until_saved(self, is_running: Callable[[], bool]) -> None:
        """Watch a render's progress, and close its report. Any other dialog stays, for the next frame."""
        dialogs = self._viewport.dialogs
        with self.in_dialogs():
            self.wait_until(lambda: not is_running())
            while dialogs.current and dialogs.current.title.startswith("Saved"):
                self.press(imgui.Key.escape)

    def wait(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.wait_until(lambda: time.monotonic() >= end)

    def wait_for_kernels(self, use: str) -> None:
        """The window puts off what needs kernels that another process is still compiling."""
        self.wait_until(lambda: self._viewport.session.kernels.is_ready(use), patience=math.inf)

    def press(self, *keys: imgui.Key) -> None:
        for down in (True, False):
            for key in keys:
                imgui.get_io().add_key_event(key, down)
            self.frame()

    def answer(self, text: str) -> None:
        """Type into a dialog's field, and confirm it."""
        self.wait_until(lambda: imgui.get_io().want_text_input)
        imgui.get_io().add_input_characters_utf8(text)
        self.frame()
        self.press(imgui.Key.enter)

    def fly(self) -> None:
        events = imgui.get_io()
        key = self.random.choice(FLIGHT_KEYS)
        x, y = self._point()
        turn = self.random.uniform(-300, 300)  # Pixels a second.
        events.add_mouse_button_event(1, True)
        self.frame()
        events.add_key_event(key, True)
        start = time.monotonic()
        while (seconds := time.monotonic() - start) < FLIGHT_SECONDS:
            self._viewport.window.point_at(x + turn * seconds, y)
            self.frame()
        events.add_key_event(key, False)
        self.frame()
        events.add_mouse_button_event(1, False)
        self.frame()

    def click(self) -> None:
        self.press(imgui.Key.mod_ctrl, imgui.Key.d)  # Or the click might be on the gizmo.
        self._point()
        for down in (True, False):
            imgui.get_io().add_mouse_button_event(0, down)
            self.frame()

    def _point(self) -> tuple[float, float]:
        """Point somewhere that the panels leave free."""
        size = imgui.get_io().display_size
        place = size.x * self.random.uniform(0.7, 0.9), size.y * self.random.uniform(0.3, 0.55)
        self._viewport.window.point_at(*place)
        self.frame()
        return place
