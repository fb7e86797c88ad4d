"""What a softbox and a shadow catcher cost: milliseconds a sample, and a frame of a changing view."""

import argparse
import math
import statistics
import time
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.timing import milliseconds_a_sample
from core import AreaLight, Renderer, RenderSettings, Scene, load_scene
from core.render.preview import Quality
from core.scene.arrays import as_vector
from ui.job.staging import in_studio

FRAMES = 21


def variants(model: Scene, settings: RenderSettings) -> dict[str, Scene]:
    studio, _ = in_studio(replace(model, settings=settings), settings.resolution)
    size = math.dist(*model.bounds())
    direction = np.array([0.6, -0.6, -0.5])
    position = as_vector(studio.camera.look_at - size * direction)
    softbox = AreaLight(
        position=position, direction=as_vector(direction), size=(size, size), intensity=(4, 4, 4)
    )
    return {
        "the studio": studio,
        "with a softbox": replace(studio, lights=(*studio.lights, softbox)),
        "with a shadow catcher": replace(studio, settings=replace(settings, transparent=True)),
    }


def render(renderer: Renderer, spp: int, seed: int) -> None:
    renderer.update(settings=replace(renderer.settings, spp=spp, seed=seed))
    renderer.render()


def milliseconds_a_frame(renderer: Renderer) -> float:
    times = []
    for _ in range(FRAMES):
        start = time.perf_counter()
        renderer.realtime.advance(Quality(renderer.settings.resolution))
        renderer.realtime.wait()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--res", type=int, nargs=2, default=(1920, 1080))
    parser.add_argument("--spp", type=int, default=64)
    flags = parser.parse_args()

    print("| Scene | ms a sample | ms a frame |\n|---|--:|--:|")
    for name, scene in variants(load_scene(flags.model), RenderSettings(resolution=tuple(flags.res))).items():
        renderer = Renderer(scene, arch=flags.arch)
        sample = milliseconds_a_sample(partial(render, renderer), flags.spp)
        print(f"| {name} | {sample:.2f} | {milliseconds_a_frame(renderer):.2f} |", flush=True)
    print(f"\nOn {renderer.stats().device}")


if __name__ == "__main__":
    main()
