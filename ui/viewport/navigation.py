"""Moving the camera by hand: flying, orbiting and framing."""

from dataclasses import replace

from imgui_bundle import ImVec2, imgui

from core.scene.arrays import Vector, as_vector
from ui.editing.editor import Editor
from ui.panels.controls import read_controls
from ui.panels.image_area import image_area
from ui.panels.keys import with_key_names
from ui.panels.notices import Notices
from ui.panels.overlays import draw_hint
from ui.session.fly_camera import Controls
from ui.session.session import Session
from ui.viewport.config import Preferences
from ui.viewport.pointer import Pointer

HINT = "Hold the right mouse button to look around, and fly with {w} {a} {s} {d}. F1 lists all controls."


class Navigation:
    """Call `frame` in each frame, once the layout is placed."""

    def __init__(
        self, session: Session, editor: Editor, notices: Notices, pointer: Pointer, preferences: Preferences
    ) -> None:
        self._session = session
        self._editor = editor
        self._notices = notices
        self._pointer = pointer
        self._preferences = preferences
        self._pivot: Vector | None = None  # Of the orbit that is under way.

    def frame(self) -> None:
        controls = read_controls(left_is_taken=self._editor.captures_mouse)
        if not controls.orbits:
            self._pivot = None
        elif self._pivot is None and any(controls.drag):
            self._pivot = self._choose_pivot()

        fly_camera = self._session.fly_camera
        speed = fly_camera.speed
        self._session.fly(replace(controls, pivot=self._pivot))
        if fly_camera.speed != speed:
            self._notices.add(f"Speed: {fly_camera.speed:.3g} units a second", topic="speed")
        if controls.flies and any(controls.keys):
            self._preferences.set("has flown", True)
        self._pointer.capture(_start_of_drag(controls) if self._preferences["captures the pointer"] else None)

    def frame_selection(self) -> None:
        """Frame the selection, or without one return to the scene's camera."""
        session = self._session
        if sphere := self._editor.bounding_sphere():
            width, height = session.settings.resolution
            session.set_camera(session.fly_camera.frame(session.camera, *sphere, width / height))
        else:
            session.reset_camera()

    def draw_hint(self) -> None:
        if not self._preferences["has flown"]:
            draw_hint(with_key_names(HINT))

    def _choose_pivot(self) -> Vector:
        """The selection, or else what the button went down on, or else the point that the camera looks at."""
        if sphere := self._editor.bounding_sphere():
            return as_vector(sphere[0])
        area, press = image_area(), _pressed_at(0)
        renderer = self._session.renderer
        can_probe = area.contains(press) and self._session.kernels.is_ready("picking")
        if can_probe and (probe := renderer.probe(*area.place_of(press), through_media=True)):
            return probe.position
        return renderer.scene.camera.look_at


def _start_of_drag(controls: Controls) -> ImVec2 | None:
    """Where the button went down that now moves the camera. The left one may yet be a click."""
    held = controls.left and imgui.is_mouse_dragging(0), controls.right, controls.middle
    for button, is_held in enumerate(held):
        if is_held and imgui.is_mouse_down(button):
            return _pressed_at(button)
    return None


def _pressed_at(button: int) -> ImVec2:
    return imgui.get_mouse_pos() - imgui.get_mouse_drag_delta(button, lock_threshold=0)
