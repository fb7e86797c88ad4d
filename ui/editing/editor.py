"""The editor, as the viewport sees it: a menu, two panels, and what happens over the image."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import is_not

import numpy as np
from imgui_bundle import imgui

from core import Scene, SceneError
from core.scene import Light
from ui.editing import edits
from ui.editing.clicks import Click, Clicks
from ui.editing.gizmo import TOOL_KEYS, Gizmo, Handle, handle_of
from ui.editing.history import History
from ui.editing.markers import Markers
from ui.editing.outliner import Outliner
from ui.editing.projection import View
from ui.editing.properties import Properties
from ui.editing.scene_medium import SceneMediumEditor
from ui.editing.selection import LIGHT_KINDS, Selection
from ui.editing.widgets import note
from ui.notices import Notices
from ui.panels.controls import Chord
from ui.panels.theme import DIM_ACCENT, em
from ui.panels.widgets import tooltip
from ui.session.session import Session

UNDO, REDO = Chord(imgui.Key.z, ctrl=True), Chord(imgui.Key.y, ctrl=True)
OTHER_REDO = Chord(imgui.Key.z, ctrl=True, shift=True)
DELETE, DESELECT = Chord(imgui.Key.delete), Chord(imgui.Key.d, ctrl=True)

SHORTCUTS = {
    "Click": "Select, or deselect on the background",
    "Ctrl + click": "Focus the lens there",
    "W, E, R": "Move, rotate or scale with the gizmo",
    "X": "The world's axes, or the selection's own",
    "Ctrl + drag a handle": "Snap to steps",
    "Delete": "Delete the selected light",
    "Ctrl + D": "Deselect",
    "Ctrl + Z": "Undo",
    "Ctrl + Y, Ctrl + Shift + Z": "Redo",
}

SUN_DISTANCE = 0.1  # From its pivot to a directional light's marker, as a share of the scene's size.
OVERLAY = (
    imgui.WindowFlags_.no_decoration
    | imgui.WindowFlags_.no_background
    | imgui.WindowFlags_.no_inputs
    | imgui.WindowFlags_.no_docking
    | imgui.WindowFlags_.no_saved_settings
    | imgui.WindowFlags_.no_focus_on_appearing
    | imgui.WindowFlags_.no_bring_to_front_on_focus
)


class Editor:
    """Holds the selection and the history. The scene itself is the session's."""

    def __init__(
        self, session: Session, notices: Notices, ask_for_grid: Callable[[int | None], object]
    ) -> None:
        """`ask_for_grid` takes the index of the object whose medium wants one, or None for the scene's."""
        self._session, self._notices, self._ask_for_grid = session, notices, ask_for_grid
        self._gizmo = Gizmo()
        self.reset()

    def reset(self, *, reloaded: bool = False) -> None:
        """Forget the selection and the history. A reload keeps the lens and the film, saved or not."""
        scene = self._session.scene
        self._selection: Selection | None = None
        self._history = History(scene)
        if not reloaded:
            self._saved_finish = self._finish
        self._outliner, self._clicks = Outliner(), Clicks()
        self._properties: Properties | None = None
        self._scene_medium = SceneMediumEditor(partial(self._ask_for_grid, None))
        self._markers = Markers(np.array(scene.camera.look_at, float), SUN_DISTANCE * self._scene_size)
        self._handle: Handle | None = None
        self._handle_sources: tuple[object, ...] = ()
        self._active_item = 0
        self._gizmo.put_away()
        self._session.outlined = frozenset()

    @property
    def selection(self) -> Selection | None:
        chosen = self._selection
        return chosen if chosen and chosen.exists_in(self._session.scene) else None

    def select(self, selection: Selection | None) -> None:
        self._selection = selection

    @property
    def modified(self) -> bool:
        """Whether there are edits that are not saved."""
        return self.content_modified or self._finish != self._saved_finish

    @property
    def content_modified(self) -> bool:
        """Likewise, of those that a reload would lose."""
        return not self._history.is_saved(self._session.scene)

    def mark_saved(self) -> None:
        self._history.mark_saved(self._session.scene)
        self._saved_finish = self._finish

    @property
    def captures_mouse(self) -> bool:
        """Whether the gizmo is hovered or dragged, so that the camera must not move."""
        return self._gizmo.hovered or self._gizmo.dragging

    def draw_menu(self) -> None:
        """The items of the Edit menu."""
        if imgui.menu_item("Undo", str(UNDO), False, self._history.can_undo)[0]:
            self._travel(self._history.undo)
        if imgui.menu_item("Redo", str(REDO), False, self._history.can_redo)[0]:
            self._travel(self._history.redo)
        imgui.separator()
        self._offer_lights()
        if imgui.menu_item("Delete the light", str(DELETE), False, self._selected_light is not None)[0]:
            self._delete()
        imgui.separator()
        if imgui.menu_item("Deselect", str(DESELECT), False, self.selection is not None)[0]:
            self.select(None)

    def draw_outliner(self) -> None:
        """The contents of a window that the caller begins."""
        if imgui.button("Add light"):
            imgui.open_popup("lights")
        if imgui.begin_popup("lights"):
            self._offer_lights()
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
        self._draw_tools(handle)
        self._edit(partial(self._properties.edit, node=handle.node))
        if selection.kind == "light" and imgui.button("Delete the light", (-1, 0)):
            self._delete()

    def draw_scene_medium(self) -> None:
        """A section of a window that the caller begins."""
        self._edit(self._scene_medium.edit)

    def frame(self, *, overlays: bool) -> None:
        """Once a frame, after all windows. Without `overlays` there is no gizmo, marker or outline."""
        size = imgui.get_io().display_size
        view = View(self._session.scene.camera, max(size.x, 1), max(size.y, 1))
        self._take_shortcuts()
        if overlays:
            self._draw_overlays(view)
        else:
            self._gizmo.put_away()
        if click := self._clicks.take(blocked=self._gizmo.dragging):
            if click.ctrl:
                self._focus(click, view)
            else:
                self._pick(click, view, markers=overlays)
        selection = self.selection if overlays else None
        self._session.outlined = frozenset(self._handle_of(selection).node if selection else ())
        self._record()

    @property
    def _finish(self) -> tuple[object, ...]:
        """What is not in the history, and yet is the user's work."""
        camera, settings = self._session.scene.camera, self._session.settings
        return camera.lens_settings, settings.tonemap, settings.exposure

    @property
    def _scene_size(self) -> float:
        return self._session.fly_camera.scene_size

    @property
    def _selected_light(self) -> int | None:
        return self.selection.index if self.selection and self.selection.kind == "light" else None

    def _edit(self, change: Callable[[Scene], Scene]) -> bool:
        """Returns whether the scene has changed. One that would be impossible stays as it is."""
        scene = self._session.scene
        try:
            edited = change(scene)
        except SceneError as error:
            self._notices.add(f"That is not possible: {error}.", logging.WARNING, topic="edit")
            return False
        return edited is not scene and self._session.set_scene(edited)

    def _record(self) -> None:
        """A step of the history ends when the user lets go of a widget or of the gizmo."""
        before, self._active_item = self._active_item, imgui.internal.get_active_id()
        using_widget = self._active_item and before in (0, self._active_item)
        if not (using_widget or self._gizmo.dragging):
            self._history.record(self._session.scene)

    def _travel(self, step: Callable[[Scene, Callable[[Scene], bool]], None]) -> None:
        lights = len(self._session.scene.lights)
        step(self._session.scene, self._session.set_scene)
        if self._selection and self._selection.kind == "light" and len(self._session.scene.lights) != lights:
            self.select(None)  # Its index may be another light's now.

    def _take_shortcuts(self) -> None:
        if imgui.is_any_mouse_down():  # The same letters fly the camera, and a drag must end as it began.
            return
        if UNDO.pressed():
            self._travel(self._history.undo)
        if REDO.pressed() or OTHER_REDO.pressed():
            self._travel(self._history.redo)
        if DESELECT.pressed():
            self.select(None)
        if DELETE.pressed():
            self._delete()
        self._gizmo.local ^= Chord(imgui.Key.x).pressed()
        for tool, key in TOOL_KEYS.items():
            if Chord(key).pressed():
                self._gizmo.tool = tool

    def _draw_tools(self, handle: Handle) -> None:
        gizmo = self._gizmo
        for tool, key in TOOL_KEYS.items():
            in_use = tool == gizmo.tool_for(handle)
            imgui.begin_disabled(tool not in handle.tools)
            imgui.push_style_color(
                imgui.Col_.button, DIM_ACCENT if in_use else imgui.get_style_color_vec4(imgui.Col_.button)
            )
            if imgui.button(f"{tool}##tool"):
                gizmo.tool = tool
            imgui.pop_style_color()
            imgui.end_disabled()
            tooltip(f"{imgui.get_key_name(key)}. Hold Ctrl while dragging to snap.")
            imgui.same_line(0, em(0.2))
        imgui.same_line()
        gizmo.local = imgui.checkbox("Local", gizmo.local)[1]
        tooltip("X. The gizmo follows the selection's own axes rather than the world's.")

    def _draw_overlays(self, view: View) -> None:
        """In a window behind all others, which lets the mouse through."""
        imgui.set_next_window_pos((0, 0))
        imgui.set_next_window_size((view.width, view.height))
        imgui.push_style_var(imgui.StyleVar_.window_padding, (0, 0))
        imgui.begin("##overlays", flags=OVERLAY)
        imgui.pop_style_var()
        self._markers.draw(self._session.scene.lights, view, self._selected_light)
        if selection := self.selection:
            handle = self._handle_of(selection)
            self._edit(lambda scene: self._gizmo.use(scene, handle, view))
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

    def _pick(self, click: Click, view: View, *, markers: bool) -> None:
        if markers and (marked := self._markers.at(click.place)) is not None:
            self.select(Selection("light", marked))
            return
        probe = self._session.renderer.probe(click.place.x / view.width, click.place.y / view.height)
        if probe and probe.light is not None:
            self.select(Selection("light", probe.light))
        elif probe and probe.object is not None:
            self.select(Selection("object", probe.object))
        else:
            self.select(None)

    def _focus(self, click: Click, view: View) -> None:
        probe = self._session.renderer.probe(
            click.place.x / view.width, click.place.y / view.height, through_media=True
        )
        if not probe or probe.depth <= 0:
            self._notices.add("There is nothing there to focus on.", topic="focus")
            return
        try:
            camera = replace(self._session.scene.camera, focus=probe.depth)
        except SceneError as error:
            self._notices.add(str(error), logging.ERROR, topic="focus")
            return
        self._session.set_camera(camera)
        hint = " Choose a thin lens to see it." if camera.lens == "pinhole" else ""
        self._notices.add(f"Focused at {probe.depth:.4g}.{hint}", topic="focus")

    def _offer_lights(self) -> None:
        for kind, name in LIGHT_KINDS.items():
            if imgui.menu_item(f"Add a {name.lower()}", "", False)[0]:
                self._add_light(kind)

    def _add_light(self, kind: type[Light]) -> None:
        """Before whatever is in the middle of the image, and a little above it."""
        camera, probe = self._session.scene.camera, self._session.renderer.probe(0.5, 0.5, through_media=True)
        depth = probe.depth if probe and probe.depth > 0 else camera.focus_distance
        _, up, forward = camera.basis()
        target = camera.eye + depth * forward
        (span,) = View(camera, 1, 1).span_at(np.array([depth]))
        position = target + 0.15 * span * up - min(0.3 * depth, 0.3 * span) * forward
        exposure = self._session.settings.exposure
        if self._edit(lambda scene: edits.with_new_light(scene, kind, position, target, exposure)):
            self.select(Selection("light", len(self._session.scene.lights) - 1))

    def _delete(self) -> None:
        if (index := self._selected_light) is not None:
            if self._edit(lambda scene: edits.without_light(scene, index)):
                self.select(None)
        elif self.selection:
            self._notices.add("Only lights can be deleted.", topic="edit")
