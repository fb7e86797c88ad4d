"""Modal dialogs. They report through callbacks, and one may open over another."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping

from imgui_bundle import imgui

from ui.panels import theme
from ui.panels.text import as_label, encodable
from ui.panels.theme import em
from ui.panels.widgets import paragraph, problem

Action = Callable[[], object]
Answers = Mapping[str, Action | None]


class Dialog(ABC):
    width = 28.0  # In font heights.
    anchor = (0.5, 0.5)  # Where it lies in the window, from the top left to (1, 1).
    dims = True  # Whether it darkens what is behind it.

    def __init__(self, title: str) -> None:
        self.title = title
        self.closed = False

    @abstractmethod
    def draw(self) -> None:
        """Draw the dialog's contents."""

    def close(self) -> None:
        self.closed = True


class Dialogs:
    """Shows the newest dialog that is still open."""

    def __init__(self) -> None:
        self._stack: list[Dialog] = []
        self._drawn: Dialog | None = None

    @property
    def current(self) -> Dialog | None:
        return next((dialog for dialog in reversed(self._stack) if not dialog.closed), None)

    def show(self, dialog: Dialog) -> None:
        self._stack = [*(other for other in self._stack if not other.closed), dialog]

    def draw(self) -> None:
        dialog, drawn = self.current, self._drawn
        if drawn and drawn is not dialog:
            # They share one window, which must be gone for a frame to appear afresh.
            if imgui.is_popup_open("", imgui.PopupFlags_.any_popup):
                imgui.internal.close_popup_to_level(0, restore_focus_to_window_under_popup=True)
            self._drawn = None
        elif dialog:
            self._drawn = dialog
            _draw_modal(dialog)


def _draw_modal(dialog: Dialog) -> None:
    name, room = f"{as_label(dialog.title)}###dialog", imgui.get_io().display_size
    if not imgui.is_popup_open(name):
        imgui.open_popup(name)
    x, y = (em(0.7) + share * (room[axis] - em(1.4)) for axis, share in enumerate(dialog.anchor))
    width = min(em(dialog.width), room.x)
    imgui.set_next_window_pos((x, y), pivot=dialog.anchor)
    imgui.set_next_window_size_constraints((width, 0), (width, room.y))
    flags = imgui.WindowFlags_
    imgui.push_style_color(imgui.Col_.modal_window_dim_bg, (0, 0, 0, 0.5 * dialog.dims))
    shown = imgui.begin_popup_modal(name, flags=flags.always_auto_resize | flags.no_saved_settings)[0]
    imgui.pop_style_color()
    if shown:
        dialog.draw()
        imgui.end_popup()


def buttons(*labels: str, enter: bool = True) -> str | None:
    """A row of buttons. Returns the one pressed: Esc presses the last, and with `enter`, Enter the first."""
    imgui.spacing()
    chosen = None
    for index, label in enumerate(labels):
        if index:
            imgui.same_line()
        is_default = enter and index == 0
        color = theme.DIM_ACCENT if is_default else imgui.get_style_color_vec4(imgui.Col_.button)
        imgui.push_style_color(imgui.Col_.button, color)
        if imgui.button(label, (max(em(5.5), imgui.calc_text_size(label).x + em(1.2)), 0)):
            chosen = label
        imgui.pop_style_color()
    # The key that opened a dialog is no answer to it, and an open list takes the keys.
    if imgui.is_window_appearing() or len(imgui.get_current_context().open_popup_stack) > 1:
        return chosen
    if imgui.is_key_pressed(imgui.Key.escape, repeat=False):
        return labels[-1]
    enter_keys = (imgui.Key.enter, imgui.Key.keypad_enter)
    if enter and any(imgui.is_key_pressed(key, repeat=False) for key in enter_keys):
        return labels[0]
    return chosen


def text_field(label: str, text: str, *, focus: bool) -> str:
    if focus:
        imgui.set_keyboard_focus_here()
    return imgui.input_text(label, text, imgui.InputTextFlags_.auto_select_all)[1]


class Question(Dialog):
    """Each answer has an action, or None. The last one must be harmless, and with `enter` the first too."""

    def __init__(self, title: str, text: str, answers: Answers, *, enter: bool = True) -> None:
        super().__init__(title)
        self.text = text
        self._answers = answers
        self._enter = enter

    def draw(self) -> None:
        paragraph(self.text)
        if answer := buttons(*self._answers, enter=self._enter):
            self.close()
            if action := self._answers[answer]:
                action()


class Prompt(Dialog):
    """Asks for a line of text. `accept` returns what is wrong with it, or nothing once it has taken it."""

    def __init__(
        self, title: str, text: str, accept: Callable[[str], str | None], *, verb: str, problem: str = ""
    ) -> None:
        super().__init__(title)
        self._text = encodable(text)
        self._accept = accept
        self._verb = verb
        self._problem = problem
        self._refocus = False

    def draw(self) -> None:
        problem(self._problem)
        imgui.set_next_item_width(-1)
        self._text = text_field("##text", self._text, focus=self._refocus or imgui.is_window_appearing())
        answer = buttons(self._verb, "Cancel")
        self._refocus = answer == self._verb
        if answer == self._verb:
            self._problem = self._accept(self._text) or ""
        if answer == "Cancel" or (answer and not self._problem):
            self.close()
