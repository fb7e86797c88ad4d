"""The scenes to measure. The models of the five benchmarks are third parties', in `$WAVELIGHT_TEST_DATA`."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from core import Scene, load_scene
from core.scene import Environment
from scenes import load_built_in
from scenes.cavern.cavern import crystal_cavern

SQUARE, FULL_HD = (1024, 1024), (1920, 1080)
SCENES = {
    "cornell": ("assets/gltf/BitterliCornellBox/cornell_box_extended.gltf", SQUARE),
    "box": ("references/box.json", SQUARE),
    "living_room": ("references/living_room.json", FULL_HD),
    "sponza": ("references/sponza.json", FULL_HD),
    "million": ("references/million.json", FULL_HD),
}
CAVERN_TRIANGLES, CAVERN_FIXTURES = 8_752_000, 47_000  # Those that grow with its detail, and the rest.


def data_path(file: str) -> Path:
    folder = os.environ.get("WAVELIGHT_TEST_DATA")
    if not folder:
        raise SystemExit("Set WAVELIGHT_TEST_DATA to the folder of models: see docs/performance.md.")
    return Path(folder, file)


def load_benchmark(name: str) -> Scene:
    file, resolution = SCENES[name]
    scene = load_scene(data_path(file))
    if file.endswith(".gltf"):
        scene = replace(scene, environment=Environment())
    return replace(scene, settings=replace(scene.settings, resolution=resolution))


def load_cavern(triangles: float) -> Scene:
    """`stress`, at the detail that gives about that many triangles. No two of its objects share a mesh."""
    objects = crystal_cavern(np.random.default_rng(0), (triangles - CAVERN_FIXTURES) / CAVERN_TRIANGLES)
    return replace(_stress(), objects=tuple(objects), name="cavern")


@cache
def _stress() -> Scene:
    scene = load_built_in("stress")
    return replace(scene, objects=(), settings=replace(scene.settings, resolution=FULL_HD))
