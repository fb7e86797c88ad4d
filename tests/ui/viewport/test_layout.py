"""The docked layout, and what else is remembered. None of it needs a window."""

from pathlib import Path

import pytest
from imgui_bundle import imgui

from ui.panels.commands import Command, draw_menu_bar
from ui.viewport import config
from ui.viewport.layout import Layout, Pane
from ui.viewport.recent import MOST, add_recent_file, recent_files


class Desk:
    """Notes where each pane that is in sight lies."""

    def __init__(self):
        self.seen = {}
        self.menus = {}
        self.layout = Layout(
            [
                Pane("A", lambda: self._note("A"), "column"),
                Pane("B", lambda: self._note("B"), "column"),
                Pane("C", lambda: self._note("C"), "strip", starts_open=False),
            ]
        )

    def _note(self, title):
        self.seen[title] = (*imgui.get_window_pos(), *imgui.get_window_size())

    def look(self):
        for _ in range(4):
            self.seen = {}
            imgui.new_frame()
            self.layout.place()
            if self.menus:
                draw_menu_bar(self.menus)
            self.layout.draw()
            imgui.end_frame()
        return self.seen

    def drag(self, start, end):
        io = imgui.get_io()
        for place, down in ((start, True), (end, False)):
            io.add_mouse_pos_event(*place)
            self.look()
            io.add_mouse_button_event(0, down)
            self.look()


def test_the_layout_is_remembered_hidden_and_reset(gui):
    desk = Desk()
    usual = desk.look()
    assert list(usual) == ["A"]
    desk.layout.toggle("C")
    desk.drag((usual["A"][2] + 1, 300), (500, 300))
    arranged = desk.look()
    assert arranged["A"][2] == pytest.approx(500, abs=3)
    desk.layout.save()
    assert not list(Path().iterdir())

    desk.layout.reset()
    assert desk.look() == usual
    desk = Desk()
    assert desk.look() == arranged
    desk.layout.hidden = True
    assert desk.look() == {}
    desk.layout.hidden = False
    assert desk.look() == arranged


def test_the_panes_are_back_after_the_window_was_a_single_pixel(gui):
    desk = Desk()
    usual = desk.look()
    for size in ((1, 1), (1280, 1200)):
        gui.display_size = size
        desk.look()
    assert desk.seen == usual


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-60], lambda data: b"\xff\x00" + data, lambda data: b""]
)
def test_a_damaged_layout_gives_the_usual_one(gui, config_folder, damage):
    desk = Desk()
    usual = desk.look()
    desk.layout.toggle("C")
    desk.look()
    desk.layout.save()
    file = config_folder / "layout.ini"
    file.write_bytes(damage(file.read_bytes()))
    assert Desk().look() == usual


def test_a_config_folder_that_cannot_be_written_is_no_error(config_folder):
    config_folder.touch()
    add_recent_file(Path("a.json"))
    assert recent_files() == []


def test_a_relative_config_folder_is_ignored(monkeypatch, spare_folders):
    monkeypatch.setenv("XDG_CONFIG_HOME", "here")
    monkeypatch.delenv("APPDATA", raising=False)
    assert config.config_folder() == spare_folders[0] / ".config" / "wavelight"


@pytest.mark.parametrize("before", ["", "[1, null]", '{"a": 1}', "[["])
def test_recent_files_are_the_newest_ones_once_each(before):
    config.remember("recent.json", before)
    for number in [*range(MOST + 2), 5]:
        add_recent_file(Path(f"{number}.json"))
    assert [path.stem for path in recent_files()] == ["5", "11", "10", "9", "8", "7", "6", "4", "3", "2"]


def test_a_menu_that_closes_leaves_a_covered_tab_covered(gui):
    desk = Desk()
    left, top, *_ = desk.look()["A"]
    desk.layout.visit("B")
    desk.look()
    for place in ((left + 50, top + 200), (900, 500)):  # In the pane, and then in the image.
        desk.drag(place, place)
    desk.layout.leave("B")
    assert list(desk.look()) == ["A"]

    desk.menus = {"Menu": [Command("Item", lambda: None)]}
    for place in ((20, 8), (30, 35)):
        desk.drag(place, place)
    assert list(desk.look()) == ["A"]
