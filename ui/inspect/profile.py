"""The profiler's window: where the last sample's time went."""

from collections.abc import Mapping

import numpy as np
from imgui_bundle import imgui, implot
from numpy.typing import ArrayLike

from core import Renderer
from core.integrator.stage import SUMMARIES
from core.stats import RayCosts, WaveProfile
from ui.inspect.axes import Axis, SteadyAxis
from ui.inspect.charts import Chart, page
from ui.inspect.reports import Conditions, Report, Row, save_button
from ui.panels.theme import em
from ui.panels.widgets import readout

WIDE, PLOT_HEIGHT, MIN_HEIGHT = 44.0, 13.0, 8.0  # In font heights.
MAX_SERIES = 10  # As many as there are colours.
PLOT_FLAGS = implot.Flags_.no_menus | implot.Flags_.no_mouse_text | implot.Flags_.no_box_select


def stage_times(wave: WaveProfile) -> dict[str, list[float]]:
    """Milliseconds by stage and bounce. `accumulate` counts to the last bounce, and the like to the first."""
    times = {timing.stage: [0.0] * len(wave.live_paths) for timing in wave.stages}
    for timing in wave.stages:
        bounce = timing.bounce if timing.bounce is not None else -(timing.stage == "accumulate")
        times[timing.stage][bounce] += timing.ms
    return times


def costliest(times: dict[str, list[float]]) -> dict[str, list[float]]:
    """Where there are too many stages to tell apart, the cheapest are added up."""
    if len(times) <= MAX_SERIES:
        return times
    cheap = sorted(times, key=lambda stage: -sum(times[stage]))[MAX_SERIES - 1 :]
    others = np.sum([times[stage] for stage in cheap], axis=0).tolist()
    return {stage: by_bounce for stage, by_bounce in times.items() if stage not in cheap} | {"others": others}


def ray_shares(wave: WaveProfile) -> dict[str, list[float]]:
    """Each bounce's rays in percent of the camera rays, which a preview and adaptive sampling leave alike."""
    rays = {"paths": wave.live_paths, "shadow rays": wave.shadow_rays}
    whole = max(*wave.live_paths, *wave.shadow_rays, 1)  # The camera rays, since no path splits.
    return {kind: [100 * count / whole for count in counts] for kind, counts in rays.items()}


class ProfilerPane:
    """Its axes keep still from one sample to the next, and no bar leaves them."""

    def __init__(self) -> None:
        self._time_axis = SteadyAxis()
        self._depths = 0, 0
        self._bounces = 0
        self._measured: tuple[WaveProfile, Conditions] | None = None  # A profile may outlast its scene.
        self.to_save: Report | None = None  # The user has asked for it, and whoever saves it takes it away.

    def draw(self, renderer: Renderer) -> None:
        wave = renderer.profiler.last_wave
        if wave is None:
            imgui.text_wrapped(
                "It shows the next sample that is traced. Move the camera, or raise the sample limit."
            )
            return
        if not self._measured or self._measured[0] is not wave:
            self._measured = wave, Conditions.of(renderer)
        depths = renderer.settings.depth, renderer.settings.glass_depth
        if depths != self._depths:
            self._depths = depths
            self._bounces = 0
        self._bounces = max(self._bounces, len(wave.live_paths))
        times = stage_times(wave)
        room = imgui.get_content_region_avail()
        is_wide = room.x > em(WIDE)
        height = max(room.y - em(0.5), em(MIN_HEIGHT)) if is_wide else em(PLOT_HEIGHT)
        if imgui.begin_table("parts", 3 if is_wide else 1):
            imgui.table_next_column()
            self._plot_times(times, height)
            imgui.table_next_column()
            self._plot_rays(wave, height)
            imgui.table_next_column()
            if imgui.begin_child("figures", (0, height)):
                if save_button("Save the profile"):
                    self.to_save = _report(renderer, *self._measured)
                _draw_figures(renderer, wave, times)
            imgui.end_child()
            imgui.end_table()

    def _plot_times(self, times: dict[str, list[float]], height: float) -> None:
        top = self._time_axis.fit(float(np.sum(list(times.values()), axis=0).max()))
        _plot("Time by bounce", "ms", costliest(times), (self._bounces, top), height, stacked=True)

    def _plot_rays(self, wave: WaveProfile, height: float) -> None:
        shares = ray_shares(wave)
        _plot("Rays by bounce", "% of camera rays", shares, (self._bounces, 100), height, stacked=False)


def _draw_figures(renderer: Renderer, wave: WaveProfile, times: dict[str, list[float]]) -> None:
    readout("Sample", f"{wave.ms:,.2f} ms", "The last whole one, timed on the device.")
    for stage, by_bounce in times.items():
        readout(
            f"   {stage}",
            f"{sum(by_bounce):,.2f} ms, {sum(by_bounce) / max(wave.ms, 1e-9):.0%}",
            SUMMARIES[stage],
        )
    readout("Camera rays", f"{wave.paths:,}")
    readout("Bounce rays", f"{sum(wave.live_paths[1:]):,}")
    readout("Shadow rays", f"{sum(wave.shadow_rays):,}")
    for label, kind in zip(
        ("A path's ray", "A shadow ray"), renderer.profiler.last_costs or (), strict=False
    ):
        readout(label, _tests(kind), "The mean of what one tests on its way through the trees.")
    readout("Memory", f"{renderer.stats().device_memory_mb:,.0f} MB", "The renderer's arrays on the device.")


def _report(renderer: Renderer, wave: WaveProfile, conditions: Conditions) -> Report:
    """Bounces count from 1, as in the plots."""
    rows: list[Row] = [("sample time", "", "", wave.ms, "ms")]
    for timing in wave.stages:
        bounce = "" if timing.bounce is None else timing.bounce + 1
        rows.append(("stage time", timing.stage, bounce, timing.ms, "ms"))
    for figure, counts in (("paths", wave.live_paths), ("shadow rays", wave.shadow_rays)):
        rows += [(figure, "", bounce, count, "rays") for bounce, count in enumerate(counts, 1)]
    notes = [f"One sample of {wave.paths:,} camera rays took {wave.ms:,.2f} ms. {conditions}"]
    for ray, costs in zip(("path ray", "shadow ray"), renderer.profiler.last_costs or (), strict=False):
        rows.append((f"{ray} nodes", "", "", costs.nodes / max(costs.rays, 1), "tests a ray"))
        rows.append((f"{ray} shapes", "", "", costs.primitives / max(costs.rays, 1), "tests a ray"))
        notes.append(f"A {ray} tests {_tests(costs)}.")
    memory = renderer.stats().device_memory_mb
    rows.append(("memory", "", "", memory, "MB"))
    notes.append(f"Arrays on the device take {memory:,.0f} MB.")
    columns = ("figure", "stage", "bounce", "value", "unit")
    return Report("profile", conditions, columns, rows, page(_charts(wave), [" ".join(notes)]))


def _charts(wave: WaveProfile) -> list[Chart]:
    bounces = Axis.counting("Bounce", len(wave.live_paths))
    times = {f"{stage}, {sum(ms):,.2f} ms": ms for stage, ms in costliest(stage_times(wave)).items()}
    highest = max(float(np.sum(list(times.values()), axis=0).max()), 1e-3)
    by_time = Chart("Time by bounce", bounces, Axis.from_zero("Device time (ms)", highest), list(times))
    by_time.bars(times, stacked=True)
    shares = ray_shares(wave)
    by_rays = Chart("Rays by bounce", bounces, Axis.from_zero("Rays (% of camera rays)", 100), list(shares))
    by_rays.bars(shares, stacked=False)
    return [by_time, by_rays]


def _tests(costs: RayCosts) -> str:
    rays = max(costs.rays, 1)
    return f"{costs.nodes / rays:.1f} nodes, {costs.primitives / rays:.1f} shapes"


def _plot(
    title: str,
    unit: str,
    series: Mapping[str, ArrayLike],
    ends: tuple[int, float],
    height: float,
    *,
    stacked: bool,
) -> None:
    """`ends` are those of the axes: the last bounce, and the highest value."""
    bounces, top = ends
    if implot.begin_plot(title, (-1, height), PLOT_FLAGS):
        implot.setup_axes("", unit)
        implot.setup_axes_limits(0.5, bounces + 0.5, 0, top, implot.Cond_.always)
        implot.setup_legend(implot.Location_.north_east)
        values = np.array(list(series.values()), float)
        implot.setup_axis_ticks(implot.ImAxis_.x1, list(Axis.counting("", bounces).ticks))
        spec = implot.Spec()
        spec.flags = implot.BarGroupsFlags_.stacked if stacked else 0
        implot.plot_bar_groups(list(series), values.ravel(), 0.8, 1, spec)
        implot.end_plot()
