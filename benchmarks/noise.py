"""The error that the light BVH and light links leave.

Error is mean((x - r)² / (r² + 0.01)) against the same renderer's converged image r, which has seeds of its
own. Each figure is the mean of a few images.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.error import relative_error
from benchmarks.suite import load_plain, shrunk
from core import Renderer, RenderSettings, Scene
from core.device import backend
from core.scene import CUBE, SPHERE, Camera, Material, SceneObject
from core.scene.arrays import Floats, Vector

Render = Callable[[int, int], Floats]  # From samples and a seed.

SPP, IMAGES = 64, 4


def converged(render: Render, spp: int) -> Floats:
    parts = [render(spp // IMAGES, IMAGES + seed) for seed in range(IMAGES)]
    return np.asarray(np.mean(parts, axis=0, dtype=float))


def error(render: Render, spp: int, reference: Floats) -> float:
    return statistics.fmean(relative_error(render(spp, seed), reference) for seed in range(IMAGES))


def rendered(renderer: Renderer, settings: RenderSettings, spp: int, seed: int) -> Floats:
    renderer.update(settings=replace(settings, spp=spp, seed=seed))
    renderer.render()
    return renderer.image()


def tree_beside_power(flags: argparse.Namespace) -> None:
    """On `night`, where picking by power gets as many samples as fit in the tree's time."""
    scene = shrunk(load_plain("night"), flags.shrink)
    renderer = Renderer(scene, arch=flags.arch)
    renders = {
        picking: partial(rendered, renderer, replace(scene.settings, light_picking=picking))
        for picking in ("tree", "power")
    }
    seconds = {picking: _seconds(render) for picking, render in renders.items()}
    reference = converged(renders["tree"], flags.converged)
    print("| Picking | ms a sample | Samples | Error |\n|---|--:|--:|--:|")
    for picking, render in renders.items():
        spp = round(SPP * seconds["tree"] / seconds[picking])
        left = error(render, spp, reference)
        print(f"| {picking} | {1e3 * seconds[picking] / SPP:.2f} | {spp} | {left:.4f} |")


def _seconds(render: Render) -> float:
    times = []
    for seed in range(3):
        start = time.perf_counter()
        render(SPP, seed)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def masked_light(flags: argparse.Namespace) -> None:
    """A floor and a ball under a lamp, with and without a lamp 1,000 times as bright that they mask."""
    clay = Material.diffuse((0.6, 0.6, 0.6))
    lit = (
        SceneObject(CUBE, clay, _placed((0, -10, 0), 20), light_mask=1),
        SceneObject(SPHERE, clay, _placed((0, 0.5, 0), 1), light_mask=1),
        SceneObject(CUBE, Material.emitter((10, 10, 10)), _placed((-2, 4, 0), 1)),
    )
    masked = SceneObject(CUBE, Material.emitter((1e4, 1e4, 1e4)), _placed((2, 4, 0), 1), light_group=1)
    camera = Camera(eye=(0, 2, 4), look_at=(0, 0.3, 0), fov_y=35)
    print("| The bright lamp is | Error |\n|---|--:|")
    for name, objects in {"removed": lit, "masked": (*lit, masked)}.items():
        scene = Scene(objects=objects, camera=camera, settings=RenderSettings(resolution=(512, 512), depth=2))
        scene = shrunk(scene, flags.shrink)
        render = partial(rendered, Renderer(scene, arch=flags.arch), scene.settings)
        print(f"| {name} | {error(render, SPP, converged(render, flags.converged)):.3g} |")


def _placed(center: Vector, size: float) -> Floats:
    transform = np.diag([size, size, size, 1.0])
    transform[:3, 3] = center
    return transform


PARTS = {"night": tree_beside_power, "links": masked_light}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--converged", type=int, default=4096, help="samples of the converged image")
    parser.add_argument("--shrink", type=int, default=1, help="divides the sides of each image")
    flags = parser.parse_args()
    for part in flags.parts:
        PARTS[part](flags)
        print(flush=True)
    print(f"On {backend.start(flags.arch).name}")


if __name__ == "__main__":
    main()
