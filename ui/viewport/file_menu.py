"""The File menu."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

import scenes
from ui.panels.commands import Command, Entry
from ui.panels.controls import Chord
from ui.panels.text import as_label
from ui.panels.widgets import tooltip
from ui.viewport.final import FinalRender
from ui.viewport.opening import Opener
from ui.viewport.quitting import Exit
from ui.viewport.recent import recent_files
from ui.viewport.saving import Saver

Key = imgui.Key


def file_menu(opener: Opener, saver: Saver, final: FinalRender, way_out: Exit) -> list[Entry]:
    return [
        Command("New scene", partial(opener.open, scenes.EMPTY), Chord(Key.n, ctrl=True)),
        Command("Open…", opener.ask_for_scene, Chord(Key.o, ctrl=True), "Or drop a file on the window."),
        partial(_draw_recent, opener.open),
        partial(_draw_built_in, opener.open),
        Command("Light with an HDRI…", opener.ask_for_panorama),
        Command("Reload", opener.reload, Chord(Key.f5), "A file that changes on disk reloads by itself."),
        imgui.separator,
        Command("Save scene", opener.file.save, Chord(Key.s, ctrl=True, shift=True)),
        Command("Save scene as…", opener.file.save_as, Chord(Key.s, ctrl=True, alt=True)),
        imgui.separator,
        Command("Save image", saver.request, Chord(Key.s, ctrl=True), "As on screen. It overwrites nothing."),
        Command("Save image as…", saver.ask_where),
        saver.draw_format_menu,
        Command("Render final…", final.ask, Chord(Key.f12), "At any size and sample count."),
        imgui.separator,
        Command("Save image and quit", way_out.save_and_quit, Chord(Key.escape)),
        Command("Quit", way_out.quit, Chord(Key.q, ctrl=True)),
    ]


def _draw_recent(open_file: Callable[[Path], object]) -> None:
    recent = recent_files()
    if imgui.begin_menu("Open recent", bool(recent)):
        for index, path in enumerate(recent):
            if imgui.menu_item_simple(f"{as_label(path.name)}##{index}", as_label(path.parent.name)):
                open_file(path)
            tooltip(str(path))
        imgui.end_menu()


def _draw_built_in(open_name: Callable[[str], object]) -> None:
    if imgui.begin_menu("Open built-in"):
        for name, description in scenes.BUILT_IN.items():
            if imgui.menu_item_simple(name):
                open_name(name)
            tooltip(description)
        imgui.end_menu()
