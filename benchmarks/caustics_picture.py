"""The manual's caustics.jpg: the built-in scenes `pool` and `prism`, side by side."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from core import Renderer
from scenes import load_built_in

NAMES = ("pool", "prism")
QUALITY = 90


def rendered(name: str, resolution: tuple[int, int], spp: int, arch: str) -> NDArray[np.uint8]:
    scene = load_built_in(name)
    settings = replace(scene.settings, resolution=resolution, spp=spp, denoise=True)
    renderer = Renderer(scene, settings, arch=arch)
    renderer.render()
    return renderer.display_image()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--spp", type=int, default=2048)
    parser.add_argument("--res", type=int, nargs=2, default=(1280, 720), help="of each half")
    flags = parser.parse_args()

    flags.folder.mkdir(parents=True, exist_ok=True)
    halves = [rendered(name, tuple(flags.res), flags.spp, flags.arch) for name in NAMES]
    path = flags.folder / "caustics.jpg"
    Image.fromarray(np.hstack(halves)).convert("RGB").save(path, quality=QUALITY, subsampling="4:4:4")
    print(f"Saved {path}")


if __name__ == "__main__":
    main()
