"""The profiler's window: where the last wave's time went."""

import numpy as np
from imgui_bundle import imgui, implot

from core import Renderer
from core.stats import RayCosts, WaveProfile
from ui.panels.theme import em
from ui.panels.widgets import readout

PLOT_HEIGHT = 12.0  # In font heights.
PLOT_FLAGS = implot.Flags_.no_menus | implot.Flags_.no_mouse_text | implot.Flags_.no_box_select


def stage_times(wave: WaveProfile) -> dict[str, list[float]]:
    """Milliseconds by stage and bounce. `generate` counts to the first bounce, and `gather` to the last."""
    times = {timing.stage: [0.0] * len(wave.live_paths) for timing in wave.stages}
    for timing in wave.stages:
        bounce = timing.bounce if timing.bounce is not None else -(timing.stage == "gather")
        times[timing.stage][bounce] += timing.ms
    return times


def draw_profile(renderer: Renderer) -> None:
    wave, costs = renderer.profiler.last_wave, renderer.profiler.last_costs
    if wave is None:
        imgui.text_wrapped("It shows the next wave that is traced. Move the camera, or raise the sample limit.")
        return
    times = stage_times(wave)
    readout("Wave", f"{wave.paths:,} paths in {wave.ms:,.2f} ms", "The last, timed on the device.")
    _plot("Time by bounce", "ms", times, stacked=True)
    for stage, by_bounce in times.items():
        readout(stage, f"{sum(by_bounce):,.2f} ms, {sum(by_bounce) / max(wave.ms, 1e-9):.0%}", STAGES[stage])

    rays = {"paths": list(map(float, wave.live_paths)), "shadow rays": list(map(float, wave.shadow_rays))}
    _plot("Rays by bounce", "rays", rays, stacked=False)
    readout("Camera rays", f"{wave.paths:,}")
    readout("Bounce rays", f"{sum(wave.live_paths[1:]):,}")
    readout("Shadow rays", f"{sum(wave.shadow_rays):,}")
    for label, kind in zip(("A path's ray", "A shadow ray"), costs or (), strict=False):
        readout(label, _tests(kind), "The mean of what one tests on its way through the trees.")
    readout("Memory", f"{renderer.stats().device_memory_mb:,.0f} MB", "The renderer's arrays on the device.")


STAGES = {
    "generate": "Makes the camera rays.",
    "extend": "Finds what each path's ray hits.",
    "touch": "Looks for surfaces that lie flush against glass.",
    "sort": "Orders the hits by material.",
    "shade": "Adds emission, aims at a light, and scatters.",
    "connect": "Traces the shadow rays.",
    "transmit": "Takes shadow rays through panes.",
    "gather": "Adds the paths to the film.",
}


def _tests(costs: RayCosts) -> str:
    rays = max(costs.rays, 1)
    return f"{costs.nodes / rays:.1f} nodes, {costs.primitives / rays:.1f} primitives"


def _plot(title: str, unit: str, series: dict[str, list[float]], *, stacked: bool) -> None:
    if implot.begin_plot(title, (-1, em(PLOT_HEIGHT)), PLOT_FLAGS):
        implot.setup_axes("", unit, implot.AxisFlags_.auto_fit, implot.AxisFlags_.auto_fit)
        implot.setup_legend(implot.Location_.north_east)
        spec = implot.Spec()
        spec.flags = implot.BarGroupsFlags_.stacked if stacked else 0
        implot.plot_bar_groups(list(series), np.concatenate(list(series.values())), 0.8, 1, spec)
        implot.end_plot()
