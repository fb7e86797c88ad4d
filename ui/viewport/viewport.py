"""The viewport's loop: take input, trace, and show the image with the panel over it."""

import logging
from pathlib import Path

from imgui_bundle import imgui

from core.settings import SETTINGS
from ui.console import console
from ui.interrupt import deferred_interrupt
from ui.job import Job
from ui.notices import Notices
from ui.panels.overlays import draw_notices
from ui.panels.panel import draw_panel
from ui.panels.settings import SWITCH_KEYS
from ui.results import save_image, save_reports
from ui.viewport.controls import pressed, read_controls
from ui.viewport.screen import Screen
from ui.viewport.session import Session
from ui.viewport.window import Window

log = logging.getLogger(__name__)


class Viewport:
    """Shows a job in a window. Creating one starts the renderer, which takes seconds."""

    def __init__(self, job: Job, window: Window, notices: Notices) -> None:
        self._window = window
        self._notices = notices
        self._session = Session(job, _at_least_a_pixel(window.size))
        self._screen = Screen(self._session.renderer)
        self._revision_shown = -1
        self._scene_wanted: str | None = None
        self._save_wanted = False
        self._quit_wanted = False
        console.print(f"Rendering {job.scene.name} on {self._session.renderer.stats().device}")
        notices.add("Hold the right mouse button to look around, and fly with W A S D.")

    def run(self) -> None:
        """Until Esc or Ctrl+C, which both save, or until the window is closed."""
        with deferred_interrupt() as interrupted:
            while not (self._window.close_requested or (self._quit_wanted and not self._save_wanted)):
                if interrupted.is_set():
                    interrupted.clear()
                    self._save_and_quit()
                if self._scene_wanted:
                    self._open(self._scene_wanted)
                with self._window.frame(idle=self._session.finished):
                    self._frame()
        save_reports(self._session.renderer, self._session.job)

    def close(self) -> None:
        self._screen.close()

    def _frame(self) -> None:
        session = self._session
        session.resize(self._window.size)
        self._fly()
        self._take_shortcuts()
        requests = draw_panel(session)
        self._scene_wanted = requests.scene
        self._save_wanted |= requests.save

        session.trace(hurried=imgui.is_any_mouse_down())
        # On a slow device the first sample takes several frames, and a screenshot waits for all of it.
        if self._save_wanted and session.renderer.samples:
            self._save()

        if self._revision_shown != session.revision:
            self._revision_shown = session.revision
            self._screen.refresh()
        self._screen.draw()
        self._notices.age(imgui.get_io().delta_time)
        draw_notices(self._notices.current)

    def _fly(self) -> None:
        speed = self._session.fly_camera.speed
        self._session.fly(read_controls())
        if self._session.fly_camera.speed != speed:
            self._notices.add(f"Speed: {self._session.fly_camera.speed:.3g} units a second", topic="speed")

    def _take_shortcuts(self) -> None:
        if pressed(imgui.Key.escape):
            self._save_and_quit()
        if pressed(imgui.Key.s, ctrl=True):
            self._save_wanted = True
        if pressed(imgui.Key.f):
            self._session.reset_camera()
        for name, key in SWITCH_KEYS.items():
            if pressed(key):
                on = not getattr(self._session.settings, name)
                self._session.change_settings(**{name: on})
                self._notices.add(f"{SETTINGS[name].label} {'on' if on else 'off'}", topic=name)

    def _save_and_quit(self) -> None:
        self._save_wanted = self._quit_wanted = True
        self._notices.add("Saving and quitting once the first sample is whole.", topic="save")

    def _save(self) -> None:
        self._save_wanted = False
        try:
            path = save_image(self._session.renderer, self._session.job, overwrite=False)
        except OSError as error:
            log.error("%s", error)
            self._quit_wanted = False  # Quitting now would lose the image.
            self._notices.add("Not saved. Try again, or close the window to quit.", topic="save")
        else:
            self._notices.add(f"Saved {path.absolute()}", topic="save")

    def _open(self, source: str) -> None:
        self._window.show_message(f"Loading {Path(source).name}")
        self._session.open(source)
        self._window.set_scene_name(self._session.scene.name)


def _at_least_a_pixel(size: tuple[int, int]) -> tuple[int, int]:
    return max(size[0], 1), max(size[1], 1)
