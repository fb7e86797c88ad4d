"""Keeping a headless render's samples on disk while it runs."""

import logging
import time
from contextlib import suppress
from pathlib import Path

from core import DeviceError, Scene, SceneError
from core.formats.frames import is_frame_file, read_frame, write_frame
from core.frame import Recipe
from ui.console import count
from ui.job import Job
from ui.outputs import unused
from ui.results import Result, writing

log = logging.getLogger(__name__)


class Checkpoints:
    """They go to the EXR of `--out`, or else the one that was resumed, or else one beside the image.

    For someone who forgets `--resume`, an earlier render of the frame stays until this one has caught up.
    """

    def __init__(self, job: Job, result: Result) -> None:
        self._image = image = job.outputs.image_path(job.scene, job.scene.settings.spp)
        self._result, self._interval = result, job.flags.checkpoint
        is_resumed = job.earlier and image.exists() and image.samefile(job.flags.resume)
        self.samples_at_stake = 0 if is_resumed else _samples_in(image, job.scene)
        if self.samples_at_stake:
            samples = count(self.samples_at_stake, "sample")
            log.info("%s has %s of this frame, and will be replaced. See --resume.", image, samples)
        self._is_scratch = not self.are_the_image and not job.earlier
        self._elsewhere: Path = job.flags.resume or unused(_beside(image))
        self._due = time.monotonic() + self._interval
        self._first = self._kept = result.progress  # What a crash would leave.
        self.announced: Path | None = None

    @property
    def are_the_image(self) -> bool:
        return is_frame_file(self._image) and self._result.samples >= self.samples_at_stake

    @property
    def path(self) -> Path:
        return self._image if self.are_the_image else self._elsewhere

    def write_if_due(self) -> None:
        if time.monotonic() >= self._due:
            if self.write() and self.announced != self.path:
                log.info("Checkpoints go to %s, from which --resume can go on.", self.path)
                self.announced = self.path
            self._due = time.monotonic() + self._interval

    def write(self) -> bool:
        """Returns whether it did. After a failure the last one stays whole, and rendering can go on."""
        if self._result.samples == 0 or self._result.progress == self._kept:
            return False
        try:
            with writing(self.path):
                write_frame(self.path, self._result.frame())
        except OSError as error:
            log.warning("No checkpoint: %s", error)
            return False
        self._kept = self._result.progress
        if self.are_the_image:
            self._drop_scratch()
        return True

    def rescue(self) -> None:
        """The render ends before it is done."""
        with suppress(DeviceError):  # A card that has failed may not give its film back.
            if self.write():
                log.info("%s holds %s, for --resume.", self.path, count(self._result.samples, "sample"))

    def finish(self) -> None:
        """The image has been saved."""
        if not (self._is_scratch or self.are_the_image) and self._result.progress != self._first:
            with writing(self.path):
                self._result.save(self.path)  # With its layers.
        self._drop_scratch()

    def _drop_scratch(self) -> None:
        if self._is_scratch:
            self._elsewhere.unlink(missing_ok=True)
            self._is_scratch = False


def _samples_in(path: Path, scene: Scene) -> int:
    """0 unless it is a frame of that scene."""
    try:
        frame = read_frame(path)
        frame.recipe.require_same(Recipe.of(scene, scene.settings), "this render")
    except SceneError:
        return 0
    return frame.samples


def _beside(image: Path) -> Path:
    return image.with_name(f"{image.stem}.checkpoint.exr")
