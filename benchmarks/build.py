"""Milliseconds to build a BVH: from triangles on the device to wide nodes, allocations included.

The triangles are those of the benchmark scene `million`, each baked into world space, and of `sponza`.
The figure is the median of eleven builds after a first.
"""

import argparse
import statistics

from benchmarks.suite import load_benchmark
from core import RenderSettings
from core.bvh.build import BUILDERS, build_bvh
from core.device import backend
from core.upload.world import UploadedScene

BUILDS = 11


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    device = backend.start(parser.parse_args().arch)

    print("| Scene | Triangles | Builder | ms | SAH cost |\n|---|--:|---|--:|--:|")
    for name in ("sponza", "million"):
        uploaded = UploadedScene(load_benchmark(name), RenderSettings(bvh="none"), previous=None)
        geometry = uploaded.world.shapes.geometry
        for builder in BUILDERS:
            cost = build_bvh(geometry, builder).sah_cost
            ms = statistics.median(build_bvh(geometry, builder).build_ms for _ in range(BUILDS))
            print(f"| {name} | {geometry.triangle_count:,} | {builder} | {ms:.2f} | {cost:.0f} |")
    print(f"\nOn {device.name}")


if __name__ == "__main__":
    main()
