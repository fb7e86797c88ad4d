"""A view or an A/B split as a picture. Its legend and labels go below it, where they hide no pixel."""

import numpy as np
from PIL import Image, ImageDraw

from core import Renderer
from core.render.passes.views import HEAT_COLORS, VIEWS, Legend
from ui.inspect.charts import font
from ui.inspect.comparison import Comparison
from ui.inspect.inspection import Inspection
from ui.inspect.legends import tick_labels
from ui.session.session import Session
from ui.terminal.console import count

PAPER, INK = "#171717", "#ebebeb"
MIN_EM = 14  # In pixels.
EMS_ACROSS = 60  # Of a large picture.
MIN_WIDTH, BAR_WIDTH, LINE = 36, 24, 1.4  # In font heights.


def subject(inspection: Inspection) -> str:
    """Say what is on screen, in words for a file's name. The plain image has none."""
    words = [] if inspection.view == "image" else inspection.view.split()
    return "-".join(words + ["ab"] * bool(inspection.sides.comparison))


def take(session: Session, inspection: Inspection) -> Image.Image:
    """Paint the resting film as the window shows it, without the panels or a selection's outline."""
    view, legend, comparison = inspection.view, session.renderer.passes.legend, inspection.sides.comparison
    picture = _paint(session.renderer, view, legend)
    em = max(MIN_EM, picture.width // EMS_ACROSS)
    width = max(picture.width, MIN_WIDTH * em)
    parts = [picture]
    if comparison:
        _split(picture, _paint(comparison.b, view, legend), inspection.sides.divider, em)
        parts.append(_side_labels(session.renderer, comparison, width, em))
    if VIEWS[view].unit:
        parts.append(_legend(view, legend, width, em))
    return _stacked(parts)


def _paint(renderer: Renderer, view: str, legend: Legend) -> Image.Image:
    """Pixels that have no value yet are traced first."""
    passes, film = renderer.passes, renderer.film
    while not renderer.samples:
        renderer.step(1)
    if view == "image":
        film.tonemap(renderer.settings, passes.denoised() if renderer.settings.denoise else None)
    else:
        passes.show(view, legend, frozenset())
        passes.paint()
        while not (passes.done or film.screen_image()[..., 3].all()):
            passes.step()
            passes.paint()
    return Image.fromarray(film.screen_image()).convert("RGB")


def _split(a: Image.Image, b: Image.Image, divider: float, em: int) -> None:
    """Changes `a`, which gets `b` on the right of a line."""
    x = round(divider * a.width)
    a.paste(b.crop((x, 0, *b.size)), (x, 0))
    ImageDraw.Draw(a).line((x, 0, x, a.height), INK, max(em // 10, 1))


def _side_labels(a: Renderer, comparison: Comparison, width: int, em: int) -> Image.Image:
    differences = comparison.differences()
    band = Image.new("RGB", (width, round(em * (1 + LINE * (1 + len(differences["A"]))))), PAPER)
    pen = ImageDraw.Draw(band)
    sides = (("A", "left", a, em, "lm"), ("B", "right", comparison.b, width - em, "rm"))
    for side, place, renderer, x, anchor in sides:
        effort = f"{count(renderer.samples, 'sample')} in {renderer.stats().render_s:,.2f} s"
        for row, line in enumerate([f"{side} ({place}): {effort}", *differences[side]]):
            pen.text((x, em * (0.5 + LINE * (row + 0.5))), line, INK, font(em), anchor)
    return band


def _legend(view: str, legend: Legend, width: int, em: int) -> Image.Image:
    band = Image.new("RGB", (width, 5 * em), PAPER)
    length = BAR_WIDTH * em
    left = (width - length) // 2
    stops = np.linspace(0, length - 1, len(HEAT_COLORS))
    colors = np.stack([np.interp(range(length), stops, channel) for channel in np.transpose(HEAT_COLORS)], -1)
    band.paste(Image.fromarray(np.tile(np.rint(255 * colors).astype(np.uint8), (em, 1, 1))), (left, 2 * em))

    pen = ImageDraw.Draw(band)
    unit = VIEWS[view].unit
    title = view.capitalize() if unit == view else f"{view.capitalize()}: {unit}"
    pen.text((width / 2, em), title + ", logarithmic" * legend.logarithmic, INK, font(em), "mm")
    for place, label in tick_labels(legend).items():
        x = left + place * (length - 1)
        pen.line((x, 3 * em, x, 3.3 * em), INK)
        pen.text((x, 4 * em), label, INK, font(em), "mm")
    return band


def _stacked(parts: list[Image.Image]) -> Image.Image:
    whole = Image.new("RGB", (max(part.width for part in parts), sum(part.height for part in parts)), PAPER)
    top = 0
    for part in parts:
        whole.paste(part, ((whole.width - part.width) // 2, top))
        top += part.height
    return whole
