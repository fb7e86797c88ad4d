"""The plot of error against time for A and B, in the pane, and on a page with that against samples."""

import numpy as np
from imgui_bundle import imgui, implot

from core.film.convergence import LEAD
from ui.inspect.axes import Axis
from ui.inspect.charts import Chart, page
from ui.inspect.comparison import Comparison
from ui.inspect.convergence import METHOD, Convergence
from ui.inspect.profile import PLOT_FLAGS
from ui.inspect.reports import Conditions, Report, Row
from ui.panels.theme import em
from ui.panels.widgets import note, tooltip

HEIGHT = 11.0  # In font heights.

Curves = dict[str, list[tuple[float, float]]]


def plotted(convergence: Convergence, against: str = "seconds") -> Curves:
    """Give each side's efforts and errors in percent. Logarithmic axes have no place for an error of 0."""
    return {
        side: [(getattr(p, against), 100 * p.error) for p in points if p.error > 0 < p.seconds]
        for side, points in convergence.curves.items()
    }


def draw_error_plot(convergence: Convergence) -> None:
    curves = plotted(convergence)
    if not any(curves.values()):
        if imgui.begin_child("no plot", (0, em(HEIGHT)), imgui.ChildFlags_.borders):
            note(f"Error against time shows here once the samples have grown {LEAD}-fold.")
        imgui.end_child()
    elif implot.begin_plot("##error", (-1, em(HEIGHT)), PLOT_FLAGS | implot.Flags_.no_inputs):
        labels = {implot.ImAxis_.x1: "seconds", implot.ImAxis_.y1: "% error"}
        for (index, label), axis in zip(labels.items(), _axes(curves), strict=True):
            ticks = list(axis.ticks[:: 1 + len(axis.ticks) // 6])
            implot.setup_axis(index, label)
            implot.setup_axis_scale(index, implot.Scale_.log10)
            implot.setup_axis_limits(index, axis.low, axis.high, implot.Cond_.always)
            implot.setup_axis_ticks(index, ticks, [f"{tick:g}" for tick in ticks])
        implot.setup_legend(implot.Location_.south_west)
        for side, points in curves.items():
            seconds, errors = np.reshape(points, (-1, 2)).T.copy()
            implot.plot_line(side, seconds, errors, implot.Spec(marker=implot.Marker_.circle, marker_size=2))
        implot.end_plot()
    tooltip(METHOD)


def error_report(comparison: Comparison, convergence: Convergence) -> Report:
    """There must be something to plot."""
    differences = comparison.differences()
    names = {side: "\n".join([side, *settings]) for side, settings in differences.items()}
    charts = [
        _chart("Error against time", "Tracing time (s)", plotted(convergence), names),
        _chart("Error against samples", "Samples a pixel", plotted(convergence, "samples"), names),
    ]
    rows: list[Row] = []
    for side, points in convergence.curves.items():
        bias = convergence.bias if side == "B" else 0.0
        rows += [(side, "; ".join(differences[side]), p.samples, p.seconds, p.error, bias) for p in points]
    conditions = Conditions.of(comparison.b)
    picture = page(charts, [METHOD, " ".join([str(conditions), *convergence.remarks])])
    columns = ("side", "settings", "samples", "seconds", "relative_rms_error", "relative_rms_bias")
    return Report("error", conditions, columns, rows, picture)


def _chart(title: str, effort: str, curves: Curves, names: dict[str, str]) -> Chart:
    chart = Chart(title, *_axes(curves, effort), list(names.values()))
    for side, points in curves.items():
        chart.line(names[side], points, square=side == "B")  # For a page in black and white.
    return chart


def _axes(curves: Curves, effort: str = "") -> tuple[Axis, Axis]:
    efforts, errors = zip(*curves["A"], *curves["B"], strict=True)
    return Axis.around(effort, efforts), Axis.around("Relative RMS error (%)", errors)
