"""The scales of the heat maps, and their bars."""

import math

from imgui_bundle import ImVec2, ImVec4, imgui

from core.render.passes.views import HEAT_COLORS, VIEWS, Legend
from core.render.sample_schedulers.adaptive import MIN_SAMPLES
from ui.panels import theme
from ui.panels.theme import em
from ui.session.session import Session

TESTS_A_DOUBLING = 10  # What a path takes for each doubling of the triangles, roughly.
TICKS = 5


def legend_for(view: str, session: Session, stretch: float) -> Legend:
    """A scale that suits most scenes, with its top multiplied by `stretch`."""
    match view:
        case "depth":
            subject = math.dist(session.job.scene.camera.eye, session.job.scene.camera.look_at) * stretch
            return Legend(subject / 4, subject * 4, logarithmic=True)
        case "traversal cost":
            doublings = math.log2(session.renderer.stats().triangles + 2)
            return Legend(0, stretch * 20 * math.ceil(1 + TESTS_A_DOUBLING * doublings / 20))
        case "path length":
            return Legend(0, stretch * session.settings.depth)
        case "samples":
            spp = session.settings.spp
            least = MIN_SAMPLES if session.settings.is_adaptive and spp > MIN_SAMPLES else 1
            return Legend(least, max(stretch * spp, least + 1), logarithmic=True)
    return Legend(0.01 * stretch, 100 * stretch, logarithmic=True)


def value_at(legend: Legend, place: float) -> float:
    """`place` runs from 0 to 1 along the bar."""
    if legend.logarithmic:
        return legend.low * math.pow(legend.high / legend.low, place)
    return legend.low + place * (legend.high - legend.low)


def tick_labels(legend: Legend) -> dict[float, str]:
    """The numbers under the bar, by their places along it."""
    places = [tick / (TICKS - 1) for tick in range(TICKS)]
    return {place: f"{float(f'{value_at(legend, place):.3g}'):g}" for place in places}


def draw_legend(view: str, legend: Legend, above: ImVec2) -> None:
    canvas = imgui.get_background_draw_list()
    text = theme.TEXT
    size, margin = ImVec2(em(18), em(0.8)), ImVec2(em(1.6), em(1.6))
    start = above - ImVec2(size.x / 2, em(3.2))
    canvas.add_rect_filled(start - margin, start + size + margin, imgui.get_color_u32(theme.SURFACE), em(0.4))

    colors = [imgui.get_color_u32(ImVec4(*color, 1)) for color in HEAT_COLORS]
    step = size.x / (len(colors) - 1)
    for index in range(len(colors) - 1):
        corner, left, right = start + ImVec2(index * step, 0), colors[index], colors[index + 1]
        canvas.add_rect_filled_multi_color(corner, corner + ImVec2(step, size.y), left, right, right, left)

    labels = [(0.5, -em(1.3), VIEWS[view].unit)]
    labels += [(place, size.y + em(0.2), label) for place, label in tick_labels(legend).items()]
    for place, down, label in labels:
        across = place * size.x - imgui.calc_text_size(label).x / 2
        canvas.add_text(start + ImVec2(across, down), imgui.get_color_u32(text), label)
