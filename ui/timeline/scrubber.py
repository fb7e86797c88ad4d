"""The ruler of the timeline: its playhead, and the keys of the camera and of the selection."""

import math
from bisect import bisect_left
from typing import NamedTuple

from imgui_bundle import ImVec2, imgui

from ui.panels import theme
from ui.panels.theme import em
from ui.panels.widgets import tooltip
from ui.timeline.keyframe_editor import KeyframeEditor
from ui.timeline.player import Player

# In font heights.
RULER_HEIGHT = 1.2
LANE_HEIGHT = 0.9
HEIGHT = RULER_HEIGHT + 2 * LANE_HEIGHT
LABEL_WIDTH = 4.6
KEY_RADIUS = 0.38
TICK_SPACING = 3.5  # At least.

EMPTY_SECONDS = 10.0  # What it shows of a scene without animation.
ROOM = 1.2  # It reaches past the end, where the next key may go.
LANES = {True: "Camera", False: "Selection"}  # By whether it is the camera's.


class Key(NamedTuple):
    is_camera: bool
    time: float


class Scrubber:
    """A drag moves the playhead, or the key that it began on. A right click deletes a key."""

    def __init__(self, player: Player, keyframes: KeyframeEditor) -> None:
        self._player = player
        self._keyframes = keyframes
        self._held: Key | None = None
        self.reset()

    def reset(self) -> None:
        self._seconds = 0.0  # At its right end.

    def draw(self) -> None:
        corner = imgui.get_cursor_screen_pos()
        self._left = corner.x + em(LABEL_WIDTH)
        self._top = corner.y
        self._width = max(imgui.get_content_region_avail().x - em(LABEL_WIDTH + KEY_RADIUS), 1)
        imgui.set_cursor_screen_pos(ImVec2(self._left - em(KEY_RADIUS), corner.y))
        imgui.invisible_button("##ruler", (self._width + em(2 * KEY_RADIUS), em(HEIGHT)))
        if not imgui.is_item_active():  # Or it would stretch under the pointer.
            self._fit()
        times = {True: [time for time, _ in self._keyframes.views], False: self._keyframes.selection_times}
        hovered = self._key_at(imgui.get_mouse_pos(), times) if imgui.is_item_hovered() else None
        if self._keyframes.recording is None:
            self._take_mouse(hovered, times)
        if hovered and not imgui.is_item_active():
            tooltip(f"A key at {hovered.time:.2f} s. Drag it, or right-click to delete it.")

        self._draw_ruler()
        for is_camera, lane in times.items():
            self._draw_lane(is_camera, lane, corner.x, self._held or hovered)
        x = self._x_of(self._player.time)
        color = imgui.get_color_u32(theme.ACCENT if self._keyframes.recording is None else theme.ERROR)
        imgui.get_window_draw_list().add_line((x, corner.y), (x, corner.y + em(HEIGHT)), color, em(0.12))

    def _fit(self) -> None:
        """It only grows, so that keys stay where the user has last seen them."""
        _, end = self._player.span
        self._seconds = max(self._seconds, ROOM * end if end else EMPTY_SECONDS)
        if self._player.time >= self._seconds:
            self._seconds = ROOM * self._player.time

    def _take_mouse(self, hovered: Key | None, times: dict[bool, list[float]]) -> None:
        if hovered and imgui.is_item_clicked(imgui.MouseButton_.right):
            self._keyframes.delete_key(*hovered)
        if imgui.is_item_activated():
            self._held = hovered
            self._keyframes.forget_last_key()
        if not imgui.is_item_active():
            self._held = None
            return
        share = (imgui.get_mouse_pos().x - self._left) / self._width
        time = self._player.nearest_frame(max(share, 0.0) * self._seconds)
        if held := self._held:
            if imgui.is_mouse_dragging(0) and time not in times[held.is_camera]:
                self._keyframes.move_key(*held, time)
                self._held = held._replace(time=time)
            time = self._held.time
        self._player.seek(time)

    def _key_at(self, point: ImVec2, times: dict[bool, list[float]]) -> Key | None:
        for is_camera, lane in times.items():
            if lane and abs(point.y - self._y_of(is_camera)) <= em(LANE_HEIGHT / 2):
                after = bisect_left(lane, point.x, key=self._x_of)
                time = min(lane[max(after - 1, 0) : after + 1], key=lambda t: abs(self._x_of(t) - point.x))
                if abs(self._x_of(time) - point.x) <= em(1.5 * KEY_RADIUS):
                    return Key(is_camera, time)
        return None

    def _draw_ruler(self) -> None:
        """The part that plays is lighter."""
        canvas, bottom = imgui.get_window_draw_list(), self._top + em(HEIGHT)
        shade = imgui.get_color_u32(imgui.Col_.frame_bg)
        for start, end in ((0.0, self._seconds), self._player.span):
            canvas.add_rect_filled((self._x_of(start), self._top), (self._x_of(end), bottom), shade)
        least = self._seconds * em(TICK_SPACING) / self._width
        step = next(s for s in (f * 10 ** math.floor(math.log10(least)) for f in (1, 2, 5, 10)) if s >= least)
        for tick in range(math.ceil(self._seconds / step)):
            x = self._x_of(tick * step)
            canvas.add_line((x, self._top), (x, bottom), imgui.get_color_u32(imgui.Col_.border))
            canvas.add_text((x + em(0.25), self._top), _dim(), f"{tick * step:g} s")

    def _draw_lane(self, is_camera: bool, times: list[float], left: float, active: Key | None) -> None:
        canvas, y = imgui.get_window_draw_list(), self._y_of(is_camera)
        canvas.add_text((left, y - em(0.55)), _dim(), LANES[is_camera])
        for x, time in {round(self._x_of(time)): time for time in times}.items():
            color = theme.TEXT if active == (is_camera, time) else theme.WARNING
            canvas.add_ngon_filled((x, y), em(KEY_RADIUS), imgui.get_color_u32(color), 4)

    def _x_of(self, seconds: float) -> float:
        return self._left + self._width * min(max(seconds / self._seconds, 0), 1)

    def _y_of(self, is_camera: bool) -> float:
        return self._top + em(RULER_HEIGHT + LANE_HEIGHT * (0.5 if is_camera else 1.5))


def _dim() -> int:
    return imgui.get_color_u32(imgui.Col_.text_disabled)
