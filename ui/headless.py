"""Rendering to a file, with a progress bar and no window."""

import logging
import math
import time
from threading import Event

from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from core import Renderer
from ui.console import console, count
from ui.interrupt import deferred_interrupt
from ui.job import Job
from ui.results import save_image, save_reports

log = logging.getLogger(__name__)


def run_headless(job: Job) -> None:
    """Render until the samples are done, the time is up or Ctrl+C is pressed, and save."""
    renderer = Renderer(job.scene, job.scene.settings, arch=job.flags.arch, profile=bool(job.outputs.timing))
    with deferred_interrupt() as interrupted:
        width, height = renderer.settings.resolution
        log.info("Rendering %s at %dx%d on %s", job.scene.name, width, height, renderer.stats().device)
        _render(renderer, job.time_limit or math.inf, interrupted)
        save_image(renderer, job, overwrite=True)
        save_reports(renderer, job)


def _render(renderer: Renderer, time_limit: float, interrupted: Event) -> None:
    spp = renderer.settings.spp
    start = time.perf_counter()
    with _progress_bar() as bar:
        task = bar.add_task("", total=1.0, samples=0, spp=spp)
        while not (renderer.done or interrupted.is_set()):
            renderer.step()
            time_used = (time.perf_counter() - start) / time_limit
            # Whichever limit is nearer sets the time left.
            bar.update(task, completed=max(renderer.progress / spp, time_used), samples=renderer.samples)
            if time_used >= 1:
                renderer.finish_sample()
                bar.update(task, samples=renderer.samples)
                break
    if not renderer.done:
        reason = "Interrupted" if interrupted.is_set() else "Out of time"
        log.info("%s after %s", reason, count(renderer.samples, "sample"))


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
