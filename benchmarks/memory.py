"""Device memory as the CUDA driver reports it, with the context, on a card that nothing else is using.

Freed memory stays in the process's pool until the scene changes or the window is idle. Each part runs by
itself, and `flight` needs a display.
"""

import argparse
import gc
import itertools
import os
import time
from dataclasses import replace
from pathlib import Path

from cuda.bindings import driver as cu

import scenes
from benchmarks.suite import load_cavern
from core import Renderer, Scene
from core.budget.sizes import MB
from core.device.cuda import checked

UHD = 3840, 2160
SWITCHES = 50
SWITCHED = ("cornell", "showcase", "forest", "gallery", "night")
FLIGHTS, FLIGHT_FRAMES = 3, 60
SIZES = ((1920, 1080), (640, 360), (2560, 1440), (1280, 720))


def device_mb() -> float:
    free, total = checked(cu.cuMemGetInfo())
    return float(total - free) / MB


def host_mb() -> float:
    """What is resident, on Linux."""
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / MB


def render_once(scene: Scene, resolution: tuple[int, int]) -> str:
    renderer = Renderer(scene, replace(scene.settings, resolution=resolution, spp=16), arch="cuda")
    renderer.render()
    renderer.display_image()
    stats = renderer.stats()
    return (
        f"{scene.name}, {stats.triangles:,} triangles at {resolution[0]}×{resolution[1]} on {stats.device}: "
        f"{device_mb():,.0f} MB, of which {stats.device_memory_mb:,.0f} MB are arrays in use. "
        f"Trees in {stats.bvh_build_ms:.1f} ms, and {stats.ms_per_sample:.1f} ms a sample."
    )


def switch() -> None:
    """The same fifty switches twice, since the first compile kernels and find the peak."""
    loaded = [scenes.load_built_in(name) for name in SWITCHED]
    renderer = Renderer(loaded[0], arch="cuda")
    for round_name in ("first", "next"):
        for _, scene, size in zip(range(SWITCHES), itertools.cycle(loaded), itertools.cycle(SIZES)):
            renderer.update(scene=scene, settings=replace(scene.settings, resolution=size))
            renderer.step()
        print(f"After the {round_name} {SWITCHES}: device {device_mb():,.0f} MB, host {host_mb():,.0f} MB")


def fly_denoised(memory: int) -> None:
    """This flies the showcase at 1080p, and lets each flight end in a finished, denoised image."""
    from benchmarks.flying import fly
    from benchmarks.windowed import open_viewport
    from ui.inspect.inspection import IDLE_SECONDS

    flags = ["showcase", "--arch", "cuda", "--denoise", "--spp", "64", "--memory", str(memory)]
    with open_viewport(flags, (1920, 1080)) as viewport:
        session, peak = viewport.session, 0.0
        for _ in range(FLIGHTS):
            fly(viewport, FLIGHT_FRAMES)
            while not session.finished or viewport.inspection.is_busy:
                viewport.frame()
                peak = max(peak, device_mb())
        if not (session.settings.denoise and session.renderer.done):
            raise SystemExit("error: the image was not finished and denoised")
        deadline = time.monotonic() + 2 * IDLE_SECONDS
        while time.monotonic() < deadline:
            viewport.frame()
        print(f"On {session.renderer.stats().device}: at most {peak:,.0f} MB, and {device_mb():,.0f} MB idle")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("unique", "forest", "switches", "flight"))
    parser.add_argument("--memory", type=int, default=2500, help="the budget of the flight, in MB")
    flags = parser.parse_args()
    match flags.part:
        case "flight":
            fly_denoised(flags.memory)
        case "unique":
            print(render_once(load_cavern(10e6), UHD))
        case "forest":
            print(render_once(scenes.load_built_in("forest"), UHD))
        case _:
            switch()


if __name__ == "__main__":
    main()
