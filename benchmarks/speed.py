"""Milliseconds a sample, and the time to equal error, beside Mitsuba 3 on the same device.

Both renderers take 64 samples a call, and are timed on the host until the image is complete on the device.
The figure is the median of five calls after a first. The last images are compared, as a check of both.

That is plain path tracing. The time to equal error is with default settings, as `equal_error.py` describes.
"""

import argparse
import gc
import json
import statistics
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from benchmarks import equal_error
from benchmarks.equal_error import FEWEST_SEEDS, PEER_SPP, EqualError
from benchmarks.mitsuba_peer import MitsubaPeer
from benchmarks.suite import MEDIA_SCENES, SCENES, TEXTURED_SCENES, load_plain, shrunk
from benchmarks.timing import milliseconds_a_sample
from core import Renderer
from core.device import backend
from core.scene.arrays import Floats

AGREEMENT = 0.03
# Mitsuba's clearcoat adds light to the paint under it, where glTF's takes its share from the paint. That
# makes its staircase 3% brighter.
TEXTURED_AGREEMENT = 0.05


@dataclass(frozen=True)
class Result:
    name: str
    resolution: tuple[int, int]
    wavelight_ms: float
    mitsuba_ms: float
    difference: float  # Of Wavelight's mean from Mitsuba's, as a share of it.
    noise: EqualError | None
    seconds: float  # That it took to measure all this.

    @property
    def agrees(self) -> bool:
        return abs(self.difference) <= (TEXTURED_AGREEMENT if self.name in TEXTURED_SCENES else AGREEMENT)

    @property
    def speed_up(self) -> float:
        return self.mitsuba_ms / self.wavelight_ms


def compare(name: str, flags: argparse.Namespace) -> Result:
    start = time.perf_counter()
    scene = shrunk(load_plain(name), flags.shrink)
    renderer = Renderer(scene, arch=flags.arch)

    def render(spp: int, seed: int) -> None:
        renderer.update(settings=replace(scene.settings, spp=spp, seed=seed))
        renderer.render()

    ours = milliseconds_a_sample(render, flags.spp)
    peer = MitsubaPeer(scene, flags.arch)
    theirs = milliseconds_a_sample(peer.render, flags.spp)
    difference = _mean(name, renderer.image()) / _mean(name, peer.image()) - 1
    noise = None
    if name in SCENES and flags.seeds:
        renderer.update(settings=replace(renderer.settings, caustics=True, guiding=True))
        noise = equal_error.measure(renderer, peer, flags.seeds)
    seconds = time.perf_counter() - start
    return Result(name, scene.settings.resolution, ours, theirs, difference, noise, seconds)


def _mean(name: str, image: Floats) -> float:
    if name == "helmet":  # Only the middle: the panorama around it would agree whatever the material did.
        height, width, _ = image.shape
        image = image[height // 3 : 2 * height // 3, 2 * width // 5 : 3 * width // 5]
    return float(image.mean(dtype=float))


def print_speeds(title: str, results: list[Result]) -> None:
    print(f"\n| {title} | Wavelight, ms | Mitsuba, ms | Speed-up | Means differ by |\n|---|--:|--:|--:|--:|")
    for result in results:
        times = f"{result.wavelight_ms:.2f} | {result.mitsuba_ms:.2f}"
        print(f"| {result.name} | {times} | {result.speed_up:.2f}× | {result.difference:+.1%} |")


def print_equal_errors(results: list[Result]) -> None:
    print(
        f"\n| Scene | Mitsuba's error at {PEER_SPP} | Wavelight's samples | Time ratio | By the seeds' mean |"
    )
    print("|---|--:|--:|--:|--:|")
    averages = (statistics.median, statistics.fmean)
    for result in results:
        assert result.noise
        error, samples = statistics.median(result.noise.peer_errors), result.noise.samples()
        ratios = " | ".join(f"{result.noise.time_ratio(average):.3f}" for average in averages)
        print(f"| {result.name} | {error:.3g} | {samples} | {ratios} |")
    median, mean = (
        statistics.geometric_mean(r.noise.time_ratio(average) for r in results if r.noise)
        for average in averages
    )
    print(f"| Geometric mean | | | {median:.3f} | {mean:.3f} |")


def print_tables(results: list[Result]) -> None:
    if plain := [result for result in results if result.name in SCENES]:
        print_speeds("Scene", plain)
        print(f"| Geometric mean | | | {statistics.geometric_mean(r.speed_up for r in plain):.2f}× | |")
    if with_noise := [result for result in results if result.noise]:
        print_equal_errors(with_noise)
    if textured := [result for result in results if result.name in TEXTURED_SCENES]:
        print_speeds("Textured scene", textured)
    if media := [result for result in results if result.name in MEDIA_SCENES]:
        print_speeds("Scene with a medium", media)


def save(results: list[Result], flags: argparse.Namespace) -> None:
    scenes = {}
    for result in results:
        figures = asdict(result) | {"speed_up": result.speed_up, "agrees": result.agrees}
        if result.noise:
            figures |= {"equal_error_spp": result.noise.samples(), "time_ratio": result.noise.time_ratio()}
        scenes[result.name] = figures
    run = {"device": backend.start(flags.arch).name, "spp": flags.spp, "peer_spp": PEER_SPP}
    flags.json.write_text(json.dumps(run | {"scenes": scenes}) + "\n")


def parse_flags() -> argparse.Namespace:
    usual = [*SCENES, *TEXTURED_SCENES]  # With media, Mitsuba takes minutes at the usual samples.
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", nargs="+", choices=[*usual, *MEDIA_SCENES], default=usual)
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--spp", type=int, default=64, help="samples a call")
    parser.add_argument("--shrink", type=int, default=1, help="divides the sides of each image")
    parser.add_argument("--seeds", type=int, default=4, help="images to measure errors on; 0 skips that")
    parser.add_argument("--json", type=Path, metavar="FILE", help="saves all figures, after each scene")
    flags = parser.parse_args()
    if flags.seeds and flags.seeds < FEWEST_SEEDS:
        parser.error(f"--seeds must be 0, or at least {FEWEST_SEEDS}")
    if min(flags.spp, flags.shrink) < 1:
        parser.error("--spp and --shrink must be at least 1")
    return flags


def main() -> None:
    flags = parse_flags()
    results: list[Result] = []
    try:
        for name in flags.scenes:
            gc.collect()  # Mitsuba compiles in every material that is still alive, even of another scene.
            results.append(result := compare(name, flags))
            times = f"{result.wavelight_ms:.2f} ms beside {result.mitsuba_ms:.2f}"
            print(f"{name}: {times}, measured in {result.seconds:.0f} s", flush=True)
            if flags.json:
                save(results, flags)
    finally:  # A scene that fails does not cost the figures of those before it.
        print_tables(results)
    print(f"\nOn {backend.start(flags.arch).name}")
    if wrong := [result.name for result in results if not result.agrees]:
        raise SystemExit(f"The two renderers' images differ too much: {', '.join(wrong)}")


if __name__ == "__main__":
    main()
