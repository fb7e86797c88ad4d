"""Saving a render where another may be, without losing work that cannot be had again at once.

A finished render always ends at its destination, and moves a file that must be kept aside. An unfinished one
leaves such a file where it is, and takes a numbered name.
"""

import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from core.checkpoint import Checkpoint
from core.checkpoint.estimator import ESTIMATOR_VERSION
from core.errors import SceneError
from core.formats.atomic import commit, draft_of, locked, real_path, stamp
from core.formats.checkpoints import is_checkpoint_file, read_checkpoint
from core.formats.images import read_channels, read_picture_description
from core.formats.in_use import move, when_free
from core.formats.metadata import is_of_later_release, read_progress
from core.util.text import logger

log = logger(__name__)

Writer = Callable[[Path], None]


class Ending(Enum):
    """How the render that is saved has ended."""

    FINISHED = auto()
    STOPPED = auto()  # Short of its samples, but as planned: by a time limit, or as a merge with gaps.
    INTERRUPTED = auto()  # By a signal or a failure, or not at all, as a checkpoint.


@dataclass(frozen=True)
class Contents:
    """What an image file holds. One that does not say counts as finished."""

    samples: int = 0
    is_finished: bool = True
    checkpoint: Checkpoint | None = None  # Its raw samples, if it can be resumed.
    is_of_later_release: bool = False  # It then has raw samples, even if they cannot be read.

    @staticmethod
    def of(checkpoint: Checkpoint) -> "Contents":
        is_later = checkpoint.provenance.estimator > ESTIMATOR_VERSION
        return Contents(checkpoint.samples, checkpoint.is_finished, checkpoint, is_later)

    @staticmethod
    def read(path: Path) -> "Contents":
        with suppress(SceneError):
            return Contents.of(read_checkpoint(path))
        with suppress(SceneError):
            return Contents(*read_progress(read_picture_description(path)))
        if is_checkpoint_file(path):  # A later release may have saved it.
            with suppress(SceneError):
                _, description = read_channels(path)
                return Contents(is_of_later_release=is_of_later_release(description))
        return Contents()

    @property
    def has_layers(self) -> bool:
        """Whether it has AOVs or a denoised image beside its samples."""
        return bool(self.checkpoint and (self.checkpoint.aovs or self.checkpoint.provenance.settings.denoise))

    def includes(self, other: "Contents") -> bool:
        return bool(self.checkpoint and other.checkpoint and self.checkpoint.includes(other.checkpoint))

    def is_same_frame(self, other: "Contents") -> bool:
        return bool(
            self.checkpoint
            and other.checkpoint
            and self.checkpoint.provenance.matches(other.checkpoint.provenance)
        )

    def succeeds(self, other: "Contents") -> bool:
        return bool(
            self.checkpoint
            and other.checkpoint
            and self.checkpoint.provenance.succeeds(other.checkpoint.provenance)
        )


class Destination:
    """The path that a render is meant for. Make it before rendering, so that it notices other runs' saves.

    With `resumed`, the render goes on from the samples of the file that is there.
    """

    def __init__(self, path: Path, *, resumed: bool = False) -> None:
        self.path = path
        self._stamp = stamp(path)
        self._is_ours = resumed

    @property
    def is_ours(self) -> bool:
        """Whether the file there is an earlier state of this same render."""
        return self._is_ours and self._stamp == stamp(self.path)

    def accepts(self, checkpoint: Checkpoint) -> bool:
        """Whether a checkpoint with these samples may replace what is there now."""
        try:
            return self._may_replace(lambda: Contents.of(checkpoint), Ending.INTERRUPTED)
        except OSError:
            return False

    def save(self, write: Writer, ending: Ending) -> Path:
        """Have `write` fill a draft, and return the name that it got. Raises `OSError`."""
        with draft_of(self.path) as draft:
            write(draft)
            with locked(draft.parent):
                if not self._may_replace(lambda: Contents.read(draft), ending):
                    if ending is not Ending.FINISHED:
                        log.info("%s stays as it is, since this render is not finished.", self.path)
                        move(draft, numbered := unused(self.path))
                        return numbered
                    _move_aside(self.path)
                commit(draft, self.path)
                self._stamp = stamp(self.path)
                self._is_ours = True
        return self.path

    def _may_replace(self, read_new: Callable[[], Contents], ending: Ending) -> bool:
        target = real_path(self.path)
        if self.is_ours or not target.exists() or target.stat().st_size == 0:
            return True
        when_free(target, lambda: target.open("rb").close())  # Or it would seem to have no samples.
        old = Contents.read(target)
        is_another_runs = self._stamp != stamp(self.path)
        has_raw_samples = old.checkpoint or old.is_of_later_release
        if ending is Ending.FINISHED and not has_raw_samples:
            return not is_another_runs
        new = read_new()
        if new.is_same_frame(old):
            # With all the samples of the old file it loses nothing, unless that has layers.
            may_lose_layers = ending is not Ending.FINISHED and old.is_finished and old.has_layers
            return new.includes(old) and not may_lose_layers
        if is_another_runs or old.is_of_later_release or new.succeeds(old):
            return False
        if ending is Ending.FINISHED:
            return True
        if old.is_finished:
            return False
        # Neither is finished. A timed run is a result, and an interrupted picture may follow a poorer one.
        return ending is Ending.STOPPED or (not old.checkpoint and new.samples >= max(old.samples, 1))


def save_under_a_free_name(path: Path, write: Writer) -> Path:
    """Replace nothing: a name that is taken gets a number. Raises `OSError`."""
    with draft_of(unused(path)) as draft:
        write(draft)
        with locked(draft.parent):
            path = unused(path)
            commit(draft, path)
    return path


def unused(path: Path, *companions: str) -> Path:
    """`path`, or the first of `name-2.png`, `name-3.png` and so on that does not exist.

    It must not exist with any of the suffixes in `companions` either.
    """
    return next(
        name
        for name in _numbered(path)
        if not any(map(os.path.lexists, [name, *map(name.with_suffix, companions)]))
    )


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    for number in itertools.count(2):
        yield path.with_stem(f"{path.stem}-{number}")


def _move_aside(path: Path) -> None:
    """Rename a render to keep it. It replaces an earlier copy of the same samples, so that none pile up."""
    old = Contents.read(path)
    names = _numbered(path.with_stem(f"{path.stem}.{old.samples}spp" if old.samples else f"{path.stem}.old"))
    aside = next(name for name in names if not os.path.lexists(name) or _is_a_copy(name, old))
    move(real_path(path), aside)
    log.info("The earlier %s has samples that this render lacks. It is now %s.", path, aside)


def _is_a_copy(path: Path, of: Contents) -> bool:
    found = Contents.read(path)
    return of.includes(found) and found.includes(of) and (of.has_layers or not found.has_layers)
