"""A small scene with every kind of instance."""

from dataclasses import replace

import numpy as np

from core import RenderSettings
from core.scene import CUBE, SPHERE, Camera, Environment, Material, Mesh, SceneObject, Texture
from core.scene.transforms import euler_rotation
from scenes.modelling.meshes import smooth_grid
from tests.stage import GREY, placement, scene_of

SHEAR = np.array([(1, 0.6, 0), (0, 0.7, 0.3), (0.2, 0, 1.2)])
MIRROR = np.diag([-1.0, 1, 1])


def dish():
    """Curved and lopsided, with normals, UVs and colours, and away from its own origin."""
    u, v = np.meshgrid(np.linspace(0, 1, 9), np.linspace(0, 1, 7))
    points = np.dstack([u, 1 - v, 0.5 * u * u + 0.2 * np.sin(4 * v)])
    mesh = smooth_grid(points, np.dstack([u, v]))
    return replace(mesh, colors=np.c_[0.5 + 0.5 * mesh.positions[:, :2], np.ones((len(mesh.positions), 2))])


def crowd(instancing):
    noise = np.random.default_rng(0).integers(0, 256, (6, 6, 4), np.uint8)
    bumps = Texture(np.dstack([64 + noise[..., :2] // 2, np.full((6, 6, 2), 255, np.uint8)]))
    materials = [
        Material(base_color=(0.9, 0.8, 0.7), roughness=0.4, normal_texture=bumps),
        Material(base_color=(1, 1, 1), base_color_texture=Texture(noise), alpha_mode="mask"),
        Material(emission=(4, 3, 2)),
        Material(emission=(1, 2, 4), emission_texture=Texture(noise), double_sided=True),
    ]
    shapes = [np.eye(3), MIRROR, euler_rotation((30, 200, 10)) * (1.3, 0.5, 1), SHEAR @ MIRROR]
    mesh: Mesh = dish()
    objects = [
        SceneObject(
            mesh,
            material,
            placement((1.3 * column - 2, 1.1 * row - 2.2, 0.1 * row), linear=linear),
            light_group=column % 2,
            light_mask=1 + 2 * (row % 2),
        )
        for row, material in enumerate(materials)
        for column, linear in enumerate(shapes)
    ]
    objects.insert(3, SceneObject(CUBE, GREY, placement((0, 0, -1.6), np.array([9, 9, 0.2]))))
    objects.insert(5, SceneObject(SPHERE, GREY, placement((0, 0, 1.5), 0.7)))
    return scene_of(
        *objects,
        camera=Camera(eye=(0.5, 0.3, 7), look_at=(0, 0, 0), fov_y=42),
        environment=Environment((0.2, 0.2, 0.2)),
        settings=RenderSettings(resolution=(64, 56), spp=8, depth=4, instancing=instancing),
    )
