"""Saving the image, a view or a report, from the user's request to a file. No failure on the way loses it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from imgui_bundle import imgui

from core import DeviceError, SceneError
from core.formats.destination import Destination, Ending, Writer, save_under_a_free_name
from core.formats.images import DISPLAY_SUFFIXES, write_image
from core.formats.inputs import require_not_an_input
from ui.inspect import screenshot
from ui.inspect.inspection import Inspection
from ui.inspect.reports import Conditions, Report
from ui.job.outputs import check_image_suffix, spare_folders
from ui.job.results import report_saved, save_image, save_new_image, writing
from ui.panels.dialogs import Action, Dialogs, Prompt
from ui.panels.file_dialog import IMAGE_FORMATS, SaveFileDialog, typed_path
from ui.panels.notices import Notices
from ui.session.session import Session

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Request:
    save: Callable[[Path], str]  # It writes at or beside that path, and returns the names of its files.
    path: Path | None = None  # If the user has chosen one.
    then: Action | None = None
    needs_samples: bool = True


class Saver:
    """Saves once the full-size image has a whole sample, and asks for another place if that fails.

    A view, an A/B split or a report goes beside the render, with a word of its own in its name.
    """

    def __init__(self, session: Session, inspection: Inspection, notices: Notices, dialogs: Dialogs) -> None:
        self._session = session
        self._inspection = inspection
        self._notices = notices
        self._dialogs = dialogs
        self._waiting: list[_Request] = []
        self._instead: Path | None = None  # Of the usual place, after that failed.
        self._suffix = ""  # If the user has chosen a format.

    @property
    def path(self) -> Path:
        """Where the render would go now."""
        session = self._session
        path = self._instead or session.job.outputs.image_path(session.scene, session.samples)
        return path.with_suffix(self._suffix) if self._suffix else path

    def request(self) -> None:
        """Save what is on screen, without the panels."""
        self._add(_Request(self._save_screen))

    def request_render(self, *, then: Action) -> None:
        """Save the render itself, whatever is on screen. `then` follows once it is safe."""
        self._add(_Request(self._save_render, then=then))

    def ask_where(self) -> None:
        def take(path: Path) -> None:
            self._add(_Request(self._save_over, path))

        suggestion = self._screen_path(self.path)
        self._dialogs.show(SaveFileDialog("Save the image", suggestion, IMAGE_FORMATS, take, self._dialogs))

    def draw_format_menu(self) -> None:
        if imgui.begin_menu("Image format"):
            for suffix in (".png", ".jpg", ".exr"):
                if imgui.menu_item_simple(IMAGE_FORMATS[suffix], selected=suffix == self.path.suffix.lower()):
                    self._suffix = suffix
            imgui.end_menu()

    def frame(self) -> None:
        """Save what is wanted, if that is possible."""
        for pane in (self._inspection.profiler, self._inspection.sides):
            if report := pane.to_save:
                pane.to_save = None
                self._attempt(_Request(partial(self._save_report, report), needs_samples=False))

        for request in list(self._waiting):
            if request.needs_samples and not self._session.samples:
                self._notices.add("Saving once the first sample is whole.", topic="save")
            else:
                self._waiting.remove(request)
                self._attempt(request)

    def _add(self, request: _Request) -> None:
        self._waiting = [*(other for other in self._waiting if other.save != request.save), request]

    def _attempt(self, request: _Request) -> None:
        path = request.path or self.path
        try:
            saved = request.save(path)
        except (OSError, SceneError, DeviceError) as error:
            log.error("%s", error)
            self._notices.withdraw("save")
            problem = f"{error}\nIt is still here. Save it somewhere else:"
            spare = str(spare_folders()[0] / path.name)
            again = _Request(self._save_screen) if request.path else replace(request, then=None)
            retry = partial(self._save_instead, again)
            self._dialogs.show(Prompt("The image was not saved", spare, retry, verb="Save", problem=problem))
        else:
            self._notices.add(f"Saved {saved}", topic="save")
            if request.then:
                request.then()

    def _save_instead(self, request: _Request, text: str) -> str | None:
        try:
            check_image_suffix(typed_path(text))
        except SceneError as error:
            log.error("%s", error)
            return str(error)
        self._instead = typed_path(text)
        self._suffix = ""
        self._add(request)
        return None

    def _save_render(self, path: Path) -> str:
        return str(save_new_image(self._session.renderer, path).absolute())

    def _save_screen(self, path: Path) -> str:
        if not screenshot.subject(self._inspection):
            return self._save_render(path)
        return self._save_screenshot(self._screen_path(path), save_under_a_free_name)

    def _save_over(self, path: Path) -> str:
        """The user has agreed to replace this file. A scene-linear one gets the render itself."""
        require_not_an_input(path, self._session.scene)
        if screenshot.subject(self._inspection) and path.suffix.lower() in DISPLAY_SUFFIXES:
            return self._save_screenshot(path, lambda to, write: Destination(to).save(write, Ending.FINISHED))
        return str(save_image(self._session.renderer, Destination(path), Ending.FINISHED).absolute())

    def _save_screenshot(self, path: Path, place: Callable[[Path, Writer], Path]) -> str:
        pixels = np.asarray(screenshot.take(self._session, self._inspection))
        description = str(Conditions.of(self._session.renderer))
        with writing(path):
            path = place(path, lambda draft: write_image(draft, pixels, description))
        report_saved(path, self._session.samples)
        return str(path.absolute())

    def _save_report(self, report: Report, path: Path) -> str:
        path = path.with_name(f"{path.stem}.{report.name}.png")
        with writing(path):
            picture, table = report.save(path)
        return f"{picture.absolute()} and {table.name}"

    def _screen_path(self, path: Path) -> Path:
        """Name what is on screen after the render's path. A legend has no place in a scene-linear file."""
        if not (subject := screenshot.subject(self._inspection)):
            return path
        suffix = path.suffix if path.suffix.lower() in DISPLAY_SUFFIXES else ".png"
        return path.with_name(f"{path.stem.removesuffix(f'.{subject}')}.{subject}{suffix}")
