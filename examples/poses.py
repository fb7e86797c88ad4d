"""Render a data set: views from around a scene, with depth, normals, ids and each camera's matrices.

python -m examples.poses poses.npz
"""

import argparse
from collections import defaultdict
from dataclasses import replace

import numpy as np

import wavelight as wl


def placed(position: tuple[float, float, float], scale: tuple[float, float, float]) -> np.ndarray:
    transform = np.diag([*scale, 1.0])
    transform[:3, 3] = position
    return transform


def still_life() -> wl.Scene:
    objects = [
        wl.SceneObject(wl.CUBE, wl.Material.diffuse(0.6), placed((0, -0.05, 0), (6, 0.1, 6))),
        wl.SceneObject(wl.SPHERE, wl.Material.diffuse((0.8, 0.2, 0.1)), placed((-0.7, 0.5, 0), (1, 1, 1))),
        wl.SceneObject(wl.CUBE, wl.Material.diffuse((0.1, 0.3, 0.8)), placed((0.7, 0.4, 0), (0.8, 0.8, 0.8))),
    ]
    lamp = wl.PointLight(position=(2, 4, 2), intensity=40, temperature=4000)
    camera = wl.Camera(eye=(0, 2, 4), look_at=(0, 0.4, 0))
    return wl.Scene(objects=objects, lights=[lamp], camera=camera, environment=wl.Environment(0.3))


def render_poses(scene: wl.Scene, settings: wl.RenderSettings, count: int) -> dict[str, np.ndarray]:
    """Give arrays with one row for each pose."""
    renderer = wl.Renderer(scene, settings)
    rows = defaultdict(list)
    for turn in np.linspace(0, 2 * np.pi, count, endpoint=False):
        camera = replace(scene.camera, eye=(4 * np.sin(turn), 2 + np.sin(3 * turn), 4 * np.cos(turn)))
        renderer.update(scene=replace(scene, camera=camera))  # Only the camera is uploaded again.
        renderer.render()
        matrices = {"pose": camera.pose("opencv"), "intrinsics": camera.intrinsics(settings.resolution)}
        for name, array in {"image": renderer.display_image(), **renderer.aovs(), **matrices}.items():
            rows[name].append(array)
    return {name: np.stack(arrays) for name, arrays in rows.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", help="An .npz file.")
    parser.add_argument("--poses", type=int, default=100)
    parser.add_argument("--size", type=int, nargs=2, default=(320, 240))
    parser.add_argument("--spp", type=int, default=64)
    flags = parser.parse_args()
    settings = wl.RenderSettings(resolution=flags.size, spp=flags.spp)
    np.savez_compressed(flags.out, **render_poses(still_life(), settings, flags.poses))
