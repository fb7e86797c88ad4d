"""The viewport's loop: take input, trace, and show the image with the panels beside it."""

import gc
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from core.device.backend import driver
from core.device.compile_time import before_compiling
from core.kernel_cache.background import USES
from core.kernel_cache.precompile import KernelSet
from core.settings import SETTINGS
from ui.editing.editor import Editor
from ui.inspect.inspection import Inspection
from ui.job.job import Job
from ui.job.results import save_reports
from ui.job.staging import out_of_studio
from ui.panels.commands import Command, Entry, draw_menu_bar, take_shortcuts
from ui.panels.controls import Chord, close_menus_on_escape, has_key_events, pressed
from ui.panels.dialogs import Dialogs
from ui.panels.final_frame import draw_final_frame
from ui.panels.help import draw_help
from ui.panels.image_area import LETTERBOX, image_area
from ui.panels.lenses import ask_for_lens
from ui.panels.notices import Notices
from ui.panels.overlays import draw_notices
from ui.panels.panel import draw_panel
from ui.panels.settings import SWITCH_KEYS
from ui.panels.statistics import FrameRate
from ui.session.pacing import HURRIED_SECONDS, RESTING_SECONDS, UNATTENDED_SECONDS
from ui.session.session import Session
from ui.terminal.console import console
from ui.terminal.interrupt import deferred_interrupt
from ui.timeline.timeline import Timeline
from ui.viewport.bookmarks import Bookmarks
from ui.viewport.config import Preference, Preferences
from ui.viewport.file_menu import file_menu
from ui.viewport.final import FinalRender
from ui.viewport.grids import GridPicker
from ui.viewport.imports import Imports
from ui.viewport.layout import Layout, Pane, starting_margins
from ui.viewport.loading import wait_for_loading
from ui.viewport.navigation import Navigation
from ui.viewport.opening import Opener
from ui.viewport.quitting import Exit
from ui.viewport.recovery import Recovery
from ui.viewport.saving import Saver
from ui.viewport.termination import save_unattended
from ui.viewport.video import VideoRender
from ui.viewport.window import Window

# How long a frame may sleep, in seconds, unless input wakes it.
NAP = 0.01
SLEEP = 0.5

COMPILING = "Compiling kernels, which can take a while…"
AWAITING = "Compiling kernels in the background for {}…"
# Taichi lists the CPU's cached kernels only as it starts, so there another process could spare no stall.
COMPILES_AHEAD_ON = ("cuda",)


class Viewport:
    """Shows a job in a window. Creating one starts the renderer, which takes seconds."""

    def __init__(self, job: Job, window: Window, notices: Notices, recovery_folder: Path) -> None:
        self.session = session = Session(job, window.image_size(starting_margins()))
        self.window = window
        self.notices = notices
        self.inspection = Inspection(session)
        self.dialogs = Dialogs()
        self.grids = GridPicker(session, notices, self.dialogs)
        self.imports = Imports(session, notices, self.dialogs)
        self.editor = Editor(session, notices, self.imports, self.grids.ask)
        self.opener = Opener(session, self.editor, notices, self.dialogs)
        self.final = FinalRender(session, notices, self.dialogs)
        self.video = VideoRender(session, notices, self.dialogs)
        self.timeline = Timeline(session, self.editor, notices, self.dialogs, self.video.ask)
        self._saver = Saver(session, self.inspection, notices, self.dialogs)
        self._exit = Exit(session, self.opener, self.final, self.video, self._saver, self.dialogs)
        self.recovery = Recovery(
            recovery_folder, session, self.editor.draft, self.opener, notices, self.dialogs
        )
        self._bookmarks = Bookmarks(session, notices, self.dialogs)
        self.preferences = Preferences()
        self._navigation = Navigation(session, self.editor, notices, window.pointer, self.preferences)
        self.layout = Layout(self._panes())
        self._menus = self._make_menus()
        self._commands = [entry for entries in self._menus.values() for entry in entries]
        self._helping = self._is_changing = False
        self._game_view = False  # Unreal's name for a view without markers, gizmo, outline and frame.
        self._frame_rate = FrameRate()
        self._counted_revision = session.revision
        self._selection = self.editor.selected.ids
        before_compiling.append(self._announce_compiling)
        gc.freeze()  # Searching all that is loaded by now for cycles would take as long as several frames.
        console.print(f"Rendering {job.scene.name} on {session.renderer.stats().device}")

    def run(self) -> None:
        """Run until Esc or Ctrl+C, which both save the image, or until the window is closed.

        SIGTERM and a lost terminal save it too, ask nothing, and raise `Terminated`.
        """
        with deferred_interrupt() as interrupted:
            while not self._exit.taken:
                self.frame()
                if interrupted.terminator and not self._exit.taken:
                    self.recovery.flush()  # First, since SIGKILL may follow soon.
                    if self.video.running:
                        self.video.stop()
                    else:
                        save_unattended(self.session, self.final, self._saver)
                    break
                if interrupted.is_set():
                    interrupted.clear()
                    self._exit.save_and_quit()
                    if self.dialogs.current:
                        console.print("The window has a question before it quits.")
                if self.window.take_close_request():
                    self._exit.quit()
            self.session.end_preview()  # The reports are of the full-size image.
            save_reports(self.session.renderer, self.session.job)
        interrupted.raise_if_terminated()

    def frame(self) -> None:
        flight = self.session.flight
        pictures = flight.pictures
        with self.window.frame(wait=self._wait(), hurried=self._is_changing, before_swap=flight.wait):
            if self.final.running or self.video.running:
                self.window.pointer.capture(None)
                (self.final if self.final.running else self.video).frame()
                self.layout.keep_alive()
            else:
                self._take_input()
                self._show_image()
                self._show_panels()  # After tracing, so that their figures are those of the picture.
                self._saver.frame()
                self._compile_ahead()
            self.dialogs.draw()
            close_menus_on_escape()
            self.notices.age(imgui.get_io().delta_time)
            draw_notices(self.notices.current, image_area().point_at(1, 1))
        if flight.pictures == pictures + 1:
            flight.record_frame(self.window.busy_seconds)
        self.recovery.frame(is_hurried=self._is_changing or imgui.is_any_mouse_down())
        self.window.set_scene_name(self.opener.file.name, modified=self.editor.draft.modified)

    def close(self) -> None:
        self.recovery.close(given_up=self._exit.taken)  # First, since the device may be lost.
        gc.unfreeze()
        self.video.close()
        self.session.kernels.close()
        before_compiling.remove(self._announce_compiling)
        self.layout.save()
        LETTERBOX.aspect = None
        self.inspection.close()

    def _panes(self) -> list[Pane]:
        return [
            Pane("Outliner", self.editor.draw_outliner, "top"),
            Pane("Render", self._use_panel, "column"),
            Pane("Properties", self.editor.draw_properties, "column"),
            Pane("Inspect", self.inspection.draw_inspector, "column", starts_open=False),
            Pane("Profiler", self.inspection.draw_profiler, "strip", starts_open=False),
        ]

    def _make_menus(self) -> dict[str, list[Entry]]:
        key = imgui.Key
        cameras: list[Entry] = [
            Command(
                "Frame the selection",
                self._navigation.frame_selection,
                Chord(key.f),
                is_useful=lambda: bool(self.editor.selected.ids),
            ),
            Command("The scene's camera", self.session.reset_camera, explanation="F, with nothing selected."),
            Command("Bookmark this view…", self._bookmarks.add, Chord(key.b, ctrl=True)),
            self._bookmarks.draw_menu,
        ]
        view: list[Entry] = [
            self.layout.draw_menu,
            imgui.separator,
            Command("Hide or show the panels", self._toggle_panels, Chord(key.tab)),
            Command("Reset the layout", self.layout.reset),
            imgui.separator,
            Command("Hide or show markers and outlines", self._toggle_game_view, Chord(key.g)),
            self._preference("shows the final frame", "Show the final render's frame"),
            self._preference("fits the final frame", "Fit the image to that frame"),
            self._preference(
                "captures the pointer",
                "Capture the pointer in a drag",
                "Turn it off if looking spins, as it may with a pen or over a remote desktop.",
            ),
        ]
        return {
            "File": file_menu(self.opener, self._saver, self.final, self._exit),
            "Edit": [self.editor.draw_menu],  # The editor takes its own shortcuts.
            "Cameras": cameras,
            "Animation": self.timeline.menu,
            "View": view,
            "Help": [Command("Controls", self._toggle_help, Chord(key.f1))],
        }

    def _preference(self, name: Preference, label: str, explanation: str = "") -> Command:
        toggle = partial(self.preferences.toggle, name)
        return Command(label, toggle, explanation=explanation, is_ticked=lambda: self.preferences[name])

    @property
    def _loading(self) -> bool:
        return self.opener.loading or self.imports.loading or self.grids.inbox.loading or self.recovery.busy

    def _wait(self) -> float:
        if self.final.running:
            return 0.0 if self.final.tracing else NAP if self.window.attended else SLEEP
        if self._loading:
            return NAP  # A kernel holds Python's global lock, so the loading thread needs these pauses.
        if self.session.finished and not self.video.running:
            return (
                NAP if self.window.attended or self.inspection.is_busy or self.timeline.is_running else SLEEP
            )
        return 0.0

    def _budget(self) -> float:
        if imgui.is_any_mouse_down() or self._loading:
            return HURRIED_SECONDS
        return RESTING_SECONDS if self.window.attended else UNATTENDED_SECONDS

    def _take_input(self) -> None:
        if not self.dialogs.current and (dropped := self.window.take_dropped_files()):
            self.opener.open_dropped(dropped)
        self.opener.frame()
        self.imports.frame()
        self.grids.inbox.frame()
        self.recovery.inbox.frame()
        if has_key_events():
            self._take_keys()
        self._place_image()
        self._navigation.frame()
        self.timeline.frame(imgui.get_io().delta_time)

    def _place_image(self) -> None:
        width, height = self.final.resolution
        LETTERBOX.aspect = width / height if self.preferences["fits the final frame"] else None
        self.layout.place()
        self.session.resize(LETTERBOX.fit(*self.window.image_size(self.layout.margins)))

    def _take_keys(self) -> None:
        if self._helping and pressed(imgui.Key.escape):
            self._helping = False
        elif self.timeline.is_running and pressed(imgui.Key.escape):
            self.timeline.back_out()
        elif self.editor.selected.ids and pressed(imgui.Key.escape):
            self.editor.back_out()
        elif not self.dialogs.current:
            take_shortcuts(self._commands)
            self._bookmarks.take_keys()
        for name, key in SWITCH_KEYS.items():
            if Chord(key).pressed():
                on = not getattr(self.session.settings, name)
                self.session.change_settings(**{name: on})
                self.notices.add(f"{SETTINGS[name].label} {'on' if on else 'off'}", topic=name)

    def _show_image(self) -> None:
        self.inspection.prepare()
        if not self.inspection.sides.b_lags:
            self.session.trace(self._budget())
        self.inspection.work(self._budget())
        self.inspection.draw(legend_above=None if self.layout.hidden else image_area().point_at(0.5, 1))

    def _show_panels(self) -> None:
        self._count_frame()
        if not self.layout.hidden:
            draw_menu_bar(self._menus)
            self.timeline.draw()
        has_overlays = not (self.layout.hidden or self._game_view)
        if has_overlays:
            self._navigation.draw_hint()
            if self.preferences["shows the final frame"]:
                draw_final_frame(self.final.resolution, self.session.settings.resolution)
        self.layout.draw()
        if self._helping:
            self._helping = draw_help(self._commands, self.editor.menu)
        self.editor.frame(overlays=has_overlays)
        if self.editor.selected.ids and self.editor.selected.ids != self._selection:
            self.layout.visit("Properties")
        elif self._selection and not self.editor.selected.ids:
            self.layout.leave("Properties")
        self._selection = self.editor.selected.ids

    def _count_frame(self) -> None:
        edited = self.session.revision != self._counted_revision
        self._counted_revision = self.session.revision
        self._is_changing = edited and self.session.previewing
        self._frame_rate.count(imgui.get_io().delta_time, idle=self.session.finished and not edited)

    def _use_panel(self) -> None:
        requests = draw_panel(self.session, self._frame_rate)
        self.editor.draw_scene_medium()
        if requests.save:
            self._saver.request()
        if requests.final:
            self.final.ask()
        if requests.panorama:
            self.opener.ask_for_panorama()
        if requests.no_studio and (floor := self.session.job.floor):
            self.editor.draft.edit(partial(out_of_studio, floor=floor))
        if requests.lens:
            ask_for_lens(self.session, self.dialogs)
        if source := requests.scene:
            self.opener.open(source)

    def _toggle_panels(self) -> None:
        self.layout.hidden = not self.layout.hidden
        self._helping = False
        if self.layout.hidden:
            self.notices.add("Tab brings the panels back.", topic="panels")
        else:
            self.notices.withdraw("panels")

    def _toggle_game_view(self) -> None:
        self._game_view = not self._game_view
        if self._game_view:
            self.notices.add(f"{Chord(imgui.Key.g)} brings the markers and outlines back.", topic="markers")
        else:
            self.notices.withdraw("markers")

    def _toggle_help(self) -> None:
        self._helping = not self._helping

    def _compile_ahead(self) -> None:
        """Keep the background compiler going, do what has waited for it, and tell what still waits."""
        session, arch = self.session, driver().arch
        if arch not in COMPILES_AHEAD_ON:
            return
        kernels = KernelSet(session.renderer.features, session.renderer.culls)
        if awaited := session.kernels.follow(arch, session.settings.scheduler, kernels):
            self.notices.add(AWAITING.format(" and ".join(USES[use] for use in awaited)), topic="kernels")
        else:
            self.notices.withdraw("kernels")

    def _announce_compiling(self) -> None:
        self.window.show_stall(COMPILING)
        if driver().arch == "cuda":  # Its compiler leaves the folder that relative paths start in.
            wait_for_loading()
