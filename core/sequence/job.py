"""A sequence on its way to disk."""

import math
import os
import shutil
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Protocol, SupportsIndex

import core
from core.formats.atomic import real_path, require_unprotected
from core.formats.in_use import FileInUseError
from core.formats.inputs import input_files, require_not_an_input
from core.render.notebook import ProgressLine
from core.scene import Scene
from core.scene.animation.playing import Choice
from core.scene.scene import check_scene
from core.sequence.frame_files import Pattern
from core.sequence.frame_image import FrameImage
from core.sequence.output import ImageOutput, VideoOutput
from core.sequence.sequence import Sequence
from core.settings import RenderSettings
from core.util.text import logger

log = logger(__name__)

# What a pixel of a typical frame takes on disk.
PNG_BYTES = 2
EXR_BYTES = 9


class FrameSource(Protocol):
    """What renders the frames that are missing: this process's device, or a cluster."""

    @property
    def progress(self) -> float:
        """How much of the frames that it has not given yet is done, in frames."""

    def step(self) -> list[FrameImage]:
        """Work for a moment, and give the frames that have been finished."""


class SequenceJob:
    """Making one finds the frames that an earlier run has left, and needs no device. `close` it in the end.

    Give it a source of its `missing` frames in each `step`, until it is `done`. Failing to write raises
    `OSError`, and leaves the finished frames for the next run.
    """

    def __init__(self, sequence: Sequence) -> None:
        self.sequence = sequence
        self.goal = len(sequence.frames)
        require_no_input_at(sequence)
        sequence.explain()
        try:
            self._output = _open_output(sequence)
        except OSError as error:
            path = error.filename if isinstance(error, FileInUseError) else sequence.path
            raise OSError(f"cannot write {path}: {error.strerror or error}") from error
        self.missing = self._output.missing
        self.frames = self.goal - len(self.missing)  # Those that are rendered.
        self.progress = float(self.frames)
        self.done = False
        if self.frames:
            log.info("%s has %d of its %d frames already.", sequence.path, self.frames, self.goal)
        self._warn_of_full_disk()

    def step(self, source: FrameSource | None) -> None:
        """It needs no source once all frames are rendered."""
        if source is None or self.frames == self.goal:
            self.done = self._output.finish()
            return
        for image in source.step():
            self._output.add(image)
            self.frames += 1
        if isinstance(self._output, VideoOutput) and self._output.is_whole:  # Another run has finished it.
            self.frames = self.goal
        self.progress = self.frames + source.progress

    def close(self) -> None:
        """Wait until the rendered frames are on disk."""
        self._output.close()

    def _warn_of_full_disk(self) -> None:
        sequence = self.sequence
        pixels = len(self.missing) * math.prod(sequence.settings.resolution)
        needed = pixels * (EXR_BYTES if sequence.is_linear else PNG_BYTES)
        free = shutil.disk_usage(real_path(sequence.path).parent).free
        if needed > free:
            log.warning(
                "The frames may take %.0f MB, and only %.0f MB are free. A job that runs out can be resumed.",
                needed / 2**20,
                free / 2**20,
            )


def render_sequence(
    scene: Scene,
    path: str | os.PathLike[str],
    settings: RenderSettings | None = None,
    *,
    frames: range | int | None = None,
    fps: float | None = None,
    shutter: float | None = None,
    at: float = 0.0,
    animation: Choice = None,
    quick: bool = False,
    arch: str = "auto",
    progress: bool | Callable[[SequenceJob], object] = False,
) -> None:
    """Render an `.mp4`, or numbered files such as `a.####.png` or `.exr`. The arguments are as the flags.

    Frames that an earlier call with the same arguments has finished are not rendered again. `progress` is
    True for a bar on standard error, or a function that gets `frames`, `progress` and `goal` after each wave.
    """
    from core.sequence.frame_renderer import FrameRenderer  # It brings in Taichi.

    check_scene(scene)
    numbers = range(frames) if isinstance(frames, SupportsIndex) else frames
    timing = scene.timing.overridden(fps, numbers, shutter)
    scene = replace(scene, settings=settings or scene.settings, timing=timing)
    sequence = Sequence(scene=scene, path=Path(path), start=at, animation=animation, is_quick=quick)
    with closing(SequenceJob(sequence)) as job:
        source = None
        if job.missing:
            renderer = core.Renderer(sequence.scene_of(job.missing[0]), sequence.settings, arch=arch)
            source = FrameRenderer(sequence, renderer, job.missing)
        report = ProgressLine(job, "frames") if progress is True else progress
        while not job.done:
            job.step(source)
            if report:
                report(job)


def require_no_input_at(sequence: Sequence) -> None:
    """Raise `SceneError` if the scene reads a file that the job would replace, or put aside."""
    pattern = None if sequence.is_video else Pattern.of(sequence.path)
    names = {real_path(file).name.casefold() for file in input_files(sequence.scene)}
    for path in pattern.existing().values() if pattern else [sequence.path]:
        if real_path(path).name.casefold() in names:
            require_not_an_input(path, sequence.scene)


def _open_output(sequence: Sequence) -> ImageOutput | VideoOutput:
    if not sequence.is_video and (pattern := Pattern.of(sequence.path)):
        return ImageOutput(pattern, sequence.identity, sequence.frames)
    require_unprotected(sequence.path)
    size, fps = sequence.settings.resolution, sequence.timing.fps
    return VideoOutput(sequence.path, sequence.identity, sequence.frames, size, fps)
