"""Point, spot and directional lights beside Blender Cycles, by way of Blender's own glTF exporter.

Cycles renders a scene that is built in Blender, and Wavelight the GLB that is exported from it. The camera
looks down on a matte floor, over which hang a pane and a block of glass. A mean is over a patch of floor that
is lit directly. No patch is in the shadow of the pane, which stops Cycles' shadow rays and not Wavelight's,
nor in the spot's soft edge, where the two fade by different curves.
"""

import argparse
import json
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.cycles import save_pair
from core import Renderer, RenderSettings, load_scene
from core.formats.images import read_linear_image
from core.scene import Environment
from core.scene.arrays import Floats

ROOT = Path(__file__).parents[1]
FLOOR_WIDTH = 8.0  # Of what the camera sees.
RED, GREEN, BLUE = range(3)  # The channels of the point light, the spot and the sun.
TARGET = 0.03


@dataclass(frozen=True)
class Patch:
    """A square of floor in one channel. From the middle of the image, x runs right and y up."""

    channel: int
    x: float
    y: float
    side: float = 0.6

    def mean(self, image: Floats) -> float:
        height, width, _ = image.shape
        scale = width / FLOOR_WIDTH
        left = round(width / 2 + (self.x - self.side / 2) * scale)
        top = round(height / 2 - (self.y + self.side / 2) * scale)
        side = round(self.side * scale)
        return float(image[top : top + side, left : left + side, self.channel].mean(dtype=float))


PATCHES = {
    "Point light, below it": Patch(RED, -2, 1.5),
    "Point light, at a slant": Patch(RED, 0, 1.5),
    "Spot, in its inner cone": Patch(GREEN, 2, 1.5),
    "Sun": Patch(BLUE, 0, 0),
    "Sun, seen through the pane": Patch(BLUE, -2.1, -1.05),
    "Sun, seen through the block": Patch(BLUE, 2.1, -1.05),
}


def render_with_cycles(python: Path, settings: RenderSettings, model: Path, image: Path) -> Floats:
    """It writes the model too."""
    job = {
        "resolution": settings.resolution,
        "depth": settings.depth,
        "spp": settings.spp,
        "floor_width": FLOOR_WIDTH,
    }
    command = [python.absolute(), "-m", "benchmarks.cycles_lights_worker", json.dumps(job), model, image]
    subprocess.run([str(part) for part in command], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    return read_linear_image(image)


def render_with_wavelight(model: Path, settings: RenderSettings, arch: str) -> Floats:
    renderer = Renderer(replace(load_scene(model), environment=Environment()), settings, arch=arch)
    renderer.render()
    return renderer.image()


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--bpy", type=Path, required=True, metavar="PYTHON", help="an interpreter that has bpy 5.0.1")
    add("--folder", type=Path, default=Path("renders/cycles"), help="for the model and Cycles' image")
    add("--pictures", action="store_true", help="save the pair there too, with Wavelight on the left")
    add("--arch", choices=("auto", "cuda", "cpu"), default="cpu")
    add("--width", type=int, default=160)
    add("--spp", type=int, default=128)
    return parser.parse_args()


def main() -> None:
    flags = parse_flags()
    folder = flags.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    settings = RenderSettings(resolution=(flags.width, flags.width * 3 // 4), spp=flags.spp)
    model = folder / "lights.glb"
    theirs = render_with_cycles(flags.bpy, settings, model, folder / "lights.exr")
    ours = render_with_wavelight(model, settings, flags.arch)
    if flags.pictures:
        save_pair(folder / "lights.pair.png", ours, theirs)

    print("| Floor lit by | Wavelight | Cycles | Difference |\n|---|--:|--:|--:|")
    misses = []
    for name, patch in PATCHES.items():
        our_mean, their_mean = patch.mean(ours), patch.mean(theirs)
        difference = our_mean / their_mean - 1
        print(f"| {name} | {our_mean:.4f} | {their_mean:.4f} | {difference:+.1%} |")
        if not abs(difference) <= TARGET:
            misses.append(name)
    if misses:
        raise SystemExit(f"More than {TARGET:.0%} apart: {'; '.join(misses)}")


if __name__ == "__main__":
    main()
