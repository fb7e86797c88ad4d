"""A GLFW window with an OpenGL context and Dear ImGui in it."""

import ctypes
import os
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# This comes first since it points `glfw` at its own copy of the library, which both must share.
from imgui_bundle import imgui

# isort: split
import glfw

from ui.panels import theme
from ui.panels.overlays import draw_message
from ui.panels.text import encodable
from ui.viewport import NoDisplayError
from ui.viewport.sizing import Size, starting_size

# Dear ImGui needs frames after an event too: to work off queued input, size a popup or open a tooltip.
SECONDS_ATTENDED = 0.7


class Window:
    """Owns the window and its contexts until `close`. Raises `NoDisplayError`."""

    def __init__(self, scene_name: str, resolution: Size) -> None:
        self._handle = _create_window(_title(scene_name), resolution)
        self._last_input = time.monotonic()
        glfw.make_context_current(self._handle)
        glfw.swap_interval(1)
        imgui.create_context()
        imgui.get_io().set_ini_filename(None)  # `Layout` keeps it.
        imgui.get_io().config_flags |= imgui.ConfigFlags_.docking_enable
        # Where a window is measured in points, as on macOS, its framebuffer already holds the scale.
        pixels_per_unit = self.size[0] / glfw.get_window_size(self._handle)[0]
        theme.apply(scale=glfw.get_window_content_scale(self._handle)[0] / pixels_per_unit)
        imgui.backends.glfw_init_for_opengl(ctypes.addressof(self._handle.contents), True)
        imgui.backends.opengl3_init("#version 150")

    @property
    def size(self) -> Size:
        """In pixels; zero while minimised on some systems."""
        width, height = glfw.get_framebuffer_size(self._handle)
        return width, height

    @property
    def close_requested(self) -> bool:
        return bool(glfw.window_should_close(self._handle))

    @property
    def attended(self) -> bool:
        """Whether there was input a moment ago."""
        return time.monotonic() - self._last_input < SECONDS_ATTENDED

    def set_scene_name(self, name: str) -> None:
        glfw.set_window_title(self._handle, _title(name))

    def fit(self, resolution: Size) -> None:
        """Take the size in which a window for this resolution would have started."""
        glfw.set_window_size(self._handle, *_starting_size(resolution))

    @contextmanager
    def frame(self, *, wait: float = 0.0) -> Iterator[None]:
        """Take input, after sleeping up to `wait` seconds for some, and show what the body draws."""
        if wait:
            glfw.wait_events_timeout(wait)
        glfw.poll_events()
        imgui.backends.opengl3_new_frame()
        imgui.backends.glfw_new_frame()
        imgui.new_frame()
        if len(imgui.get_current_context().input_events_trail) or imgui.is_any_mouse_down():
            self._last_input = time.monotonic()
        yield
        imgui.render()
        imgui.backends.opengl3_render_draw_data(imgui.get_draw_data())
        self.swap()

    def swap(self) -> None:
        glfw.swap_buffers(self._handle)

    def show_message(self, text: str) -> None:
        """Fill the window with `text`, ahead of work that will stall it."""
        for _ in range(2):  # A new window may drop the frame that is drawn before it is exposed.
            with self.frame():
                draw_message(text)

    def close(self) -> None:
        imgui.backends.opengl3_shutdown()
        imgui.backends.glfw_shutdown()
        imgui.destroy_context()
        glfw.terminate()


def _title(scene_name: str) -> str:
    return f"{encodable(scene_name)} - Wavelight"


def _starting_size(resolution: Size) -> Size:
    monitor = glfw.get_primary_monitor()
    return starting_size(resolution, glfw.get_monitor_workarea(monitor)[2:] if monitor else resolution)


def _create_window(title: str, resolution: Size) -> Any:
    # GLFW reports trifles too, such as a cursor shape that the system lacks. Only a failure needs its cause.
    errors = deque(["no window could be made"], maxlen=1)
    glfw.set_error_callback(lambda _code, description: errors.append(os.fsdecode(description)))
    if glfw.init():
        glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, 3)
        glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, 2)
        glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
        glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, True)
        if handle := glfw.create_window(*_starting_size(resolution), title, None, None):
            return handle
        glfw.terminate()
    raise NoDisplayError(errors[-1])
