"""Telling the versions of a file apart."""

import time
from pathlib import Path

from core.formats import atomic

# The time of a file's last change, and its size; None if it is missing. It is stored with recovery copies, so
# it has no inode number, which need not outlast a restart.
Stamp = tuple[int, int] | None


def stamp(path: Path) -> Stamp:
    found = atomic.stamp(path)
    return found[1:] if found else None


def stamp_as_read(path: Path, since: int) -> Stamp:
    """Of a file that was read at some time after `since`, in nanoseconds. One changed since matches none."""
    found = stamp(path)
    return (0, -1) if found and since <= found[0] <= time.time_ns() else found
