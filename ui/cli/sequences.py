"""Rendering a sequence or a video, with one progress bar and no window."""

import logging
import math
import time
from contextlib import ExitStack, closing

from core import Renderer
from core.cluster.connection import connected
from core.sequence.frame_renderer import FrameRenderer
from core.sequence.job import FrameSource, SequenceJob
from core.sequence.sequence import Sequence
from ui.cli.progress import describe_workers, progress_bar
from ui.job.job import Job
from ui.job.results import report_saved_sequence, save_reports
from ui.terminal.console import count
from ui.terminal.interrupt import Interruption, deferred_interrupt

log = logging.getLogger(__name__)


def run_sequence(job: Job, sequence: Sequence) -> None:
    """Render until the frames are done, the time is up or a signal asks to stop. Reports are of the last."""
    flags = job.flags
    renderer = None
    source: FrameSource | None = None
    with ExitStack() as stack:
        frames = stack.enter_context(closing(SequenceJob(sequence)))
        if frames.missing and flags.cluster:
            workers = stack.enter_context(connected(flags.cluster, flags.arch))
            from core.cluster.frames import ClusterFrames  # Only now is Ray set up to be imported.

            source = ClusterFrames(sequence, workers, frames.missing)
            _announce(frames, describe_workers(workers))
        elif frames.missing:
            scene = sequence.scene_of(frames.missing[0])
            renderer = Renderer(scene, sequence.settings, arch=flags.arch, profile=bool(job.outputs.timing))
            source = FrameRenderer(sequence, renderer, frames.missing)
            _announce(frames, renderer.stats().device)

        interrupted = stack.enter_context(deferred_interrupt())
        try:
            _render(frames, source, job.time_limit or math.inf, interrupted)
        finally:
            frames.close()
            if not frames.done:
                log.info("The finished frames are kept, and the same command renders the rest.")

    if frames.done:
        report_saved_sequence(sequence)
    if renderer:
        save_reports(renderer, job)
    if interrupted.is_set() and not frames.done:
        interrupted.raise_if_terminated()
        raise KeyboardInterrupt


def _announce(frames: SequenceJob, device: str) -> None:
    sequence = frames.sequence
    width, height = sequence.settings.resolution
    what = f"{count(len(frames.missing), 'frame')} of {sequence.scene.name}"
    log.info(
        "Rendering %s at %dx%d and %s on %s",
        what,
        width,
        height,
        count(sequence.settings.spp, "sample"),
        device,
    )


def _render(
    frames: SequenceJob, source: FrameSource | None, seconds: float, interrupted: Interruption
) -> None:
    """The frame in which the time runs out is finished, so that every run gets on."""
    deadline = time.monotonic() + seconds
    first = frames.frames
    with progress_bar("frames") as bar:
        task = bar.add_task("", total=max(frames.goal - first, 1), count=first, goal=frames.goal)
        while not (frames.done or interrupted.is_set()):
            before = frames.frames
            frames.step(source)
            bar.update(task, completed=frames.progress - first if source else 1, count=frames.frames)
            if before < frames.frames < frames.goal and time.monotonic() >= deadline:
                log.info("Out of time after %d of %s.", frames.frames, count(frames.goal, "frame"))
                break
