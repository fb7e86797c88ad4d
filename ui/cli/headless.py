"""Rendering to a file, with a progress bar and no window."""

import logging
import math
from contextlib import suppress

from core import DeviceError, Renderer, SceneError
from core.cluster.connection import connected
from core.device.compile_time import work_clock
from core.errors import located
from core.formats.checkpoints import is_checkpoint_file
from core.formats.destination import Ending
from ui.cli.checkpoints import CheckpointWriter
from ui.cli.progress import describe_workers, progress_bar
from ui.job.job import Job
from ui.job.outputs import spare_folders
from ui.job.results import Result, save_image, save_new_image, save_reports, save_stats
from ui.terminal.console import count
from ui.terminal.interrupt import Interruption, deferred_interrupt

log = logging.getLogger(__name__)

UNREMARKED_SECONDS = 1.0  # Finishing a sample may overrun the time limit by this much without a word.


def run_headless(job: Job) -> None:
    """Render until the samples are done, the time is up or a signal asks to stop, and save."""
    if job.flags.cluster:
        _run_on_cluster(job)
        return
    renderer = Renderer(job.scene, job.scene.settings, arch=job.flags.arch, profile=bool(job.outputs.timing))
    if job.earlier:
        with located(job.flags.resume):
            renderer.resume_from(job.earlier)
    with deferred_interrupt() as interrupted:
        _render_and_save(renderer, renderer.stats().device, job, interrupted)
        save_reports(renderer, job)
    if not renderer.done:
        interrupted.raise_if_terminated()


def _run_on_cluster(job: Job) -> None:
    with connected(job.flags.cluster, job.flags.arch) as workers, deferred_interrupt() as interrupted:
        from core.cluster.renderer import ClusterRenderer  # Only now is Ray set up to be imported.

        renderer = ClusterRenderer(job.scene, workers, job.earlier)
        _render_and_save(renderer, describe_workers(workers), job, interrupted)
        if job.earlier and renderer.progress == job.earlier.samples and job.outputs.stats:
            log.warning("No worker has rendered anything, so there is no --stats.")
        else:
            save_stats(renderer, job)
    if not renderer.done:
        interrupted.raise_if_terminated()


def _render_and_save(result: Result, device: str, job: Job, interrupted: Interruption) -> None:
    width, height = job.scene.settings.resolution
    log.info("Rendering %s at %dx%d on %s", job.scene.name, width, height, device)
    if job.earlier:
        log.info("Going on from the %s of %s", count(result.samples, "sample"), job.flags.resume)
    checkpoints = CheckpointWriter(job, result)
    image_keeps_samples = job.outputs.image is not None and is_checkpoint_file(job.outputs.image)
    try:
        _render(result, job, interrupted, checkpoints)
        if result.progress == 0:
            interrupted.raise_if_terminated()
            raise KeyboardInterrupt  # Nothing else stops a render before its first wave.
        if not result.done:
            reason = "Interrupted" if interrupted.is_set() else "Out of time"
            log.info("%s after %s", reason, count(result.samples, "sample"))
        if result.samples == 0:
            log.warning("Only %.3g%% of the pixels have a sample; the rest are black.", 100 * result.progress)
        is_cut_short = not result.done and (interrupted.is_set() or checkpoints.announced is not None)
        has_layers = job.scene.settings.aovs or job.scene.settings.denoise  # SIGKILL may not wait for them.
        if is_cut_short and (has_layers or not image_keeps_samples):
            checkpoints.rescue()
        _save(result, job, _ending(result, interrupted))
    except (DeviceError, SceneError, MemoryError):
        checkpoints.rescue()
        raise
    if image_keeps_samples or not is_cut_short:
        checkpoints.finish()


def _render(result: Result, job: Job, interrupted: Interruption, checkpoints: CheckpointWriter) -> None:
    time_limit = job.time_limit or math.inf
    start = work_clock()
    seconds = 0.0
    explained = False
    with progress_bar("samples") as bar:
        task = bar.add_task("", total=1.0, count=result.samples, goal=int(result.goal))
        first = result.progress
        while not (result.done or interrupted.is_set()):
            if result.progress == first:  # Guiding may have to catch up first.
                result.step()
            elif seconds < time_limit:
                pace = (result.progress - first) / seconds
                result.step(max(pace * (time_limit - seconds), 1))
            elif job.ends_on_whole_sample and result.is_mid_sample:
                if seconds >= time_limit + UNREMARKED_SECONDS and not explained:
                    log.info("The time is up. Finishing this sample; Ctrl+C stops at once.")
                    explained = True
                result.step(1)
            else:
                break
            seconds = work_clock() - start
            if seconds < time_limit:  # Whichever limit is nearer sets the time left.
                share = max((result.progress - first) / max(result.goal - first, 1e-9), seconds / time_limit)
            else:
                share = result.progress / max(math.ceil(result.progress), 1)
            bar.update(task, completed=share, count=result.samples, goal=int(result.goal))
            if not result.done:
                checkpoints.write_if_due()


def _ending(result: Result, interrupted: Interruption) -> Ending:
    if result.done:
        return Ending.FINISHED
    return Ending.INTERRUPTED if interrupted.is_set() or result.samples == 0 else Ending.STOPPED


def _save(result: Result, job: Job, ending: Ending) -> None:
    """If the image cannot go where it should, keep it elsewhere. That still raises `OSError`."""
    path = job.outputs.image_path(job.scene, result.samples)
    try:
        if job.destination:
            save_image(result, job.destination, ending)
        else:
            save_new_image(result, path)
    except OSError as error:
        for folder in spare_folders():
            with suppress(OSError):
                kept = save_new_image(result, folder / path.name)
                break
        else:
            raise
        raise OSError(f"{error}; the image is in {kept} instead") from error
