"""Scenes for the tests of media, subsurface scattering and dispersion."""

from dataclasses import replace

import numpy as np

from core.scene import CUBE, SPHERE, Camera, DensityGrid, Environment, Material, Medium, SceneObject
from tests.stage import placement, render, scene_of

WHITE = (1.0, 1.0, 1.0)
FURNACE = Environment(WHITE)
# It sees the middle of what is at the origin, head on.
NARROW_VIEW = Camera(eye=(0, 0, 3), look_at=(0, 0, 0), fov_y=0.5)

# Specks behind the camera, so that all these tests share one set of kernels.
_GLASS = Material.glass(WHITE)
_SPECKS = tuple(
    SceneObject(SPHERE, material, placement((0.001 * index, 0.1, 3.1), 1e-4))
    for index, material in enumerate(
        (
            replace(_GLASS, dispersion=1.0, medium=Medium()),
            replace(_GLASS, thin_walled=True),
            Material(subsurface=0.5, diffuse_transmission=0.5),
        )
    )
)


def with_all_features(scene):
    return replace(scene, objects=scene.objects + _SPECKS)


def volume(shape=CUBE, move=(0, 0, 0), scale=1.0, linear=None, **medium):
    return SceneObject(shape, Material.volume(Medium(**medium)), placement(move, scale, linear))


def slab(material, thickness=1.0, z=0.0):
    return SceneObject(CUBE, material, placement((0, 0, z), np.array([400, 400, thickness])))


def grid(values):
    return DensityGrid(np.asarray(values, np.float32))


def mean_radiance(*objects, camera=NARROW_VIEW, environment=FURNACE, medium=None, lights=(), **settings):
    scene = scene_of(*objects, camera=camera, environment=environment, medium=medium, lights=lights)
    settings = {"resolution": (16, 16), "spp": 64, "depth": 256} | settings
    return render(with_all_features(scene), **settings).mean(axis=(0, 1), dtype=float)
