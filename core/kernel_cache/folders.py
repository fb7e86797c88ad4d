"""The folders of compiled kernels. This does not import Taichi.

An install has one, which Taichi fills on the CPU. Within it, each state of the kernels' source has one for
its PTX. Both kinds are deleted when no process has started with them for `KEPT_DAYS`.
"""

import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

from core.util.text import logger

log = logger(__name__)

CORE = Path(__file__).parents[1]
# The parts of `core` that no kernel is made from. They reach one only through its arguments.
HOST_ONLY = ("budget", "checkpoint", "cluster", "formats", "sequence", "version.py")
LOCK = "ticache.lock"  # Taichi holds it while it reads or writes the cache, for a second or two at most.
STALE_SECONDS = 10
KEPT_DAYS = 30
DIGITS = 12  # Of the digest that names a folder.


@cache
def cache_folder() -> Path | None:
    """A folder that is ready for Taichi, or None with a notice if it cannot be written."""
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    # Taichi knows the bitcode by its name alone, so each content gets a cache of its own.
    folder = Path(base, "wavelight", _digest(CORE.glob("device/llvm/*.bc"))).absolute()
    with suppress(OSError):
        if _age(folder / LOCK) > STALE_SECONDS:
            shutil.rmtree(folder)  # A process was killed, perhaps halfway through a file.
    try:
        (folder / _source_digest()).mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        log.info(
            "Kernels will be compiled at every start, since %s cannot be written (%s). Set XDG_CACHE_HOME "
            "to keep them elsewhere.",
            folder.parent,
            error.strerror,
        )
        return None
    _prune_beside(folder)
    _prune_beside(folder / _source_digest())
    return folder


def writers_lock(folder: Path) -> AbstractContextManager[object]:
    """Makes writers take turns. Taichi waits a quarter of a second for `LOCK`, and then saves nothing."""
    from filelock import FileLock  # A start on CUDA does without this import.

    return FileLock(folder / "writers.lock", timeout=STALE_SECONDS)


def code_folder() -> Path | None:
    """The folder for what holds only until the kernels' source changes."""
    folder = cache_folder()
    return folder and folder / _source_digest()


def remembered(source_file: str, key: str, make: Callable[[], Any]) -> Any:
    """What `make` gives, as JSON holds it. For one of the kernels' sources, it is kept until any changes."""
    file = _file(source_file, key)
    if file is None:
        return make()
    with suppress(OSError, ValueError):
        return json.loads(file.read_bytes())
    made = make()
    with suppress(OSError):  # A part of a file is no JSON, so a failed or unfinished write does no harm.
        if _digest(_kernel_sources()) == _source_digest():  # Or else `make` may have read an edited file.
            file.write_text(json.dumps(made), "ascii")
    return made


def is_yet_to_be_made(source_file: str, key: str) -> bool:
    """Whether `remembered` would have to make it, and would then keep it."""
    file = _file(source_file, key)
    return file is not None and not file.exists()


def _file(source_file: str, key: str) -> Path | None:
    folder = code_folder()
    if folder is None or not _is_kernel_source(Path(source_file)):
        return None
    return folder / f"{hashlib.sha256(os.fsencode(source_file) + key.encode()).hexdigest()[:16]}.json"


def _prune_beside(used: Path) -> None:
    """A process whose folder is deleted while it runs only has to compile again."""
    with suppress(OSError):
        os.utime(used)
        for other in used.parent.glob("[0-9a-f]" * DIGITS):
            if _age(other) > timedelta(days=KEPT_DAYS).total_seconds():
                shutil.rmtree(other, ignore_errors=True)


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime


@cache
def _source_digest() -> str:
    """The digest of the kernels' source, as it was when this process first asked."""
    return _digest(_kernel_sources())


def _kernel_sources() -> Iterable[Path]:
    return filter(_is_kernel_source, CORE.rglob("*.py"))


def _is_kernel_source(file: Path) -> bool:
    """Any other file of `core` counts, since a kernel may take a constant or a helper from it."""
    return file.is_relative_to(CORE) and file.relative_to(CORE).parts[0] not in HOST_ONLY


def _digest(files: Iterable[Path]) -> str:
    # Where the bitcode lies is part of each kernel's key, so two installs share nothing.
    content = b"".join([bytes(CORE), *(file.read_bytes() for file in sorted(files))])
    return hashlib.sha256(content).hexdigest()[:DIGITS]
