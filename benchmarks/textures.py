"""More texture than a 32-bit offset reaches: 70 images of 4096×4096, whole and then under a memory budget.

Each image glows on a quad of its own, and is a grid of cells whose rows alternate between two random colours.
Every pixel's ray lands between two rows, so it must show their mean in linear light, as a shrunk image does.
"""

import argparse
import logging
import math
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from core import Renderer, RenderSettings, Scene
from core.scene import Camera, Material, Mesh, SceneObject, Texture
from core.scene.arrays import Bytes, Floats

CELLS = 4  # Along each side of an image.
QUAD_PIXELS = 32  # Along each side of a quad, in the render.
COLUMNS = 10
TOLERANCE = 0.02  # For a shrunk image's rounding to bytes, and a ray's to float32.

SQUARE = Mesh(
    np.array([(0, -1, 0), (1, -1, 0), (1, 0, 0), (0, 0, 0)], np.float32),
    np.array([(0, 1, 2), (0, 2, 3)]),
    uvs=np.array([(0, 1), (1, 1), (1, 0), (0, 0)], np.float32),
)


def paint(colors: Bytes, size: int) -> Bytes:
    """`colors` is cell row × even or odd texel row × cell column × RGBA."""
    row_pairs = colors.repeat(size // CELLS, axis=2)
    return row_pairs[:, None].repeat(size // CELLS // 2, axis=1).reshape(size, size, 4)


def wall_of(images: list[Bytes]) -> Scene:
    """Unit quads in reading order, and a view that they fill exactly."""
    objects = []
    for index, pixels in enumerate(images):
        transform = np.eye(4)
        transform[:2, 3] = index % COLUMNS, -(index // COLUMNS)
        glow = replace(Material.emitter((1.0, 1.0, 1.0)), emission_texture=Texture(pixels))
        objects.append(SceneObject(SQUARE, glow, transform))
    rows = math.ceil(len(images) / COLUMNS)
    x, y = COLUMNS / 2, -rows / 2
    resolution = COLUMNS * QUAD_PIXELS, rows * QUAD_PIXELS
    return Scene(
        objects=tuple(objects),
        camera=Camera(eye=(x, y, rows / 2), look_at=(x, y, 0), fov_y=90),
        settings=RenderSettings(resolution=resolution, spp=1, depth=1, antialias=False),
        name="wall",
    )


def expected_quads(colors: Bytes) -> Floats:
    """Quad × row × column × RGB."""
    encoded = colors[..., :3] / 255
    linear = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    cells: Floats = linear.mean(axis=2)
    return cells.repeat(QUAD_PIXELS // CELLS, axis=1).repeat(QUAD_PIXELS // CELLS, axis=2)


def check(scene: Scene, expected: Floats, memory: int, arch: str) -> None:
    start = time.perf_counter()
    renderer = Renderer(scene, replace(scene.settings, memory=memory), arch=arch)
    renderer.render()
    seconds, stats = time.perf_counter() - start, renderer.stats()
    grid = renderer.image().reshape(-1, QUAD_PIXELS, COLUMNS, QUAD_PIXELS, 3)
    quads = grid.swapaxes(1, 2).reshape(-1, QUAD_PIXELS, QUAD_PIXELS, 3)[: len(expected)]
    errors = np.abs(quads - expected).max(axis=(1, 2, 3))
    print(f"| {memory or 'none'} | {seconds:.1f} | {stats.device_memory_mb:.0f} | {errors.max():.4f} |")
    if wrong := np.flatnonzero(~(errors <= TOLERANCE)).tolist():
        raise SystemExit(f"These quads have wrong pixels: {wrong}")
    if memory and stats.device_memory_mb > memory:
        raise SystemExit("The render is over its budget.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=70)
    parser.add_argument("--size", type=int, choices=[2**n for n in range(6, 15)], default=4096)
    parser.add_argument("--memory", type=int, default=2000, metavar="MB", help="the second render's budget")
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    flags = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")

    colors = np.random.default_rng(0).integers(256, size=(flags.count, CELLS, 2, CELLS, 4), dtype=np.uint8)
    with ThreadPoolExecutor() as pool:
        images = list(pool.map(paint, colors, [flags.size] * flags.count))
    scene = wall_of(images)
    Renderer(replace(scene, objects=scene.objects[:1]), arch=flags.arch)  # Compile outside the timings.

    print(f"{len(images)} textures of {sum(image.nbytes for image in images):,} bytes in all\n")
    print("| Budget, MB | Load and render, s | Device memory, MB | Largest error |\n|--:|--:|--:|--:|")
    for memory in (0, flags.memory):
        check(scene, expected_quads(colors), memory, flags.arch)


if __name__ == "__main__":
    main()
