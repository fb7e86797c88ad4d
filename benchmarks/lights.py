"""Seconds to set up the lights of `stress`: finding and measuring its emitters, and their trees and tables.

The first time includes compiling the kernels, or reading them from the cache.
"""

import argparse
import time

import numpy as np

import scenes
from core.bvh.geometry import NO_LIGHT
from core.device import backend
from core.scene.features import SceneFeatures
from core.scene.storage import Storage
from core.upload.local_lights import Emitters
from core.upload.materials import upload_materials
from core.upload.shapes import Labels, UploadedShapes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    device = backend.start(parser.parse_args().arch)

    scene = scenes.load_built_in("stress")
    objects = scene.objects
    features = SceneFeatures.of(scene, shared=[])
    storage = Storage(objects, shared=[])
    indices, no_lights = np.arange(len(objects)), np.full(len(objects), NO_LIGHT)
    shapes = UploadedShapes(objects, storage, Labels(indices, no_lights), features).without_instances
    materials = upload_materials([placed.material for placed in objects], features)
    print("| Set-up | Triangles | Emitters | s |\n|---|--:|--:|--:|")
    for name in ("first", "later"):
        start = time.perf_counter()
        emitters = Emitters(objects, storage, lights=[])
        emitters.upload(emitters.upload_groups(shapes, materials))  # It reads results back, and so waits.
        seconds = time.perf_counter() - start
        print(f"| {name} | {scene.triangle_count:,} | {storage.emitters.sum():,} | {seconds:.2f} |")
    print(f"\nOn {device.name}")


if __name__ == "__main__":
    main()
