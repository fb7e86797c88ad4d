"""Capturing the pointer, so that a drag does not stop at the screen's edge."""

from typing import Any

from imgui_bundle import ImVec2, imgui  # Before `glfw`, which it points at its own copy of the library.

# isort: split
import glfw


class Pointer:
    """A captured pointer is hidden, and its position is the sum of the mouse's motion, without bounds."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle
        self._home: tuple[float, float] | None = None
        if glfw.raw_mouse_motion_supported():  # It applies only during a capture.
            glfw.set_input_mode(handle, glfw.RAW_MOUSE_MOTION, True)

    def capture(self, home: ImVec2 | None) -> None:
        """Hold the pointer, to come back at `home` once that is None. Call it early in each frame."""
        if len(imgui.get_current_context().input_events_queue):
            return  # Slow frames are behind the hand, which may have let go or pressed again.
        if home is not None and self._home is None:
            self._home = home.x, home.y
            glfw.set_input_mode(self._handle, glfw.CURSOR, glfw.CURSOR_DISABLED)
        elif home is None and self._home is not None:
            self._release(*self._home)

    def _release(self, x: float, y: float) -> None:
        self._home = None
        glfw.set_input_mode(self._handle, glfw.CURSOR, glfw.CURSOR_NORMAL)
        # GLFW returns it to where the capture began, which is a frame or two into the drag.
        glfw.set_cursor_pos(self._handle, x, y)
        # Asking waits for both moves, so that the news of the first cannot come after that of the second.
        position = glfw.get_cursor_pos(self._handle)
        glfw.poll_events()
        imgui.get_io().add_mouse_pos_event(*position)
