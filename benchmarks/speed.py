"""Milliseconds a sample, beside Mitsuba 3 on the same device.

Both renderers take 64 samples a call, and are timed on the host until the image is complete on the device.
The figure is the median of five calls after a first. The last images are compared, as a check of both.
"""

import argparse
import gc
import statistics
from dataclasses import replace

from benchmarks.mitsuba_peer import MitsubaPeer
from benchmarks.suite import SCENES, load_benchmark
from benchmarks.timing import milliseconds_a_sample
from core import Renderer, Scene

AGREEMENT = 0.03


def compare(scene: Scene, arch: str, spp: int) -> tuple[float, float, str]:
    """Wavelight's time, Mitsuba's time, and the device."""
    renderer = Renderer(scene, arch=arch)

    def render(spp: int, seed: int) -> None:
        renderer.update(settings=replace(scene.settings, spp=spp, seed=seed))
        renderer.render()

    ours = milliseconds_a_sample(render, spp)
    peer = MitsubaPeer(scene, arch)
    theirs = milliseconds_a_sample(peer.render, spp)
    difference = renderer.image().mean(dtype=float) / peer.image().mean(dtype=float) - 1
    if abs(difference) > AGREEMENT:
        raise SystemExit(f"{scene.name}: the two renderers' images differ by {difference:.1%}")
    return ours, theirs, renderer.stats().device


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=list(SCENES))
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--spp", type=int, default=64, help="samples a call")
    flags = parser.parse_args()

    print("| Scene | Wavelight, ms | Mitsuba, ms | Speed-up |\n|---|--:|--:|--:|")
    ratios = []
    for name in flags.scenes:
        gc.collect()  # Mitsuba compiles in every material that is still alive, even of another scene.
        ours, theirs, device = compare(load_benchmark(name), flags.arch, flags.spp)
        ratios.append(theirs / ours)
        print(f"| {name} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.2f}× |", flush=True)
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.2f}× on {device}")


if __name__ == "__main__":
    main()
