"""What a cluster costs beside the samples: starting, sending the scene, and each range's way back.

It uses a local cluster of one worker. A render without a cluster comes first, and fills the kernel cache.
"""

import argparse
import pickle
import time
from dataclasses import replace

import scenes
from core import Renderer, Scene
from core.cluster.connection import Workers, connected

MB = 2**20


def finish_times(scene: Scene, workers: Workers) -> tuple[float, list[float]]:
    """Seconds until the scene has been handed to Ray, and until each range is part of the frame."""
    from core.cluster.renderer import ClusterRenderer

    start = time.perf_counter()
    cluster = ClusterRenderer(scene, workers, earlier=None)
    handed_over, times = time.perf_counter() - start, []
    while not cluster.done:
        before = cluster.samples
        cluster.step()
        if cluster.samples > before:
            times.append(time.perf_counter() - start)
    return handed_over, times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scene", default="showcase")
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--height", type=int, default=1080)
    parser.add_argument("--spp", type=int, default=1024)
    flags = parser.parse_args()
    scene, size = scenes.open_scene(flags.scene), (flags.height * 16 // 9, flags.height)
    scene = replace(scene, settings=replace(scene.settings, resolution=size, spp=flags.spp))

    renderer = Renderer(scene, arch=flags.arch)
    renderer.render()
    stats, frame_size = renderer.stats(), len(pickle.dumps(renderer.checkpoint())) / MB
    del renderer

    start = time.perf_counter()
    with connected("1", flags.arch) as workers:
        started = time.perf_counter() - start
        handed_over, times = finish_times(scene, workers)
    a_range = (times[-1] - times[0]) / (len(times) - 1)
    print(f"{flags.scene} at {size[0]}×{size[1]}, {flags.spp} samples, on {stats.device}")
    print(f"Without a cluster, the samples take {stats.render_s:.1f} s.")
    print(f"Starting Ray: {started:.1f} s")
    print(f"Handing over the scene, of {len(pickle.dumps(scene)) / MB:.0f} MB: {handed_over:.2f} s")
    print(f"Starting a worker, until its first sample: {times[0] - handed_over - a_range:.1f} s")
    overhead = a_range - stats.render_s / len(times)
    print(f"Each of {len(times)} ranges, of {frame_size:.0f} MB: {overhead:.3f} s beside its samples")


if __name__ == "__main__":
    main()
