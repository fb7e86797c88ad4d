"""Filling the kernel cache from another process. This does not import Taichi.

Compiling holds Python's global lock, so a thread could not do it without freezing a window. The process,
`core.render.warm_up_process`, rehearses some uses of a renderer on a tiny scene, and leaves their receipts.
"""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from core.kernel_cache.folders import CORE, code_folder
from core.scene import Scene
from core.scene.catchers import catching_modes
from core.scene.features import SceneFeatures
from core.scene.instancing import shared_meshes
from core.scene.lights import local_lights


class KernelSet(NamedTuple):
    """What decides which kernels a scene needs."""

    features: SceneFeatures
    culls: bool = False  # Whether camera rays pass back faces or lights. Only their own kernels differ.

    @staticmethod
    def of(scene: Scene) -> "KernelSet":
        has_solid_glass = any(placed.material.is_solid_glass for placed in scene.objects)
        modes = catching_modes(scene.environment, scene.settings)
        features = SceneFeatures.of(scene, shared_meshes(scene.objects, scene.settings)).extended(
            has_free_glass_bounces=bool(scene.settings.glass_depth) and has_solid_glass,
            catches_shadows=any(placed.shadow_catcher in modes for placed in scene.objects),
        )
        hides_backs = any(placed.material.hides_back for placed in scene.objects)
        hides_lights = any(light.has_bulb and not light.visible for light in local_lights(scene.lights))
        return KernelSet(features, hides_backs or hides_lights or scene.settings.cull_back_faces)

    @staticmethod
    def named(names: Sequence[str]) -> "KernelSet":
        features = SceneFeatures(**{name: True for name in names if name != "culls"})
        return KernelSet(features, "culls" in names)

    @property
    def names(self) -> list[str]:
        return self.features.names + ["culls"] * self.culls


def start_compiling(arch: str, scheduler: str, kernels: KernelSet) -> subprocess.Popen[bytes] | None:
    """Start a process that compiles the kernels of the first image, unless that is done or would be useless.

    Taichi lists the CPU's kernels only as it starts, so there this cannot help a process that already has a
    renderer.
    """
    receipt = receipt_path(arch, scheduler, kernels)
    if receipt is None or receipt.exists():
        return None
    return start_warm_up(arch, scheduler, kernels, [scheduler])


def start_warm_up(
    arch: str, scheduler: str, kernels: KernelSet, uses: Sequence[str], *, in_background: bool = False
) -> subprocess.Popen[bytes]:
    """The process is silent. If it fails, a `Renderer` will meet the same problem and report it.

    In the background it has a low priority, and ends once its standard output has no reader.
    """
    arguments = [arch, scheduler, "--uses", *uses, "--features", *kernels.names]
    return subprocess.Popen(
        [sys.executable, "-m", "core.render.warm_up_process", *arguments, *["--background"] * in_background],
        cwd=CORE.parent,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE if in_background else subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0) if in_background else 0,
    )


def receipt_path(arch: str, use: str, kernels: KernelSet) -> Path | None:
    """The file that says that the cache holds the kernels of this very code, for that use."""
    folder = code_folder()
    return folder and folder / "-".join([arch, use, *kernels.names])
