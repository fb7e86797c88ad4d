"""Whether Bitterli's scenes, read from their pbrt and Mitsuba files, give the images that others get.

Each is compared with its published image, or with Mitsuba's own render of the same file, on each channel's
mean and on the tiles of a 6×6 grid. The lamps' own pixels are left out.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.caustics import rendered_for
from benchmarks.suite import data_path
from core import Renderer, Scene, load_scene
from core.formats.images import read_linear_image, write_image
from core.scene.arrays import Floats


class Case(NamedTuple):
    file: str
    mean_limit: float
    reference: str | None = None  # Without one, Mitsuba renders it.
    tile_limit: float = np.inf
    floor: str = ""  # pbrt's statements for a material to take the place of its floor's.


WATER, AJAR = "pbrt/water-caustic/scene-v4.pbrt", "pbrt/veach-ajar/scene-v4.pbrt"
# The published image has a floor of rough aluminium, which checks dim to 0.8 and 0.2, and this to their mean.
# The pbrt file has a pale, matt one in its place, which makes the room a quarter brighter, in Mitsuba too.
PUBLISHED_FLOOR = """
MakeNamedMaterial "Aluminium" "string type" "conductor" "spectrum eta" "metal-Al-eta"
    "spectrum k" "metal-Al-k" "float roughness" 0.1 "bool remaproughness" false
Material "mix" "string materials" ["Light" "Aluminium"] "float amount" 0.5  # Its lamp is black.
"""
CASES = {
    "veach-bidir": Case("mitsuba/veach-bidir/scene.xml", 0.03, tile_limit=0.08),
    "water-caustic": Case(WATER, 0.08, "assets/formats/pbrt/water-caustic/TungstenRender.exr"),
    "veach-ajar": Case(
        AJAR, 0.08, "assets/formats/pbrt/veach-ajar/TungstenRender.exr", floor=PUBLISHED_FLOOR
    ),
    "veach-ajar-twin": Case(AJAR, 0.03, "references/hard/veach_ajar.exr"),  # From its glTF, by Wavelight 1.0.
}
GRID = 6
LAMP = 100  # A reference's pixel of this many times its median shows a lamp, or a glint of one.


def with_floor(path: Path, floor: str) -> Scene:
    text = path.read_text().replace('\nNamedMaterial "Floor"', floor)
    for folder in ("models", "textures"):
        text = text.replace(f'"{folder}/', f'"{path.absolute().parent.as_posix()}/{folder}/')
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, path.name).write_text(text)
        return load_scene(Path(scratch, path.name))


def mitsuba_image(path: Path, size: tuple[int, int], spp: int, arch: str) -> Floats:
    import mitsuba as mi

    mi.set_variant("cuda_ad_rgb" if arch == "cuda" else "scalar_rgb")
    scene = mi.load_file(str(path), resx=size[0], resy=size[1])
    calls = max(spp // 256, 1)
    return np.asarray(np.mean([mi.render(scene, spp=spp // calls, seed=n) for n in range(calls)], axis=0))


def differences(image: Floats, reference: Floats) -> tuple[float, float]:
    """Give the greatest relative difference of a channel's mean, and of a tile's."""
    height, width, _ = image.shape
    blocks = reference.reshape(height, len(reference) // height, width, -1, 3)
    is_lamp = np.asarray(~(blocks < LAMP * np.median(reference)).all(axis=(1, 3, 4)))
    for axis in (0, 1):  # The references' pixel filters are wider.
        is_lamp = is_lamp | np.roll(is_lamp, 1, axis) | np.roll(is_lamp, -1, axis)
    ours, theirs = (np.where(is_lamp[..., None], 0, each) for each in (image, blocks.mean(axis=(1, 3))))
    mean = np.abs(ours.mean(axis=(0, 1)) / theirs.mean(axis=(0, 1)) - 1).max()
    # The floor keeps a nearly black tile from deciding the result.
    tile = (np.abs(_tiles(ours) - _tiles(theirs)) / (_tiles(theirs) + 0.1 * theirs.mean())).max()
    return float(mean), float(tile)


def _tiles(image: Floats) -> Floats:
    rows = np.array_split(image, GRID)
    return np.array([[tile.mean() for tile in np.array_split(row, GRID, axis=1)] for row in rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--seconds", type=float, default=5, help="of rendering, for each scene")
    parser.add_argument("--mitsuba-spp", type=int, default=65536)
    parser.add_argument("--stored", type=Path, help="a folder with Mitsuba's renders, named like the scenes")
    parser.add_argument("--shrink", type=int, choices=(8, 16), default=8, help="divides each side")
    parser.add_argument("--images", type=Path, help="a folder to save the renders in")
    flags = parser.parse_args()

    failed = []
    print("| Scene | Samples | Mean | Worst tile | Worst tile, if mirrored |\n|---|--:|--:|--:|--:|")
    for name in flags.scenes:
        case = CASES[name]
        path = data_path(f"assets/formats/{case.file}")
        scene = with_floor(path, case.floor) if case.floor else load_scene(path)
        width, height = scene.settings.resolution
        size = width // flags.shrink, height // flags.shrink
        settings = replace(scene.settings, resolution=size)
        renderer = Renderer(scene, settings, arch=flags.arch)
        image = rendered_for(renderer, settings, flags.seconds)
        if flags.images:
            write_image(flags.images / f"{name}.exr", image)

        if case.reference:
            reference = read_linear_image(data_path(case.reference))
        elif flags.stored:
            reference = read_linear_image(flags.stored / f"{name}.exr")
        else:
            reference = mitsuba_image(path, size, flags.mitsuba_spp, flags.arch)
        mean, tile = differences(image, reference)
        _, mirrored = differences(image[:, ::-1], reference)
        print(f"| {name} | {renderer.samples:,} | {mean:.1%} | {tile:.1%} | {mirrored:.1%} |", flush=True)
        if mean > case.mean_limit or tile > min(case.tile_limit, mirrored):
            failed.append(name)
    if failed:
        raise SystemExit(f"Past their limits: {', '.join(failed)}")


if __name__ == "__main__":
    main()
