"""The editors of light links: the group that a light is in, and the groups that light an object."""

from imgui_bundle import imgui

from core.scene.links import ALL_GROUPS, GROUPS
from ui.editing.widgets import selectable
from ui.panels.theme import em
from ui.panels.widgets import choice, field

GROUP_NAMES = {group: str(group) for group in range(GROUPS)} | {0: "0: lights everything"}
COLUMNS = 8


def edit_group(group: int, explanation: str) -> int:
    return choice("Light group", group, GROUP_NAMES, explanation)


def edit_mask(mask: int) -> int:
    """A grid with a switch for each group."""
    field("Lit by", "The groups whose light reaches it. Group 0, which holds the environment, always does.")
    if imgui.button("All"):
        mask = ALL_GROUPS
    imgui.same_line()
    if imgui.button("Only 0"):
        mask = 1
    gap = em(0.2)
    width = max((imgui.get_content_region_avail().x + gap) / COLUMNS - gap, 1)
    imgui.push_style_var(imgui.StyleVar_.selectable_text_align, (0.5, 0.5))
    imgui.push_style_var(imgui.StyleVar_.item_spacing, (gap, gap))
    for group in range(GROUPS):
        if group % COLUMNS:
            imgui.same_line()
        flags = 0 if group else imgui.SelectableFlags_.disabled
        if selectable(f"{group}##mask", not group or bool(mask >> group & 1), flags, width):
            mask ^= 1 << group
    imgui.pop_style_var(2)
    return mask
