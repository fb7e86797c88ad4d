"""The viewport's loop: take input, trace, and show the image with the panel over it."""

import logging
from functools import partial

from imgui_bundle import imgui

from core import SceneError
from core.settings import SETTINGS
from ui.console import console
from ui.interrupt import deferred_interrupt
from ui.job import Job
from ui.notices import Notices
from ui.panels.help import CAMERA_CONTROLS, PANEL_CONTROLS, draw_help
from ui.panels.overlays import draw_notices
from ui.panels.panel import draw_panel
from ui.panels.settings import SWITCH_KEYS
from ui.results import save_reports
from ui.seeing.seeing import Seeing
from ui.viewport.commands import Command
from ui.viewport.controls import Chord, close_menus_on_escape, pressed, read_controls
from ui.viewport.layout import Layout, Pane
from ui.viewport.loading import Loading
from ui.viewport.pacing import HURRIED_SECONDS, RESTING_SECONDS, UNATTENDED_SECONDS
from ui.viewport.saving import Saver
from ui.viewport.session import Session
from ui.viewport.sizing import Size
from ui.viewport.window import Window

log = logging.getLogger(__name__)

# How long a frame may sleep, in seconds, unless input wakes it.
NAP = 0.01
SLEEP = 0.5


class Viewport:
    """Shows a job in a window. Creating one starts the renderer, which takes seconds."""

    def __init__(self, job: Job, window: Window, notices: Notices) -> None:
        self.session = Session(job, _at_least_a_pixel(window.size))
        self._window = window
        self._notices = notices
        self.seeing = Seeing(self.session)
        self._saver = Saver(self.session, notices)
        self._loading: Loading | None = None
        self.layout = Layout(
            [
                Pane("Render", self._use_panel, "column"),
                Pane("Inspect", self.seeing.draw_inspector, "column", starts_open=False),
                Pane("Profiler", self.seeing.draw_profiler, "strip", starts_open=False),
            ]
        )
        self._helping = False
        self._commands = {
            "File": [
                Command("Save image", self._saver.request, Chord(imgui.Key.s, ctrl=True)),
            ],
            "View": [
                Command("Hide the panels", self._toggle_panels, Chord(imgui.Key.tab)),
                Command("Reset the layout", self.layout.reset),
            ],
            "Help": [Command("Controls", self._toggle_help, Chord(imgui.Key.f1))],
        }
        console.print(f"Rendering {job.scene.name} on {self.session.renderer.stats().device}")
        notices.add("Hold the right mouse button to look around, and fly with W A S D.")

    def run(self) -> None:
        """Until Esc or Ctrl+C, which both save, or until the window is closed."""
        with deferred_interrupt() as interrupted:
            while not (self._window.close_requested or self._saver.may_quit):
                if interrupted.is_set():
                    interrupted.clear()
                    self._saver.request(then_quit=True)
                self.frame()
        self.session.end_preview()  # The reports are of the full-size image.
        save_reports(self.session.renderer, self.session.job)

    def frame(self) -> None:
        session = self.session
        if self._loading and self._loading.done:
            self._open(self._loading)
        with self._window.frame(wait=self._wait()):
            session.resize(self._window.size)
            self._fly()
            self._take_shortcuts()
            session.trace(self._budget())
            self.seeing.work(self._budget())
            self.seeing.draw(legend_above=None if self.layout.hidden else self.layout.free_corner().y)
            self._draw_menus()
            self.layout.draw()  # After tracing, so that the figures are those of the picture under them.
            if self._helping:
                self._helping = draw_help({"Camera": CAMERA_CONTROLS, "Panels": PANEL_CONTROLS})
            self._saver.frame()
            close_menus_on_escape()
            self._show_notices()

    def load(self, source: str) -> None:
        """Switch to a file or a built-in scene once it has been read. It supersedes one still being read."""
        self._loading = Loading(source, partial(self.session.job.with_scene, source))

    def close(self) -> None:
        self.layout.save()
        self.seeing.close()

    def _wait(self) -> float:
        if self._loading:
            return NAP  # A kernel holds Python's global lock, so the loading thread needs these pauses.
        if self.session.finished:
            return NAP if self._window.attended or self.seeing.is_busy else SLEEP
        return 0.0

    def _budget(self) -> float:
        if imgui.is_any_mouse_down() or self._loading:
            return HURRIED_SECONDS
        return RESTING_SECONDS if self._window.attended else UNATTENDED_SECONDS

    def _fly(self) -> None:
        speed = self.session.fly_camera.speed
        self.session.fly(read_controls())
        if self.session.fly_camera.speed != speed:
            self._notices.add(f"Speed: {self.session.fly_camera.speed:.3g} units a second", topic="speed")

    def _take_shortcuts(self) -> None:
        if pressed(imgui.Key.escape):
            self._saver.request(then_quit=True)
        for commands in self._commands.values():
            for command in commands:
                command.listen()
        if pressed(imgui.Key.f):
            self.session.reset_camera()
        for name, key in SWITCH_KEYS.items():
            if pressed(key):
                on = not getattr(self.session.settings, name)
                self.session.change_settings(**{name: on})
                self._notices.add(f"{SETTINGS[name].label} {'on' if on else 'off'}", topic=name)

    def _toggle_panels(self) -> None:
        self.layout.hidden = not self.layout.hidden

    def _toggle_help(self) -> None:
        self._helping = not self._helping

    def _draw_menus(self) -> None:
        if not self.layout.hidden and imgui.begin_main_menu_bar():
            for title, commands in self._commands.items():
                if imgui.begin_menu(title):
                    for command in commands:
                        command.draw()
                    imgui.end_menu()
            imgui.end_main_menu_bar()

    def _use_panel(self) -> None:
        requests = draw_panel(self.session)
        if requests.save:
            self._saver.request()
        if source := requests.scene:
            self.load(source)

    def _show_notices(self) -> None:
        if self._loading:
            self._notices.add(self._loading.status, topic="loading")
        self._notices.age(imgui.get_io().delta_time)
        draw_notices(self._notices.current, self.layout.free_corner())

    def _open(self, loading: Loading) -> None:
        """Uploading the scene stalls the window for a moment, with the notice about loading still in it."""
        self._loading = None
        self._notices.withdraw("loading")
        try:
            self.session.open(loading.result())
        except SceneError as error:
            log.error("%s", error)
        except MemoryError:
            log.error("The scene does not fit in memory.")
        self._window.set_scene_name(self.session.scene.name)


def _at_least_a_pixel(size: Size) -> Size:
    return max(size[0], 1), max(size[1], 1)
