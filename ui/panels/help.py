"""The list of controls."""

from collections.abc import Iterable, Mapping

from imgui_bundle import imgui

from core.settings import SETTINGS
from ui.panels.commands import Entry, describe_shortcuts
from ui.panels.keys import with_key_names
from ui.panels.settings import SWITCH_KEYS
from ui.panels.theme import em

CAMERA_CONTROLS = {
    "Right drag": "Look around",
    "Right + {w} {a} {s} {d}": "Fly",
    "Right + {q} {e}": "Fly down and up",
    "Shift in flight": "Fly faster",
    "Right + wheel": "Set the speed",
    "Left drag": "Walk and turn",
    "Middle drag": "Pan",
    "Wheel": "Dolly",
    "{alt} + left drag": "Orbit the selection, or what is there",
    "{alt} + right drag": "Dolly to the point looked at",
    "{f}, with no selection": "Return to the scene's camera",
    "{ctrl} + digit": "Set a bookmark",
    "Shift + digit": "Go to it",
}
EDITING_CONTROLS = {
    "Click": "Select a whole, and with another click its part",
    "Shift + click": "Add to the selection",
    "Esc": "Cancel a drag of the gizmo, or deselect",
    "{ctrl} + click": "Focus the lens there",
    "{w}, {e}, {r}": "Move, rotate or scale with the gizmo",
    "{x}": "The world's axes, or the selection's own",
    "{ctrl} + drag a handle": "Snap to steps",
    "{alt} + drag a handle": "Drag a copy",
}
PANEL_CONTROLS = {
    "{ctrl} + click a slider": "Type a number",
    "Rest on a label": "Explain it",
    "Drag a tab": "Move, dock or float a panel",
}
COLUMN_WIDTH, GESTURE_WIDTH = 24.0, 9.0  # In font heights.


def draw_help(commands: Iterable[Entry], edits: Iterable[Entry]) -> bool:
    """A window with all gestures, the menus' shortcuts among them. Returns whether it stays open."""
    groups = {
        "Camera": _named(CAMERA_CONTROLS),
        "Editing": _named(EDITING_CONTROLS) | describe_shortcuts(edits),
        "Commands": describe_shortcuts(commands),
        "Switches": {imgui.get_key_name(key): SETTINGS[name].label for name, key in SWITCH_KEYS.items()},
        "Panels": _named(PANEL_CONTROLS),
    }
    room = imgui.get_main_viewport().work_size
    columns = 2 if room.x > em(2 * COLUMN_WIDTH + 2) else 1
    width = min(em(columns * COLUMN_WIDTH), room.x)
    imgui.set_next_window_pos(imgui.get_main_viewport().get_work_center(), pivot=(0.5, 0.5))
    imgui.set_next_window_size_constraints((width, 0), (width, max(room.y, 1)))
    imgui.set_next_window_bg_alpha(1)
    flags = imgui.WindowFlags_
    in_sight, stays_open = imgui.begin(
        "Controls", True, flags.always_auto_resize | flags.no_docking | flags.no_collapse | flags.no_move
    )
    if in_sight and imgui.begin_table("columns", columns, imgui.TableFlags_.sizing_stretch_same):
        titles = list(groups)
        for column in (titles[:2], titles[2:]) if columns == 2 else (titles,):
            imgui.table_next_column()
            for title in column:
                _draw_group(title, groups[title])
        imgui.end_table()
    imgui.end()
    return bool(stays_open)


def _named(effects: Mapping[str, str]) -> dict[str, str]:
    return {with_key_names(gesture): effect for gesture, effect in effects.items()}


def _draw_group(title: str, effects: Mapping[str, str]) -> None:
    imgui.separator_text(title)
    left = imgui.get_cursor_pos_x()
    for gesture, effect in effects.items():
        imgui.text_disabled(gesture)
        imgui.same_line()
        imgui.set_cursor_pos_x(max(imgui.get_cursor_pos_x(), left + em(GESTURE_WIDTH)))
        imgui.text_wrapped(effect)
