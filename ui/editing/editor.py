"""The editor, as the viewport sees it: a menu, two panels, and what happens over the image."""

import math
from collections.abc import Callable
from functools import partial
from operator import is_not

import numpy as np
from imgui_bundle import imgui

from core import Scene
from core.scene.arrays import Floats
from core.scene.shapes import bounds_of
from ui.editing import edits
from ui.editing.clicks import Click, Clicks
from ui.editing.draft import Draft
from ui.editing.gizmo import Gizmo, Handle, handle_of
from ui.editing.history import History
from ui.editing.light import LIGHT_CONTROLS
from ui.editing.markers import Markers
from ui.editing.outliner import Outliner
from ui.editing.pointing import focus_at, place_for_light, selection_at
from ui.editing.projection import View
from ui.editing.properties import Properties
from ui.editing.scene_medium import SceneMediumEditor
from ui.editing.selection import Selection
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
PICK = "pick"  # The topic of an action that waits for the kernels of picking.


class Editor:
    """Holds the selection. The scene itself is the session's."""

    def __init__(
        self, session: Session, notices: Notices, ask_for_grid: Callable[[int | None], object]
    ) -> None:
        """`ask_for_grid` takes the index of the object whose medium wants one, or None for the scene's."""
        self._session, self._notices, self._ask_for_grid = session, notices, ask_for_grid
        self.draft, self._gizmo = Draft(session, notices), Gizmo()
        self._additions = [
            Command(f"Add a {kind} light", partial(self._pick, partial(self._add_light, kind)))
            for kind in LIGHT_CONTROLS
        ]
        self.menu = self._make_menu()
        self.reset()

    def reset(self, *, reloaded: bool = False) -> None:
        """Forget the selection and the history."""
        self.draft.reset(reloaded=reloaded)
        self._selection: Selection | None = None
        self._outliner, self._clicks = Outliner(), Clicks()
        self._properties: Properties | None = None
        self._scene_medium = SceneMediumEditor(partial(self._ask_for_grid, None))
        look_at = np.array(self._session.scene.camera.look_at, float)
        self._markers = Markers(look_at, SUN_DISTANCE * self._scene_size)
        self._handle: Handle | None = None
        self._handle_sources: tuple[object, ...] = ()
        self._active_item = 0
        self._gizmo.put_away()
        self._session.outlined = frozenset()
        self._session.kernels.cancel(PICK)

    @property
    def selection(self) -> Selection | None:
        chosen = self._selection
        return chosen if chosen and chosen.exists_in(self._session.scene) else None

    def select(self, selection: Selection | None) -> None:
        if selection != self.selection:
            self._session.kernels.cancel(PICK)
        self._selection = selection

    def bounding_sphere(self) -> tuple[Floats, float] | None:
        """The centre and the radius of a sphere around the selection."""
        if not (selection := self.selection):
            return None
        handle = self._handle_of(selection)
        if selection.kind == "light":
            return handle.pivot, LIGHT_RADIUS * self._scene_size
        low, high = bounds_of(self._session.scene.objects[handle.node.start : handle.node.stop])
        return (low + high) / 2, math.dist(low, high) / 2

    @property
    def captures_mouse(self) -> bool:
        """Whether the gizmo is hovered or dragged, so that the camera must not move."""
        return self._gizmo.hovered or self._gizmo.has_button

    def back_out(self) -> None:
        """Cancel the gizmo's drag, or else deselect."""
        if self._gizmo.dragging:
            self.draft.edit(self._gizmo.cancel)
        else:
            self.select(None)

    def draw_menu(self) -> None:
        """The items of the Edit menu."""
        draw_entries(self.menu)

    def draw_outliner(self) -> None:
        """The contents of a window that the caller begins."""
        if imgui.button("Add light"):
            imgui.open_popup("lights")
        if imgui.begin_popup("lights"):
            draw_entries(self._additions)
            imgui.end_popup()
        imgui.same_line()
        self.select(self._outliner.draw(self._session.scene, self.selection))

    def draw_properties(self) -> None:
        """The contents of a window that the caller begins."""
        if not (selection := self.selection):
            note("Click an object or a light, in the image or in the outliner, to edit it.")
            return
        if not self._properties or self._properties.selection != selection:
            ask_for_grid = partial(self._ask_for_grid, selection.index)
            self._properties = Properties(selection, self._scene_size, ask_for_grid)
        handle = self._handle_of(selection)
        draw_tools(self._gizmo, handle)
        self.draft.edit(partial(self._properties.edit, node=handle.node))
        if selection.kind == "light" and imgui.button("Delete the light", (-1, 0)):
            self._delete()

    def draw_scene_medium(self) -> None:
        """A section of a window that the caller begins."""
        self.draft.edit(self._scene_medium.edit)

    def frame(self, *, overlays: bool) -> None:
        """Once a frame, after all windows. Without `overlays` there is no gizmo, marker or outline."""
        area = image_area()
        view = View(self._session.scene.camera, area.width, area.height, area.left, area.top)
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
        selection = self.selection if overlays else None
        self._session.outlined = frozenset(self._handle_of(selection).node if selection else ())
        self._record()

    @property
    def _scene_size(self) -> float:
        return self._session.fly_camera.scene_size

    @property
    def _selected_light(self) -> int | None:
        return self.selection.index if self.selection and self.selection.kind == "light" else None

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
            *self._additions,
            Command(
                "Delete the light",
                self._delete,
                Chord(key.delete),
                is_useful=lambda: self._selected_light is not None,
            ),
            imgui.separator,
            Command("Deselect", deselect, Chord(key.d, ctrl=True), is_useful=lambda: bool(self.selection)),
        ]

    def _record(self) -> None:
        """A step of the history ends when the user lets go of a widget or of the gizmo."""
        before, self._active_item = self._active_item, imgui.internal.get_active_id()
        using_widget = self._active_item and before in (0, self._active_item)
        if not (using_widget or self._gizmo.dragging):
            self.draft.history.record(self._session.scene)

    def _travel(self, step: Callable[[History, Scene, Callable[[Scene], bool]], None]) -> None:
        lights = len(self._session.scene.lights)
        step(self.draft.history, self._session.scene, self._session.set_scene)
        if self._selection and self._selection.kind == "light" and len(self._session.scene.lights) != lights:
            self.select(None)  # Its index may be another light's now.

    def _draw_overlays(self, view: View) -> None:
        """In a window behind all others, which lets the mouse through."""
        imgui.set_next_window_pos((view.left, view.top))
        imgui.set_next_window_size((view.width, view.height))
        imgui.push_style_var(imgui.StyleVar_.window_padding, (0, 0))
        imgui.begin("##overlays", flags=BARE_WINDOW | imgui.WindowFlags_.no_inputs)
        imgui.pop_style_var()
        self._markers.draw(self._session.scene.lights, view, self._selected_light)
        if selection := self.selection:
            handle = self._handle_of(selection)
            self.draft.edit(lambda scene: self._gizmo.use(scene, handle, view))
        else:
            self._gizmo.put_away()
        imgui.end()

    def _handle_of(self, selection: Selection) -> Handle:
        """It is kept while nothing changes, since a node can have thousands of parts."""
        scene = self._session.scene
        sources = selection, scene.objects, scene.lights, self._markers.sun_pivot
        if not self._handle or any(map(is_not, sources, self._handle_sources)):
            self._handle, self._handle_sources = handle_of(scene, selection, self._markers.sun_pivot), sources
        return self._handle

    def _use_click(self, click: Click, *, markers: bool) -> None:
        session, camera = self._session, self._session.scene.camera
        x, y = image_area().place_of(click.place)
        session.kernels.cancel(PICK)
        if not image_area().contains(click.place):  # It is beside a letterboxed image.
            self.select(None)
        elif click.ctrl:
            self._pick(lambda: focus_at(session, self._notices, x, y, camera))
        elif markers and (marked := self._markers.at(click.place)) is not None:
            self.select(Selection("light", marked))
        else:
            self._pick(lambda: self.select(selection_at(session.renderer, x, y, camera)))

    def _pick(self, action: Callable[[], None]) -> None:
        """Do something that probes the scene, as soon as that needs no compiling."""
        self._session.kernels.when_ready("picking", action, topic=PICK)

    def _add_light(self, kind: str) -> None:
        position, target = place_for_light(self._session.renderer)
        exposure = self._session.settings.gain
        if self.draft.edit(lambda scene: edits.with_new_light(scene, kind, position, target, exposure)):
            self.select(Selection("light", len(self._session.scene.lights) - 1))

    def _delete(self) -> None:
        if (index := self._selected_light) is not None:
            if self.draft.edit(lambda scene: edits.without_light(scene, index)):
                self.select(None)
        elif self.selection:
            self._notices.add("Only lights can be deleted.", topic="edit")
