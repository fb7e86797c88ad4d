"""The list of lights and objects. A frame touches only the rows that are in sight."""

from bisect import bisect_left
from collections.abc import Sequence

from imgui_bundle import imgui

from core.scene import Scene
from ui.editing.selection import Kind, Selection, light_title, object_title
from ui.editing.widgets import selectable
from ui.panels.text import as_label, one_line
from ui.panels.theme import em
from ui.panels.widgets import clipped

HEADINGS: dict[Kind, str] = {"light": "Lights", "object": "Objects"}


class Outliner:
    """Scrolls to whatever is selected elsewhere."""

    def __init__(self) -> None:
        self._query = ""
        self._rows: dict[Kind, Sequence[int]] = {}
        self._searched: Scene | None = None  # Where the rows were found.
        self._shown: Selection | None = None

    def draw(self, scene: Scene, selection: Selection | None) -> Selection | None:
        """Returns the selection as the user leaves it."""
        imgui.set_next_item_width(-1)
        flags = imgui.InputTextFlags_.escape_clears_all
        typed, self._query = imgui.input_text_with_hint("##Search", "Search", self._query, flags)
        if typed or self._is_stale(scene):
            self._search(scene)
        reveal = selection if typed or selection != self._shown else None
        if imgui.begin_child("rows"):
            for kind in HEADINGS:
                selection = self._draw_group(scene, kind, selection, reveal)
            if not any(self._rows.values()):
                imgui.text_disabled("Nothing matches." if self._query else "The scene is empty.")
            self._shown = selection
        imgui.end_child()
        return selection

    def _is_stale(self, scene: Scene) -> bool:
        old = self._searched
        if old is None or (len(old.objects), len(old.lights)) != (len(scene.objects), len(scene.lights)):
            return True
        edited = old.objects is not scene.objects or old.lights is not scene.lights
        return edited and not imgui.is_any_mouse_down()  # A drag edits in every frame, and renames nothing.

    def _search(self, scene: Scene) -> None:
        self._searched = scene
        self._rows = {"light": range(len(scene.lights)), "object": range(len(scene.objects))}
        for word in self._query.casefold().split():
            for kind, rows in self._rows.items():
                self._rows[kind] = [i for i in rows if word in " ".join(_texts(scene, kind, i)).casefold()]

    def _draw_group(
        self, scene: Scene, kind: Kind, selection: Selection | None, reveal: Selection | None
    ) -> Selection | None:
        rows, wanted = self._rows[kind], None
        if not rows:
            return selection
        if reveal and reveal.kind == kind:
            imgui.set_next_item_open(True)
            wanted = min(bisect_left(rows, reveal.index), len(rows) - 1)
        heading = f"{HEADINGS[kind]} ({len(rows):,})###{kind}"
        if not imgui.collapsing_header(heading, imgui.TreeNodeFlags_.default_open):
            return selection
        for row in clipped(len(rows), including=wanted):
            this = Selection(kind, rows[row])
            title, detail = _texts(scene, kind, this.index)
            if _draw_row(f"{as_label(title)}##{kind}{this.index}", detail, this == selection):
                selection = this
            if this == reveal and not imgui.is_item_visible():
                imgui.set_scroll_here_y()
        return selection


def _texts(scene: Scene, kind: Kind, index: int) -> tuple[str, str]:
    """A row's name, and its material's, which tells the parts of a node apart."""
    if kind == "light":
        return light_title(scene.lights[index], index), ""
    placed = scene.objects[index]
    return object_title(placed, index), "" if placed.material.name == placed.name else placed.material.name


def _draw_row(label: str, detail: str, selected: bool) -> bool:
    start = imgui.get_cursor_screen_pos()
    clicked = selectable(label, selected)
    if detail:
        start.x += imgui.calc_text_size(label, hide_text_after_double_hash=True).x + em(0.6)
        color = imgui.get_color_u32(imgui.Col_.text_disabled)
        imgui.get_window_draw_list().add_text(start, color, one_line(detail))
    return clicked
