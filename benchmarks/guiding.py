"""The noise that is left after a fixed time, with path guiding and without, training included.

Noise is the variance over some seeds at 1280×720, over (the blurred mean² + 0.01), without the worst 0.1% of
the pixels.
"""

import argparse
import statistics
from dataclasses import replace

import numpy as np

from benchmarks.suite import data_path, load_benchmark
from benchmarks.timing import render_for
from core import Environment, Renderer, Scene, load_scene
from core.scene.arrays import Floats
from core.settings import MAX_SPP

VEACH = {"ajar": ("veach-ajar/veach_ajar.gltf", 13), "bidir": ("veach-bidir/veach_bidir.gltf", 8)}
SCENES = (*VEACH, "living_room", "sponza", "shafts", "night")
RESOLUTION = 1280, 720
BLUR = 4  # Pixels.
KEPT = 0.999


def load(name: str) -> Scene:
    if name not in VEACH:
        return load_benchmark(name)
    file, depth = VEACH[name]
    scene = load_scene(data_path(f"assets/formats/gltf/{file}"))
    return replace(scene, environment=Environment(), settings=replace(scene.settings, depth=depth))


def noise(images: list[Floats]) -> float:
    height, width, _ = images[0].shape
    blocks = np.mean(images, axis=0).reshape(height // BLUR, BLUR, width // BLUR, BLUR, 3).mean(axis=(1, 3))
    blurred = blocks.repeat(BLUR, axis=0).repeat(BLUR, axis=1)
    relative = np.sort((np.var(images, axis=0, ddof=1) / (blurred**2 + 0.01)).mean(axis=2), axis=None)
    return float(relative[: int(KEPT * relative.size)].mean())


def rendered(renderer: Renderer, seconds: float, *, seed: int, guiding: bool) -> tuple[Floats, float]:
    """Give the image, and how many times longer than asked its last whole sample made it take."""
    renderer.update(settings=replace(renderer.settings, seed=seed, guiding=guiding))
    overrun = render_for(renderer, seconds) / seconds
    return renderer.image(), overrun


def measured(renderer: Renderer, seconds: float, seeds: int, *, guiding: bool) -> tuple[float, float]:
    """Give the noise, scaled to exactly that time, and the image's mean."""
    results = [rendered(renderer, seconds, seed=seed + 1, guiding=guiding) for seed in range(seeds)]
    images = [image for image, _ in results]
    return noise(images) * statistics.fmean(overrun for _, overrun in results), float(
        np.mean(images, dtype=float)
    )


def warmed_up(name: str, arch: str, shrink: int) -> Renderer:
    scene = load(name)
    resolution = RESOLUTION[0] // shrink, RESOLUTION[1] // shrink
    renderer = Renderer(scene, replace(scene.settings, resolution=resolution, spp=MAX_SPP), arch=arch)
    renderer.step(1)
    renderer.guiding.compile()
    return renderer


def row(renderer: Renderer, name: str, seconds: float, seeds: int) -> tuple[str, float]:
    """Give a row of the table, and its guided noise."""
    unguided, unguided_mean = measured(renderer, seconds, seeds, guiding=False)
    guided, mean = measured(renderer, seconds, seeds, guiding=True)
    figures = f"{unguided:.3g} | {guided:.3g} | {guided / unguided:.2f} | {mean / unguided_mean - 1:+.2%}"
    return f"| {name} | {seconds:g} | {figures} |", guided


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=SCENES)
    parser.add_argument("--seconds", type=float, nargs="+", default=[0.2, 2.0])
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--arch", default="cuda")
    parser.add_argument("--shrink", type=int, default=1, choices=(1, 2, 4, 10, 20))
    flags = parser.parse_args()

    print("| Scene | Seconds | Unguided | Guided | Ratio | Change of the mean |\n|---|--:|--:|--:|--:|--:|")
    last = []
    for name in flags.scenes:
        renderer = warmed_up(name, flags.arch, flags.shrink)
        for seconds in flags.seconds:
            text, guided = row(renderer, name, seconds, flags.seeds)
            print(text, flush=True)
        last.append(guided)
    print(f"\nGeometric mean, guided, after {flags.seconds[-1]:g} s: {statistics.geometric_mean(last):.3g}")


if __name__ == "__main__":
    main()
