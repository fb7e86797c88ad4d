"""Rendering to a file, with a progress bar and no window."""

import logging
import math
import time
from contextlib import suppress
from threading import Event

from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from core import Renderer
from ui.console import console, count
from ui.interrupt import deferred_interrupt
from ui.job import Job
from ui.outputs import spare_folders
from ui.results import save_image, save_reports

log = logging.getLogger(__name__)

UNREMARKED_SECONDS = 1.0  # Finishing a sample may overrun the time limit by this much without a word.


def run_headless(job: Job) -> None:
    """Render until the samples are done, the time is up or Ctrl+C is pressed, and save."""
    renderer = Renderer(job.scene, job.scene.settings, arch=job.flags.arch, profile=bool(job.outputs.timing))
    with deferred_interrupt() as interrupted:
        width, height = renderer.settings.resolution
        log.info("Rendering %s at %dx%d on %s", job.scene.name, width, height, renderer.stats().device)
        _render(renderer, job, interrupted)
        if renderer.progress == 0:
            raise KeyboardInterrupt  # Nothing else stops a render before its first wave.
        if not renderer.done:
            reason = "Interrupted" if interrupted.is_set() else "Out of time"
            log.info("%s after %s", reason, count(renderer.samples, "sample"))
        if renderer.samples == 0:
            log.warning(
                "Only %.3g%% of the pixels have a sample; the rest are black.", 100 * renderer.progress
            )
        _save(renderer, job)
        save_reports(renderer, job)


def _render(renderer: Renderer, job: Job, interrupted: Event) -> None:
    spp, time_limit = renderer.settings.spp, job.time_limit or math.inf
    start = time.perf_counter()
    seconds, explained = 0.0, False
    with _progress_bar() as bar:
        task = bar.add_task("", total=1.0, samples=0, spp=spp)
        while not (renderer.done or interrupted.is_set()):
            if seconds < time_limit:
                renderer.step()
            elif job.ends_on_whole_sample and renderer.progress > renderer.samples:
                if seconds >= time_limit + UNREMARKED_SECONDS and not explained:
                    log.info("The time is up. Finishing this sample; Ctrl+C stops at once.")
                    explained = True
                renderer.step(1)
            else:
                break
            seconds = time.perf_counter() - start
            if seconds < time_limit:  # Whichever limit is nearer sets the time left.
                share = max(renderer.progress / spp, seconds / time_limit)
            else:
                share = renderer.progress / math.ceil(renderer.progress)
            bar.update(task, completed=share, samples=renderer.samples)


def _save(renderer: Renderer, job: Job) -> None:
    """If the image cannot go where it should, keep it elsewhere. That still raises `OSError`."""
    path = job.outputs.image_path(job.scene, renderer.samples)
    try:
        save_image(renderer, path, overwrite=path == job.outputs.image and renderer.samples > 0)
    except OSError as error:
        for folder in spare_folders():
            with suppress(OSError):
                kept = save_image(renderer, folder / path.name, overwrite=False)
                break
        else:
            raise
        raise OSError(f"{error}; the image is in {kept} instead") from error


def _progress_bar() -> Progress:
    return Progress(
        BarColumn(),
        TextColumn("{task.fields[samples]}/{task.fields[spp]} samples,"),
        TimeElapsedColumn(),
        TextColumn("spent,"),
        TimeRemainingColumn(),
        TextColumn("left"),
        console=console,
        redirect_stdout=False,
    )
