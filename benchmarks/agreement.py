"""Whether the ways to sample lights converge to the same image.

Each scene has emitters, and stands under a photographed sunset, so that every switch has work to do. The mean
of its image is estimated from independent batches, until their standard error is small or time is up.
"""

import argparse
import time
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.suite import data_path, load_plain
from core import Renderer, RenderSettings
from core.formats.images import load_environment_map
from core.scene import Environment

NAMES = ("cornell", "box", "glass", "mis", "gallery", "depth-of-field", "night", "showcase")
SUNSET = "assets/hdri/venice_sunset_1k.hdr"
SWITCHES: dict[str, dict[str, Any]] = {
    "--no-nee": {"nee": False},
    "--light-picking power": {"light_picking": "power"},
    "--no-env-compensation": {"env_compensation": False},
}
SIZE, MIN_BATCHES = (128, 128), 16
PRECISION, TARGET = 1.5e-4, 1e-3


def converged_mean(renderer: Renderer, settings: RenderSettings, seconds: float) -> tuple[float, float]:
    """The mean, and its relative standard error."""
    means: list[float] = []
    error, deadline = np.inf, time.perf_counter() + seconds
    while len(means) < MIN_BATCHES or (error > PRECISION and time.perf_counter() < deadline):
        renderer.update(settings=replace(settings, seed=renderer.settings.seed + 1))
        renderer.render()
        means.append(renderer.image().mean(dtype=float))
        error = np.std(means) / np.mean(means) / np.sqrt(max(len(means) - 1, 1))
    return float(np.mean(means)), float(error)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", nargs="+", choices=NAMES, default=NAMES)
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--spp", type=int, default=512, help="samples a batch")
    parser.add_argument("--seconds", type=float, default=30, help="the most for one mean")
    flags = parser.parse_args()

    sunset, worst = Environment(load_environment_map(data_path(SUNSET))), 0.0
    print(f"| Scene | {' | '.join(f'`{flag}`' for flag in SWITCHES)} |\n|---|{'--:|' * len(SWITCHES)}")
    for name in flags.scenes:
        scene = load_plain(name)
        settings = replace(scene.settings, resolution=SIZE, spp=flags.spp)
        renderer = Renderer(replace(scene, environment=sunset), settings, arch=flags.arch)
        usual, usual_error = converged_mean(renderer, settings, flags.seconds)
        cells = []
        for switch in SWITCHES.values():
            mean, error = converged_mean(renderer, replace(settings, **switch), flags.seconds)
            worst = max(worst, abs(mean / usual - 1))
            cells.append(f"{mean / usual - 1:+.3%} ± {np.hypot(error, usual_error):.3%}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print(f"\nOn {renderer.stats().device}")
    if worst > TARGET:
        raise SystemExit(f"Two means differ by {worst:.3%}")


if __name__ == "__main__":
    main()
