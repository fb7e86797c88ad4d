"""What a frame of a sequence costs beside its sampling, from the first frame until the file is whole."""

import argparse
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import scenes
from core import Renderer, Scene, with_turntable
from core.scene.timing import Timing
from core.sequence.frame_renderer import FrameRenderer
from core.sequence.job import SequenceJob
from core.sequence.sequence import Sequence

CASES = [("a.mp4", False), ("a.mp4", True), ("a.####.png", True), ("a.####.exr", False), ("a.####.exr", True)]


def seconds_of(sequence: Sequence, renderer: Renderer) -> dict[str, float]:
    seconds: dict[str, float] = {}

    def timed(owner: object, name: str) -> Any:
        function: Callable[..., object] = getattr(owner, name)
        seconds[name] = 0.0

        def call(*arguments: object, **options: object) -> object:
            start = time.perf_counter()
            result = function(*arguments, **options)
            seconds[name] += time.perf_counter() - start
            return result

        return patch.object(owner, name, call)

    with (
        closing(SequenceJob(sequence)) as job,
        timed(renderer, "step"),
        timed(renderer, "update"),
        timed(renderer.caustics, "plan"),
        timed(renderer.passes, "denoised"),
    ):
        source = FrameRenderer(sequence, renderer, job.missing)
        start = time.perf_counter()
        while not job.done:
            job.step(source)
        return seconds | {"all": time.perf_counter() - start}


def measure(scene: Scene, renderer: Renderer, name: str) -> dict[str, float]:
    """A run of one frame comes first, to compile."""
    for frames in (range(1, 2), scene.timing.frames):
        with tempfile.TemporaryDirectory() as folder:
            timed_scene = replace(scene, timing=Timing(frames=frames))
            seconds = seconds_of(Sequence(scene=timed_scene, path=Path(folder, name)), renderer)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", nargs="?", default="showcase", help="one without animation gets a turntable")
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--res", type=int, nargs=2, default=(1920, 1080), metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--spp", type=int, default=8)
    parser.add_argument("--frames", type=int, default=48)
    parser.add_argument("--only", choices=("mp4", "png", "exr"), help="one kind of file")
    flags = parser.parse_args()

    scene = scenes.open_scene(flags.scene)
    scene = scene if scene.is_animated else with_turntable(scene, 8)
    settings = replace(scene.settings, resolution=tuple(flags.res), spp=flags.spp, tracer="software")
    renderer = Renderer(scene, settings, arch=flags.arch)
    print("| Output | Denoised | Sampling, ms | All else | Posing | Planning photons | Denoising |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for name, denoise in (case for case in CASES if case[0].endswith(flags.only or "")):
        case = replace(
            scene, settings=replace(settings, denoise=denoise), timing=Timing(frames=range(flags.frames))
        )
        ms = {part: 1e3 * seconds / flags.frames for part, seconds in measure(case, renderer, name).items()}
        sampling = ms["step"] - ms["plan"]
        row = sampling, ms["all"] - sampling, ms["update"], ms["plan"], ms["denoised"]
        print(
            f"| {Path(name).suffix} | {'yes' if denoise else 'no'} | {' | '.join(f'{x:.1f}' for x in row)} |"
        )
    print(f"\nThe last three are parts of all else. On {renderer.stats().device}")


if __name__ == "__main__":
    main()
