"""`python -m core.render.warm_up ARCH SCHEDULER [FEATURE ...]` fills the kernel cache for such scenes."""

import sys
from dataclasses import replace

from core import Renderer, RenderSettings, Scene
from core.device import backend
from core.kernel_cache.precompile import receipt_path
from core.scene import CUBE, SPHERE, Camera, Material, Medium, SceneObject
from core.scene.features import SceneFeatures


def example(features: SceneFeatures) -> Scene:
    """A tiny scene with just these features."""
    shape = replace(CUBE, colors=CUBE.positions[:, (0, 1, 2, 0)]) if features.textured else CUBE
    material = Material(
        clearcoat=float(features.layered),
        alpha_mode="blend" if features.alpha_tested else "opaque",
        transmission=float(features.tracks_interior),
        thin_walled=features.transparent_shadows,
        roughness=0.0,
        emission=(1.0, 1.0, 1.0),
        diffuse_transmission=float(features.translucent),
        subsurface=float(features.subsurface),
    )
    prism = replace(Material.glass((1.0, 1.0, 1.0)), dispersion=1.0)
    objects = [SceneObject(shape, material)] * (1 + features.instanced) + [
        SceneObject(SPHERE, prism)
    ] * features.dispersive
    return Scene(
        objects=tuple(objects),
        medium=Medium() if features.media else None,
        camera=Camera(eye=(0, 0, 1), look_at=(0, 0, 0)),
        settings=RenderSettings(resolution=(1, 1), instancing="always"),
    )


def warm_up(arch: str, scheduler: str, features: SceneFeatures) -> None:
    scene = example(features)
    Renderer(scene, replace(scene.settings, scheduler=scheduler), arch=arch)
    backend.write_cache_and_stop()
    if receipt := receipt_path(arch, scheduler, features):
        receipt.touch()


if __name__ == "__main__":
    warm_up(sys.argv[1], sys.argv[2], SceneFeatures(**dict.fromkeys(sys.argv[3:], True)))
