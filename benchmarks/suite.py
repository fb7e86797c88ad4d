"""The scenes to measure. The benchmarks' models are third parties', in `$WAVELIGHT_TEST_DATA`."""

import json
import os
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from core import Scene, load_scene
from core.formats.images import load_environment_map
from core.scene import Environment
from scenes import load_built_in
from scenes.cavern.cavern import crystal_cavern

SQUARE, FULL_HD, PORTRAIT = (1024, 1024), (1920, 1080), (1080, 1920)
SCENES = {"cornell": SQUARE, "box": SQUARE, "living_room": FULL_HD, "sponza": FULL_HD, "million": FULL_HD}
TEXTURED_SCENES = {"staircase": PORTRAIT, "helmet": FULL_HD}
MEDIA_SCENES = {"haze": SQUARE, "smoke": SQUARE}

OWN_DATA = Path(__file__).parents[1] / "tests" / "data"
SCENE_FILES = Path(__file__).parent / "scenes"
HELMET = "assets/gltf/DamagedHelmet/glTF-Binary/DamagedHelmet.glb"
MODELS = {
    "cornell": "assets/gltf/BitterliCornellBox/cornell_box_extended.gltf",
    "staircase": "assets/gltf/BitterliStaircase/staircase.gltf",
    "helmet": HELMET,
}
PANORAMAS = {"helmet": "assets/hdri/venice_sunset_1k.hdr"}  # Any other model has only its own lights.
CAVERN_TRIANGLES, CAVERN_FIXTURES = 8_752_000, 47_000  # Those that grow with its detail, and the rest.
MIN_CAVERN = 100_000


def data_path(file: str) -> Path:
    folder = os.environ.get("WAVELIGHT_TEST_DATA")
    if not folder:
        raise SystemExit("Set WAVELIGHT_TEST_DATA to the folder of models: see docs/performance.md.")
    return Path(folder, file)


def load_plain(name: str) -> Scene:
    """A scene for plain path tracing, whose samples do the same work as another renderer's."""
    return plain(load_benchmark(name))


def plain(scene: Scene) -> Scene:
    return replace(scene, settings=replace(scene.settings, caustics=False, glass_depth=0, guiding=False))


def load_benchmark(name: str) -> Scene:
    """Any other name is that of a built-in scene."""
    resolution = (SCENES | TEXTURED_SCENES | MEDIA_SCENES).get(name)
    if resolution is None:
        return load_built_in(name)
    if name in MODELS:
        sky = (
            Environment(load_environment_map(data_path(PANORAMAS[name])))
            if name in PANORAMAS
            else Environment()
        )
        return _sized(replace(load_scene(data_path(MODELS[name])), environment=sky), resolution)
    if (own := OWN_DATA / f"{name}.json").exists():
        return _sized(load_scene(own), resolution)
    return _sized(load_with_data(name), resolution)


def load_with_data(name: str) -> Scene:
    """A file of `scenes/`, whose paths are within the folder of models."""

    def located(entry: dict[str, Any]) -> dict[str, Any]:
        return entry | {"FILE": str(data_path(entry["FILE"]).absolute())} if "FILE" in entry else entry

    content = json.loads((SCENE_FILES / f"{name}.json").read_bytes(), object_hook=located)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, f"{name}.json")).write_text(json.dumps(content))
        return load_scene(path)


def _sized(scene: Scene, resolution: tuple[int, int]) -> Scene:
    return replace(scene, settings=replace(scene.settings, resolution=resolution))


def shrunk(scene: Scene, times: int) -> Scene:
    width, height = scene.settings.resolution
    return _sized(scene, (width // times, height // times))


def load_cavern(triangles: float) -> Scene:
    """`stress`, at the detail that gives about that many triangles. No two of its objects share a mesh."""
    if triangles < MIN_CAVERN:
        raise SystemExit(f"A cavern has at least {MIN_CAVERN / 1e6} million triangles.")
    objects = crystal_cavern(np.random.default_rng(0), (triangles - CAVERN_FIXTURES) / CAVERN_TRIANGLES)
    return replace(_stress(), objects=tuple(objects), name="cavern")


@cache
def _stress() -> Scene:
    scene = load_built_in("stress")
    return replace(scene, objects=(), settings=replace(scene.settings, resolution=FULL_HD))
