"""Keeping a headless render's samples on disk while it runs."""

import logging
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from core import DeviceError, Scene, SceneError
from core.checkpoint import Provenance
from core.formats.checkpoints import is_checkpoint_file, read_checkpoint, write_checkpoint
from core.formats.destination import Destination, Ending, Writer, save_under_a_free_name, unused
from core.formats.in_use import FileInUseError, when_free
from ui.job.job import Job
from ui.job.results import Result, writing
from ui.terminal.console import count

log = logging.getLogger(__name__)


class CheckpointWriter:
    """Checkpoints go to the EXR of `--out`, or else the resumed one, or else a scratch one beside the image.

    A file at `--out` that an unfinished render may not replace stays, until this one has caught up with it.
    """

    def __init__(self, job: Job, result: Result) -> None:
        self._result = result
        self._interval: float = job.flags.checkpoint
        self._image = (
            job.destination if job.destination and is_checkpoint_file(job.destination.path) else None
        )
        if self._image and not self._image.is_ours:
            _suggest_resuming(self._image.path, job.scene)
        self._scratch_name = _beside(job.outputs.image_path(job.scene, job.scene.settings.spp))
        self._elsewhere = job.resumed or Destination(unused(self._scratch_name))
        self._stand_in: Destination | None = None  # While another program has the usual file open.
        self._is_scratch = job.resumed is None
        self._due = time.monotonic() + self._interval
        self._first = self._kept = result.progress  # What a crash would leave.
        self.announced: Path | None = None

    def write_if_due(self) -> None:
        if time.monotonic() >= self._due:
            if (path := self._write()) and self.announced != path:
                log.info("Checkpoints go to %s, from which --resume can go on.", path)
                self.announced = path
            self._due = time.monotonic() + self._interval

    def rescue(self) -> None:
        """Keep the samples of a render that ends before it is done."""
        with suppress(DeviceError):  # A card that has failed may not give its film back.
            if path := self._write():
                self._mention(path)

    def finish(self) -> None:
        """Tidy up once the image is saved. Without an EXR at `--out`, a resumed file gets the samples."""
        if not (self._is_scratch or self._image) and self._result.progress != self._first:
            path = self._save(self._elsewhere, self._result.save, Ending.STOPPED)  # With its layers.
            if self._stand_in:
                self._mention(path)
        else:
            self._drop_stand_in()
        self._drop_scratch()

    def _mention(self, path: Path) -> None:
        log.info("%s holds %s, for --resume.", path, count(self._result.samples, "sample"))

    def _write(self) -> Path | None:
        """Returns where it wrote. After a failure the last one stays whole, and rendering can go on."""
        if self._result.samples == 0 or self._result.progress == self._kept:
            return None
        checkpoint = self._result.checkpoint()
        destination = self._image if self._image and self._image.accepts(checkpoint) else self._elsewhere
        try:
            path = self._save(
                destination, partial(write_checkpoint, checkpoint=checkpoint), Ending.INTERRUPTED
            )
        except OSError as error:
            log.warning("No checkpoint: %s", error)
            return None
        self._kept = self._result.progress
        return path

    def _save(self, destination: Destination, write: Writer, ending: Ending) -> Path:
        """Returns where the samples are. Raises `OSError`."""
        with writing(destination.path):
            try:
                path = destination.save(write, ending)
            except FileInUseError as error:
                if not self._stand_in:
                    log.warning("cannot write %s: %s", destination.path, error.strerror)
                return self._save_to_stand_in(write, ending)
        self._drop_stand_in()
        if path != destination.path:  # Another run has taken its place.
            self._elsewhere = Destination(path, resumed=True)
        elif destination is self._image:
            self._drop_scratch()
        return path

    def _save_to_stand_in(self, write: Writer, ending: Ending) -> Path:
        if self._stand_in:
            with suppress(FileInUseError):
                return self._stand_in.save(write, ending)
        path = save_under_a_free_name(self._scratch_name, write)
        self._stand_in = Destination(path, resumed=True)
        return path

    def _drop_stand_in(self) -> None:
        if self._stand_in and self._stand_in.is_ours:
            _delete(self._stand_in.path)
        self._stand_in = None

    def _drop_scratch(self) -> None:
        if self._is_scratch and self._elsewhere.is_ours:
            _delete(self._elsewhere.path)
            self._elsewhere = Destination(unused(self._scratch_name))


def _delete(path: Path) -> None:
    try:
        when_free(path, path.unlink)
    except OSError as error:
        log.info("%s is no longer needed, but cannot be deleted: %s", path, error.strerror)


def _suggest_resuming(path: Path, scene: Scene) -> None:
    with suppress(SceneError):
        checkpoint = read_checkpoint(path)
        earlier = checkpoint.provenance
        if earlier.matches(Provenance.of(scene, scene.settings).continuing(earlier)):
            log.info(
                "%s has %s of this frame already. See --resume.", path, count(checkpoint.samples, "sample")
            )


def _beside(image: Path) -> Path:
    return image.with_name(f"{image.stem}.checkpoint.exr")
