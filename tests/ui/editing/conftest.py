from dataclasses import replace

import numpy as np
import pytest
from imgui_bundle import imgui

from tests.ui.widgets import watch_widgets
from ui.editing.editor import Editor
from ui.editing.projection import View
from ui.panels.controls import read_controls
from ui.panels.dialogs import Dialogs
from ui.panels.notices import Notices
from ui.viewport.grids import GridPicker
from ui.viewport.imports import Imports

WIDGETS = (
    *("button", "checkbox", "collapsing_header", "selectable", "menu_item_simple", "begin_combo"),
    *("slider_float", "drag_float", "color_edit3", "input_text", "input_text_with_hint"),
)
SIZE = (2000, 1500)  # As the session's image is shaped.


class Artist:
    """Uses the editor with a simulated mouse and keyboard, and finds widgets by their labels."""

    def __init__(self, io, session, monkeypatch):
        self.io, self.session, self.notices = io, session, Notices()
        self.dialogs = Dialogs()
        self.grids = GridPicker(session, self.notices, self.dialogs)
        self.imports = Imports(session, self.notices, self.dialogs)
        self.editor = Editor(session, self.notices, self.imports, self.grids.ask)
        self.places, self.overlays = watch_widgets(monkeypatch, WIDGETS), True
        io.display_size = SIZE
        self.wait()

    @property
    def scene(self):
        return self.session.scene

    def open(self, **parts):
        assert self.session.set_scene(replace(self.scene, **parts))
        self.editor.reset()
        self.wait()

    def wait(self, frames=5):
        editor = self.editor
        for _ in range(frames):
            self.places.clear()
            imgui.new_frame()
            self.grids.inbox.frame()
            self.imports.frame()
            if not editor.captures_mouse:
                self.session.fly(read_controls())
            for title, draw, place, height in (
                ("Edit", editor.draw_menu, (0, 0), 600),
                ("Outliner", editor.draw_outliner, (0, 600), 380),
                ("Render", editor.draw_scene_medium, (0, 1100), 400),
                ("Properties", editor.draw_properties, (SIZE[0] - 300, 0), SIZE[1]),
            ):
                imgui.set_next_window_pos(place)
                imgui.set_next_window_size((300, height))
                imgui.begin(title)
                draw()
                imgui.end()
            editor.frame(overlays=self.overlays)
            self.dialogs.draw()
            imgui.end_frame()

    def sees(self, point):
        """Where a point of the scene is in the window."""
        return View(self.scene.camera, *SIZE).project(np.array([point], float))[0][0]

    def point_at(self, target):
        self.io.add_mouse_pos_event(*(self.places[target] if isinstance(target, str) else target))
        self.wait(2)

    def button(self, down, button=0):
        self.io.add_mouse_button_event(button, down)
        self.wait(2)

    def hold(self, key, down=True):
        self.io.add_key_event(key, down)
        self.wait(1)

    def click(self, *targets):
        """Each is a label, or a place in the window."""
        for target in targets:
            self.point_at(target)
            self.button(True)
            self.button(False)

    def ctrl_click(self, target):
        self.hold(imgui.Key.mod_ctrl)
        self.click(target)
        self.hold(imgui.Key.mod_ctrl, False)

    def drag(self, start, end, button=0):
        start = self.places[start] if isinstance(start, str) else start
        self.point_at(start)
        self.button(True, button)
        for place in np.linspace(start, end, 4)[1:]:
            self.point_at(place)
        self.button(False, button)

    def press(self, *names):
        for down in (True, False):
            for name in names:
                self.io.add_key_event(imgui.Key[name], down)
        self.wait()

    def type(self, label, text):
        self.ctrl_click(label)
        self.press("mod_ctrl", "a")
        for character in text:
            self.io.add_input_characters_utf8(character)
            self.wait(1)
        self.press("enter")


@pytest.fixture
def artist(gui, session, monkeypatch):
    return Artist(gui, session, monkeypatch)
