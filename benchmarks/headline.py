"""All the README's figures, as Markdown for docs/performance.md.

Each measurement has a process of its own. They all load and compile at once, and are then timed one at a
time, while the others wait. One that fails costs no other. `speed.py`, `flight.py`, `build.py`,
`breakdown.py` and `memory.py` describe the methods.
"""

import argparse
import multiprocessing
import os
import statistics
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

from benchmarks import breakdown, build, flight, speed
from benchmarks.suite import SCENES, TEXTURED_SCENES, load_benchmark, load_plain
from core import Renderer
from core.bvh.build.builders import REFINED
from core.device import backend, together

Job = tuple[str, str]  # A part and a scene.
Measurement = Callable[[], Any]  # What is left to do once all is loaded and compiled.

STRESS_SPP = 8
EXIT_SECONDS = 15  # On the CPU, a process saves its kernels as it ends.


def prepare_speed(name: str, flags: argparse.Namespace) -> Measurement:
    return speed.Comparison(name, flags).measure


def prepare_flight(name: str, flags: argparse.Namespace) -> Measurement:
    renderer, views = flight.prepared(load_benchmark(name), flight.swing, 1280 // flags.shrink, flags.arch)
    flight.fly(renderer, views)
    renderer.realtime.forget()
    return lambda: flight.fly(renderer, views)[1]


def prepare_build(name: str, _: argparse.Namespace) -> Measurement:
    scene = load_plain(name)

    def measure() -> str:
        milliseconds, cost = build.measure_builds(scene, [REFINED])[REFINED]
        tree = f"The BVH of `{name}`, with {scene.triangle_count:,} triangles,"
        return f"{tree} is built in {milliseconds:.2f} ms, at an SAH cost of {cost:.1f}."

    measure()
    return measure


def prepare_stress(name: str, flags: argparse.Namespace) -> Measurement:
    renderer = Renderer(breakdown.load(name, flags.shrink))
    settings = renderer.settings

    def measure() -> str:
        milliseconds = breakdown.milliseconds(renderer, settings, min(flags.spp, STRESS_SPP))
        size = "{}×{}".format(*settings.resolution)
        return f"A plain sample of `{name}` at {size} and depth {settings.depth} takes {milliseconds:.1f} ms."

    return measure


def prepare_forest(name: str, flags: argparse.Namespace) -> Measurement:
    from benchmarks import memory  # It needs CUDA.

    scene = load_benchmark(name)
    memory.render_once(scene, (64, 64))
    width, height = memory.UHD
    return partial(memory.render_once, scene, (width // flags.shrink, height // flags.shrink))


# The forest's memory is that of the whole card, so it comes last, when all other processes have ended.
PARTS: dict[str, tuple[Callable[[str, argparse.Namespace], Measurement], list[str]]] = {
    "speed": (prepare_speed, [*SCENES, *TEXTURED_SCENES]),
    "flight": (prepare_flight, flight.SCENES),
    "build": (prepare_build, ["million"]),
    "stress": (prepare_stress, ["stress"]),
    "forest": (prepare_forest, ["forest"]),
}


def work(job: Job, flags: argparse.Namespace, parent: Connection) -> None:
    """Prepare, send the device's name, and measure when told to."""
    part, scene = job
    together.most_helpers = 1  # The other jobs have the other cores.
    device = backend.start(flags.arch).name
    measure = PARTS[part][0](scene, flags)
    backend.driver().synchronize()
    parent.send(device)
    parent.recv()
    parent.send(measure())


class Worker:
    def __init__(self, job: Job, flags: argparse.Namespace) -> None:
        self.job = job
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=work, args=(job, flags, theirs), daemon=True)
        self._process.start()
        theirs.close()

    def answer(self, seconds: float) -> Any:
        """Wait for its next message. If it fails or takes longer, end it and give None."""
        try:
            if self._pipe.poll(max(seconds, 0)):
                return self._pipe.recv()
            problem = "took too long"
        except (EOFError, OSError):
            problem = "failed"
        print("{}, {}:".format(*self.job), problem, flush=True)
        self._end()
        return None

    def measure(self, seconds: float) -> Any:
        with suppress(OSError):  # It has failed while it waited.
            self._pipe.send(None)
        figure = self.answer(seconds)
        self._process.join(EXIT_SECONDS)
        self._end()
        return figure

    def _end(self) -> None:
        self._process.kill()
        self._process.join()


def run(jobs: list[Job], flags: argparse.Namespace, figures: dict[Job, Any]) -> None:
    """Prepare the jobs together, and add each one's figure as soon as it is measured."""
    start = time.monotonic()
    workers = [Worker(job, flags) for job in jobs]
    devices = {worker: worker.answer(start + flags.patience - time.monotonic()) for worker in workers}
    if device := next(filter(None, devices.values()), None):
        print(f"Prepared in {time.monotonic() - start:.0f} s, on {device}", flush=True)
    for worker in filter(devices.get, workers):
        figure = worker.measure(flags.patience)
        if figure is not None:
            figures[worker.job] = figure
            text = f"{figure:.1f} ms" if isinstance(figure, float) else figure
            print("{}, {}:".format(*worker.job), text, flush=True)


def print_markdown(figures: dict[Job, Any]) -> None:
    def of(part: str) -> dict[str, Any]:
        return {scene: figure for (own, scene), figure in figures.items() if own == part}

    speed.print_tables(list(of("speed").values()))
    if frames := of("flight"):
        row = [*frames.values(), statistics.geometric_mean(frames.values())]
        print(f"\n| | {' | '.join(frames)} | Mean |\n|---|{'--:|' * len(row)}")
        print(f"| Its milliseconds | {' | '.join(f'{ms:.1f}' for ms in row)} |")
    for figure in figures.values():
        if isinstance(figure, str):
            print(f"\n{figure}")


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--scenes", nargs="+", help="only these of the parts' scenes")
    speed.add_flags(parser)
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes at once, of up to 2 GB")
    parser.add_argument("--patience", type=float, default=300, help="seconds to wait for one of them")
    flags = parser.parse_args()
    speed.check_flags(parser, flags)
    if flags.jobs < 1:
        parser.error("--jobs must be at least 1")
    known = {scene for part in flags.parts for scene in PARTS[part][1]}
    if unknown := set(flags.scenes or ()) - known:
        parser.error(f"these parts have no scene {', '.join(sorted(unknown))}")
    flags.scenes = flags.scenes or known
    return flags


def main() -> None:
    flags = parse_flags()
    start = time.monotonic()
    jobs = [(part, scene) for part, (_, scenes) in PARTS.items() for scene in scenes]
    jobs = [(part, scene) for part, scene in jobs if part in flags.parts and scene in flags.scenes]
    figures: dict[Job, Any] = {}
    try:
        for first in range(0, len(jobs), flags.jobs):
            run(jobs[first : first + flags.jobs], flags, figures)
    finally:
        print_markdown(figures)
    print(f"\nAll this took {time.monotonic() - start:.0f} s.")
    speed.require_agreement([figure for (part, _), figure in figures.items() if part == "speed"])
    if missing := [", ".join(job) for job in jobs if job not in figures]:
        raise SystemExit(f"There is no figure for: {'; '.join(missing)}")


if __name__ == "__main__":
    main()
