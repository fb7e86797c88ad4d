"""The docked windows. The image takes the space that they leave."""

import re
import zlib
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from imgui_bundle import imgui

from ui.panels.image_area import DOCK_SPACE, free_area
from ui.panels.theme import FONT_SIZE, em
from ui.session.sizing import Size
from ui.viewport.config import recall, remember

COLUMN_WIDTH = 19.0  # In font heights.
TOP_SHARE, STRIP_SHARE = 0.32, 0.38  # Of the window's height.
SECTION = "[Wavelight][Panes]"  # Dear ImGui skips a section that it does not know.
SETTLING_FRAMES = 3  # Dear ImGui takes more than one to make room for a pane or for the menu bar.

Place = Literal["top", "column", "strip"]  # Of the column on the left, its rest, and below the image.


@dataclass(frozen=True)
class Pane:
    """A window. Those with the same place share it as tabs, with the first in front."""

    title: str
    draw: Callable[[], None]  # Its contents. This is called only while they are in sight.
    place: Place
    starts_open: bool = True


class Layout:
    """Arranges `panes` as the user last left them. Make it between frames.

    In each frame, call either `place` and later `draw`, or `keep_alive`.
    """

    def __init__(self, panes: Sequence[Pane]) -> None:
        self.panes = panes
        self.hidden = False
        self.open_titles: set[str] = set()
        self.margins = starting_margins()  # The width and height that the panes take, once they keep still.
        self._recent_margins: deque[Size] = deque(maxlen=SETTLING_FRAMES)
        self._shown_margins = self.margins  # The same, but of the last time that they were not hidden.
        self._raising: list[str] = []
        self._in_sight: list[Pane] = []
        self._covered: list[str] = []  # The tabs that `visit` has put behind another.
        self._arranged = self._load()
        if not self._arranged:
            self.reset()

    def reset(self) -> None:
        self.open_titles = {pane.title for pane in self.panes if pane.starts_open}
        self.hidden = self._arranged = False

    def toggle(self, title: str) -> None:
        self.open_titles ^= {title}
        self.bring_forward(title)
        imgui.internal.mark_ini_settings_dirty()

    def bring_forward(self, title: str) -> None:
        """Select the tab of an open pane."""
        self._raising = [title]

    def visit(self, title: str) -> None:
        """Bring a pane forward until `leave`."""
        visited = next(pane for pane in self.panes if pane.title == title)
        if visited not in self._in_sight:
            self._covered = [pane.title for pane in self._in_sight if pane.place == visited.place]
        self.bring_forward(title)

    def leave(self, title: str) -> None:
        """Bring back the tab that `visit` covered, unless the user has chosen another since."""
        if any(pane.title == title for pane in self._in_sight):
            self._raising = self._covered
        self._covered = []

    def draw_menu(self) -> None:
        for pane in self.panes:
            if imgui.menu_item_simple(pane.title, selected=pane.title in self.open_titles):
                self.toggle(pane.title)

    def place(self) -> None:
        """Divide the window between the panes and the image."""
        if self.hidden:
            self.keep_alive()
            self.margins = 0, 0
            self._recent_margins.clear()
            return
        if not self._arranged:
            self._arrange()
        flags = imgui.DockNodeFlags_.passthru_central_node | imgui.DockNodeFlags_.no_docking_over_central_node
        buttons = imgui.internal.DockNodeFlagsPrivate_
        flags |= buttons.no_window_menu_button.value | buttons.no_close_button.value
        imgui.dock_space_over_viewport(DOCK_SPACE, flags=flags)
        self._measure_margins()

    def draw(self) -> None:
        if self.hidden or not self._arranged:
            return
        raising, self._raising = self._raising, []
        were_in_sight, self._in_sight = self._in_sight, []
        for pane in self.panes:
            if pane.title in self.open_titles:
                self._draw_pane(pane, raised=pane.title in raising)

        # A menu that closes gives the focus to the foremost window. A covered tab would then come forward.
        for pane in self._in_sight if self._in_sight != were_in_sight else ():
            imgui.internal.bring_window_to_focus_front(imgui.internal.find_window_by_name(pane.title))
        if imgui.get_io().want_save_ini_settings:
            self.save()

    def keep_alive(self) -> None:
        """Keep the panes docked through a frame that does not show them."""
        if self._arranged:
            imgui.dock_space(DOCK_SPACE, flags=imgui.DockNodeFlags_.keep_alive_only)

    def save(self) -> None:
        imgui.get_io().want_save_ini_settings = False
        if self._arranged:
            titles, (width, height) = ",".join(sorted(self.open_titles)), self._shown_margins
            body = f"Open={titles}\nMargins={width},{height}\n\n{imgui.save_ini_settings_to_memory()}"
            remember(_file_name(), self._heading(body) + body)

    def _measure_margins(self) -> None:
        """A new size costs the image its samples and its buffers, so it waits until a splitter is let go."""
        taken = imgui.get_io().display_size - free_area().size
        self._recent_margins.append((round(taken.x), round(taken.y)))
        latest = self._recent_margins[-1]
        if self._recent_margins.count(latest) == SETTLING_FRAMES and not imgui.is_mouse_down(0):
            self._shown_margins = latest
        self.margins = self._shown_margins

    def _load(self) -> bool:
        text = recall(_file_name())
        body = text.split("\n", 2)[-1]
        if text != self._heading(body) + body:
            return False
        self.open_titles = set(body.partition("\n")[0].removeprefix("Open=").split(","))
        imgui.load_ini_settings_from_memory(text)
        return True

    def _heading(self, body: str) -> str:
        """Dear ImGui trusts its file, so a damaged one must not reach it, nor one of other panes."""
        titles = ",".join(pane.title for pane in self.panes)
        return f"{SECTION}\nChecksum={zlib.crc32((titles + body).encode()):08x}\n"

    def _arrange(self) -> None:
        builder, size = imgui.internal, imgui.get_main_viewport().size
        width = max(size.x, em(2 * COLUMN_WIDTH))
        builder.dock_builder_remove_node(DOCK_SPACE)
        builder.dock_builder_add_node(DOCK_SPACE, builder.DockNodeFlagsPrivate_.dock_space.value)
        builder.dock_builder_set_node_size(DOCK_SPACE, (width, max(size.y, em(COLUMN_WIDTH))))
        usable = width - imgui.get_style().docking_separator_size
        share = (em(COLUMN_WIDTH) + 0.5) / usable  # Dear ImGui rounds the column's width down.
        _, left, image = builder.dock_builder_split_node_py(DOCK_SPACE, imgui.Dir.left, share)
        _, top, column = builder.dock_builder_split_node_py(left, imgui.Dir.up, TOP_SHARE)
        _, strip, _ = builder.dock_builder_split_node_py(image, imgui.Dir.down, STRIP_SHARE)
        nodes = {"top": top, "column": column, "strip": strip}
        for pane in self.panes:
            builder.dock_builder_dock_window(pane.title, nodes[pane.place])
        builder.dock_builder_finish(DOCK_SPACE)
        self._raising = list({pane.place: pane.title for pane in reversed(self.panes)}.values())
        self._arranged = True

    def _draw_pane(self, pane: Pane, *, raised: bool) -> None:
        imgui.set_next_window_size((em(COLUMN_WIDTH), em(COLUMN_WIDTH)), imgui.Cond_.first_use_ever)
        in_sight, stays_open = imgui.begin(pane.title, True, imgui.WindowFlags_.no_focus_on_appearing)
        if raised:
            _select_tab()
        if in_sight:
            self._in_sight.append(pane)
            pane.draw()
        imgui.end()
        if not stays_open:
            self.toggle(pane.title)


def starting_margins() -> Size:
    """The width and height that the menu bar and the panes will take. It needs no frame."""
    if saved := re.search(r"^Margins=(\d{1,4}),(\d{1,4})$", recall(_file_name()), re.MULTILINE):
        return int(saved[1]), int(saved[2])
    style = imgui.get_style()
    font = round(FONT_SIZE * style.font_scale_dpi)
    return int(COLUMN_WIDTH * font + style.docking_separator_size), int(font + 2 * style.frame_padding.y)


def _file_name() -> str:
    scale = imgui.get_style().font_scale_dpi  # A layout is in pixels, so each scale has its own.
    return "layout.ini" if scale == 1 else f"layout@{scale:.3g}x.ini"


def _select_tab() -> None:
    """Select the current window's tab. Focusing it would too, but would end a drag and close a menu."""
    window = imgui.internal.get_current_window()
    if window.dock_node and window.dock_node.tab_bar:
        window.dock_node.tab_bar.next_selected_tab_id = window.tab_id
