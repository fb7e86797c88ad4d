"""Mouse and keys, as far as the panel leaves them to the view."""

from dataclasses import dataclass

from imgui_bundle import imgui

from ui.panels.image_area import image_area
from ui.panels.keys import alt_name, ctrl_name, place_name
from ui.session.fly_camera import Controls

LONGEST_FLIGHT = 1.0  # Seconds in one frame, so that a stall does not fling the camera out of the scene.


@dataclass(frozen=True)
class Chord:
    """A key with exactly these modifiers."""

    key: imgui.Key
    ctrl: bool = False
    shift: bool = False
    alt: bool = False

    def __str__(self) -> str:
        modifiers = {ctrl_name(): self.ctrl, "Shift": self.shift, alt_name(): self.alt}
        key = imgui.get_key_name(self.key) if self.ctrl else place_name(self.key)
        return "+".join([*(name for name, wanted in modifiers.items() if wanted), key])

    def pressed(self) -> bool:
        modifiers = (imgui.Key.mod_ctrl, imgui.Key.mod_shift, imgui.Key.mod_alt)
        return pressed(self.key) and (self.ctrl, self.shift, self.alt) == tuple(map(_held, modifiers))


def read_controls(*, left_is_taken: bool = False) -> Controls:
    """This frame's input to the fly camera. A gizmo under the pointer takes the left button."""
    io = imgui.get_io()
    seconds = min(io.delta_time, LONGEST_FLIGHT)
    if io.want_capture_mouse:
        return Controls(seconds=seconds)
    keys = (_axis(imgui.Key.d, imgui.Key.a), _axis(imgui.Key.e, imgui.Key.q), _axis(imgui.Key.w, imgui.Key.s))
    return Controls(
        seconds=seconds,
        drag=(io.mouse_delta.x, io.mouse_delta.y),
        wheel=io.mouse_wheel,
        left=_was_held(imgui.MouseButton_.left) and not left_is_taken,
        middle=_was_held(imgui.MouseButton_.middle),
        right=_was_held(imgui.MouseButton_.right),
        alt=io.key_alt,
        shift=io.key_shift,
        keys=(0, 0, 0) if _ctrl() or io.want_text_input else keys,  # Ctrl+S is no step back, nor is typing.
        view_height=image_area().height,
    )


def has_key_events() -> bool:
    """Whether any key went down or up in this frame. If none did, no shortcut needs to be tried."""
    events = imgui.get_current_context().input_events_trail
    return any(event.type == imgui.internal.InputEventType.key for event in events)


def pressed(key: imgui.Key, *, ctrl: bool = False) -> bool:
    """Whether a shortcut went down in this frame. It never repeats, and a field or an open list takes it."""
    taken = imgui.get_io().want_text_input or imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
    return imgui.is_key_pressed(key, repeat=False) and (_ctrl() or not ctrl) and not taken


def close_menus_on_escape() -> None:
    """Close the innermost list or menu. Dialogs see to themselves. Call it after all that uses `pressed`."""
    popups = imgui.get_current_context().open_popup_stack
    if imgui.is_key_pressed(imgui.Key.escape, repeat=False) and len(popups):
        window = popups[len(popups) - 1].window
        if window and not window.flags & imgui.WindowFlags_.modal:
            imgui.internal.close_popup_to_level(len(popups) - 1, restore_focus_to_window_under_popup=True)


def _ctrl() -> bool:
    return _held(imgui.Key.mod_ctrl)


def _held(modifier: imgui.Key) -> bool:
    """Whether it was down at any time in this frame. A slow frame can take in a chord and its release."""
    return imgui.is_key_down(modifier) or imgui.is_key_released(modifier)


def _axis(positive: imgui.Key, negative: imgui.Key) -> float:
    return imgui.is_key_down(positive) - imgui.is_key_down(negative)


def _was_held(button: imgui.MouseButton_) -> bool:
    """Whether a button was down as the frame began.

    Dear ImGui orders its input so that a frame's motion comes before its clicks and releases. This state is
    therefore the one in which the motion happened, however slow the frames are.
    """
    return imgui.is_mouse_released(button) or (
        imgui.is_mouse_down(button) and not imgui.is_mouse_clicked(button)
    )
