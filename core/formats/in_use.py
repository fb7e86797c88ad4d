"""Files that another program has open. Windows lets nobody rename, replace or delete those."""

import errno
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

OPEN_FILES_ARE_LOCKED = sys.platform == "win32"
PATIENCE = 2.0  # Seconds. That outlasts a virus scanner's look at a new file, but not a viewer.


class FileInUseError(PermissionError):
    def __init__(self, path: Path) -> None:
        super().__init__(errno.EACCES, "Another program has it open, or it is protected", str(path))


def when_free(path: Path, operation: Callable[[], object]) -> None:
    """Do something to a file as soon as it is closed. Raises `FileInUseError` if that takes too long."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            operation()
        except PermissionError as error:
            if not OPEN_FILES_ARE_LOCKED:
                raise
            if time.monotonic() >= deadline:
                raise FileInUseError(path) from error
            time.sleep(0.02)
        else:
            return


def move(source: Path, target: Path) -> None:
    """Like `shutil.move`, but that would copy a file that is in use before it fails."""
    try:
        when_free(source, lambda: source.replace(target))
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        shutil.move(source, target)
