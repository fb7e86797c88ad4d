"""Writing the frames of a sequence, and encoding them, in threads beside the rendering."""

import glob
import secrets
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from core.formats.atomic import commit, locked, real_path
from core.formats.destination import unused
from core.formats.in_use import move
from core.formats.video import VideoWriter, read_comment
from core.scene.arrays import Bytes
from core.sequence.frame_files import DIGEST_DIGITS, FrameFiles, Pattern, differences, digest, job_folder
from core.sequence.frame_image import FrameImage, Identity, read_label, read_picture
from core.util.text import logger

log = logger(__name__)

WRITERS = 8  # Each has a frame in memory. With more frames, the rendering waits.
MAX_UNENCODED = 8  # Frames in memory. Any more are read from their files.
PATIENCE = 0.05  # Seconds.


class ImageOutput:
    """Numbered images. Add those that are `missing`, in any order, and then call `finish` until it has.

    A failure to write raises `OSError` from a later call. `close` keeps all frames that were added.
    """

    def __init__(self, pattern: Pattern, identity: Identity, frames: range) -> None:
        self.files = FrameFiles(pattern, identity)
        present = self.files.claim()
        self.missing = [number for number in frames if number not in present]
        self._writers = ThreadPoolExecutor(WRITERS, "writing frames")
        self.unwritten: dict[int, Future[None]] = {}

    def add(self, image: FrameImage) -> None:
        self._collect(timeout=None if len(self.unwritten) >= WRITERS else 0)
        self.unwritten[image.number] = self._writers.submit(self.files.write, image)

    def finish(self) -> bool:
        """Wait a moment, and say whether all is on disk."""
        self._collect(PATIENCE)
        return not self.unwritten

    def close(self) -> None:
        self._writers.shutdown()
        self.files.remove_spare_drafts()

    def _collect(self, timeout: float | None) -> None:
        wait(self.unwritten.values(), timeout, FIRST_COMPLETED)
        for number in [number for number, write in self.unwritten.items() if write.done()]:
            self.unwritten.pop(number).result()


class VideoOutput:
    """An MP4, which is used like an `ImageOutput`.

    Its frames are also lossless images in the job's folder. So a resumed job encodes just what a single run
    does, and no frame is compressed twice. Of two runs at once, the first to finish makes the video.
    """

    def __init__(
        self, path: Path, identity: Identity, frames: range, resolution: tuple[int, int], fps: float
    ) -> None:
        self._path = path
        self._frames = frames
        self._job_folder = job_folder(real_path(path).parent, path.name, identity)
        self._pattern = Pattern(self._job_folder, "frame.", 4, ".png")
        self._draft_prefix = f"unfinished.{frames.start}-{frames[-1]}."
        self._draft = self._job_folder / f"{self._draft_prefix}{secrets.token_hex(4)}.mp4"
        self._comment = f"Wavelight job {digest(identity)}, frames {frames.start}-{frames[-1]}"
        self.is_whole = self._is_in_place()
        self.missing: list[int] = []
        if self.is_whole:
            self._clear_job_folder()
            return

        self._mention_other_jobs(identity)
        self._images = ImageOutput(self._pattern, identity, frames)
        self.missing = self._images.missing
        self._awaited = set(self.missing)
        self._video = VideoWriter(self._draft, resolution, fps, self._comment)
        self._encoder = ThreadPoolExecutor(1, "encoding")
        self._encoding: list[Future[None]] = []
        self._next = frames.start  # The first that the encoder has not been given.
        self._feed_encoder()

    def add(self, image: FrameImage) -> None:
        if self.is_whole:
            return
        with self._unless_overtaken():
            self._images.add(image)
            self._awaited.remove(image.number)
            self._collect()
            if image.number == self._next and len(self._encoding) < MAX_UNENCODED:
                self._encode_next(image.pixels)
            self._feed_encoder()

    def finish(self) -> bool:
        """Wait a moment, and say whether the video is whole and in its place."""
        with self._unless_overtaken():
            if not self.is_whole and self._images.finish():
                wait(self._encoding[-1:], PATIENCE)
                self._collect()
                if not self._encoding:
                    with self._naming_the_video():
                        self._put_in_place()
        return self.is_whole

    def close(self) -> None:
        if not self.is_whole:
            self._images.close()
            self._encoder.shutdown(cancel_futures=True)
            self._video.abandon()
            with suppress(OSError):
                self._draft.unlink()
                self._job_folder.rmdir()  # If there is no frame yet.

    def _feed_encoder(self) -> None:
        while self._next in self._frames and self._next not in self._awaited:
            self._encode_next(partial(self._read, self._next, self._images.unwritten.get(self._next)))

    def _encode_next(self, pixels: Callable[[], Bytes]) -> None:
        self._encoding.append(self._encoder.submit(lambda: self._video.add(pixels())))
        self._next += 1
        if self._next == self._frames.stop:
            self._encoding.append(self._encoder.submit(self._video.finish))

    def _read(self, number: int, write: Future[None] | None) -> Bytes:
        if write:
            write.result()
        return read_picture(self._pattern.path(number))

    def _collect(self) -> None:
        while self._encoding and self._encoding[0].done():
            with self._naming_the_video():
                self._encoding.pop(0).result()

    @contextmanager
    def _naming_the_video(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OSError(f"cannot write {self._path}: {error.strerror or error}") from error

    @contextmanager
    def _unless_overtaken(self) -> Iterator[None]:
        """A run that finishes first clears the job's folder, and this one's writes then fail."""
        try:
            yield
        except OSError:
            if not self._is_in_place():
                raise
            self._end()

    def _is_in_place(self) -> bool:
        return read_comment(self._path) == self._comment

    def _put_in_place(self) -> None:
        with locked(self._job_folder.parent):
            if not self._is_in_place():
                self._move_other_video_aside()
                commit(self._draft, self._path)
        self._end()

    def _move_other_video_aside(self) -> None:
        if self._path.exists() and self._path.stat().st_size:
            aside = unused(self._path.with_stem(f"{self._path.stem}.old"))
            move(real_path(self._path), aside)
            log.info("The earlier %s is of another job. It is now %s.", self._path, aside)

    def _end(self) -> None:
        self.close()
        self.is_whole = True
        self._clear_job_folder()

    def _clear_job_folder(self) -> None:
        with suppress(OSError):  # It may hold other frames of the job, and so stay.
            for number in self._frames:
                self._pattern.path(number).unlink(missing_ok=True)
            for draft in self._job_folder.glob(f"{self._draft_prefix}*"):
                draft.unlink()
            self._job_folder.rmdir()

    def _mention_other_jobs(self, identity: Identity) -> None:
        for other in self._job_folder.parent.glob(
            f"{glob.escape(self._path.name)}.{'?' * DIGEST_DIGITS}.frames"
        ):
            frame = next(other.glob("frame.*.png"), None)
            if other != self._job_folder and frame and (label := read_label(frame)):
                log.info(
                    "%s has frames of an unfinished job that differs in %s. They stay, unused.",
                    other,
                    differences(identity, label[0]),
                )
