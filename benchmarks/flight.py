"""The quality and the steadiness of `Renderer.preview`, against the denoiser on each frame alone.

The camera moves for 60 frames, with one sample a frame. Frames 20 and 60 are compared with a denoised render
of many samples. Quality is the PSNR of the displayed image. Steadiness is the PSNR of how its error changes
from the frame before, in blocks of 4×4 pixels.
"""

import argparse
import math
import statistics
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from benchmarks.suite import load_benchmark
from core import Renderer, Scene
from core.scene import Camera

SCENES = ["showcase", "night", "glass", "sponza", "living_room", "staircase"]
FRAMES = 60
JUDGED = (20, 60)
COMPARED = [frame - back for frame in JUDGED for back in (1, 0)]
BLOCK = 4

Picture = NDArray[np.uint8]
Path = Callable[[Camera, float, int], Camera]  # From the scene's camera, its median depth and a frame.


def swing(home: Camera, depth: float, frame: int) -> Camera:
    """Circle what is in view by up to 10°, and close in on it."""
    right, _, forward = home.basis()
    angle = math.radians(10) * math.sin(math.tau * frame / 150)
    distance = depth * (1 - 0.4 * math.sin(math.pi * frame / 300))
    pivot = home.eye + depth * forward
    eye = pivot + distance * (math.sin(angle) * right - math.cos(angle) * forward)
    return replace(home, eye=tuple(eye), look_at=tuple(pivot))


def turn(home: Camera, depth: float, frame: int) -> Camera:
    """Turn by 3° a frame, which is half a circle in a second, through the scene's own view twice."""
    right, _, forward = home.basis()
    angle = math.radians(3) * (abs(frame - 40) - 20)
    return replace(
        home, look_at=tuple(home.eye + depth * (math.cos(angle) * forward + math.sin(angle) * right))
    )


def strafe(home: Camera, depth: float, frame: int) -> Camera:
    """Slide sideways by a hundredth of the depth in each frame, which uncovers much."""
    step = 0.01 * depth * (abs(frame - 40) - 20) * home.basis()[0]
    return replace(home, eye=tuple(home.eye + step), look_at=tuple(home.look_at + step))


PATHS: dict[str, Path] = {"swing": swing, "turn": turn, "strafe": strafe}


def median_depth(renderer: Renderer) -> float:
    aovs = renderer.aovs()
    return float(np.median(aovs["depth"][aovs["id"] > 0]))


def scores(pictures: dict[int, Picture], references: dict[int, Picture]) -> tuple[float, float]:
    """Quality and steadiness, in dB."""
    errors = {
        frame: (pictures[frame] - references[frame].astype(float))[..., :3] / 255 for frame in references
    }
    quality = statistics.mean(_psnr(errors[frame]) for frame in JUDGED)
    steadiness = statistics.mean(_psnr(_in_blocks(errors[frame] - errors[frame - 1])) for frame in JUDGED)
    return quality, steadiness


def prepared(scene: Scene, path: Path, width: int, arch: str) -> tuple[Renderer, dict[int, Scene]]:
    """Give a renderer, and the scene of each frame."""
    renderer = Renderer(scene, replace(scene.settings, resolution=(width, width * 9 // 16)), arch=arch)
    depth = median_depth(renderer)
    frames = range(1, FRAMES + 1)
    return renderer, {frame: replace(scene, camera=path(scene.camera, depth, frame)) for frame in frames}


def fly(renderer: Renderer, views: dict[int, Scene]) -> tuple[dict[int, Picture], float]:
    """Give the previews that are compared, and the median milliseconds of all."""
    previews, seconds = {}, []
    for frame, view in views.items():
        start = time.perf_counter()
        renderer.update(scene=view)
        picture = renderer.preview()
        seconds.append(time.perf_counter() - start)
        if frame in COMPARED:
            previews[frame] = picture
    return previews, 1e3 * statistics.median(seconds)


def measure(scene: Scene, path: Path, flags: argparse.Namespace) -> list[float]:
    """The scores of the denoiser alone and of the preview, and the preview's median milliseconds."""
    renderer, views = prepared(scene, path, flags.width, flags.arch)
    settings = renderer.settings

    def denoised(frame: int, spp: int, seed: int) -> Picture:
        renderer.update(scene=views[frame], settings=replace(settings, spp=spp, seed=seed, denoise=True))
        renderer.render()
        return renderer.display_image()

    references = {frame: denoised(frame, flags.spp, 999) for frame in COMPARED}
    alone = {frame: denoised(frame, 1, frame) for frame in COMPARED}

    renderer.update(settings=settings)
    previews, milliseconds = fly(renderer, views)
    return [*scores(alone, references), *scores(previews, references), milliseconds]


def _psnr(error: NDArray[np.float64]) -> float:
    return -10 * math.log10(np.mean(error**2))


def _in_blocks(image: NDArray[np.float64]) -> NDArray[np.float64]:
    rows, columns = (side // BLOCK for side in image.shape[:2])
    blocks = image[: BLOCK * rows, : BLOCK * columns].reshape(rows, BLOCK, columns, BLOCK, 3)
    return np.asarray(blocks.mean((1, 3)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=SCENES, help="benchmark scenes or built-in ones")
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--path", choices=PATHS, default="swing")
    parser.add_argument("--width", type=int, default=1280)
    parser.add_argument("--spp", type=int, default=1024, help="of the references")
    flags = parser.parse_args()

    line = "| {} | {:.1f} / {:.1f} | {:.1f} / {:.1f} | {:.1f} |"
    print("| Scene | Denoiser alone, dB | Preview, dB | ms |\n|---|--:|--:|--:|")
    rows = []
    for name in flags.scenes:
        rows.append(measure(load_benchmark(name), PATHS[flags.path], flags))
        print(line.format(name, *rows[-1]), flush=True)
    print(line.format("Mean", *np.mean(rows, axis=0)[:4], statistics.geometric_mean(row[4] for row in rows)))


if __name__ == "__main__":
    main()
