"""The five benchmark scenes. Their models are third parties', in the folder `$WAVELIGHT_TEST_DATA`."""

import os
from dataclasses import replace
from pathlib import Path

from core import Scene, load_scene
from core.scene import Environment

SQUARE, FULL_HD = (1024, 1024), (1920, 1080)
SCENES = {
    "cornell": ("assets/gltf/BitterliCornellBox/cornell_box_extended.gltf", SQUARE),
    "box": ("references/box.json", SQUARE),
    "living_room": ("references/living_room.json", FULL_HD),
    "sponza": ("references/sponza.json", FULL_HD),
    "million": ("references/million.json", FULL_HD),
}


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
