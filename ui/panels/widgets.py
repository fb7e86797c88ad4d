"""Rows with a label on the left. Each widget takes a value, and returns it as the user leaves it."""

import math
from collections.abc import Iterator, Mapping
from typing import TypeVar

from imgui_bundle import ImVec4, imgui

from ui.panels.text import as_label, legible
from ui.panels.theme import ERROR, TEXT, WARNING, em

Key = TypeVar("Key")
Range = tuple[float, float]

LABEL_WIDTH = 7.2  # In font heights.
FIRST_KELVIN = 6500.0


def section(title: str, *, start_open: bool = True) -> bool:
    """A heading that folds. Returns whether its content is to be drawn."""
    imgui.spacing()
    return imgui.collapsing_header(title, imgui.TreeNodeFlags_.default_open if start_open else 0)


def tooltip(text: str) -> None:
    """Explain the last item while the pointer rests on it."""
    if text and imgui.begin_item_tooltip():
        imgui.push_text_wrap_pos(em(22))
        imgui.text_unformatted(legible(text))
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def readout(label: str, value: str, explanation: str = "") -> None:
    _label(label, explanation)
    imgui.text_wrapped(legible(value))


def paragraph(text: str, color: ImVec4 = TEXT) -> None:
    if text:
        imgui.push_style_color(imgui.Col_.text, color)
        imgui.text_wrapped(legible(text))
        imgui.pop_style_color()


def note(text: str) -> None:
    paragraph(text, imgui.get_style_color_vec4(imgui.Col_.text_disabled))


def warning(text: str) -> None:
    paragraph(text, WARNING)


def problem(text: str) -> None:
    paragraph(text, ERROR)


def clipped(count: int, *, including: int | None = None) -> Iterator[int]:
    """Yield the rows that need drawing, of that many of equal height. Run it to its end."""
    clipper = imgui.ListClipper()
    clipper.begin(count)
    if including is not None:
        clipper.include_item_by_index(including)
    while clipper.step():
        yield from range(clipper.display_start, clipper.display_end)


def field(label: str, explanation: str) -> str:
    """Start a row whose widget fills the rest of the width, and return that widget's id."""
    imgui.align_text_to_frame_padding()
    _label(label, explanation)
    imgui.set_next_item_width(-1)
    return f"##{label}"


def choice(label: str, current: Key, options: Mapping[Key, str], explanation: str = "") -> Key:
    """A list of `options`, each shown by its text."""
    chosen = current
    if imgui.begin_combo(
        field(label, explanation), as_label(options[current]), imgui.ComboFlags_.height_large
    ):
        for index, (key, text) in enumerate(options.items()):
            if imgui.selectable(f"{as_label(text)}##{index}", key == current)[0]:
                chosen = key
        imgui.end_combo()
    return chosen


def slider(
    label: str,
    value: float,
    span: Range,
    explanation: str,
    *,
    limits: Range | None = None,
    form: str = "%.3g",
    logarithmic: bool = False,
) -> float:
    """A slider over `span`. A number typed after a Ctrl+click may go beyond that, as far as `limits`."""
    return _slide(field(label, explanation), value, span, limits, form, logarithmic)


def kelvin_or_off(label: str, kelvin: float, limits: Range, explanation: str) -> float:
    """A colour temperature, which is 0 until its box is ticked."""
    if not imgui.checkbox(field(label, explanation), kelvin > 0)[1]:
        return 0.0
    imgui.same_line()
    imgui.set_next_item_width(-1)
    return _slide(f"##{label} kelvin", kelvin or FIRST_KELVIN, limits, limits, "%.0f K", logarithmic=True)


def color_or_off(label: str, color: str, explanation: str) -> str:
    """An sRGB colour as #rrggbb, which is empty until its box is ticked."""
    if not imgui.checkbox(field(label, explanation), bool(color))[1]:
        return ""
    imgui.same_line()
    imgui.set_next_item_width(-1)
    shown = [level / 255 for level in bytes.fromhex(color[1:] or "ffffff")]
    _, edited = imgui.color_edit3(f"##{label} colour", shown, imgui.ColorEditFlags_.display_hex)
    return "#" + bytes(round(255 * min(max(channel, 0), 1)) for channel in edited).hex()


def _slide(
    identifier: str, value: float, span: Range, limits: Range | None, form: str, logarithmic: bool
) -> float:
    flags = imgui.SliderFlags_.logarithmic if logarithmic else 0
    changed, edited = imgui.slider_float(identifier, value, *span, form, flags)
    if not changed or not math.isfinite(edited):
        return value  # `edited` has been through float32, and would pass for a change.
    low, high = limits or span
    return min(max(edited, low), high)


def _label(text: str, explanation: str) -> None:
    """What follows starts in a common column, or after a label that is too long for that."""
    imgui.text_disabled(text)
    end = imgui.get_item_rect_max().x + em(0.3)
    tooltip(explanation)
    imgui.same_line(em(LABEL_WIDTH))
    if imgui.get_cursor_screen_pos().x < end:
        imgui.same_line()
