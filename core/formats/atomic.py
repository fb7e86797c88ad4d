"""Writing a file so that it is either complete or untouched, and stays the file that it was."""

import errno
import os
import secrets
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread

from core.formats.in_use import when_free

HIDDEN = ".partial-"  # All that a killed process can leave behind begins with this.
LOCK_PATIENCE = 10.0  # Seconds. A lock that nobody touches for so long was left by a process that died.
HEARTBEAT_SECONDS = 1.0


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a draft to write to, which replaces `path` unless the block raises."""
    with draft_of(path) as draft:
        yield draft
        commit(draft, path)


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Yield an empty file with the permissions of `path`. It is deleted unless it has been committed.

    It lies beside the file that `path` leads to, since a rename is only atomic within one file system. It has
    the suffix of `path`, from which image writers choose their format.
    """
    require_unprotected(path)
    draft = real_path(path).with_name(f"{HIDDEN}{secrets.token_hex(4)}{path.suffix}")
    try:
        _create_like(draft, path)
        yield draft
    finally:
        with suppress(OSError):  # That must not hide why it was not committed.
            draft.unlink()


def commit(draft: Path, path: Path) -> None:
    """Put the draft in the place of `path`. A symbolic link stays, and leads to the new content."""
    when_free(path, lambda: _flush(draft))  # Or a power cut could leave the new name on an empty file.
    when_free(path, lambda: draft.replace(real_path(path)))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other processes that lock the folder waiting, for as long as it takes to choose names."""
    lock = folder / f"{HIDDEN}lock"
    _acquire(lock)
    released = Event()
    heartbeat = Thread(target=_keep_touching, args=(lock, released), name="holding a lock", daemon=True)
    heartbeat.start()
    try:
        yield
    finally:
        released.set()
        heartbeat.join()
        with suppress(OSError):
            when_free(lock, lock.unlink)


def require_unprotected(path: Path) -> None:
    """Raise `PermissionError` for a read-only file, which a rename would replace all the same."""
    before = stamp(path)  # Another run may be moving it aside, and a missing file is not writable either.
    if before and not os.access(path, os.W_OK) and stamp(path) == before:
        raise PermissionError(errno.EACCES, "The file is read-only", str(path))


def real_path(path: Path) -> Path:
    """The file that `path` leads to through any links. It need not exist."""
    return Path(os.path.realpath(path))


def stamp(path: Path) -> tuple[int, int, int] | None:
    """Give a value that changes whenever the file is written or replaced."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def _flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file)


def _acquire(lock: Path) -> None:
    """Create the file, or take it over once it has stopped changing."""
    seen, deadline = None, time.monotonic() + LOCK_PATIENCE
    while True:
        # Windows gives the second while a file is being deleted.
        with suppress(FileExistsError, PermissionError):
            lock.touch(exist_ok=False)
            return
        if (latest := stamp(lock)) != seen:
            seen, deadline = latest, time.monotonic() + LOCK_PATIENCE
        if time.monotonic() >= deadline:
            return
        time.sleep(0.01)


def _keep_touching(lock: Path, released: Event) -> None:
    while True:
        with suppress(OSError):
            os.utime(lock)
        if released.wait(HEARTBEAT_SECONDS):
            return


def _create_like(draft: Path, original: Path) -> None:
    try:
        status = original.stat()
    except FileNotFoundError:
        draft.touch(exist_ok=False)
        return
    draft.touch(0o600, exist_ok=False)
    if sys.platform != "win32":
        for owner in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):  # Only root may give a file away.
                os.chown(draft, *owner)
    with suppress(OSError):  # Some file systems have no modes.
        draft.chmod(stat.S_IMODE(status.st_mode))
