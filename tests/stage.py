"""Small scenes, and ways to look at them, for the renderer's tests."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from core import Renderer, Scene
from core.budget.plan import MemoryPlan
from core.bvh.wide_tree import WideTree
from core.render.device_scene import DeviceScene
from core.scene import Camera, Material, Mesh, SceneObject
from core.shading.world import World

DATA = Path(__file__).with_name("data")
GREY = Material.diffuse((0.5, 0.5, 0.5))
FRONT_VIEW = Camera(eye=(0, 0, 3), look_at=(0, 0, 0), fov_y=30)
# From -1 to 1 in x and y, facing +z, with the texture upright.
QUAD = Mesh(
    np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], np.float32),
    np.array([(0, 1, 2), (0, 2, 3)]),
    uvs=np.array([(0, 1), (1, 1), (1, 0), (0, 0)], np.float32),
)


def placement(move=(0, 0, 0), scale=1.0, linear=None):
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) if linear is None else np.asarray(linear)) * scale
    matrix[:3, 3] = move
    return matrix


def soup(corners, material=GREY):
    """An object of separate triangles, from an array of triangles × 3 × 3."""
    positions = np.asarray(corners, np.float32).reshape(-1, 3)
    return SceneObject(Mesh(positions, np.arange(len(positions)).reshape(-1, 3)), material)


def scene_of(*objects, camera=FRONT_VIEW, **more):
    return Scene(objects=objects, camera=camera, **more)


class TracedWorld(World):
    tree: WideTree


def world_of(*objects, **more):
    """It has the software tree. With `pytest --tracer optix`, the same scene for OptiX comes along."""
    scene = scene_of(*objects, **more)
    plan = MemoryPlan(scene, scene.settings)
    built = DeviceScene(scene, replace(scene.settings, tracer="software"), plan)
    parts = {name: getattr(built.world, name) for name in World.fields}
    world = TracedWorld(**parts, tree=built.tracer.accelerator.tree)
    vars(world)["for_optix"] = scene.settings.tracer == "optix" and DeviceScene(scene, scene.settings, plan)
    return world


def render(scene, **settings):
    renderer = Renderer(scene, replace(scene.settings, **settings))
    renderer.render()
    assert renderer.stats().non_finite_samples == 0
    return renderer.image()


def unit(vectors):
    vectors = np.asarray(vectors, float)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def relative_difference(image, reference):
    return np.abs(image - reference).mean() / reference.mean()


def assert_same_picture(image, reference, mean_percent=1, tile_percent=4):
    """Noise aside: each channel's mean agrees, and so does each tile of a 6×6 grid."""
    assert image.shape == reference.shape
    image, reference = image.astype(float), reference.astype(float)
    np.testing.assert_allclose(image.mean((0, 1)), reference.mean((0, 1)), rtol=mean_percent / 100)
    ours, theirs = (
        np.array(
            [[tile.mean() for tile in np.array_split(row, 6, axis=1)] for row in np.array_split(pixels, 6)]
        )
        for pixels in (image, reference)
    )
    # The floor keeps a nearly black tile from deciding.
    assert (100 * np.abs(ours - theirs) / (theirs + 0.1 * reference.mean())).max() <= tile_percent
