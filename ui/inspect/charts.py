"""Charts for a printed page, drawn with Pillow."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ui.inspect.axes import Axis
from ui.panels.theme import FONT

# In pixels of the drawing, which is reduced in the end because Pillow's lines have no anti-aliasing.
SUPERSAMPLING = 2
EM = 56
WIDTH, HEIGHT = 56 * EM, 30 * EM
LINE = 1.4 * EM
INK, FAINT_INK, GRID = "#1a1a1a", "#555555", "#e0e0e0"
COLORS = (
    *("#1f6fb5", "#e07b14", "#2a9d68", "#c43c4e", "#8465b8"),
    *("#6cc0e5", "#8a5a3c", "#e592c4", "#c9bd2c", "#808080"),
)
NOTE_SIZE = round(0.85 * EM)
NOTE_COLUMNS = 130

Series = Mapping[str, Sequence[float]]


@cache
def font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(str(FONT), size)


@dataclass(frozen=True)
class _Box:
    left: float
    top: float
    right: float
    bottom: float


class Chart:
    """A titled pair of axes, with a key on its right for the series of these `names`."""

    def __init__(self, title: str, x: Axis, y: Axis, names: Sequence[str]) -> None:
        self.image = Image.new("RGB", (WIDTH, HEIGHT), "white")
        self._pen = ImageDraw.Draw(self.image)
        self._x = x
        self._y = y
        self._colors = dict(zip(names, COLORS, strict=False))
        key_width = max(font(EM).getlength(line) for name in names for line in name.splitlines()) + 4 * EM
        self._box = _Box(6.5 * EM, 3.5 * EM, WIDTH - key_width, HEIGHT - 4.5 * EM)
        self._pen.text((self._box.left, 2.3 * EM), title, INK, font(round(1.3 * EM)), "ls")
        self._draw_axes()
        self._key_height = 0.0

    def line(self, name: str, points: Sequence[tuple[float, float]], *, square: bool) -> None:
        places = [self._place(*point) for point in points]
        color = self._colors[name]
        if places:
            self._pen.line(places, color, EM // 7, joint="curve")
        for place in places:
            self._mark(place, EM / 4, color, square)
        self._add_to_key(name, square)

    def bars(self, series: Series, *, stacked: bool) -> None:
        """Each series has a value for x = 1, 2 and so on."""
        width = 0.8 if stacked else 0.8 / len(series)
        bases = np.zeros(max(map(len, series.values())))
        for index, (name, values) in enumerate(series.items()):
            for place, value in enumerate(values):
                left = place + 0.6 + (0 if stacked else index * width)
                corners = self._place(left, bases[place] + value), self._place(left + width, bases[place])
                if value > 0:
                    self._pen.rectangle(corners, self._colors[name])
                bases[place] += value * stacked
            self._add_to_key(name, square=True)

    def _place(self, x: float, y: float) -> tuple[float, float]:
        box = self._box
        across = box.left + self._x.share(x) * (box.right - box.left)
        return across, box.bottom - self._y.share(y) * (box.bottom - box.top)

    def _mark(self, place: tuple[float, float], radius: float, color: str, square: bool) -> None:
        x, y = place
        shape = self._pen.rectangle if square else self._pen.ellipse
        shape((x - radius, y - radius, x + radius, y + radius), color)

    def _draw_axes(self) -> None:
        pen, box = self._pen, self._box
        for tick in self._x.ticks:
            x, _ = self._place(tick, self._y.low)
            pen.line((x, box.top, x, box.bottom), GRID, SUPERSAMPLING * 2)
            pen.text((x, box.bottom + EM / 2), f"{tick:g}", INK, font(EM), "mt")
        for tick in self._y.ticks:
            _, y = self._place(self._x.low, tick)
            pen.line((box.left, y, box.right, y), GRID, SUPERSAMPLING * 2)
            pen.text((box.left - EM / 2, y), f"{tick:g}", INK, font(EM), "rm")
        pen.rectangle((box.left, box.top, box.right, box.bottom), outline=FAINT_INK, width=SUPERSAMPLING * 2)
        pen.text(((box.left + box.right) / 2, box.bottom + 2.2 * EM), self._x.label, INK, font(EM), "mt")

        label = Image.new("RGB", (round(box.bottom - box.top), 2 * EM), "white")
        ImageDraw.Draw(label).text((label.width / 2, EM), self._y.label, INK, font(EM), "mm")
        self.image.paste(label.rotate(90, expand=True), (EM // 2, round(box.top)))

    def _add_to_key(self, name: str, square: bool) -> None:
        x, y = self._box.right + 1.5 * EM, self._box.top + EM / 2 + self._key_height
        self._mark((x, y), EM / 2.5, self._colors[name], square)
        lines = name.splitlines()
        for row, line in enumerate(lines):
            self._pen.text((x + EM, y + row * LINE), line, INK, font(EM), "lm")
        self._key_height += len(lines) * LINE + EM / 3


def page(charts: Sequence[Chart], notes: Sequence[str]) -> Image.Image:
    """Put charts one below the other, and a paragraph for each note under them."""
    lines = [line for note in notes for line in textwrap.wrap(note, NOTE_COLUMNS)]
    top = len(charts) * HEIGHT
    image = Image.new("RGB", (WIDTH, top + math.ceil((len(lines) + 0.5) * LINE)), "white")
    for index, chart in enumerate(charts):
        image.paste(chart.image, (0, index * HEIGHT))
    pen = ImageDraw.Draw(image)
    for index, line in enumerate(lines):
        pen.text((EM, top + index * LINE), line, FAINT_INK, font(NOTE_SIZE))
    return image.reduce(SUPERSAMPLING)
