"""Mouse and keys, as far as the panel leaves them to the view."""

from imgui_bundle import imgui

from ui.fly_camera import Controls

LONGEST_FLIGHT = 1.0  # Seconds in one frame, so that a stall does not fling the camera out of the scene.


def read_controls() -> Controls:
    """This frame's input to the fly camera."""
    io = imgui.get_io()
    if io.want_capture_mouse:
        return Controls()
    keys = (_axis(imgui.Key.d, imgui.Key.a), _axis(imgui.Key.e, imgui.Key.q), _axis(imgui.Key.w, imgui.Key.s))
    return Controls(
        seconds=min(io.delta_time, LONGEST_FLIGHT),
        drag=(io.mouse_delta.x, io.mouse_delta.y),
        wheel=io.mouse_wheel,
        left=_was_held(imgui.MouseButton_.left),
        middle=_was_held(imgui.MouseButton_.middle),
        right=_was_held(imgui.MouseButton_.right),
        alt=io.key_alt,
        keys=(0, 0, 0) if _ctrl() or io.want_text_input else keys,  # Ctrl+S is no step back, nor is typing.
        view_height=max(io.display_size.y, 1),
    )


def pressed(key: imgui.Key, *, ctrl: bool = False) -> bool:
    """Whether a shortcut went down in this frame. It never repeats, and a field or an open list takes it."""
    taken = imgui.get_io().want_text_input or imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
    return imgui.is_key_pressed(key, repeat=False) and (_ctrl() or not ctrl) and not taken


def _ctrl() -> bool:
    """Whether Ctrl was down at any time in this frame. A slow frame can take in a chord and its release."""
    return imgui.get_io().key_ctrl or imgui.is_key_released(imgui.Key.mod_ctrl)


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
