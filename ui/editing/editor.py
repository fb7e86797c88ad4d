"""The editor, as the viewport sees it: a menu, two panels, and what happens over the image."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from imgui_bundle import imgui

from core import Scene
from core.scene import Camera, SceneObject
from core.scene.arrays import Floats
from core.scene.document import Id
from core.scene.shapes import bounds_of
from ui.editing.assembly import Assembly
from ui.editing.clicks import Click, Clicks
from ui.editing.draft import Draft
from ui.editing.files import Files
from ui.editing.gizmo import Gizmo
from ui.editing.handle import Handle, handle_of
from ui.editing.history import History
from ui.editing.markers import Markers
from ui.editing.outliner import Outliner
from ui.editing.pointing import focus_at, selection_at
from ui.editing.projection import View
from ui.editing.properties import Properties
from ui.editing.scene_medium import SceneMediumEditor
from ui.editing.selected import PICK, Selected
from ui.editing.selection import Selection, indices_below, node_for_click, objects_below
from ui.editing.tools import draw_tools, take_tool_keys
from ui.panels.commands import Command, Entry, draw_entries, take_shortcuts
from ui.panels.controls import Chord, has_key_events
from ui.panels.image_area import image_area
from ui.panels.notices import Notices
from ui.panels.overlays import BARE_WINDOW
from ui.panels.widgets import note
from ui.session.session import Session

SUN_DISTANCE = 0.1  # From its pivot to a directional light's marker, as a share of the scene's size.
LIGHT_RADIUS = 0.12  # Of what is framed around a light, likewise. It takes in a directional light's marker.


class Editor:
    """Holds the selection. The scene itself is the session's."""

    def __init__(
        self, session: Session, notices: Notices, files: Files, ask_for_grid: Callable[[Id | None], object]
    ) -> None:
        """`ask_for_grid` takes the object whose medium wants one, or None for the scene's."""
        self._session = session
        self._notices = notices
        self._ask_for_grid = ask_for_grid
        self._gizmo = Gizmo()
        self.draft = Draft(session, notices)
        self.selected = Selected(session)
        self.assembly = Assembly(session, self.draft, self.selected, files, notices)
        self._changes = self._make_changes()
        self.menu = self._make_menu()
        self.reset()

    def reset(self, *, reloaded: bool = False) -> None:
        """Forget the selection and the history."""
        self.draft.reset(reloaded=reloaded)
        self.selected.choose(())
        self._outliner = Outliner(self.draft, self.selected, partial(draw_entries, self._changes))
        self._clicks = Clicks()
        self._properties: Properties | None = None
        self._scene_medium = SceneMediumEditor(partial(self._ask_for_grid, None))
        look_at = np.array(self._session.camera.look_at, float)
        self._markers = Markers(look_at, SUN_DISTANCE * self._scene_size)
        self._handle: Handle | None = None
        self._handle_sun_pivot: Floats | None = None
        self._outline: frozenset[int] = frozenset()
        self._outline_source: object = None
        self._active_item = 0
        self._gizmo.put_away()
        self._session.outlined = frozenset()
        self._session.kernels.cancel(PICK)

    @property
    def selection(self) -> Selection | None:
        """The object or the light whose properties are shown. `selected` has the nodes."""
        return Selection.of(self.draft.document, self.selected.part)

    def select(self, selection: Selection | None) -> None:
        """Select just that object or light."""
        self.selected.choose([selection.leaf_in(self.draft.document)] if selection else ())

    def selected_objects(self) -> list[SceneObject]:
        """List the selection's objects, in world space."""
        handle = self._current_handle()
        return list(objects_below(handle.document, handle.ids)) if handle else []

    def bounding_sphere(self) -> tuple[Floats, float] | None:
        """The centre and the radius of a sphere around the selection."""
        if not (handle := self._current_handle()):
            return None
        if not (objects := self.selected_objects()):
            return handle.pivot, LIGHT_RADIUS * self._scene_size
        low, high = bounds_of(objects)
        return (low + high) / 2, math.dist(low, high) / 2

    @property
    def captures_mouse(self) -> bool:
        """Whether the gizmo is hovered or dragged, so that the camera must not move."""
        return self._gizmo.hovered or self._gizmo.has_button

    def back_out(self) -> None:
        """Cancel the gizmo's drag, or else deselect."""
        if self._gizmo.dragging:
            first = self._gizmo.cancel()
            self.draft.edit_document(lambda _: first.document)
            self.selected.choose(first.ids, self.selected.part)
        else:
            self.select(None)

    def draw_menu(self) -> None:
        """The items of the Edit menu."""
        draw_entries(self.menu)

    def draw_outliner(self) -> None:
        """The contents of a window that the caller begins."""
        if imgui.button("Add"):
            imgui.open_popup("additions")
        if imgui.begin_popup("additions"):
            draw_entries(self.assembly.additions)
            imgui.end_popup()
        imgui.same_line()
        self._outliner.draw()

    def draw_properties(self) -> None:
        """The contents of a window that the caller begins."""
        if not (handle := self._current_handle()):
            note("Click an object or a light, in the image or in the outliner, to edit it.")
            return
        ids, part = self.selected.ids, self.selected.part
        if not self._properties or (self._properties.ids, self._properties.part) != (ids, part):
            subject = self._session.scene.camera.look_at
            self._properties = Properties(
                ids, part, self._scene_size, subject, self.assembly, self._ask_for_grid
            )
        draw_tools(self._gizmo, handle)
        self.draft.edit_document(self._properties.edit)

    def draw_scene_medium(self) -> None:
        """A section of a window that the caller begins."""
        self.draft.edit(self._scene_medium.edit)

    def frame(self, *, overlays: bool) -> None:
        """Once a frame, after all windows. Without `overlays` there is no gizmo, marker or outline."""
        area = image_area()
        view = View(self._session.camera, area.width, area.height, area.left, area.top)
        # The same letters fly the camera, and a drag must end as it began.
        if has_key_events() and not imgui.is_any_mouse_down():
            take_shortcuts(self.menu)
            take_tool_keys(self._gizmo)
        if overlays:
            self._draw_overlays(view)
        else:
            self._gizmo.put_away()
        if click := self._clicks.take(blocked=self._gizmo.dragging):
            self._use_click(click, markers=overlays)
        self._session.outlined = self._outlined() if overlays else frozenset()
        self._record()

    @property
    def _scene_size(self) -> float:
        return self._session.fly_camera.scene_size

    @property
    def _selected_light(self) -> int | None:
        return self.selection.index if self.selection and self.selection.kind == "light" else None

    def _make_changes(self) -> list[Entry]:
        """The commands for the selection, which a row of the outliner offers too."""
        rename = Command(
            "Rename",
            lambda: self._outliner.rename(),
            Chord(imgui.Key.f2),
            is_useful=lambda: bool(self.selected.ids),
        )
        return [rename, *self.assembly.changes]

    def _make_menu(self) -> list[Entry]:
        key, draft = imgui.Key, self.draft
        undo, redo = (partial(self._travel, step) for step in (History.undo, History.redo))
        deselect = partial(self.select, None)
        return [
            Command("Undo", undo, Chord(key.z, ctrl=True), is_useful=lambda: draft.history.can_undo),
            Command(
                "Redo",
                redo,
                Chord(key.y, ctrl=True),
                is_useful=lambda: draft.history.can_redo,
                other_chord=Chord(key.z, ctrl=True, shift=True),
            ),
            imgui.separator,
            *self.assembly.additions,
            imgui.separator,
            *self._changes,
            imgui.separator,
            Command("Deselect", deselect, Chord(key.d, ctrl=True), is_useful=lambda: bool(self.selected.ids)),
        ]

    def _record(self) -> None:
        """A step of the history ends when the user lets go of a widget or of the gizmo."""
        before, self._active_item = self._active_item, imgui.internal.get_active_id()
        using_widget = self._active_item and before in (0, self._active_item)
        if not (using_widget or self._gizmo.dragging):
            self.draft.history.record(self._session.scene)

    def _travel(self, step: Callable[[History, Scene, Callable[[Scene], bool]], None]) -> None:
        step(self.draft.history, self._session.scene, self._session.set_scene)

    def _draw_overlays(self, view: View) -> None:
        """Draw the markers and the gizmo in a window behind all others, which lets the mouse through."""
        imgui.set_next_window_pos((view.left, view.top))
        imgui.set_next_window_size((view.width, view.height))
        imgui.push_style_var(imgui.StyleVar_.window_padding, (0, 0))
        imgui.begin("##overlays", flags=BARE_WINDOW | imgui.WindowFlags_.no_inputs)
        imgui.pop_style_var()
        self._markers.draw(self.draft.document.lights, view, self._selected_light)
        if handle := self._current_handle():
            self.draft.edit_document(lambda document: self._gizmo.use(document, handle, view))
        else:
            self._gizmo.put_away()
        if (held := self._gizmo.held) and held.ids != self.selected.ids:  # They are copies.
            self.selected.choose(held.ids)
        imgui.end()

    def _current_handle(self) -> Handle | None:
        """It is kept while nothing changes, since a node can have thousands of parts."""
        document, ids, sun_pivot = self.draft.document, self.selected.ids, self._markers.sun_pivot
        if not ids or self._gizmo.held:
            return self._gizmo.held if ids else None
        old = self._handle
        if not (old and old.document is document and old.ids is ids and self._handle_sun_pivot is sun_pivot):
            self._handle = handle_of(document, ids, sun_pivot)
            self._handle_sun_pivot = sun_pivot
        return self._handle

    def _outlined(self) -> frozenset[int]:
        document = self.draft.document
        moment = self._session.renderer.scene.moment  # An animation may show and hide objects.
        keys = moment.objects.keys if moment else None
        if (source := (document.tree, self.selected.ids, keys)) != self._outline_source:
            self._outline = frozenset(indices_below(document, self.selected.ids))
            if moment and keys is not document.tree.objects:
                below = set(document.tree.below(self.selected.ids))
                indices = range(len(moment.objects.keys))
                self._outline = frozenset(i for i in indices if moment.objects.id_of(i) in below)
            self._outline_source = source
        return self._outline

    def _use_click(self, click: Click, *, markers: bool) -> None:
        session, camera = self._session, self._session.camera
        x, y = image_area().place_of(click.place)
        session.kernels.cancel(PICK)
        if not image_area().contains(click.place):  # It is beside a letterboxed image.
            self.select(None)
        elif click.ctrl:
            self._pick(lambda: focus_at(session, self._notices, x, y, camera))
        elif markers and (marked := self._markers.at(click.place)) is not None:
            self._select_clicked(Selection("light", marked), click, camera)
        else:
            self._pick(lambda: self._select_clicked(self._selection_at(x, y, camera), click, camera))

    def _selection_at(self, x: float, y: float, camera: Camera) -> Selection | None:
        """The renderer counts the parts that show at the playhead, which may not be the document's."""
        found = selection_at(self._session.renderer, x, y, camera)
        if found and (moment := self._session.renderer.scene.moment):
            parts = moment.objects if found.kind == "object" else moment.lights
            return Selection.of(self.draft.document, parts.id_of(found.index))
        return found

    def _select_clicked(self, found: Selection | None, click: Click, camera: Camera) -> None:
        """Select what was clicked, or with Shift toggle it. A marker stands for its light alone."""
        document, ids = self.draft.document, self.selected.ids
        if not found:
            self.selected.choose(ids if click.shift else ())
            return
        node = leaf = found.leaf_in(document)
        holders = [id for id in (leaf, *document.tree.above(leaf)) if id in ids]
        if click.shift and holders:
            node = holders[0]
        elif found.kind == "object":
            node = node_for_click(document, leaf, ids, camera.eye)
        if click.shift:
            self.selected.toggle(node, leaf)
        else:
            self.selected.choose([node], leaf)

    def _pick(self, action: Callable[[], None]) -> None:
        """Do something that probes the scene, as soon as that needs no compiling."""
        self._session.kernels.when_ready("picking", action, topic=PICK)
