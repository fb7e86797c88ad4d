"""`python -m core.warm_up ARCH SCHEDULER [TRAIT ...]` fills the kernel cache for scenes with those traits."""

import sys
from dataclasses import replace

from core import Renderer, RenderSettings, Scene
from core.device import backend
from core.precompile import receipt_path
from core.scene import CUBE, SPHERE, Camera, Material, Medium, SceneObject
from core.scene.traits import Traits


def example(traits: Traits) -> Scene:
    """A tiny scene with just these traits."""
    shape = replace(CUBE, colors=CUBE.positions[:, (0, 1, 2, 0)]) if traits.textured else CUBE
    material = Material(
        clearcoat=float(traits.layered),
        alpha_mode="blend" if traits.cut_out else "opaque",
        transmission=float(traits.glassy),
        thin_walled=traits.paned,
        roughness=0.0,
        emission=(1.0, 1.0, 1.0),
        diffuse_transmission=float(traits.translucent),
        subsurface=float(traits.subsurface),
    )
    prism = replace(Material.glass((1.0, 1.0, 1.0)), dispersion=1.0)
    objects = [SceneObject(shape, material)] * (1 + traits.instanced) + [
        SceneObject(SPHERE, prism)
    ] * traits.dispersive
    return Scene(
        objects=tuple(objects),
        medium=Medium() if traits.misty else None,
        camera=Camera(eye=(0, 0, 1), look_at=(0, 0, 0)),
        settings=RenderSettings(resolution=(1, 1), instancing="always"),
    )


def warm_up(arch: str, scheduler: str, traits: Traits) -> None:
    scene = example(traits)
    Renderer(scene, replace(scene.settings, scheduler=scheduler), arch=arch)
    backend.write_cache_and_stop()
    if receipt := receipt_path(arch, scheduler, traits):
        receipt.touch()


if __name__ == "__main__":
    warm_up(sys.argv[1], sys.argv[2], Traits(**dict.fromkeys(sys.argv[3:], True)))
