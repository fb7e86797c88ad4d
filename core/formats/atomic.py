"""Writing a file so that it is either complete or untouched."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to, which replaces `path` unless the block raises.

    It lies beside `path`, since a rename is only atomic within one file system, and has the same
    suffix, from which image writers choose their format.
    """
    temporary = path.with_name(f".partial-{secrets.token_hex(4)}{path.suffix}")
    try:
        yield temporary
        with temporary.open("r+b") as file:
            os.fsync(file)  # Or a power cut could leave the new name on an empty file.
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
