"""Paths for libraries that open files by bytes, as Taichi does. It would take a `str` for UTF-8."""

import locale
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def narrow(path: Path | str) -> bytes:
    """Give the bytes that name a file to the C library, once `allow_any_name` has been called."""
    return os.fsencode(path)


def allow_any_name() -> None:
    """Windows' C library reads names in the code page, which lacks most letters, unless its locale is UTF-8.

    Python's own encodings do not follow that locale there, and its file names are UTF-8 already.
    """
    if sys.platform == "win32":
        locale.setlocale(locale.LC_CTYPE, ".UTF-8")


@contextmanager
def without_default_cache() -> Iterator[None]:
    """Hide the default cache from `ti.init`, which decodes its name as UTF-8 even when given another."""
    before = os.environ.get("XDG_CACHE_HOME")
    os.environ["XDG_CACHE_HOME"] = os.devnull
    try:
        yield
    finally:
        if before is None:
            del os.environ["XDG_CACHE_HOME"]
        else:
            os.environ["XDG_CACHE_HOME"] = before
