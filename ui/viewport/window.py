"""A GLFW window with an OpenGL context and Dear ImGui in it."""

import ctypes
import os
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# This comes first since it points `glfw` at its own copy of the library, which both must share.
from imgui_bundle import imgui

# isort: split
import glfw
from OpenGL import GL

from ui.panels import theme
from ui.panels.overlays import draw_message
from ui.panels.text import one_line
from ui.session.sizing import Size, starting_size
from ui.viewport import NoDisplayError
from ui.viewport.keyboard import Keyboard
from ui.viewport.layout import starting_margins
from ui.viewport.pointer import Pointer
from ui.viewport.stall import StallMessage

# Dear ImGui needs frames after an event too: to work off queued input, size a popup or open a tooltip.
SECONDS_ATTENDED = 0.7

LONGEST_REFRESH = 1 / 50  # Whatever a swap takes beyond that is work, as when OpenGL draws in software.


class Window:
    """Owns the window and its contexts until `close`. Raises `NoDisplayError`."""

    def __init__(self, scene_name: str, resolution: Size) -> None:
        self.title = _title(scene_name, modified=False)
        self._handle = _create_window(self.title, resolution)
        self._dropped: list[Path] = []
        glfw.set_drop_callback(self._handle, self._on_drop)
        self._last_input = time.monotonic()
        glfw.make_context_current(self._handle)
        glfw.swap_interval(1)
        self.busy_seconds = 0.0  # That the last frame took, without waiting for input or for the screen.
        imgui.create_context()
        imgui.get_io().set_ini_filename(None)  # `Layout` keeps it.
        imgui.get_io().config_flags |= imgui.ConfigFlags_.docking_enable
        # A minimised window measures 0×0 on Windows, and may start so. It then keeps its last size.
        self._size = self._display_size = _starting_size(resolution)
        # Where a window is measured in points, as on macOS, its framebuffer already holds the scale.
        self._scale = glfw.get_window_content_scale(self._handle)[0] / self._pixels_per_unit
        theme.apply(self._scale)
        if self._scale != 1:
            self.resize(_starting_size(resolution, self._scale))
        self._stall_message = StallMessage()
        self._stalled = False
        imgui.backends.glfw_init_for_opengl(ctypes.addressof(self._handle.contents), True)
        imgui.backends.opengl3_init("#version 150")
        self._keyboard = Keyboard(self._handle)
        self.pointer = Pointer(self._handle)

    @property
    def size(self) -> Size:
        """The size is in pixels, and never zero."""
        if all(size := _framebuffer_size(self._handle)):
            self._size = size
        return self._size

    def image_size(self, margins: Size) -> Size:
        """The pixels that are left beside `margins`, which are in the screen's units. It is never zero."""
        scale = self._pixels_per_unit
        width, height = (
            max(whole - round(margin * scale), 1) for whole, margin in zip(self.size, margins, strict=True)
        )
        return width, height

    @property
    def _minimised(self) -> bool:
        return not all(_framebuffer_size(self._handle))

    @property
    def _pixels_per_unit(self) -> float:
        return _framebuffer_size(self._handle)[0] / max(glfw.get_window_size(self._handle)[0], 1) or 1.0

    @property
    def attended(self) -> bool:
        """Whether there was input a moment ago."""
        return time.monotonic() - self._last_input < SECONDS_ATTENDED

    def take_close_request(self) -> bool:
        """Whether the user has tried to close the window since the last call."""
        requested = bool(glfw.window_should_close(self._handle))
        glfw.set_window_should_close(self._handle, False)
        return requested

    def take_dropped_files(self) -> list[Path]:
        dropped, self._dropped = self._dropped, []
        return dropped

    def set_scene_name(self, name: str, *, modified: bool = False) -> None:
        if (title := _title(name, modified)) != self.title:
            self.title = title
            glfw.set_window_title(self._handle, title)

    def fit(self, resolution: Size) -> None:
        """Take the size that leaves an image of this aspect beside the panels."""
        self.resize(_starting_size(resolution, self._scale, starting_margins()))

    def resize(self, size: Size) -> None:
        """In the screen's units, which are points on macOS and else pixels."""
        glfw.set_window_size(self._handle, *size)

    def point_at(self, x: float, y: float) -> None:
        """Move the pointer, for a script. The real one moves only if the window has the focus."""
        glfw.set_cursor_pos(self._handle, x, y)
        imgui.get_io().add_mouse_pos_event(x, y)

    @contextmanager
    def frame(
        self, *, wait: float = 0.0, hurried: bool = False, before_swap: Callable[[], object] | None = None
    ) -> Iterator[None]:
        """Take input, after sleeping up to `wait` seconds for some, and show what the body draws.

        A `hurried` frame is not kept for `show_stall`, since OpenGL in software is slow to copy it. Nor
        does it look for a new keyboard layout.
        """
        if wait:
            glfw.wait_events_timeout(wait)
        start = time.perf_counter()
        glfw.poll_events()
        imgui.backends.opengl3_new_frame()
        imgui.backends.glfw_new_frame()
        self._keep_display_size()
        if not hurried:
            self._keyboard.read_layout()
        imgui.new_frame()
        if len(imgui.get_current_context().input_events_trail) or imgui.is_any_mouse_down():
            self._last_input = time.monotonic()
        yield
        imgui.render()
        imgui.backends.opengl3_render_draw_data(imgui.get_draw_data())
        if not hurried and all(size := _framebuffer_size(self._handle)):
            self._stall_message.keep_frame(size)
        self._stalled = False
        if before_swap:
            before_swap()
        drawn = time.perf_counter()
        self.swap()
        self.busy_seconds = drawn - start + max(time.perf_counter() - drawn - LONGEST_REFRESH, 0.0)

    def swap(self) -> None:
        glfw.swap_buffers(self._handle)

    def show_message(self, text: str) -> None:
        """Fill the window with `text`, ahead of work that will stall it."""
        for _ in range(2):  # A new window may drop the frame that is drawn before it is exposed.
            with self.frame():
                draw_message(text)

    def show_stall(self, text: str) -> None:
        """Put `text` over the last frame, until the next is shown. That one may be under way."""
        if not (self._stalled or self._minimised):
            self._stalled = True
            self._stall_message.draw(text, glfw.get_window_content_scale(self._handle)[0])
            self.swap()
            GL.glFinish()
            GL.glClear(GL.GL_COLOR_BUFFER_BIT)

    def close(self) -> None:
        self._keyboard.close()
        imgui.backends.opengl3_shutdown()
        imgui.backends.glfw_shutdown()
        imgui.destroy_context()
        glfw.terminate()

    def _keep_display_size(self) -> None:
        """Panels, dialogs and gizmos are laid out as before while the window is minimised."""
        io = imgui.get_io()
        if io.display_size.x and io.display_size.y:
            self._display_size = round(io.display_size.x), round(io.display_size.y)
        io.display_size = imgui.ImVec2(*self._display_size)

    def _on_drop(self, _handle: Any, *arguments: Any) -> None:
        """`glfw` passes just a list of names, although its annotations say otherwise."""
        self._dropped.extend(map(Path, arguments[-1]))


def _title(scene_name: str, modified: bool) -> str:
    return f"{one_line(scene_name)}{' (unsaved)' if modified else ''} - Wavelight"


def _framebuffer_size(handle: Any) -> Size:
    width, height = glfw.get_framebuffer_size(handle)
    return width, height


def _starting_size(resolution: Size, scale: float = 1.0, margins: Size = (0, 0)) -> Size:
    monitor = glfw.get_primary_monitor()
    screen = glfw.get_monitor_workarea(monitor)[2:] if monitor else resolution
    return starting_size(resolution, screen, scale, margins)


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
