"""More rows in the manner of `ui.panels.widgets`. What the user does not touch comes back exactly."""

import math

import numpy as np
from imgui_bundle import imgui

from core.scene.arrays import Color, Vector, as_vector
from core.scene.color import from_srgb, to_srgb
from ui.panels.text import one_line
from ui.panels.theme import DIM_ACCENT, em
from ui.panels.widgets import Range, field

LARGE = 1e9  # The limit of what has no natural one. It is well within what a scene allows.
WHITE = (1.0, 1.0, 1.0)


def selectable(label: str, selected: bool, flags: int = 0, width: float = 0.0) -> bool:
    """Returns whether it was clicked. A selected one keeps its colour under the pointer."""
    slots = (imgui.Col_.header, imgui.Col_.header_hovered) if selected else ()
    for slot in slots:
        imgui.push_style_color(slot, DIM_ACCENT)
    clicked = imgui.selectable(label, selected, flags, (width, 0))[0]
    imgui.pop_style_color(len(slots))
    return clicked


def switch(label: str, on: bool, explanation: str) -> bool:
    return imgui.checkbox(field(label, explanation), on)[1]


def name_field(label: str, name: str, explanation: str) -> str:
    changed, edited = imgui.input_text(field(label, explanation), one_line(name))
    return edited if changed else name


def number(label: str, value: float, explanation: str, *, min_step: float, lowest: float = 0.0) -> float:
    """A size without a natural scale. A drag changes it by a share of itself, or by `min_step` a pixel."""
    return _drag(field(label, explanation), value, max(value / 100, min_step), (lowest, LARGE), "%.4g")


def vector(label: str, value: Vector, explanation: str, *, step: float, form: str = "%.4g") -> Vector:
    """X, Y and Z side by side. A drag changes one by `step` a pixel."""
    identifier, gap = field(label, explanation), em(0.2)
    width = (imgui.get_content_region_avail().x - 2 * gap) / 3
    edited: list[float] = []
    for axis, component in zip("XYZ", value, strict=True):
        if edited:
            imgui.same_line(0, gap)
        imgui.set_next_item_width(max(width, 1))
        edited.append(_drag(f"{identifier} {axis}", component, step, (-LARGE, LARGE), form))
    x, y, z = edited
    return x, y, z


def distance_or_none(label: str, value: float, explanation: str, *, first: float) -> float:
    """A distance that is infinite until its box is ticked, and then starts at `first`."""
    if not switch(label, value < math.inf, explanation):
        return math.inf
    value = first if value == math.inf else value
    imgui.same_line()
    imgui.set_next_item_width(-1)
    return _drag(f"##{label} distance", value, max(value / 100, first / 1e4), (1 / LARGE, LARGE), "%.4g")


def color(label: str, value: Color, explanation: str) -> Color:
    """A linear colour. The swatch and the picker are in sRGB, as in any paint program."""
    return _swatch(field(label, explanation), value)


class Tinted:
    """A colour and a strength in one row. Their product does not tell them apart, so they are remembered."""

    def __init__(self) -> None:
        self._value: Color = (0.0, 0.0, 0.0)
        self._color = WHITE
        self._strength = 0.0

    def edit(self, label: str, value: Color, explanation: str, *, min_step: float = 0.01) -> Color:
        """The strength is dragged as a `number` is."""
        if value != self._value:
            self._value = value
            self._strength = max(value)
            self._color = _scaled(value, 1 / self._strength) if self._strength > 1e-30 else WHITE
        identifier = field(label, explanation)
        tint = _swatch(f"{identifier} colour", self._color)
        imgui.same_line(0, em(0.2))
        imgui.set_next_item_width(-1)
        strength = _drag(identifier, self._strength, max(self._strength / 100, min_step), (0, LARGE), "%.4g")
        if tint != self._color and not strength:
            strength = 100 * min_step  # Or the choice would have no effect.
        if (tint, strength) != (self._color, self._strength):
            self._color = tint
            self._strength = strength
            self._value = _scaled(tint, strength)
        return self._value


def _swatch(identifier: str, value: Color) -> Color:
    shown = to_srgb(np.minimum(value, 1.0)).tolist()
    flags = imgui.ColorEditFlags_.no_inputs | imgui.ColorEditFlags_.no_label
    changed, edited = imgui.color_edit3(identifier, shown, flags)
    if not changed or not all(map(math.isfinite, edited)):
        return value
    return as_vector(from_srgb(np.clip(edited, 0.0, 1.0)).clip(max=1.0))


def _drag(identifier: str, value: float, step: float, limits: Range, form: str) -> float:
    flags = imgui.SliderFlags_.no_round_to_format
    changed, edited = imgui.drag_float(identifier, value, step, 0, 0, form, flags)
    if not changed or math.isnan(edited):
        return value
    return min(max(float(f"{edited:.7g}"), limits[0]), limits[1])  # Without the digits that float32 adds.


def _scaled(value: Color, factor: float) -> Color:
    return value[0] * factor, value[1] * factor, value[2] * factor
