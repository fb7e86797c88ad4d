"""Asking for another place when an image could not be saved."""

import os
from pathlib import Path

from imgui_bundle import imgui

from ui.panels import theme
from ui.panels.text import encodable
from ui.panels.theme import em

TITLE = "The image was not saved"
WIDTH = 34.0  # In font heights.


class SaveDialog:
    """Closed until `ask` is called."""

    def __init__(self) -> None:
        self._problem = self._path = ""
        self._opening = False

    def ask(self, problem: str, suggestion: Path) -> None:
        self._problem, self._path = encodable(problem), encodable(str(suggestion))
        self._opening = True

    def draw(self) -> Path | None:
        """Returns a path in the frame in which the user confirms it."""
        if self._opening:
            imgui.open_popup(TITLE)
        window = imgui.get_io().display_size
        imgui.set_next_window_pos(window / 2, pivot=(0.5, 0.5))
        imgui.set_next_window_size((min(em(WIDTH), window.x), 0))
        if not imgui.begin_popup_modal(TITLE, flags=imgui.WindowFlags_.no_decoration)[0]:
            return None
        imgui.push_text_wrap_pos()
        imgui.text_colored(theme.ERROR, f"{TITLE}: {self._problem}")
        imgui.text_unformatted("It is still here. Save it somewhere else:")
        imgui.pop_text_wrap_pos()
        if self._opening:
            imgui.set_keyboard_focus_here()
            self._opening = False
        imgui.set_next_item_width(-1)
        flags = imgui.InputTextFlags_.enter_returns_true | imgui.InputTextFlags_.auto_select_all
        entered, self._path = imgui.input_text("##path", self._path, flags)
        confirmed = imgui.button("Save") or entered
        imgui.same_line()
        if imgui.button("Cancel") or confirmed:
            imgui.close_current_popup()
        imgui.end_popup()
        # `Path.expanduser` would raise for a user who does not exist.
        return Path(os.path.expanduser(self._path)) if confirmed else None  # noqa: PTH111
