"""Filling the kernel cache from another process. This does not import Taichi.

Compiling holds Python's global lock, so a thread could not do it without freezing a window.
"""

import subprocess
import sys
from pathlib import Path

from core.kernel_cache.folders import CORE, code_folder
from core.scene.features import SceneFeatures


def start_compiling(arch: str, scheduler: str, features: SceneFeatures) -> subprocess.Popen[bytes] | None:
    """Start a process that compiles the kernels into the cache, unless that is done or would be useless.

    It is silent. If it fails, a `Renderer` will meet the same problem and report it. Taichi lists the CPU's
    kernels only as it starts, so there this cannot help a process that already has a renderer.
    """
    receipt = receipt_path(arch, scheduler, features)
    if receipt is None or receipt.exists():
        return None
    command = [sys.executable, "-m", "core.render.warm_up", arch, scheduler, *features.names]
    quiet = subprocess.DEVNULL
    return subprocess.Popen(command, cwd=CORE.parent, stdin=quiet, stdout=quiet, stderr=quiet)


def receipt_path(arch: str, scheduler: str, features: SceneFeatures) -> Path | None:
    """The file that says that the cache holds the kernels of this very code."""
    folder = code_folder()
    return folder and folder / "-".join([arch, scheduler, *features.names])
