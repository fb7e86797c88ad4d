"""Works a viewport in a real window, one frame at a time."""

from functools import partial

from imgui_bundle import imgui

from core.device.compile_time import work_clock
from tests.ui.widgets import watch_widgets
from ui.panels.notices import Notices
from ui.panels.text import as_label
from ui.viewport.copies import recovery_folder

PATIENCE = 120  # Seconds, for a busy machine. Compiling does not count, since it depends on what ran before.
FRAME_SECONDS = 0.1  # As playback, notices and double clicks see it, however long a frame takes.
SIZE, SPP = (64, 48), 2
WIDGETS = (
    "button",
    "checkbox",
    "begin_menu",
    "menu_item_simple",
    "selectable",
    "slider_float",
    "input_int",
    "input_int2",
    "input_text",
    "begin_combo",
)


def evenly(new_frame):
    new_frame()
    imgui.get_io().delta_time = FRAME_SECONDS


class Driver:
    """The image has `size`, whatever room it has in the window, so it is small and the panels are not."""

    def __init__(self, window, job, monkeypatch):
        from ui.viewport.viewport import Viewport

        self.window, self.size, self.notices = window, SIZE, Notices()
        monkeypatch.setattr(type(window), "image_size", lambda *_: self.size)
        monkeypatch.setattr(imgui.backends, "glfw_new_frame", partial(evenly, imgui.backends.glfw_new_frame))
        self.closed = False
        self.places = watch_widgets(monkeypatch, WIDGETS)
        self.viewport = Viewport(job, window, self.notices, recovery_folder())
        self.session, self.opener = self.viewport.session, self.viewport.opener

    @property
    def dialog(self):
        """The title of the one that is open."""
        return getattr(self.viewport.dialogs.current, "title", None)

    def close(self):
        if not self.closed:
            self.closed = True
            self.viewport.close()

    def wait(self, frames=3):
        for _ in range(frames):
            self.places.clear()
            self.viewport.frame()

    def until(self, condition):
        deadline = work_clock() + PATIENCE
        while not condition():
            assert work_clock() < deadline, "it never happened"
            self.wait(1)

    def finish(self):
        self.wait(1)
        self.until(lambda: self.session.finished)

    def shows(self, words):
        return any(words in notice.text for notice in self.notices.current)

    def press(self, *keys):
        for down in (True, False):
            for key in keys:
                imgui.get_io().add_key_event(key, down)
            self.wait(1)

    def point(self, place):
        imgui.get_io().add_mouse_pos_event(*place)
        self.wait(1)

    def hold(self, down):
        imgui.get_io().add_mouse_button_event(0, down)
        self.wait(1)

    def click(self, *targets):
        """Each is a widget's label, or a place."""
        for target in targets:
            if isinstance(target, str):
                target = as_label(target)
                self.until(lambda target=target: target in self.places)
            self.wait(2)  # A new window is measured before it is shown.
            self.point(self.places.get(target, target))
            self.hold(True)
            self.hold(False)

    def type(self, label, text):
        """Replace the text of a field, or the number of a slider, and stay in it."""
        imgui.get_io().add_key_event(imgui.Key.mod_ctrl, True)
        self.click(label)
        imgui.get_io().add_key_event(imgui.Key.mod_ctrl, False)
        self.wait(1)
        imgui.get_io().add_input_characters_utf8(text)
        self.wait(1)

    def answer_dialog(self, text):
        self.until(lambda: imgui.get_io().want_text_input)
        imgui.get_io().add_input_characters_utf8(str(text))
        self.wait(1)
        self.press(imgui.Key.enter)

    def drop(self, *paths):
        self.window._on_drop(None, [str(path) for path in paths])
        self.wait(1)
        self.until(lambda: self.dialog or not (self.opener.loading or self.viewport.imports.loading))

    def close_window(self):
        import glfw

        glfw.set_window_should_close(self.window._handle, True)
