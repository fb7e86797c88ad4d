"""Seconds to set up the lights of `stress`: finding and measuring its emitters, and their trees and tables.

The first time includes compiling the kernels, or reading them from the cache.
"""

import argparse
import time

import scenes
from core.device import backend
from core.scene.traits import Traits
from core.upload.local_lights import find_emitters, upload_local_lights
from core.upload.materials import upload_materials
from core.upload.shapes import bake_shapes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    device = backend.start(parser.parse_args().arch)

    scene = scenes.load_built_in("stress")
    objects, traits = scene.objects, Traits.of(scene)
    baked = bake_shapes(objects, list(range(len(objects))))
    shapes = baked.upload(traits.textured)
    materials = upload_materials([placed.material for placed in objects], traits)
    print("| Set-up | Triangles | Emitters | s |\n|---|--:|--:|--:|")
    for name in ("first", "later"):
        start = time.perf_counter()
        emitters = find_emitters(baked, objects, lamps=[])
        upload_local_lights(emitters, [], shapes, materials)  # It reads results back, and so waits.
        print(
            f"| {name} | {scene.triangle_count:,} | {len(emitters):,} | {time.perf_counter() - start:.2f} |"
        )
    print(f"\nOn {device.name}")


if __name__ == "__main__":
    main()
