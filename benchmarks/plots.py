"""Draws the figures that `breakdown.py` has saved, as `stages.png` and `toggles.png`."""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

STAGE_COLORS = {
    "extend": "#1f5fa8",
    "connect": "#6baed6",
    "shadow_transmittance": "#a6d8e7",
    "resolve_coincident": "#9e9ac8",
    "shade_surface": "#e6701e",
    "shade_emission": "#fdb863",
    "generate": "#808080",
    "accumulate": "#bdbdbd",
}
SCENE_COLORS = "#6baed6", "#1f5fa8", "#fdb863", "#c65102"  # Two open scenes, and two closed ones.
NOISE_TOGGLES = "--no-nee", "--no-rr"  # The others leave the image as it is.


def plot_stages(scenes: dict[str, Any], device: str) -> Figure:
    figure = Figure((9, 3.8), layout="constrained")
    axes = figure.subplots()
    # A stage that has no colour here is drawn last, in one of matplotlib's.
    measured = {stage for scene in scenes.values() for stage in scene["stages"]}
    stages = [*STAGE_COLORS, *sorted(measured - STAGE_COLORS.keys())]
    times = np.array([[scene["stages"].get(stage, 0) for scene in scenes.values()] for stage in stages])
    shares = 100 * times / times.sum(axis=0)
    labels = [f"{name}, {scene['ms']:.2f} ms" for name, scene in scenes.items()]
    for stage, share, end in zip(stages, shares, shares.cumsum(axis=0), strict=True):
        bars = axes.barh(labels, share, left=end - share, color=STAGE_COLORS.get(stage), label=stage)
        texts = [f"{part:.0f}" if part >= 4 else "" for part in share]
        axes.bar_label(bars, texts, label_type="center", color="white" if stage == "extend" else "black")
    axes.set(xlim=(0, 100), xlabel="% of the stages' time", title=f"A sample by stage, on an {device}")
    axes.invert_yaxis()
    figure.legend(loc="outside right center", frameon=False)
    return figure


def plot_toggles(scenes: dict[str, Any], device: str) -> Figure:
    figure = Figure((9, 7.5), layout="constrained")
    toggles = list(next(iter(scenes.values())))
    upper, lower = figure.subplots(2, height_ratios=(len(toggles), len(NOISE_TOGGLES)))
    times = {name: [scene[t]["time"] for t in toggles] for name, scene in scenes.items()}
    costs = {name: [s[t]["time"] * s[t]["error"] for t in NOISE_TOGGLES] for name, s in scenes.items()}
    _ratios(upper, toggles, times)
    upper.set(title=f"Time a sample, as a multiple of the defaults', on an {device}")
    upper.legend(frameon=False)
    _ratios(lower, list(NOISE_TOGGLES), costs)
    lower.set(title="Time × error, likewise", xscale="log")
    return figure


def _ratios(axes: Any, toggles: list[str], ratios: dict[str, list[float]]) -> None:
    """Bars that start at 1, in a group for each toggle."""
    rows, height = np.arange(len(toggles)), 0.85 / len(ratios)
    for place, ((name, values), color) in enumerate(zip(ratios.items(), SCENE_COLORS, strict=True)):
        bars = axes.barh(rows + place * height, np.array(values) - 1, height, 1, color=color, label=name)
        axes.bar_label(bars, [f"{value:.2f}" for value in values], padding=2, fontsize=8)
    axes.set_yticks(rows + (len(ratios) - 1) * height / 2, toggles)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.use_sticky_edges = False
    axes.margins(x=0.08, y=0.02)
    axes.invert_yaxis()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path)
    parser.add_argument("--folder", type=Path, default=Path("docs/images"))
    flags = parser.parse_args()
    figures = json.loads(flags.json.read_bytes())
    for part, plot in (("stages", plot_stages), ("toggles", plot_toggles)):
        plot(figures[part], figures["device"]).savefig(flags.folder / f"{part}.png", dpi=100)


if __name__ == "__main__":
    main()
