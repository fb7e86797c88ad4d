"""How much denoised video flickers: the change of each surface point's error from frame to frame.

The error is against frames of many samples, in levels of 255. Its change is the mean over the points that two
frames both show, which depth finds. So it is for scenes in which only the camera moves.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

import scenes
from core import Camera, Renderer, with_turntable
from core.scene.arrays import Floats
from core.sequence.frame_renderer import FrameRenderer
from core.sequence.sequence import Sequence

SAME_DEPTH = 0.02
REFERENCE_SEED = 10**6


def pictures(sequence: Sequence, renderer: Renderer, frames: range) -> Iterator[Floats]:
    source = FrameRenderer(sequence, renderer, frames)
    for _ in frames:
        while not (images := source.step()):
            pass
        yield np.dstack(list(images[0].channels.values())).astype(float)


def change_of_error(errors: list[Floats], views: list[tuple[Camera, Floats]]) -> float:
    changes = []
    for (earlier, later), ((old, old_depth), (new, depth)) in zip(
        pairwise(errors), pairwise(views), strict=True
    ):
        size = height, width = depth.shape
        rows, columns = np.indices(size) + 0.5
        rays = np.dstack([columns, rows, np.ones(size)]) @ np.linalg.inv(new.intrinsics((width, height))).T
        to_old = np.linalg.solve(old.pose("opencv"), new.pose("opencv"))
        points = (rays * depth[..., None]) @ to_old[:3, :3].T + to_old[:3, 3]
        projected = points @ old.intrinsics((width, height)).T
        x, y = np.moveaxis(np.floor(projected[..., :2] / projected[..., 2:]).astype(int), -1, 0)
        source = y.clip(0, height - 1), x.clip(0, width - 1)
        is_shown = (
            (source[0] == y) & (source[1] == x) & np.isclose(old_depth[source], points[..., 2], SAME_DEPTH)
        )
        changes.append(abs(later - earlier[source])[is_shown].mean())
    return float(np.mean(changes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", nargs="?", default="showcase", help="one without animation gets a turntable")
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--res", type=int, nargs=2, default=(1280, 720), metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--spp", type=int, nargs="+", default=(16, 64))
    parser.add_argument("--reference", type=int, default=2048, help="its samples")
    parser.add_argument("--frames", type=int, nargs=2, default=(48, 53), metavar=("FIRST", "LAST"))
    parser.add_argument("--turntable", type=float, default=60, metavar="SECONDS")
    flags = parser.parse_args()

    scene = scenes.open_scene(flags.scene)
    scene = scene if scene.is_animated else with_turntable(scene, flags.turntable)
    settings = replace(scene.settings, resolution=tuple(flags.res), denoise=True)
    renderer = Renderer(scene, settings, arch=flags.arch)
    frames = range(flags.frames[0], flags.frames[1] + 1)

    def sequence(spp: int, seed: int = 0, is_quick: bool = False) -> Sequence:
        changed = replace(scene, settings=replace(settings, spp=spp, seed=seed))
        return Sequence(scene=changed, path=Path("unwritten.#.png"), is_quick=is_quick)

    references, views = [], []
    for picture in pictures(sequence(flags.reference, REFERENCE_SEED), renderer, frames):
        references.append(picture)
        views.append((renderer.scene.camera, renderer.aovs()["depth"]))

    def report(name: str, shown: list[Floats]) -> None:
        errors: list[Floats] = [
            picture - reference for picture, reference in zip(shown, references, strict=True)
        ]
        print(f"| {name} | {np.abs(errors).mean():.2f} | {change_of_error(errors, views):.2f} |", flush=True)

    print("| Frames | Error | Its change |\n|---|--:|--:|")
    for spp in flags.spp:
        report(f"{spp} samples", list(pictures(sequence(spp), renderer, frames)))
        reseeded = [next(pictures(sequence(spp, seed=n), renderer, range(n, n + 1))) for n in frames]
        report(f"{spp} samples, if each had its own seed", reseeded)
    report("Quick", list(pictures(sequence(settings.spp, is_quick=True), renderer, frames)))
    print(f"\nOn {renderer.stats().device}")


if __name__ == "__main__":
    main()
