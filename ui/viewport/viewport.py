"""The viewport's loop: take input, trace, and show the image with the panels over it."""

from functools import partial

from imgui_bundle import imgui

from core.device.backend import driver
from core.device.compiler import before_compiling
from core.settings import SETTINGS
from ui.console import console
from ui.editing.editor import SHORTCUTS, Editor
from ui.interrupt import deferred_interrupt
from ui.job import Job
from ui.notices import Notices
from ui.panels.commands import Command, Entry, Menus
from ui.panels.controls import Chord, close_menus_on_escape, pressed, read_controls
from ui.panels.dialogs import Action, Dialogs, Question
from ui.panels.help import CAMERA_CONTROLS, PANEL_CONTROLS, draw_help
from ui.panels.lenses import ask_for_lens
from ui.panels.overlays import draw_notices
from ui.panels.panel import draw_panel
from ui.panels.settings import SWITCH_KEYS
from ui.results import save_reports
from ui.seeing.seeing import Seeing
from ui.session.pacing import HURRIED_SECONDS, RESTING_SECONDS, UNATTENDED_SECONDS
from ui.session.session import Session
from ui.session.sizing import Size
from ui.viewport.bookmarks import Bookmarks
from ui.viewport.document import Document
from ui.viewport.final import FinalRender
from ui.viewport.grids import GridPicker
from ui.viewport.layout import Layout, Pane
from ui.viewport.loading import wait_for_loading
from ui.viewport.saving import Saver
from ui.viewport.window import Window

# How long a frame may sleep, in seconds, unless input wakes it.
NAP = 0.01
SLEEP = 0.5

COMPILING = "Compiling kernels, which can take a while…"


class Viewport:
    """Shows a job in a window. Creating one starts the renderer, which takes seconds."""

    def __init__(self, job: Job, window: Window, notices: Notices) -> None:
        self.session = session = Session(job, _at_least_a_pixel(window.size))
        self.window, self._notices = window, notices
        self.seeing = Seeing(session)
        self.dialogs = Dialogs()
        self.grids = GridPicker(session, notices, self.dialogs)
        self.editor = Editor(session, notices, self.grids.ask)
        self.document = Document(session, self.editor, notices, self.dialogs)
        self.final = FinalRender(session, notices, self.dialogs)
        self._saver = Saver(session, notices, self.dialogs)
        self._bookmarks = Bookmarks(session, self.dialogs)
        self.layout = Layout(self._panes())
        self._menus = self._make_menus()
        self._helping = self._closed = False
        self._selection = self.editor.selection
        before_compiling.append(self._announce_compiling)
        console.print(f"Rendering {job.scene.name} on {session.renderer.stats().device}")
        notices.add(
            "Hold the right mouse button to look around, and fly with W A S D. F1 lists all controls."
        )

    def run(self) -> None:
        """Until Esc or Ctrl+C, which both save the image, or until the window is closed."""
        with deferred_interrupt() as interrupted:
            while not self._closed:
                self.frame()
                if interrupted.is_set():
                    interrupted.clear()
                    self._save_and_quit()
                    if self.dialogs.current:
                        console.print("The window has a question before it quits.")
                if self.window.take_close_request():
                    self._quit()
        self.session.end_preview()  # The reports are of the full-size image.
        save_reports(self.session.renderer, self.session.job)

    def frame(self) -> None:
        with self.window.frame(wait=self._wait(), hurried=self.session.previewing):
            if self.final.running:
                self.final.frame()
                self.layout.keep_alive()
            else:
                self._take_input()
                self._show_image()
                self._show_panels()  # After tracing, so that their figures are those of the picture.
                self._saver.frame()
            self.dialogs.draw()
            close_menus_on_escape()
            self._notices.age(imgui.get_io().delta_time)
            draw_notices(self._notices.current, self.layout.free_corner)
        self.window.set_scene_name(self.document.name, modified=self.editor.modified)

    def close(self) -> None:
        before_compiling.remove(self._announce_compiling)
        self.layout.save()
        self.seeing.close()

    def _panes(self) -> list[Pane]:
        return [
            Pane("Outliner", self.editor.draw_outliner, "top"),
            Pane("Render", self._use_panel, "column"),
            Pane("Properties", self.editor.draw_properties, "column"),
            Pane("Inspect", self.seeing.draw_inspector, "column", starts_open=False),
            Pane("Profiler", self.seeing.draw_profiler, "strip", starts_open=False),
        ]

    def _make_menus(self) -> Menus:
        document, saver, key = self.document, self._saver, imgui.Key
        file: list[Entry] = [
            Command(
                "Open…", document.ask_for_scene, Chord(key.o, ctrl=True), "Or drop a file on the window."
            ),
            document.draw_open_menus,
            Command("Light with an HDRI…", document.ask_for_panorama),
            Command(
                "Reload", document.reload, Chord(key.f5), "A file that changes on disk reloads by itself."
            ),
            imgui.separator,
            Command("Save scene", document.save, Chord(key.s, ctrl=True, shift=True)),
            Command("Save scene as…", document.save_as, Chord(key.s, ctrl=True, alt=True)),
            imgui.separator,
            Command("Save image", saver.request, Chord(key.s, ctrl=True), "It never overwrites a file."),
            Command("Save image as…", saver.ask_where),
            saver.draw_format_menu,
            Command("Render final…", self.final.ask, Chord(key.f12), "At any size and sample count."),
            imgui.separator,
            Command("Save image and quit", self._escape, Chord(key.escape)),
            Command("Quit", self._quit, Chord(key.q, ctrl=True)),
        ]
        cameras: list[Entry] = [
            Command("The scene's camera", self.session.reset_camera, Chord(key.f)),
            Command("Bookmark this view…", self._bookmarks.add, Chord(key.b, ctrl=True)),
            self._bookmarks.draw_menu,
        ]
        view: list[Entry] = [
            self.layout.draw_menu,
            imgui.separator,
            Command("Hide or show the panels", self._toggle_panels, Chord(key.tab)),
            Command("Reset the layout", self.layout.reset),
        ]
        controls = Command("Controls", self._toggle_help, Chord(key.f1))
        return Menus(
            {
                "File": file,
                "Edit": [self.editor.draw_menu],
                "Cameras": cameras,
                "View": view,
                "Help": [controls],
            }
        )

    @property
    def _loading(self) -> bool:
        return self.document.loading or self.grids.loading

    def _wait(self) -> float:
        if self.final.running:
            return 0.0 if self.final.tracing else NAP
        if self._loading:
            return NAP  # A kernel holds Python's global lock, so the loading thread needs these pauses.
        if self.session.finished:
            return NAP if self.window.attended or self.seeing.is_busy else SLEEP
        return 0.0

    def _budget(self) -> float:
        if imgui.is_any_mouse_down() or self._loading:
            return HURRIED_SECONDS
        return RESTING_SECONDS if self.window.attended else UNATTENDED_SECONDS

    def _take_input(self) -> None:
        self.session.resize(self.window.size)
        if not self.dialogs.current and (dropped := self.window.take_dropped_files()):
            self.document.open_dropped(dropped)
        self.document.frame()
        self.grids.frame()
        self._fly()
        if not self.dialogs.current:
            self._menus.take_shortcuts()
        for name, key in SWITCH_KEYS.items():
            if pressed(key):
                on = not getattr(self.session.settings, name)
                self.session.change_settings(**{name: on})
                self._notices.add(f"{SETTINGS[name].label} {'on' if on else 'off'}", topic=name)

    def _fly(self) -> None:
        speed = self.session.fly_camera.speed
        self.session.fly(read_controls(left_is_taken=self.editor.captures_mouse))
        if self.session.fly_camera.speed != speed:
            self._notices.add(f"Speed: {self.session.fly_camera.speed:.3g} units a second", topic="speed")

    def _show_image(self) -> None:
        self.session.trace(self._budget())
        self.seeing.work(self._budget())
        self.seeing.draw(legend_above=None if self.layout.hidden else self.layout.free_corner.y)

    def _show_panels(self) -> None:
        if not self.layout.hidden:
            self._menus.draw()
        self.layout.draw()
        if self._helping:
            self._helping = draw_help(self._controls())
        self.editor.frame(overlays=not self.layout.hidden)
        if self.editor.selection and self.editor.selection != self._selection:
            self.layout.bring_forward("Properties")
        self._selection = self.editor.selection

    def _use_panel(self) -> None:
        requests = draw_panel(self.session)
        self.editor.draw_scene_medium()
        if requests.save:
            self._saver.request()
        if requests.final:
            self.final.ask()
        if requests.panorama:
            self.document.ask_for_panorama()
        if requests.lens:
            ask_for_lens(self.session, self.dialogs)
        if source := requests.scene:
            self.document.open(source)

    def _controls(self) -> dict[str, dict[str, str]]:
        switches = {imgui.get_key_name(key): SETTINGS[name].label for name, key in SWITCH_KEYS.items()}
        return {
            "Camera": CAMERA_CONTROLS,
            "Commands": self._menus.shortcuts(),
            "Editing": SHORTCUTS,
            "Switches": switches,
            "Panels": PANEL_CONTROLS,
        }

    def _toggle_panels(self) -> None:
        self.layout.hidden = not self.layout.hidden
        self._helping = False
        if self.layout.hidden:
            self._notices.add("Tab brings the panels back.", topic="panels")
        else:
            self._notices.withdraw("panels")

    def _toggle_help(self) -> None:
        self._helping = not self._helping

    def _escape(self) -> None:
        if self._helping:
            self._helping = False
        else:
            self._save_and_quit()

    def _save_and_quit(self) -> None:
        def save() -> None:
            # The image may take a while to have a sample, and the user may edit on meanwhile.
            leave = partial(self.document.unless_unsaved, self._end, given_up=self.document.edits)
            self._saver.request(then=leave)

        self._leave(save)

    def _quit(self) -> None:
        self._leave(self._end)

    def _end(self) -> None:
        self._closed = True

    def _leave(self, leave: Action) -> None:
        """Once neither a final render nor an edit would be lost. An open question is answered first."""
        if self.final.tracing:
            self.final.cancel(then=partial(self._leave, leave))
        elif not self.final.running and not isinstance(self.dialogs.current, Question):
            self.document.unless_unsaved(leave)

    def _announce_compiling(self) -> None:
        self.window.show_stall(COMPILING)
        if driver().arch == "cuda":  # Its compiler leaves the folder that relative paths start in.
            wait_for_loading()


def _at_least_a_pixel(size: Size) -> Size:
    return max(size[0], 1), max(size[1], 1)
