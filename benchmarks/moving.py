"""Milliseconds from moving an object until the renderer can trace it, as the median of eleven moves."""

import argparse
import statistics
import time
from dataclasses import replace

import numpy as np

from benchmarks.suite import load_plain
from core import Renderer

MOVES = 11


def milliseconds_a_move(renderer: Renderer, index: int) -> float:
    times = []
    for _ in range(1 + MOVES):
        transform = renderer.scene.objects[index].transform.copy()
        transform[1, 3] += 0.01
        start = time.perf_counter()
        renderer.update(scene=renderer.scene.moved({index: transform}))  # The build waits for the device.
        times.append(time.perf_counter() - start)
        renderer.step(1)
    return 1e3 * statistics.median(times[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--scenes", nargs="+", default=["living_room", "million", "showcase", "forest", "stress"]
    )
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    flags = parser.parse_args()

    print("| Scene | Objects | Moved | Its triangles | ms |\n|---|--:|---|--:|--:|")
    for name in flags.scenes:
        scene = load_plain(name)
        renderer = Renderer(scene, replace(scene.settings, resolution=(320, 180)), arch=flags.arch)
        counts = np.array([len(getattr(placed.shape, "triangles", ())) for placed in scene.objects])
        glows = np.array([any(placed.material.emission) for placed in scene.objects])
        by_size = np.argsort(counts, kind="stable")
        dark, lamps = by_size[~glows[by_size]].tolist(), by_size[glows[by_size]].tolist()
        chosen = {"the median": dark[len(dark) // 2], "the largest": dark[-1]}
        for which, index in (chosen | ({"the largest lamp": lamps[-1]} if lamps else {})).items():
            ms = milliseconds_a_move(renderer, index)
            print(f"| {name} | {len(counts):,} | {which} | {counts[index]:,} | {ms:.1f} |", flush=True)
    print(f"\nOn {renderer.stats().device}")


if __name__ == "__main__":
    main()
