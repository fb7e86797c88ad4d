"""Noticing that files have changed on disk."""

import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from ui.job.stamps import Stamp, stamp

POLL_SECONDS = 0.4


class Watcher:
    """Reports a change once the files have rested for a poll, since a program may be writing them still."""

    def __init__(self) -> None:
        self._known: dict[Path, Stamp] = {}
        self._latest: dict[Path, Stamp] = {}
        self._polled_at = 0.0

    def watch(self, files: Iterable[Path], as_read: Mapping[Path, Stamp]) -> None:
        """Watch just these. A change since one was read, or since its watch began, is still reported."""
        self._known = {path: as_read.get(path) or self._known.get(path) or stamp(path) for path in files}

    def accept(self, *files: Path) -> None:
        """Take these as they are now, or else all."""
        self._known |= {path: stamp(path) for path in files or self._known}

    def poll(self) -> bool:
        """True once for each change. It is cheap enough to call in every frame."""
        if time.monotonic() - self._polled_at < POLL_SECONDS:
            return False
        self._polled_at = time.monotonic()
        before, self._latest = self._latest, {path: stamp(path) for path in self._known}
        if self._latest == self._known or self._latest != before:
            return False
        self._known = dict(self._latest)
        return True
