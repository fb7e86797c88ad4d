"""Scenes that went through the Blender add-on, beside Cycles' images of the originals.

The mean checks the lights' units. Tiles check where the light falls. The shift is that by which one image
would best fit the other, in the quarter of the image where it is largest, so a wrong zoom or roll shows too.
"""

import argparse
import json
import subprocess
from pathlib import Path

import numpy as np

from benchmarks.cycles import save_pair
from core import Renderer, load_scene
from core.formats.images import read_linear_image
from core.scene.arrays import Floats

ROOT = Path(__file__).parents[1]
SCENES = ("everything", "links", "area_lights", "lamps", "portrait", "orthographic", "bokeh")
TILE = 16
MAX_DIFFERENCE, MAX_TILE_DIFFERENCE, MAX_SHIFT = 0.03, 0.1, 0.5


def worst_tile(ours: Floats, theirs: Floats) -> float:
    """In any channel, as a share of Cycles' tile, or of its whole image's mean if the tile is darker."""
    rows, columns = (side // TILE for side in theirs.shape[:2])
    our_tiles, their_tiles = (
        image[: rows * TILE, : columns * TILE].reshape(rows, TILE, columns, TILE, 3).mean(axis=(1, 3))
        for image in (ours, theirs)
    )
    return float((abs(our_tiles - their_tiles) / np.maximum(their_tiles, theirs.mean())).max())


def largest_shift(ours: Floats, theirs: Floats) -> float:
    """In pixels, by one step of Lucas and Kanade's least squares. It underrates shifts of many pixels."""
    our_grey, their_grey = (image.clip(0, 1).mean(axis=2) for image in (ours, theirs))
    terms = np.dstack([*np.gradient((our_grey + their_grey) / 2), our_grey - their_grey])
    quarters = (part for half in np.array_split(terms, 2) for part in np.array_split(half, 2, axis=1))
    systems = (quarter.reshape(-1, 3) for quarter in quarters)
    return max(float(np.linalg.norm(np.linalg.lstsq(s[:, :2], s[:, 2], rcond=None)[0])) for s in systems)


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--bpy", type=Path, required=True, metavar="PYTHON", help="an interpreter that has bpy 5.0.1")
    add("--folder", type=Path, default=Path("renders/addon"), help="for the exports and Cycles' images")
    add("--pictures", action="store_true", help="save each pair there too, with Wavelight on the left")
    add("--scenes", nargs="+", choices=SCENES, default=list(SCENES))
    add("--arch", choices=("auto", "cuda", "cpu"), default="cpu")
    add("--width", type=int, default=192)
    add("--spp", type=int, default=256)
    return parser.parse_args()


def main() -> None:
    flags = parse_flags()
    folder = flags.folder.resolve()
    size = flags.width, flags.width * 2 // 3
    job = {"scenes": flags.scenes, "resolution": size, "depth": 6, "spp": flags.spp}
    command = [flags.bpy.absolute(), "-m", "benchmarks.addon_worker", json.dumps(job), folder]
    subprocess.run([str(part) for part in command], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)

    print("| Scene | Wavelight | Cycles | Difference | Worst tile | Shift |\n|---|--:|--:|--:|--:|--:|")
    misses = []
    for name in flags.scenes:
        scene = load_scene(folder / f"{name}.json")
        renderer = Renderer(scene, scene.settings, arch=flags.arch)
        renderer.render()
        ours, theirs = renderer.image(), read_linear_image(folder / f"{name}.exr")
        if flags.pictures:
            save_pair(folder / f"{name}.pair.png", ours, theirs)
        our_mean, their_mean = ours.mean(dtype=float), theirs.mean(dtype=float)
        difference, tile, shift = (
            our_mean / their_mean - 1,
            worst_tile(ours, theirs),
            largest_shift(ours, theirs),
        )
        figures = f"{our_mean:.4f} | {their_mean:.4f} | {difference:+.1%} | {tile:.1%} | {shift:.2f} px"
        print(f"| `{name}` | {figures} |", flush=True)
        if not (abs(difference) <= MAX_DIFFERENCE and tile <= MAX_TILE_DIFFERENCE and shift <= MAX_SHIFT):
            misses.append(name)
    if misses:
        raise SystemExit(f"Too far from Cycles: {', '.join(misses)}")


if __name__ == "__main__":
    main()
