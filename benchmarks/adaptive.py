"""The time that adaptive sampling takes, beside even sampling with the same error.

Error is mean((x - r)² / (r² + 0.01)) against a converged image r of evenly taken samples, which has seeds of
its own. Each scene's threshold is the root of its error after `--spp` even samples. Even sampling is measured
at many counts, since Sobol points follow no 1/N law. All figures are means over the seeds.
"""

import argparse
import statistics
import time
from dataclasses import replace

import numpy as np

import scenes
from core import Renderer, RenderSettings
from core.device import backend
from core.scene.arrays import Floats

SCENES = ("glass", "mis", "cornell", "gallery", "depth-of-field", "showcase")
MOST_SAMPLES = 16  # For one pixel, as a multiple of `--spp`.
COUNTS = (0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8)  # Of even sampling, likewise.


def timed(renderer: Renderer, settings: RenderSettings) -> float:
    """Seconds to go on to these settings."""
    renderer.update(settings=settings)
    start = time.perf_counter()
    renderer.render()
    return time.perf_counter() - start


def error(image: Floats, reference: Floats) -> float:
    return float(np.mean((image - reference) ** 2 / (reference**2 + 0.01)))


def even_samples_for(
    wanted: float, renderer: Renderer, reference: Floats, flags: argparse.Namespace
) -> float:
    counts, errors = [round(count * flags.spp) for count in COUNTS], np.zeros(len(COUNTS))
    for seed in range(flags.seeds):
        for index, spp in enumerate(counts):
            timed(renderer, replace(renderer.settings, noise_threshold=0.0, spp=spp, seed=seed))
            errors[index] += error(renderer.image(), reference) / flags.seeds
        renderer.restart()
    falling = np.minimum.accumulate(errors)
    return float(np.exp(np.interp(-np.log(wanted), -np.log(falling), np.log(counts))))


def measure(name: str, flags: argparse.Namespace) -> str:
    scene = scenes.open_scene(name)
    width, height = scene.settings.resolution
    even = replace(scene.settings, resolution=(flags.height * width // height, flags.height), spp=flags.spp)
    renderer = Renderer(scene, replace(even, seed=flags.seeds, spp=flags.converged), arch=flags.arch)
    seconds_a_sample = timed(renderer, renderer.settings) / flags.converged
    reference = renderer.image().astype(float)
    timed(renderer, even)
    threshold = float(f"{error(renderer.image(), reference) ** 0.5:.2g}")

    adaptive = replace(even, noise_threshold=threshold, spp=MOST_SAMPLES * flags.spp)
    timed(renderer, replace(adaptive, spp=32, seed=flags.seeds))  # This compiles.
    runs = []
    for seed in range(flags.seeds):
        seconds, image = timed(renderer, replace(adaptive, seed=seed)), renderer.image()
        runs.append((seconds, renderer.progress, error(image, reference), image.mean(dtype=float)))
    seconds, samples, its_error, mean = map(statistics.fmean, zip(*runs, strict=True))
    needed = even_samples_for(its_error, renderer, reference, flags)
    ratio, drift = seconds / (needed * seconds_a_sample), mean / reference.mean() - 1
    noise = f"{threshold} | {its_error**0.5:.3f}"
    return f"| {name} | {noise} | {samples:.0f} | {needed:.0f} | {ratio:.2f} | {drift:+.2%} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", nargs="+", default=SCENES, help="built-in names, or files")
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--height", type=int, default=480, help="of each image")
    parser.add_argument("--spp", type=int, default=128)
    parser.add_argument("--converged", type=int, default=8192, help="samples of the converged image")
    parser.add_argument("--seeds", type=int, default=3)
    flags = parser.parse_args()
    print("| Scene | Threshold | Root of the error | Samples | Even samples | Time ratio | Mean |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name in flags.scenes:
        print(measure(name, flags), flush=True)
    print(f"\nOn {backend.start(flags.arch).name}")


if __name__ == "__main__":
    main()
