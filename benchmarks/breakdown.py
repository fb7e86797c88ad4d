"""Where a sample's time goes, and what each toggle gains. `plots.py` draws what this saves.

Stages are timed on the device, where they then do not overlap. A toggle's time is measured as in `speed.py`,
and its error as in `noise.py`, on an image with a quarter of the sides.
"""

import argparse
import json
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import noise
from benchmarks.suite import SCENES, SQUARE, TEXTURED_SCENES, load_plain, plain, shrunk
from benchmarks.timing import milliseconds_a_sample
from core import Renderer, RenderSettings, Scene
from core.device import backend
from scenes import load_built_in

BUILT_IN = {
    "stress": ("stress", (3440, 1440)),
    "open box": ("cornell", SQUARE),
    "closed box": ("cornell-closed", SQUARE),
}
BUILT_IN_DEPTH = 12
STAGED = [*SCENES, *TEXTURED_SCENES, "stress"]
TOGGLED = ["open box", "million", "closed box", "living_room"]
TOGGLES: dict[str, dict[str, Any]] = {
    "--no-nee": {"nee": False},
    "--no-rr": {"roulette": False},
    "--no-compact": {"compact": False},
    "--sort": {"sort": True},
    "--sort --sort-key ray": {"sort": True, "sort_key": "ray"},
    "--scheduler wavefront": {"scheduler": "wavefront"},
    "--scheduler megakernel": {"scheduler": "megakernel"},
    "--wave-size 1048576": {"wave_size": 2**20},
}
ERROR_SHRINK, CONVERGED_SPP = 4, 2048


def load(name: str, shrink: int) -> Scene:
    if name not in BUILT_IN:
        return shrunk(load_plain(name), shrink)
    built_in, resolution = BUILT_IN[name]
    scene = plain(load_built_in(built_in))
    settings = replace(scene.settings, resolution=resolution, depth=BUILT_IN_DEPTH)
    return shrunk(replace(scene, settings=settings), shrink)


def milliseconds(renderer: Renderer, settings: RenderSettings, spp: int) -> float:
    def render(spp: int, seed: int) -> None:
        renderer.update(settings=replace(settings, spp=spp, seed=seed))
        renderer.render()

    return milliseconds_a_sample(render, spp)


def measure_stages(scene: Scene, flags: argparse.Namespace) -> dict[str, Any]:
    renderer = Renderer(scene, arch=flags.arch)
    whole = milliseconds(renderer, scene.settings, flags.spp)
    live_paths = renderer.stats().live_paths
    renderer = Renderer(scene, arch=flags.arch, profile=True)
    milliseconds(renderer, scene.settings, flags.spp)
    stages: dict[str, float] = defaultdict(float)
    for timing in renderer.timings():
        stages[timing.stage] += timing.ms / flags.spp
    return {"ms": whole, "segments": sum(live_paths) / live_paths[0], "stages": stages}


def measure_toggles(scene: Scene, flags: argparse.Namespace) -> dict[str, Any]:
    """Each as a multiple of the defaults' figure."""
    renderer, small = Renderer(scene, arch=flags.arch), shrunk(scene, ERROR_SHRINK).settings
    reference = noise.converged(partial(noise.rendered, renderer, small), CONVERGED_SPP)

    def error(changes: dict[str, Any]) -> float:
        return noise.error(partial(noise.rendered, renderer, replace(small, **changes)), noise.SPP, reference)

    usual_error, usual_ms = error({}), milliseconds(renderer, scene.settings, flags.spp)
    return {
        toggle: {
            "time": milliseconds(renderer, replace(scene.settings, **changes), flags.spp) / usual_ms,
            "error": error(changes) / usual_error,
        }
        for toggle, changes in TOGGLES.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, help="the file to save the figures in")
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--spp", type=int, default=16, help="samples a call")
    parser.add_argument("--shrink", type=int, default=1, help="divides the sides of each image")
    flags = parser.parse_args()

    figures: dict[str, Any] = {"device": backend.start(flags.arch).name, "stages": {}, "toggles": {}}
    for part, measure, names in (("stages", measure_stages, STAGED), ("toggles", measure_toggles, TOGGLED)):
        for name in names:
            figures[part][name] = measure(load(name, flags.shrink), flags)
            flags.json.write_text(json.dumps(figures, indent=1) + "\n")
            print(f"Measured the {part} of {name}.", flush=True)


if __name__ == "__main__":
    main()
