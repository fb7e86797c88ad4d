"""Writing what a render produced: the image, the statistics and the stage timings."""

import csv
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from core import Renderer
from core.formats.atomic import write_atomically
from ui.console import count, print_result
from ui.job import Job
from ui.outputs import unused


def save_image(renderer: Renderer, path: Path, *, overwrite: bool) -> Path:
    """Save the image as it stands, and say where on standard output. Raises `OSError`.

    Without `overwrite`, a name that is taken gets a number.
    """
    with _writing(path):
        path = path if overwrite else unused(path)
        renderer.save(path)
    print_result(f"Saved {path} ({count(renderer.samples, 'sample')})")
    return path


def save_reports(renderer: Renderer, job: Job) -> None:
    """Write `--stats` and `--timing`, where they were asked for. Raises `OSError`."""
    if path := job.outputs.stats:
        stats = asdict(renderer.stats())
        stats["load_s"] += job.load_seconds  # The renderer knows only of the upload.
        with _writing(path), write_atomically(path) as draft:
            draft.write_text(json.dumps(stats, indent=2) + "\n")
    if path := job.outputs.timing:
        rows = [(t.stage, t.bounce, round(t.paths, 1), round(t.ms, 6)) for t in renderer.timings()]
        with _writing(path), write_atomically(path) as draft, draft.open("w", newline="") as file:
            csv.writer(file).writerows([("stage", "bounce", "paths", "ms"), *rows])


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    """Make the file's folder, and let a failure name the file rather than its temporary draft."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror or error}") from error
