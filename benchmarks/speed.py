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
from benchmarks.suite import MEDIA_SCENES, SCENES, TEXTURED_SCENES, load_benchmark, plain, shrunk
from benchmarks.timing import milliseconds_a_sample
from core import Renderer, Scene
from core.device import backend
from core.scene.arrays import Floats

AGREEMENT = 0.03
# Mitsuba's clearcoat adds light to the paint under it, where glTF's takes its share from the paint. That
# makes its staircase 3% brighter.
TEXTURED_AGREEMENT = 0.05


@dataclass(frozen=True)
class Result:
    name: str
    surfaces: str
    triangles: int
    resolution: tuple[int, int]
    depth: int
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

    def __str__(self) -> str:
        text = f"{self.wavelight_ms:.2f} ms beside {self.mitsuba_ms:.2f}"
        if self.noise:
            text += f", and equal error in {self.noise.time_ratio():.3f} of the time"
        return f"{text}; measured in {self.seconds:.0f} s"


class Comparison:
    """Making one loads the scene into both renderers, and compiles their kernels."""

    def __init__(self, name: str, flags: argparse.Namespace) -> None:
        from benchmarks.mitsuba_peer import MitsubaPeer

        self._name = name
        self._flags = flags
        self._seeds = flags.seeds if name in SCENES else 0
        self._scene = shrunk(load_benchmark(name), flags.shrink)
        self._plain = plain(self._scene)
        self._renderer = Renderer(self._scene if self._seeds else self._plain, arch=flags.arch)
        if self._renderer.settings.guiding:
            self._renderer.guiding.compile()
        self._render(1, 0)
        self._peer = MitsubaPeer(self._plain, flags.arch)
        self._peer.render(flags.spp, 0)

    def measure(self) -> Result:
        start = time.perf_counter()
        name, scene, renderer, peer = self._name, self._scene, self._renderer, self._peer
        ours = milliseconds_a_sample(self._render, self._flags.spp)
        theirs = milliseconds_a_sample(peer.render, self._flags.spp)
        difference = _mean(name, renderer.image()) / _mean(name, peer.image()) - 1
        noise = None
        if self._seeds:
            renderer.update(settings=scene.settings)
            noise = equal_error.measure(renderer, peer, self._seeds)
        facts = _surfaces(scene), scene.triangle_count, scene.settings.resolution, scene.settings.depth
        return Result(name, *facts, ours, theirs, difference, noise, time.perf_counter() - start)

    def _render(self, spp: int, seed: int) -> None:
        self._renderer.update(settings=replace(self._plain.settings, spp=spp, seed=seed))
        self._renderer.render()


def _surfaces(scene: Scene) -> str:
    materials = [placed.material for placed in scene.objects]
    if any(material.textures for material in materials):
        return "textured"
    kinds = {
        "Lambert": True,
        "mirror": any(material.metallic for material in materials),
        "glass": any(material.transmission for material in materials),
        "medium": any(material.surfaceless for material in materials),
    }
    return ", ".join(kind for kind, is_there in kinds.items() if is_there)


def _mean(name: str, image: Floats) -> float:
    if name == "helmet":  # Only the middle: the panorama around it would agree whatever the material did.
        height, width, _ = image.shape
        image = image[height // 3 : 2 * height // 3, 2 * width // 5 : 3 * width // 5]
    return float(image.mean(dtype=float))


def print_speeds(results: list[Result]) -> None:
    print("\n| Scene | Surfaces | Triangles | Size, depth | Wavelight | Mitsuba | Speed-up | Mean differs |")
    print("|---|---|--:|---|--:|--:|--:|--:|")
    for r in results:
        scene = f"{r.name} | {r.surfaces} | {r.triangles:,} | {r.resolution[0]}×{r.resolution[1]}, {r.depth}"
        times = f"{r.wavelight_ms:.2f} | {r.mitsuba_ms:.2f} | {r.speed_up:.2f}×"
        print(f"| {scene} | {times} | {r.difference:+.1%} |")
    for title, names in {"untextured": SCENES, "with the textured": SCENES | TEXTURED_SCENES}.items():
        if speed_ups := [result.speed_up for result in results if result.name in names]:
            print(f"| Geometric mean | {title} | | | | | **{statistics.geometric_mean(speed_ups):.2f}×** | |")


def print_equal_errors(noises: dict[str, EqualError]) -> None:
    print("\n| Scene | Mitsuba's error | Its seconds | Wavelight's samples | Time ratio | By the mean |")
    print("|---|--:|--:|--:|--:|--:|")
    averages = (statistics.median, statistics.fmean)
    for name, noise in noises.items():
        peer = f"{statistics.median(noise.peer_errors):.3g} | {noise.peer_seconds:.2f}"
        ratios = " | ".join(f"{noise.time_ratio(average):.3f}" for average in averages)
        print(f"| {name} | {peer} | {noise.samples()} | {ratios} |")
    median, mean = (
        statistics.geometric_mean(noise.time_ratio(average) for noise in noises.values())
        for average in averages
    )
    print(f"| Geometric mean | | | | **{median:.3f}** | {mean:.3f} |")


def print_tables(results: list[Result]) -> None:
    if results:
        print_speeds(results)
    if noises := {result.name: result.noise for result in results if result.noise}:
        print_equal_errors(noises)


def require_agreement(results: list[Result]) -> None:
    if wrong := [result.name for result in results if not result.agrees]:
        raise SystemExit(f"The two renderers' images differ too much: {', '.join(wrong)}")


def save(results: list[Result], flags: argparse.Namespace) -> None:
    scenes = {}
    for result in results:
        figures = asdict(result) | {"speed_up": result.speed_up, "agrees": result.agrees}
        if result.noise:
            figures |= {"equal_error_spp": result.noise.samples(), "time_ratio": result.noise.time_ratio()}
        scenes[result.name] = figures
    run = {"device": backend.start(flags.arch).name, "spp": flags.spp, "peer_spp": PEER_SPP}
    flags.json.write_text(json.dumps(run | {"scenes": scenes}) + "\n")


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--spp", type=int, default=64, help="samples a call")
    parser.add_argument("--shrink", type=int, default=1, help="divides the sides of each image")
    parser.add_argument("--seeds", type=int, default=FEWEST_SEEDS, help="images to measure errors on, or 0")


def check_flags(parser: argparse.ArgumentParser, flags: argparse.Namespace) -> None:
    if flags.seeds and flags.seeds < FEWEST_SEEDS:
        parser.error(f"--seeds must be 0, or at least {FEWEST_SEEDS}")
    if min(flags.spp, flags.shrink) < 1:
        parser.error("--spp and --shrink must be at least 1")


def parse_flags() -> argparse.Namespace:
    usual = [*SCENES, *TEXTURED_SCENES]  # With media, Mitsuba takes minutes at the usual samples.
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", nargs="+", choices=[*usual, *MEDIA_SCENES], default=usual)
    add_flags(parser)
    parser.add_argument("--json", type=Path, metavar="FILE", help="saves all figures, after each scene")
    flags = parser.parse_args()
    check_flags(parser, flags)
    return flags


def main() -> None:
    flags = parse_flags()
    results: list[Result] = []
    try:
        for name in flags.scenes:
            gc.collect()  # Mitsuba compiles in every material that is still alive, even of another scene.
            results.append(Comparison(name, flags).measure())
            print(f"{name}: {results[-1]}", flush=True)
            if flags.json:
                save(results, flags)
    finally:  # A scene that fails does not cost the figures of those before it.
        print_tables(results)
    print(f"\nOn {backend.start(flags.arch).name}")
    require_agreement(results)


if __name__ == "__main__":
    main()
