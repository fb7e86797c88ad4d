"""The README's flight: each frame's one sample a pixel on the left, and the preview of it on the right."""

import argparse
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

import scenes
from benchmarks.flight import median_depth
from core import Renderer
from core.scene import Camera

FRAMES = 96  # Of the loop, at 60 a second. Every fourth is kept.
KEPT_EVERY = 4
SIZE = (1280, 720)
CROP = (460, 210, 820, 480)  # It is shown pixel for pixel, since scaling down would hide the noise.
SWING = math.radians(4)


def camera_at(home: Camera, depth: float, frame: int) -> Camera:
    right, _, forward = home.basis()
    angle = SWING * math.sin(math.tau * frame / FRAMES)
    pivot = home.eye + depth * forward
    eye = pivot + depth * (math.sin(angle) * right - math.cos(angle) * forward)
    return replace(home, eye=tuple(eye), look_at=tuple(pivot))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a .webp")
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    flags = parser.parse_args()

    scene = scenes.load_built_in(scenes.DEFAULT)
    settings = replace(scene.settings, resolution=SIZE, spp=1)
    clean, raw = (Renderer(scene, settings, arch=flags.arch) for _ in range(2))
    depth = median_depth(raw)
    pictures = []
    for frame in range(-8, FRAMES):  # The first few only fill the history.
        view = replace(scene, camera=camera_at(scene.camera, depth, frame))
        clean.update(scene=view)
        preview = clean.preview()
        if frame >= 0 and frame % KEPT_EVERY == 0:
            raw.update(scene=view, settings=replace(settings, seed=frame))
            raw.render()
            left, top, right, bottom = CROP
            pair = np.hstack([side[top:bottom, left:right, :3] for side in (raw.display_image(), preview)])
            pictures.append(Image.fromarray(pair))
    duration = 1000 * KEPT_EVERY // 60
    pictures[0].save(
        flags.file, save_all=True, append_images=pictures[1:], duration=duration, loop=0, quality=30
    )


if __name__ == "__main__":
    main()
