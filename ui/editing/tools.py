"""Choosing what the gizmo does, by keys or by buttons."""

from imgui_bundle import imgui

from ui.editing.gizmo import Gizmo
from ui.editing.handle import Handle, Tool
from ui.panels.controls import Chord
from ui.panels.keys import ctrl_name
from ui.panels.theme import DIM_ACCENT, em
from ui.panels.widgets import tooltip

TOOL_CHORDS: dict[Tool, Chord] = {
    "Move": Chord(imgui.Key.w),
    "Rotate": Chord(imgui.Key.e),
    "Scale": Chord(imgui.Key.r),
}
LOCAL = Chord(imgui.Key.x)


def take_tool_keys(gizmo: Gizmo) -> None:
    gizmo.local ^= LOCAL.pressed()
    for tool, chord in TOOL_CHORDS.items():
        if chord.pressed():
            gizmo.tool = tool


def draw_tools(gizmo: Gizmo, handle: Handle) -> None:
    for tool, chord in TOOL_CHORDS.items():
        color = (
            DIM_ACCENT if tool == gizmo.tool_for(handle) else imgui.get_style_color_vec4(imgui.Col_.button)
        )
        imgui.begin_disabled(tool not in handle.tools)
        imgui.push_style_color(imgui.Col_.button, color)
        if imgui.button(f"{tool}##tool"):
            gizmo.tool = tool
        imgui.pop_style_color()
        imgui.end_disabled()
        tooltip(f"{chord}. Hold {ctrl_name()} while dragging to snap.")
        imgui.same_line(0, em(0.2))
    imgui.same_line()
    gizmo.local = imgui.checkbox("Local", gizmo.local)[1]
    tooltip(f"{LOCAL}. The gizmo follows the selection's own axes rather than the world's.")
