"""`python -m core.warm_up ARCH` compiles all kernels into the cache."""

import sys

from core import Renderer, RenderSettings, Scene
from core.device import backend
from core.kernel_cache import receipt_path
from core.scene import CUBE, Camera, Material, SceneObject


def warm_up(arch: str) -> None:
    scene = Scene(objects=(SceneObject(CUBE, Material()),), camera=Camera(eye=(0, 0, 1), look_at=(0, 0, 0)))
    for bvh in ("lbvh", "none"):
        Renderer(scene, RenderSettings(resolution=(1, 1), bvh=bvh), arch=arch)
    backend.write_cache_and_stop()
    if receipt := receipt_path(arch):
        receipt.touch()


if __name__ == "__main__":
    warm_up(sys.argv[1])
