"""Text that is drawn straight on the window: notices, captions, and a message in place of the image."""

import logging
from collections.abc import Sequence

from imgui_bundle import ImVec2, ImVec4, imgui

from ui.panels import theme
from ui.panels.image_area import image_area
from ui.panels.notices import Notice
from ui.panels.text import legible
from ui.panels.theme import em

NOTICE_COLORS = {logging.INFO: theme.TEXT, logging.WARNING: theme.WARNING, logging.ERROR: theme.ERROR}
BARE_WINDOW = (  # An invisible one that stays behind the panels.
    imgui.WindowFlags_.no_decoration
    | imgui.WindowFlags_.no_background
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.no_docking
    | imgui.WindowFlags_.no_saved_settings
    | imgui.WindowFlags_.no_focus_on_appearing
    | imgui.WindowFlags_.no_bring_to_front_on_focus
)


def draw_notices(notices: Sequence[Notice], corner: ImVec2) -> None:
    """Stack the notices above and to the left of `corner`, with the newest lowest."""
    canvas = imgui.get_foreground_draw_list()
    margin, padding = ImVec2(em(0.7), em(0.7)), ImVec2(em(0.7), em(0.45))
    corner = corner - margin
    wrap = max(min(em(26), corner.x - em(2)), em(4))
    for notice in reversed(notices):
        text = legible(notice.text)
        start = corner - imgui.calc_text_size(text, wrap_width=wrap) - padding * 2
        canvas.add_rect_filled(start, corner, imgui.get_color_u32(theme.SURFACE), em(0.4))
        _write(canvas, text, start + padding, NOTICE_COLORS[notice.level], wrap)
        corner = ImVec2(corner.x, start.y - em(0.3))


def draw_hint(text: str) -> None:
    """Draw it at the top of the image, below the row of the final render's caption."""
    draw_caption(text, image_area().point_at(0.5, 0) + ImVec2(0, em(2.5)), pivot=ImVec2(0.5, 0))


def draw_caption(text: str, point: ImVec2, *, pivot: ImVec2, canvas: imgui.ImDrawList | None = None) -> None:
    """Put `text` on a plate over the image. `pivot` is the place of the plate, from 0 to 1, at `point`."""
    canvas = canvas or imgui.get_background_draw_list()
    padding = ImVec2(em(0.6), em(0.3))
    wrap = max(image_area().width - em(3), em(4))
    size = imgui.calc_text_size(text, wrap_width=wrap) + padding * 2
    start = point - size * pivot
    canvas.add_rect_filled(start, start + size, imgui.get_color_u32(theme.SURFACE), em(0.4))
    _write(canvas, text, start + padding, theme.TEXT, wrap)


def draw_message(text: str) -> None:
    """Cover the window, and put `text` in the middle."""
    canvas = imgui.get_foreground_draw_list()
    size = imgui.get_io().display_size
    canvas.add_rect_filled((0, 0), size, imgui.get_color_u32(theme.BACKDROP))
    text, wrap = legible(text), 0.9 * size.x
    _write(canvas, text, (size - imgui.calc_text_size(text, wrap_width=wrap)) / 2, theme.TEXT, wrap)


def _write(canvas: imgui.ImDrawList, text: str, position: ImVec2, color: ImVec4, wrap: float) -> None:
    canvas.add_text(imgui.get_font(), em(1), position, imgui.get_color_u32(color), text, wrap_width=wrap)
