"""The handles that move, rotate and scale the selection. ImGuizmo draws them and follows the pointer."""

import math
from dataclasses import dataclass

import numpy as np
from imgui_bundle import ImVec2, imgui, imguizmo

from core.scene.arrays import Floats
from core.scene.document import Document
from core.scene.transforms import compose, euler_rotation, translation
from ui.editing.handle import Handle, Tool
from ui.editing.placement import axes_of
from ui.editing.projection import View
from ui.panels.overlays import draw_caption
from ui.panels.theme import em

guizmo = imguizmo.im_guizmo

OPERATIONS: dict[Tool, guizmo.OPERATION] = {
    "Move": guizmo.OPERATION.translate,
    "Rotate": guizmo.OPERATION.rotate,
    "Scale": guizmo.OPERATION.scale,
}

SIZE = 6.0  # The length of an axis, in font heights.
ANGLE_STEP, SCALE_STEP = 15.0, 0.1
SCALE_REACH = 12.0  # Pixels, in which ImGuizmo takes a press for a scale handle's.
CAPTION_OFFSET = 12.0  # Pixels from the handle's centre, so that a caption covers ImGuizmo's own text.
TILT = compose((0, 0, 0), euler_rotation((0.11, 0.07, 0.03)), (1, 1, 1))  # So that no plane is quite edge-on.


@dataclass
class _Grip:
    """ImGuizmo works in float32, so it gets a space around the pivot, and never sees the real transform."""

    handle: Handle
    tool: Tool
    unit: float
    matrix: guizmo.Matrix16
    press: ImVec2  # Where the pointer took hold.
    first: Handle  # As it was then. `handle` is that of the copies, once there are any.
    makes_copies: bool

    def change(self) -> Floats:
        """What has been done to the handle so far, in world space."""
        matrix, pivot = np.array(self.matrix.values, float).reshape(4, 4).T, self.handle.pivot
        if self.tool == "Move":
            return translation(matrix[:3, 3] * self.unit)
        if self.tool == "Rotate":
            linear = axes_of(matrix) @ self.handle.axes.T
        else:
            linear = self.handle.axes * np.linalg.norm(matrix[:3, :3], axis=0) @ self.handle.axes.T
        return compose(pivot - linear @ pivot, linear, (1, 1, 1))


class Gizmo:
    """Each frame, call either `use` or `put_away`."""

    def __init__(self) -> None:
        self.tool: Tool = "Move"
        self.local = False  # Whether it follows the selection's own axes. Scaling always does.
        self.hovered = False
        self.has_button = False  # From a press on a handle until its release, even if the drag ends sooner.
        self._grip: _Grip | None = None

    @property
    def dragging(self) -> bool:
        return self._grip is not None

    @property
    def held(self) -> Handle | None:
        """What is being dragged."""
        return self._grip.handle if self._grip else None

    def tool_for(self, handle: Handle) -> Tool:
        return self.tool if self.tool in handle.tools else handle.tools[0]

    def use(self, document: Document, handle: Handle, view: View) -> Document:
        """Draw the gizmo in the current window, and return the document as the user leaves it."""
        io, grip = imgui.get_io(), self._grip or self._grasp(handle, view)
        before = np.array(grip.matrix.values)
        guizmo.begin_frame()
        guizmo.set_drawlist()
        guizmo.set_rect(view.left, view.top, view.width, view.height)
        guizmo.set_orthographic(view.camera.view_height is not None)
        guizmo.set_gizmo_size_clip_space(2 * em(SIZE) / max(view.width, view.height))
        guizmo.allow_axis_flip(False)
        available = self.dragging or not _camera_has_the_mouse()
        guizmo.enable(available)
        seen, projection = view.matrices(grip.handle.pivot, grip.unit)
        pointer = imgui.get_mouse_pos()
        if grip.tool == "Scale":
            seen = seen @ TILT
            if self.dragging or imgui.is_mouse_clicked(0):
                io.mouse_pos = _along_nearest_axis(grip, projection @ seen, view)
        # ImGuizmo prints a move in the grip's unit. It cannot be told not to, so that text gets no size.
        imgui.push_font(None, 1.0 if grip.tool == "Move" else 0.0)
        guizmo.manipulate(
            _matrix16(seen),
            _matrix16(projection),
            OPERATIONS[grip.tool],
            guizmo.MODE.local if self.local else guizmo.MODE.world,
            grip.matrix,
            snap=guizmo.Matrix3([_step(grip)] * 3) if io.key_ctrl else None,
        )
        imgui.pop_font()
        io.mouse_pos = pointer

        # A press alone must not count as an edit, though rounding may stir the matrix.
        moved = self.dragging and io.mouse_drag_max_distance_sqr[0] > 0
        self._grip = grip if guizmo.is_using() else None
        self.hovered = available and guizmo.get_hovered_handle_type() != guizmo.MOVETYPE.mt_none
        self._follow_button()
        if self.dragging and grip.tool == "Move":
            _draw_distances(grip, grip.handle.axes if self.local else np.eye(3), view)
        if moved and not np.array_equal(before, grip.matrix.values):
            if grip.makes_copies and grip.handle is grip.first:
                grip.handle = grip.first.of_copies()
            return grip.handle.moved(grip.change())
        return document

    def put_away(self) -> None:
        guizmo.enable(False)  # This also ends a drag.
        self.hovered = False
        self._grip = None
        self._follow_button()

    def cancel(self) -> Handle:
        """End the drag, and return what was held as it was before."""
        assert self._grip
        first = self._grip.first
        self.put_away()
        return first

    def _follow_button(self) -> None:
        self.has_button = self.dragging or (self.has_button and imgui.is_mouse_down(0))

    def _grasp(self, handle: Handle, view: View) -> _Grip:
        matrix = _matrix16(compose((0, 0, 0), handle.axes, (1, 1, 1)))
        unit = view.unit_at(handle.pivot)
        return _Grip(
            handle, self.tool_for(handle), unit, matrix, imgui.get_mouse_pos(), handle, imgui.get_io().key_alt
        )


def _draw_distances(grip: _Grip, axes: Floats, view: View) -> None:
    """Say how far a move has gone along each of the gizmo's axes, in the scene's units."""
    offset = grip.change()[:3, 3]
    least = grip.unit / view.height / 100  # Far below a pixel, it is rounding.
    distances = zip("XYZ", offset @ axes, strict=True)
    text = "   ".join(f"{axis} {distance:.4g}" for axis, distance in distances if abs(distance) > least)
    (place,), _ = view.project(np.array([grip.handle.pivot + offset]))
    corner = ImVec2(*(place + CAPTION_OFFSET))
    draw_caption(text or "Not moved", corner, pivot=ImVec2(0, 0), canvas=imgui.get_window_draw_list())


def _camera_has_the_mouse() -> bool:
    """A drag that began elsewhere must be able to cross the handles."""
    held = imgui.is_mouse_down(0) and not imgui.is_mouse_clicked(0)
    return held or imgui.is_mouse_down(1) or imgui.is_mouse_down(2)


def _along_nearest_axis(grip: _Grip, to_clip: Floats, view: View) -> ImVec2:
    """The pointer, held to the line of the axis on which it was pressed.

    ImGuizmo scales by where the pointer's ray meets a fixed plane through the axis. A level camera sees that
    plane almost edge-on, so that a pixel beside the line would make a wild difference.
    """
    x, y, _, w = to_clip @ np.vstack([np.column_stack([np.zeros(3), grip.handle.axes / 100]), np.ones(4)])
    center, *tips = np.column_stack([(w + x) * view.width, (w - y) * view.height]) / (2 * w[:, None] + 1e-30)
    directions = [(tip - center) / length for tip in tips if (length := math.dist(tip, center)) > 1e-3]
    center = center + np.array([view.left, view.top])
    press, now = (np.array([p.x, p.y]) - center for p in (grip.press, imgui.get_mouse_pos()))
    direction = max(directions, key=lambda direction: float(direction @ press), default=press)
    along = direction @ press
    if along <= SCALE_REACH or math.dist(press, along * direction) > SCALE_REACH:
        return imgui.get_mouse_pos()
    return ImVec2(*(center + direction * max(direction @ now, 1)))


def _step(grip: _Grip) -> float:
    """What Ctrl snaps to. For a move, it is a power of ten that suits the distance."""
    if grip.tool == "Move":
        return math.pow(10, math.floor(math.log10(grip.unit / 20))) / grip.unit
    return ANGLE_STEP if grip.tool == "Rotate" else SCALE_STEP


def _matrix16(matrix: Floats) -> guizmo.Matrix16:
    return guizmo.Matrix16(matrix.T.ravel().tolist())
