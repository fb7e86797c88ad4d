"""The folder of compiled kernels, and filling it from another process. This does not import Taichi.

Compiling holds Python's global lock, so a thread could not do it without freezing a window.
"""

import hashlib
import json
import logging
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from core.scene.traits import Traits

log = logging.getLogger(__name__)

CORE = Path(__file__).parent
LOCK = "ticache.lock"  # Taichi holds it for milliseconds, while it reads or writes the cache.
STALE_SECONDS = 10


@cache
def cache_folder() -> Path | None:
    """A folder that is ready for Taichi, or None with a notice if it cannot be written."""
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    # Taichi knows the bitcode by its name alone, so each content gets a cache of its own.
    folder = Path(base, "wavelight", _digest(CORE.glob("device/llvm/*.bc"))).absolute()
    with suppress(OSError):
        if time.time() - (folder / LOCK).stat().st_mtime > STALE_SECONDS:
            shutil.rmtree(folder)  # A process was killed, perhaps halfway through a file.
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        log.info(
            "Kernels will be compiled at every start, since %s cannot be written (%s). Set XDG_CACHE_HOME "
            "to keep them elsewhere.",
            folder.parent,
            error.strerror,
        )
        return None
    return folder


def remembered(source_file: str, key: str, make: Callable[[], Any]) -> Any:
    """What `make` gives, as JSON holds it. For a file of `core`, that is kept until `core` changes."""
    folder = cache_folder()
    if folder is None or not Path(source_file).is_relative_to(CORE):
        return make()
    file = folder / f"{_source_digest()}-{hashlib.sha256((source_file + key).encode()).hexdigest()[:16]}.json"
    with suppress(OSError, ValueError):
        return json.loads(file.read_bytes())
    made = make()
    with suppress(OSError):  # A part of a file is no JSON, so a failed or unfinished write does no harm.
        if _digest(CORE.rglob("*.py")) == _source_digest():  # Or else `make` may have read an edited file.
            file.write_text(json.dumps(made), "ascii")
    return made


def start_compiling(arch: str, scheduler: str, traits: Traits) -> subprocess.Popen[bytes] | None:
    """Start a process that compiles the kernels into the cache, unless that is done or would be useless.

    It is silent. If it fails, a `Renderer` will meet the same problem and report it. Taichi lists the CPU's
    kernels only as it starts, so there this cannot help a process that already has a renderer.
    """
    receipt = receipt_path(arch, scheduler, traits)
    if receipt is None or receipt.exists():
        return None
    command = [sys.executable, "-m", "core.warm_up", arch, scheduler, *traits.names]
    quiet = subprocess.DEVNULL
    return subprocess.Popen(command, cwd=CORE.parent, stdin=quiet, stdout=quiet, stderr=quiet)


def receipt_path(arch: str, scheduler: str, traits: Traits) -> Path | None:
    """The file that says that the cache holds the kernels of this very code."""
    folder = cache_folder()
    return folder and folder / "-".join([arch, scheduler, *traits.names, _source_digest()])


@cache
def _source_digest() -> str:
    return _digest(CORE.rglob("*.py"))


def _digest(files: Iterable[Path]) -> str:
    # Where the bitcode lies is part of each kernel's key, so two installs share nothing.
    content = b"".join([bytes(CORE), *(file.read_bytes() for file in sorted(files))])
    return hashlib.sha256(content).hexdigest()[:12]
