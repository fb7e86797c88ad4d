"""For each builder: milliseconds to build, the tree's SAH cost, and milliseconds a sample.

A build goes from triangles on the device to wide nodes, allocations included, and is the median of eleven
after a first. A scene is one of the five benchmarks, or a number of millions of triangles, for the cavern of
`stress` at that detail. All builders' images must agree.
"""

import argparse
import statistics
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.suite import SCENES, load_cavern, load_plain
from benchmarks.timing import milliseconds_a_sample
from core import Renderer, Scene
from core.bvh.build.builders import BUILDERS, REFINED
from core.integrator.tracing.software import SoftwareTracer
from core.scene.storage import Storage
from core.upload.scene import UploadedScene

BUILDS = 11
AGREEMENT = 1e-3


def measure_builds(scene: Scene, builders: list[str]) -> dict[str, tuple[float, float]]:
    """Milliseconds and the SAH cost."""
    baked = replace(scene.settings, instancing="never")
    uploaded = UploadedScene(scene, baked, Storage.of(scene, baked))
    results = {}
    for builder in builders:
        build = partial(SoftwareTracer.build, uploaded, replace(baked, bvh=builder), previous=None)
        cost = build().sah_cost
        results[builder] = statistics.median(build().build_ms for _ in range(BUILDS)), cost
    return results


def measure_samples(renderer: Renderer, builder: str, samples: int) -> float:
    def render(spp: int, seed: int) -> None:
        renderer.update(settings=replace(renderer.settings, spp=spp, seed=seed, bvh=builder))
        renderer.render()

    return milliseconds_a_sample(render, samples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--scenes", nargs="+", default=["living_room", "sponza", "million", "0.1", "1", "10", "30"]
    )
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--spp", type=int, default=8, help="samples a call")
    flags = parser.parse_args()

    print("| Scene | Triangles | Builder | Build, ms | SAH cost | ms a sample |\n|---|--:|---|--:|--:|--:|")
    for name in flags.scenes:
        scene = load_plain(name) if name in SCENES else load_cavern(float(name) * 1e6)
        renderer, images = Renderer(scene, arch=flags.arch), []
        row = f"| {scene.name} | {scene.triangle_count:,} "
        for builder, (build_ms, cost) in measure_builds(scene, [*BUILDERS, REFINED]).items():
            sample_ms = measure_samples(renderer, builder, flags.spp)
            print(f"{row}| {builder} | {build_ms:.2f} | {cost:.1f} | {sample_ms:.2f} |", flush=True)
            images.append(renderer.image())
        if np.abs(np.array(images) - images[0]).mean() > AGREEMENT * images[0].mean():
            raise SystemExit(f"{scene.name}: the builders' images differ")
    print(f"\nOn {renderer.stats().device}")


if __name__ == "__main__":
    main()
