"""What profiling and denoising cost at 1920×1080. Each time is the median of eleven after a first."""

import argparse
import statistics
import time
from collections.abc import Callable
from dataclasses import replace

from benchmarks.error import relative_error
from benchmarks.suite import load_plain, load_with_data
from core import DeviceError, Renderer
from core.device.backend import driver

REPEATS = 11
CONVERGED_SPP = 65_536


def milliseconds(action: Callable[[], object]) -> float:
    times = []
    for _ in range(1 + REPEATS):
        start = time.perf_counter()
        action()
        driver().synchronize()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[1:])


def measure_profiler(renderer: Renderer) -> None:
    print(f"| A sample, with the profiler closed | {milliseconds(lambda: renderer.step(1)):.2f} ms |")
    renderer.profiler.watched = True
    print(f"| With it open | {milliseconds(lambda: renderer.step(1)):.2f} ms |")
    if wave := renderer.profiler.last_wave:
        stages = sum(timing.ms for timing in wave.stages)
        print(f"| Its stages together | {stages:.2f} ms, of {wave.ms:.2f} on the device |")
    renderer.profiler.watched = False


def measure_denoising(renderer: Renderer) -> None:
    renderer.update(settings=replace(renderer.settings, denoise=True, seed=1))

    def denoise() -> None:
        renderer.step(1)
        renderer.passes.denoised()

    print(f"| A sample, with its auxiliary features, and denoised | {milliseconds(denoise):.1f} ms |")


def measure_error(arch: str) -> None:
    scene = load_with_data("living_room")
    renderer = Renderer(scene, replace(scene.settings, spp=CONVERGED_SPP, seed=1), arch=arch)
    renderer.render()
    reference = renderer.image()
    renderer.update(settings=replace(scene.settings, spp=16, denoise=True))
    renderer.render()
    images = renderer.image(), renderer.denoised_image()
    raw, clean = (relative_error(image, reference) for image in images)
    print(
        f"\nOn living_room at 16 samples, denoising cuts the error {raw / clean:.1f} times, from {raw:.4f}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    arch = parser.parse_args().arch

    try:
        renderer = Renderer(load_plain("sponza"), arch=arch)
    except DeviceError as error:
        raise SystemExit(f"error: {error}") from None
    print("| In sponza | Time |\n|---|--:|")
    for measure in (measure_profiler, measure_denoising):
        measure(renderer)
    measure_error(arch)
    print(f"\nOn {renderer.stats().device}")


if __name__ == "__main__":
    main()
