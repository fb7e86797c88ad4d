"""Choosing a file, by browsing or by typing its path."""

import ctypes
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from string import ascii_uppercase

from imgui_bundle import imgui

from ui.panels import theme
from ui.panels.dialogs import Dialog, Dialogs, Question, buttons, text_field
from ui.panels.text import as_label, encodable
from ui.panels.theme import em
from ui.panels.widgets import choice, clipped, field, paragraph, problem

LIST_HEIGHT = 20.0  # In font heights.
IMAGE_FORMATS = {
    ".png": "PNG, as on screen",
    ".jpg": "JPEG, as on screen",
    ".exr": "EXR, scene-linear",
    ".hdr": "HDR, scene-linear",
    ".jpeg": "JPEG, named .jpeg",
}


class FileDialog(Dialog):
    """Lists `folder`, and calls `chosen` with a file that exists and ends in one of `suffixes`."""

    width = 38.0
    verb = "Open"

    def __init__(
        self, title: str, folder: Path, suffixes: Sequence[str], chosen: Callable[[Path], object]
    ) -> None:
        super().__init__(title)
        self.problem = ""
        self._suffixes = suffixes
        self._chosen = chosen
        self._name = ""
        self._drives = drives()
        self._picked: Path | None = None  # In the list. Its name may hold bytes that the field cannot.
        self._entering: Path | None = None  # A folder that was double-clicked in this frame.
        self._refocus = self._rewind = False
        self._folder = folder = folder.absolute()
        self._entries: list[tuple[str, bool]] = []  # Each name, and whether it is a folder's.
        any(self._enter(place) for place in (folder, *folder.parents))
        self.problem = ""

    def draw(self) -> None:
        self._draw_place()
        confirmed = self._draw_list()
        refocus = self._refocus or imgui.is_window_appearing()
        self._refocus = False
        label = field("Name", "A file or a folder. A whole path works too.")
        self._name = text_field(label, self._name, focus=refocus)
        self._draw_options()
        problem(self.problem)
        answer = buttons(self.verb, "Cancel")
        if answer == "Cancel":
            self.close()
        elif answer or confirmed:
            self._refocus = True
            self._confirm()

    def _draw_place(self) -> None:
        if imgui.button("Up"):
            self._enter(self._folder.parent)
        imgui.same_line()
        if imgui.button("Home"):
            self._enter(typed_path("~"))
        if self._drives:
            imgui.same_line()
            self._draw_drives()
        imgui.same_line()
        imgui.align_text_to_frame_padding()
        paragraph(str(self._folder))

    def _draw_drives(self) -> None:
        imgui.set_next_item_width(em(4))
        if imgui.begin_combo("##Drive", "Drive"):
            for drive in self._drives:
                if imgui.selectable(drive, drive == self._folder.anchor)[0]:
                    self._enter(Path(drive))
            imgui.end_combo()

    def _draw_list(self) -> bool:
        """Returns whether an entry was double-clicked."""
        confirmed = False
        height = max(min(em(LIST_HEIGHT), imgui.get_io().display_size.y - em(12)), em(3))
        if imgui.begin_child("entries", (0, height), imgui.ChildFlags_.frame_style):
            if self._rewind:
                imgui.set_scroll_y(0)
                self._rewind = False
            if not self._entries:
                imgui.text_disabled(f"No folders here, and no {', '.join(self._suffixes)} files.")
            for index in clipped(len(self._entries)):
                confirmed |= self._draw_entry(index)
        imgui.end_child()
        return confirmed

    def _draw_entry(self, index: int) -> bool:
        name, is_folder = self._entries[index]
        label = f"{as_label(name)}{os.sep if is_folder else ''}##{index}"
        imgui.push_style_color(imgui.Col_.text, theme.ACCENT if is_folder else theme.TEXT)
        flags = imgui.SelectableFlags_.allow_double_click | imgui.SelectableFlags_.no_auto_close_popups
        clicked = imgui.selectable(label, encodable(name) == self._name, flags)[0]
        imgui.pop_style_color()
        double = clicked and imgui.is_mouse_double_clicked(imgui.MouseButton_.left)
        if double and is_folder:
            self._entering = self._folder / name
        elif clicked and not is_folder:
            self._picked = self._folder / name
            self._name = encodable(name)
        return double

    def _draw_options(self) -> None:
        """Rows below the name."""

    def _confirm(self) -> None:
        if self._entering:
            self._enter(self._entering)
            self._entering = None
            return
        path = self._folder / typed_path(self._name)
        if self._picked and encodable(str(self._picked)) == encodable(str(path)):
            path = self._picked
        if not os.path.isdir(path):  # noqa: PTH112  # `Path.is_dir` raises for a name that is too long.
            self._take(path)
        elif self._enter(path):
            self._name = ""

    def _take(self, path: Path) -> None:
        if not os.path.isfile(path):  # noqa: PTH113
            self.problem = f"There is no file {path}"
        elif path.suffix.lower() not in self._suffixes:
            self.problem = f"{path.name} does not end in {', '.join(self._suffixes)}"
        else:
            self._finish(path)

    def _finish(self, path: Path) -> None:
        self.close()
        self._chosen(path)

    def _enter(self, folder: Path) -> bool:
        """Returns whether it could be listed."""
        try:
            with os.scandir(folder) as scan:
                entries = [(e.name, os.path.isdir(e)) for e in scan if not e.name.startswith(".")]  # noqa: PTH112
        except OSError as error:
            self.problem = f"Cannot list {folder}: {error.strerror}"
            return False
        wanted = [entry for entry in entries if entry[1] or Path(entry[0]).suffix.lower() in self._suffixes]
        self._entries = sorted(wanted, key=lambda entry: (not entry[1], entry[0].casefold()))
        self._folder = Path(os.path.normpath(folder))
        self.problem = ""
        self._rewind = True
        return True


class SaveFileDialog(FileDialog):
    """Starts at `suggestion`, whose suffix a name without one gets. It asks before it names a taken file."""

    verb = "Save"

    def __init__(
        self,
        title: str,
        suggestion: Path,
        formats: dict[str, str],
        chosen: Callable[[Path], object],
        dialogs: Dialogs,
    ) -> None:
        """`formats` describes each suffix."""
        super().__init__(title, suggestion.parent, list(formats), chosen)
        self._formats = formats
        self._dialogs = dialogs
        self._suffix = suggestion.suffix.lower()
        self._name = encodable(os.path.relpath(suggestion.absolute(), self._folder))

    def _draw_options(self) -> None:
        if len(self._formats) > 1:
            stem, typed = os.path.splitext(self._name)  # noqa: PTH122  # The name may be empty.
            if typed.lower() in self._formats:
                self._suffix = typed.lower()
            else:
                stem = self._name
            if (suffix := choice("Format", self._suffix, self._formats)) != self._suffix:
                self._suffix = suffix
                self._name = stem + suffix

    def _take(self, path: Path) -> None:
        if path.suffix.lower() not in self._suffixes:
            path = path.with_name(path.name + self._suffix)
        if os.path.lexists(path):
            self._dialogs.show(replacing(path, lambda: self._finish(path)))
        else:
            self._finish(path)


def replacing(path: Path, replace: Callable[[], object], why: str = "exists already") -> Question:
    answers = {"Replace": replace, "Cancel": None}
    return Question("Replace the file?", f"{path} {why}.", answers, enter=False)


def drives() -> list[str]:
    """The roots of Windows' drives. None is touched, since a network drive may take long to answer."""
    present = 0  # A bit for each letter.
    if sys.platform == "win32":
        present = ctypes.windll.kernel32.GetLogicalDrives()
    return [f"{letter}:\\" for bit, letter in enumerate(ascii_uppercase) if present >> bit & 1]


def typed_path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111  # `Path.expanduser` raises for an unknown user.
