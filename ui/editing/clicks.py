"""Telling a click on the image from the drags that move the camera."""

from dataclasses import dataclass

from imgui_bundle import ImVec2, imgui

from ui.panels.theme import em

SLACK = 0.3  # How far the pointer may stray during a click, in font heights.


@dataclass(frozen=True)
class Click:
    place: ImVec2
    ctrl: bool
    shift: bool


class Clicks:
    """Follows the left button from its press to its release."""

    def __init__(self) -> None:
        self._begun: Click | None = None

    def take(self, *, blocked: bool) -> Click | None:
        """The click that ended in this frame. While `blocked`, something else has the mouse."""
        io = imgui.get_io()
        if imgui.is_mouse_clicked(0) and imgui.is_mouse_pos_valid() and not io.want_capture_mouse:
            self._begun = Click(imgui.get_mouse_pos(), io.key_ctrl, io.key_shift)
        if self._begun is None:
            return None
        offset = io.mouse_pos - self._begun.place
        strayed = offset.x**2 + offset.y**2 > em(SLACK) ** 2
        if blocked or strayed or io.key_alt or imgui.is_mouse_down(1) or imgui.is_mouse_down(2):
            self._begun = None
        if imgui.is_mouse_down(0):
            return None
        click, self._begun = self._begun, None
        return click
