"""Lights have no surface to click, so each gets a small marker over the image."""

import math
from itertools import compress, count
from operator import is_not

import numpy as np
from imgui_bundle import ImVec2, ImVec4, imgui

from core.scene import Light
from core.scene.arrays import Floats
from core.scene.lights import unit_axis
from ui.editing.light import LIGHT_CONTROLS
from ui.editing.projection import View
from ui.panels import theme
from ui.panels.theme import em

MAX_SHOWN = 100  # The nearest ones. More would bury the image.
RADIUS, REACH = 0.3, 0.7  # Of the dot and of a click, in font heights.
OUTLINE_SIZE = 0.2  # Of the image's height.
SHADOW = ImVec4(0, 0, 0, 0.7)


class Markers:
    """Infinite lights are shown `sun_distance` from `sun_pivot`, on the side that they shine from."""

    def __init__(self, sun_pivot: Floats, sun_distance: float) -> None:
        self.sun_pivot = sun_pivot
        self._sun_distance = sun_distance
        self._lights: tuple[Light, ...] = ()
        self._positions: Floats = np.empty((0, 3))
        self._view: View | None = None
        self._places: dict[int, ImVec2] = {}  # In the window, by the light's index.

    def draw(self, lights: tuple[Light, ...], view: View, selected: int | None) -> None:
        """Draw the markers in the current window."""
        if selected is not None and lights[selected].is_infinite:
            self._keep_sun_pivot_in_sight(view)
        self._follow(lights, view)
        for index, place in self._places.items():
            _draw_marker(place, lights[index], theme.WARNING)
        if selected is not None:
            self._draw_selected(lights[selected], self._positions[selected], view)

    def at(self, pointer: ImVec2) -> int | None:
        """The light whose marker was last drawn there."""
        distances = {
            index: math.dist((p.x, p.y), (pointer.x, pointer.y)) for index, p in self._places.items()
        }
        nearest = min(distances, key=distances.__getitem__, default=None)
        return nearest if nearest is not None and distances[nearest] <= em(REACH) else None

    def _keep_sun_pivot_in_sight(self, view: View) -> None:
        if not view.shows(*view.project(self.sun_pivot[None]))[0]:
            self.sun_pivot = np.array(view.camera.look_at, float)
            self._lights = ()

    def _follow(self, lights: tuple[Light, ...], view: View) -> None:
        if len(lights) != len(self._lights):
            self._positions = np.array([self._position(light) for light in lights], float).reshape(-1, 3)
        elif lights is not self._lights:
            for index in compress(count(), map(is_not, lights, self._lights)):
                self._positions[index] = self._position(lights[index])
        elif view == self._view:
            return
        self._lights = lights
        self._view = view
        places, depths = view.project(self._positions)
        seen = np.flatnonzero(view.shows(places, depths))
        if len(seen) > MAX_SHOWN:
            seen = seen[np.argpartition(depths[seen], MAX_SHOWN)[:MAX_SHOWN]]
        self._places = {index: ImVec2(*places[index]) for index in seen.tolist()}

    def _position(self, light: Light) -> Floats | tuple[float, ...]:
        if light.location is not None:
            return light.location
        return self.sun_pivot - unit_axis(light) * self._sun_distance

    def _draw_selected(self, light: Light, position: Floats, view: View) -> None:
        """A selected light shows its outline, or a line along it if it is infinitely far."""
        (place,), depth = view.project(position[None])
        if depth[0] <= 0:
            return
        if light.is_infinite:
            ends = self.sun_pivot[None]
        else:
            size = OUTLINE_SIZE * float(view.span_at(depth)[0])
            ends = position + LIGHT_CONTROLS[light.kind].outline(light, size)
        places, depths = view.project(ends)
        if (depths > 0).all():
            rim = [ImVec2(*end) for end in places]
            _draw_lines(
                [*zip(rim, rim[1:] + rim[:1], strict=True), *((ImVec2(*place), end) for end in rim[::8])]
            )
        _draw_marker(ImVec2(*place), light, theme.ACCENT)


def _draw_lines(lines: list[tuple[ImVec2, ImVec2]]) -> None:
    """Draw lines with a dark edge, which shows where the light falls."""
    for tint, thickness in ((SHADOW, em(0.22)), (theme.ACCENT, em(0.1))):
        for start, end in lines:
            imgui.get_window_draw_list().add_line(start, end, imgui.get_color_u32(tint), thickness)


def _draw_marker(place: ImVec2, light: Light, tint: ImVec4) -> None:
    """A dot in a ring, or among rays if infinitely far. Its dark disc shows against the light itself."""
    canvas, color, radius = imgui.get_window_draw_list(), imgui.get_color_u32(tint), em(RADIUS)
    canvas.add_circle_filled(place, 2 * radius, imgui.get_color_u32(SHADOW))
    canvas.add_circle_filled(place, 0.8 * radius, color)
    if light.is_infinite:
        for eighth in range(8):
            ray = ImVec2(math.cos(eighth * math.tau / 8), math.sin(eighth * math.tau / 8)) * radius
            canvas.add_line(place + ray * 1.1, place + ray * 1.8, color)
    else:
        canvas.add_circle(place, 1.5 * radius, color)
