"""The scenes to measure. The benchmarks' models are third parties', in `$WAVELIGHT_TEST_DATA`."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from core import Scene, load_scene
from core.formats.images import load_environment_map
from core.scene import Environment
from scenes import load_built_in
from scenes.cavern.cavern import crystal_cavern

SQUARE, FULL_HD, PORTRAIT = (1024, 1024), (1920, 1080), (1080, 1920)
SCENES = {
    "cornell": ("assets/gltf/BitterliCornellBox/cornell_box_extended.gltf", SQUARE),
    "box": ("references/box.json", SQUARE),
    "living_room": ("references/living_room.json", FULL_HD),
    "sponza": ("references/sponza.json", FULL_HD),
    "million": ("references/million.json", FULL_HD),
}
HELMET = "assets/gltf/DamagedHelmet/glTF-Binary/DamagedHelmet.glb"
TEXTURED_SCENES = {
    "staircase": ("assets/gltf/BitterliStaircase/staircase.gltf", PORTRAIT),
    "helmet": (HELMET, FULL_HD),
}
OWN_DATA = Path(__file__).parents[1] / "tests" / "data"
MEDIA_SCENES = {"haze": SQUARE, "smoke": SQUARE}
PANORAMAS = {"helmet": "assets/hdri/venice_sunset_1k.hdr"}  # Any other glTF file has only its own lights.
CAVERN_TRIANGLES, CAVERN_FIXTURES = 8_752_000, 47_000  # Those that grow with its detail, and the rest.
LEAST_CAVERN = 100_000


def data_path(file: str) -> Path:
    folder = os.environ.get("WAVELIGHT_TEST_DATA")
    if not folder:
        raise SystemExit("Set WAVELIGHT_TEST_DATA to the folder of models: see docs/performance.md.")
    return Path(folder, file)


def load_benchmark(name: str) -> Scene:
    """Any other name is that of a built-in scene."""
    if name not in SCENES | TEXTURED_SCENES | MEDIA_SCENES:
        return load_built_in(name)
    if name in MEDIA_SCENES:
        return _sized(load_scene(OWN_DATA / f"{name}.json"), MEDIA_SCENES[name])
    file, resolution = (SCENES | TEXTURED_SCENES)[name]
    scene = load_scene(data_path(file))
    if name in PANORAMAS:
        scene = replace(scene, environment=Environment(load_environment_map(data_path(PANORAMAS[name]))))
    elif file.endswith(".gltf"):
        scene = replace(scene, environment=Environment())
    return _sized(scene, resolution)


def _sized(scene: Scene, resolution: tuple[int, int]) -> Scene:
    return replace(scene, settings=replace(scene.settings, resolution=resolution))


def shrunk(scene: Scene, times: int) -> Scene:
    width, height = scene.settings.resolution
    return _sized(scene, (width // times, height // times))


def load_cavern(triangles: float) -> Scene:
    """`stress`, at the detail that gives about that many triangles. No two of its objects share a mesh."""
    if triangles < LEAST_CAVERN:
        raise SystemExit(f"A cavern has at least {LEAST_CAVERN / 1e6} million triangles.")
    objects = crystal_cavern(np.random.default_rng(0), (triangles - CAVERN_FIXTURES) / CAVERN_TRIANGLES)
    return replace(_stress(), objects=tuple(objects), name="cavern")


@cache
def _stress() -> Scene:
    scene = load_built_in("stress")
    return replace(scene, objects=(), settings=replace(scene.settings, resolution=FULL_HD))
