"""The tree of a document's nodes. A frame touches only the rows that are in sight."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from imgui_bundle import ImVec2, imgui

from core.scene import Light, SceneObject
from core.scene.document import Document, Id, Node, assembling
from ui.editing.draft import Draft
from ui.editing.selected import Selected
from ui.editing.selection import node_title
from ui.editing.widgets import selectable
from ui.panels.text import as_label, one_line
from ui.panels.theme import WARNING, em
from ui.panels.widgets import clipped, note, tooltip

INDENT = 0.8  # In font heights, as are the next.
BUTTON = 1.1
MAX_INDENTS = 10  # Deeper rows would leave no room for their names.
DRAGGED = "nodes"


class Row(NamedTuple):
    id: Id
    depth: int


class Outliner:
    """It unfolds and scrolls to whatever is selected elsewhere. `draw_menu` fills a row's context menu."""

    def __init__(self, draft: Draft, selected: Selected, draw_menu: Callable[[], None]) -> None:
        self._draft = draft
        self._selected = selected
        self._draw_menu = draw_menu
        self._query = ""
        self._rows: list[Row] = []
        self._listed: Document | None = None  # Where the rows were found.
        self._shown: tuple[Id, ...] = ()  # The selection as the last frame left it.
        self._anchor: Id | None = None  # Where a range with Shift starts.
        self._renaming: Id | None = None
        self._is_name_new = False
        top = draft.document.tree.children[None]
        self._open: set[Id] = set(top) if len(top) == 1 else set()

    def rename(self) -> None:
        """Turn the last selected row into a field for its name."""
        if self._selected.ids:
            self._renaming = self._selected.ids[-1]
            self._is_name_new = True
            self._shown = ()

    def draw(self) -> None:
        # Take the search, and list the rows again if they may have changed.
        document = self._draft.document
        imgui.set_next_item_width(-1)
        flags = imgui.InputTextFlags_.escape_clears_all
        typed, self._query = imgui.input_text_with_hint("##Search", "Search", self._query, flags)
        ids = self._selected.ids
        reveal = ids[-1] if ids and (typed or ids != self._shown) else None
        if reveal is not None:
            self._open.update(document.tree.above(reveal))
        if typed or reveal is not None or self._is_stale(document):
            self._rows = self._matches(document) if self._query.strip() else self._unfolded(document)
            self._listed = document

        if imgui.begin_child("rows"):
            self._draw_rows(document, reveal)
            if imgui.begin_popup("node"):
                self._draw_menu()
                imgui.end_popup()
        imgui.end_child()

    def _is_stale(self, document: Document) -> bool:
        old = self._listed
        if old is None or old.tree is not document.tree:
            return True
        # A drag edits in every frame, and renames nothing.
        return bool(self._query) and old is not document and not imgui.is_any_mouse_down()

    def _unfolded(self, document: Document) -> list[Row]:
        children = document.tree.children
        rows = []
        waiting = [Row(id, 0) for id in reversed(children[None])]
        while waiting:
            rows.append(row := waiting.pop())
            if row.id in self._open:
                waiting += [Row(id, row.depth + 1) for id in reversed(children.get(row.id, ()))]
        return rows

    def _matches(self, document: Document) -> list[Row]:
        nodes = list(document.nodes.values())
        for word in self._query.casefold().split():
            nodes = [node for node in nodes if word in f"{node_title(node)} {_detail(node)}".casefold()]
        return [Row(node.id, 0) for node in nodes]

    def _draw_rows(self, document: Document, reveal: Id | None) -> None:
        rows = self._rows
        chosen = set(self._selected.ids)
        wanted = next((n for n, row in enumerate(rows) if row.id == reveal), None) if reveal else None
        self._shown = self._selected.ids
        for number in clipped(len(rows), including=wanted):
            self._draw_row(document, rows[number], rows[number].id in chosen)
            if number == wanted and not _is_wholly_in_sight():
                imgui.set_scroll_here_y()
        if not rows:
            note("Nothing matches." if self._query else "The scene is empty. Drop a model here, or use Add.")

        # The space below the rows stands for the top of the tree.
        room = imgui.get_content_region_avail()
        if imgui.invisible_button("top", (max(room.x, 1), max(room.y, em(BUTTON)))):
            self._selected.choose(())
        self._take_dragged(None)

    def _draw_row(self, document: Document, row: Row, is_chosen: bool) -> None:
        node = document.nodes[row.id]
        left = imgui.get_cursor_pos_x()
        width = imgui.get_content_region_avail().x
        imgui.push_id(str(node.id))
        imgui.set_cursor_pos_x(left + em(INDENT) * min(row.depth, MAX_INDENTS))
        if document.tree.children.get(node.id) and not self._query.strip():
            self._draw_arrow(node.id)
        else:
            imgui.dummy((em(BUTTON), em(1)))
            if isinstance(node.content, Light):
                _draw_lamp()
        imgui.same_line(0, 0)
        name_width = max(left + width - em(BUTTON + 0.4) - imgui.get_cursor_pos_x(), 1)
        wants_menu = False
        if node.id == self._renaming:
            self._draw_name_field(node, name_width)
        else:
            wants_menu = self._draw_name(node, name_width, is_chosen, node.id in document.tree.hidden)
        imgui.same_line(left + width - em(BUTTON))
        self._draw_eye(node)
        imgui.pop_id()
        if wants_menu:
            imgui.open_popup("node")

    def _draw_arrow(self, id: Id) -> None:
        if imgui.invisible_button("fold", (em(BUTTON), em(1))):
            self._open ^= {id}
            self._listed = None
        corners = ((-1, -0.6), (1, -0.6), (0, 0.9)) if id in self._open else ((-0.6, -1), (0.9, 0), (-0.6, 1))
        a, b, c = (_middle() + ImVec2(*corner) * em(0.25) for corner in corners)
        imgui.get_window_draw_list().add_triangle_filled(a, b, c, _color(imgui.is_item_hovered()))

    def _draw_name(self, node: Node, width: float, is_chosen: bool, is_hidden: bool) -> bool:
        """Returns whether the user asks for its menu."""
        label = as_label(node_title(node))
        start = imgui.get_cursor_screen_pos()
        imgui.push_style_color(imgui.Col_.text, _color(not is_hidden))
        is_clicked = selectable(f"{label}##name", is_chosen, width=width)
        imgui.pop_style_color()
        if detail := _detail(node):
            canvas = imgui.get_window_draw_list()
            canvas.push_clip_rect(imgui.get_item_rect_min(), imgui.get_item_rect_max(), True)
            canvas.add_text(
                start + ImVec2(imgui.calc_text_size(label).x + em(0.6), 0), _color(False), one_line(detail)
            )
            canvas.pop_clip_rect()

        wants_menu = imgui.is_item_clicked(imgui.MouseButton_.right)
        is_dragged = imgui.begin_drag_drop_source()
        if is_clicked:
            self._click(node.id)
        elif (wants_menu or is_dragged) and not is_chosen:
            self._choose([node.id])
        if is_dragged:
            imgui.set_drag_drop_payload_py_id(DRAGGED, 0)
            count = len(self._selected.ids)
            imgui.text_unformatted(f"{count:,} nodes" if count > 1 else one_line(node_title(node)))
            imgui.end_drag_drop_source()
        self._take_dragged(node.id if node.id in self._draft.document.frames else node.parent)
        return wants_menu

    def _draw_name_field(self, node: Node, width: float) -> None:
        if self._is_name_new:
            imgui.set_keyboard_focus_here()
            self._is_name_new = False
        imgui.set_next_item_width(width)
        imgui.push_style_var(imgui.StyleVar_.frame_padding, (0, 0))
        _, name = imgui.input_text("##New name", one_line(node.name), imgui.InputTextFlags_.auto_select_all)
        imgui.pop_style_var()
        if imgui.is_item_deactivated():
            self._renaming = None
        if name != one_line(node.name):
            self._draft.edit_document(partial(assembling.renamed, names={node.id: name}))

    def _draw_eye(self, node: Node) -> None:
        if imgui.invisible_button("eye", (em(BUTTON), em(1))):
            self._draft.edit_document(
                partial(assembling.with_visibility, ids=[node.id], visible=not node.visible)
            )
        canvas, middle, color = imgui.get_window_draw_list(), _middle(), _color(imgui.is_item_hovered())
        if node.visible:
            canvas.add_ellipse(middle, ImVec2(em(0.42), em(0.25)), color)
            canvas.add_circle_filled(middle, em(0.13), color)
        else:
            canvas.add_line(middle - ImVec2(em(0.4), 0), middle + ImVec2(em(0.4), 0), color)
        tooltip("Hide it, from renders too." if node.visible else "Show it.")

    def _click(self, id: Id) -> None:
        io = imgui.get_io()
        order = [row.id for row in self._rows] if io.key_shift else []
        if self._anchor in order:
            first, last = order.index(self._anchor), order.index(id)
            self._choose(order[first : last + 1] if first <= last else order[last : first + 1][::-1])
            return
        self._anchor = id
        if io.key_ctrl:
            self._selected.toggle(id)
            self._shown = self._selected.ids
        else:
            self._choose([id])

    def _choose(self, ids: Sequence[Id]) -> None:
        self._selected.choose(ids)
        self._shown = self._selected.ids

    def _take_dragged(self, parent: Id | None) -> None:
        """Put the selection into `parent`, if it is dropped on the last item."""
        if imgui.begin_drag_drop_target():
            if imgui.accept_drag_drop_payload_py_id(DRAGGED):
                self._draft.edit_document(
                    partial(assembling.reparented, ids=self._selected.ids, parent=parent)
                )
                self._shown = ()
            imgui.end_drag_drop_target()


def _detail(node: Node) -> str:
    """An object's material, unless that is its name already."""
    material = node.content.material.name if isinstance(node.content, SceneObject) else ""
    return "" if material == node_title(node) else material


def _is_wholly_in_sight() -> bool:
    top = imgui.get_window_pos().y
    return (
        top <= imgui.get_item_rect_min().y and imgui.get_item_rect_max().y <= top + imgui.get_window_height()
    )


def _draw_lamp() -> None:
    imgui.get_window_draw_list().add_circle_filled(_middle(), em(0.2), imgui.get_color_u32(WARNING))


def _middle() -> ImVec2:
    return (imgui.get_item_rect_min() + imgui.get_item_rect_max()) * 0.5


def _color(is_bright: bool) -> int:
    return imgui.get_color_u32(imgui.Col_.text if is_bright else imgui.Col_.text_disabled)
