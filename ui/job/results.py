"""Writing what a render produced: the image, the statistics, the stage timings and the map of samples."""

import csv
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from core.checkpoint import Checkpoint
from core.formats.atomic import real_path, write_atomically
from core.formats.destination import Destination, Ending, save_under_a_free_name
from core.sequence.sequence import Sequence
from core.stats import Stats
from ui.job.job import Job
from ui.terminal.console import count, print_result

if TYPE_CHECKING:
    from core import Renderer


class Result(Protocol):
    """A render, on this machine's device or on a cluster."""

    @property
    def samples(self) -> int: ...

    @property
    def progress(self) -> float: ...

    @property
    def goal(self) -> float: ...

    @property
    def done(self) -> bool: ...

    @property
    def is_mid_sample(self) -> bool: ...

    def step(self, samples: float | None = None) -> None: ...

    def checkpoint(self) -> Checkpoint: ...

    def save(self, path: Path) -> None: ...

    def stats(self) -> Stats: ...


def save_image(result: Result, destination: Destination, ending: Ending) -> Path:
    """Save the image as it stands, and say where on standard output. Raises `OSError`."""
    with writing(destination.path):
        path = destination.save(result.save, ending)
    report_saved(path, result.samples)
    return path


def save_new_image(result: Result, path: Path) -> Path:
    """Like `save_image`, but it replaces nothing: a name that is taken gets a number."""
    with writing(path):
        path = save_under_a_free_name(path, result.save)
    report_saved(path, result.samples)
    return path


def report_saved(path: Path, samples: int) -> None:
    with suppress(OSError):  # The terminal may be gone. The file is saved all the same.
        print_result(f"Saved {path} ({count(samples, 'sample')})")


def report_saved_sequence(sequence: Sequence) -> None:
    with suppress(OSError):
        print_result(f"Saved {sequence.path} ({count(len(sequence.frames), 'frame')})")


def save_stats(result: Result, job: Job) -> None:
    if path := job.outputs.stats:
        stats = asdict(result.stats())
        stats["load_s"] += job.load_seconds  # The renderer knows only of the upload.
        with writing(path), write_atomically(path) as draft:
            draft.write_text(json.dumps(stats, indent=2) + "\n")


def save_reports(renderer: "Renderer", job: Job) -> None:
    """Write `--stats`, `--timing` and `--sample-map`, where they were asked for. Raises `OSError`."""
    from core.render.pictures import save_sample_map

    reports = replace(job.outputs, image=None)
    reports.check_against(renderer.scene)  # The window may have opened another scene since the start.
    save_stats(renderer, job)
    if path := job.outputs.timing:
        rows = [(t.stage, t.bounce, round(t.paths, 1), round(t.ms, 6)) for t in renderer.timings()]
        with writing(path), write_atomically(path) as draft, draft.open("w", newline="") as file:
            csv.writer(file).writerows([("stage", "bounce", "paths", "ms"), *rows])
    if path := job.outputs.sample_map:
        with writing(path):
            fewest, most = save_sample_map(path, renderer.film)
        print_result(f"Saved {path} (from {fewest:,} to {count(most, 'sample')} a pixel)")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Make the file's folder, and let a failure name the file rather than its temporary draft."""
    try:
        real_path(path).parent.mkdir(parents=True, exist_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)  # The `new` of `new/../a.png`.
        yield
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror or error}") from error
