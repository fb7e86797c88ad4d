"""Filling the kernel cache from another process. This does not import Taichi.

Compiling holds Python's global lock, so a thread could not do it without freezing a window. The process,
`core.render.warm_up`, rehearses some uses of a renderer on a tiny scene, and leaves a receipt for each.
"""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from core.kernel_cache.folders import CORE, code_folder
from core.scene.features import SceneFeatures


def start_compiling(arch: str, scheduler: str, features: SceneFeatures) -> subprocess.Popen[bytes] | None:
    """Start a process that compiles the kernels of the first image, unless that is done or would be useless.

    Taichi lists the CPU's kernels only as it starts, so there this cannot help a process that already has a
    renderer.
    """
    receipt = receipt_path(arch, scheduler, features)
    if receipt is None or receipt.exists():
        return None
    return start_warm_up(arch, scheduler, features, [scheduler])


def start_warm_up(
    arch: str, scheduler: str, features: SceneFeatures, uses: Sequence[str], *, in_background: bool = False
) -> subprocess.Popen[bytes]:
    """The process is silent. If it fails, a `Renderer` will meet the same problem and report it.

    In the background it has a low priority, and ends once its standard output has no reader.
    """
    arguments = [arch, scheduler, "--uses", *uses, "--features", *features.names]
    return subprocess.Popen(
        [sys.executable, "-m", "core.render.warm_up", *arguments, *["--background"] * in_background],
        cwd=CORE.parent,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE if in_background else subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0) if in_background else 0,
    )


def receipt_path(arch: str, use: str, features: SceneFeatures) -> Path | None:
    """The file that says that the cache holds the kernels of this very code, for that use."""
    folder = code_folder()
    return folder and folder / "-".join([arch, use, *features.names])
