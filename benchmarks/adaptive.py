"""The time that adaptive sampling takes, beside uniform sampling with the same error.

Error is against a converged image of uniformly taken samples, with a seed of its own. Each scene's threshold
is the root of its error after `--spp` uniform samples. Uniform sampling is measured at many counts, since
Sobol points follow no 1/N law. All figures are medians over the seeds, which a firefly cannot move.
"""

import argparse
import statistics
import time
from dataclasses import replace

import numpy as np

from benchmarks.error import relative_error
from benchmarks.suite import load_plain
from core import Renderer, RenderSettings
from core.device import backend
from core.scene.arrays import Floats

SCENES = ("mis", "helmet", "million", "glass", "living_room")
MAX_SAMPLES = 16  # For one pixel, as a multiple of `--spp`.
COUNTS = (0.25, 0.5, 1, 1.5, 2, 3, 4, 6, 8)  # Of uniform sampling, likewise.


def timed(renderer: Renderer, settings: RenderSettings) -> float:
    """Seconds to go on to these settings."""
    renderer.update(settings=settings)
    start = time.perf_counter()
    renderer.render()
    return time.perf_counter() - start


def uniform_errors(renderer: Renderer, reference: Floats, counts: list[int], seeds: int) -> Floats:
    errors = np.zeros((seeds, len(counts)))
    for seed, index in np.ndindex(errors.shape):
        timed(renderer, replace(renderer.settings, spp=counts[index], seed=seed))
        errors[seed, index] = relative_error(renderer.image(), reference)
    return np.minimum.accumulate(np.median(errors, axis=0))


def measure(name: str, flags: argparse.Namespace) -> str:
    scene = load_plain(name)
    width, height = scene.settings.resolution
    uniform = replace(scene.settings, resolution=(flags.height * width // height, flags.height))
    renderer = Renderer(scene, replace(uniform, seed=flags.seeds, spp=flags.converged), arch=flags.arch)
    seconds_a_sample = timed(renderer, renderer.settings) / flags.converged
    reference, counts = renderer.image(), [round(count * flags.spp) for count in COUNTS]
    errors = uniform_errors(renderer, reference, counts, flags.seeds)
    threshold = float(f"{errors[COUNTS.index(1)] ** 0.5:.2g}")

    adaptive = replace(uniform, noise_threshold=threshold, spp=MAX_SAMPLES * flags.spp)
    timed(renderer, replace(adaptive, spp=32, seed=flags.seeds))  # This compiles.
    runs = []
    for seed in range(flags.seeds):
        seconds, image = timed(renderer, replace(adaptive, seed=seed)), renderer.image()
        runs.append((seconds, renderer.progress, relative_error(image, reference), image.mean(dtype=float)))
    seconds, samples, error, mean = map(statistics.median, zip(*runs, strict=True))
    needed = np.exp(np.interp(-np.log(error), -np.log(errors), np.log(counts)))
    ratio, drift = seconds / (needed * seconds_a_sample), mean / reference.mean(dtype=float) - 1
    noise = f"{threshold} | {error**0.5:.3f}"
    return f"| {name} | {noise} | {samples:.0f} | {needed:.0f} | {ratio:.2f} | {drift:+.2%} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", nargs="+", default=SCENES, help="of the benchmarks, or built in")
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--height", type=int, default=720, help="of each image")
    parser.add_argument("--spp", type=int, default=128)
    parser.add_argument("--converged", type=int, default=4096, help="samples of the converged image")
    parser.add_argument("--seeds", type=int, default=3)
    flags = parser.parse_args()
    print("| Scene | Threshold | Root of the error | Samples | Uniform samples | Time ratio | Mean |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name in flags.scenes:
        print(measure(name, flags), flush=True)
    print(f"\nOn {backend.start(flags.arch).name}")


if __name__ == "__main__":
    main()
