"""How far the image has come, and what it costs."""

import numpy as np
from imgui_bundle import imgui

from core.stats import Stats
from ui.panels.theme import em
from ui.panels.widgets import readout

AVERAGING_SECONDS = 0.5  # A figure that changed in every frame could not be read.


class FrameRate:
    """Counts the frames that work on the image. The others sleep, and would say nothing of the device."""

    def __init__(self) -> None:
        self._frames = 0
        self._seconds = 0.0
        self._mean = 0.0  # Seconds a frame.
        self._idle = True

    def count(self, seconds: float, *, idle: bool) -> None:
        """`seconds` have passed since the last frame began."""
        if not self._idle:
            self._frames += 1
            self._seconds += seconds
        if self._seconds >= AVERAGING_SECONDS:
            self._mean = self._seconds / self._frames
            self._frames = 0
            self._seconds = 0.0
        self._idle = idle

    def __str__(self) -> str:
        mean = self._mean or self._seconds / max(self._frames, 1)
        return "idle" if self._idle or not mean else f"{1 / mean:,.1f} fps, {1e3 * mean:,.1f} ms"


def draw_progress(progress: float, goal: float, *, adaptive: bool) -> None:
    text = f"{int(progress):,} of {int(goal):,}"
    explanation = ""
    if adaptive:
        text = f"{int(progress):,} of about {int(goal):,}" if progress < goal else f"{int(goal):,} on average"
        explanation = "Means, since pixels differ with a noise threshold."
    # The bar's own label would slide along with it, and be hard to read.
    readout("Samples", text, explanation)
    imgui.progress_bar(progress / goal, (-1, em(0.35)), "")


def draw_statistics(stats: Stats, resolution: tuple[int, int]) -> None:
    width, height = resolution
    readout("Device", stats.device)
    readout("Resolution", f"{width}×{height}", "It is lowered while the view changes, to keep up with it.")
    readout("Time a sample", f"{stats.ms_per_sample:,.2f} ms", "At this resolution.")
    readout("Rays a second", f"{stats.rays_per_second / 1e6:,.1f} million", "Shadow rays included.")
    readout("Live paths", "by bounce", "How many paths of a sample reach each bounce.")
    paths = np.array(stats.live_paths or [0], np.float32)
    imgui.plot_histogram("##live paths", paths, scale_min=0, graph_size=(-1, em(2.6)))


def draw_tree_statistics(stats: Stats) -> None:
    readout("In use", stats.tracer, "With auto, that is the software tree until a trial has timed both.")
    if stats.trial_optix_ms:
        readout("Software", f"{stats.trial_software_ms:,.2f} ms", "A sample's time in that trial.")
        readout("OptiX", f"{stats.trial_optix_ms:,.2f} ms", "A sample's time in that trial.")
    readout("Build time", f"{stats.bvh_build_ms:,.2f} ms", f"For {stats.triangles:,} triangles, as drawn.")
    if stats.tracer != "optix":
        meaning = "How many boxes a ray through the scene meets. Less is better."
        readout("SAH cost", f"{stats.sah_cost:,.1f}", meaning)
