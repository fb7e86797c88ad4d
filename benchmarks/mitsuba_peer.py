"""A Wavelight scene in Mitsuba 3."""

from collections import defaultdict
from typing import Any

import drjit as dr
import mitsuba as mi
import numpy as np

from benchmarks.mitsuba_materials import surface
from benchmarks.mitsuba_media import volume
from core import Scene
from core.scene import CUBE, SPHERE, Camera, Material, Mesh, SceneObject
from core.scene.arrays import Floats


class MitsubaPeer:
    """Mitsuba's `path`, or `volpath` for media, with roulette from the third bounce and a box filter."""

    def __init__(self, scene: Scene, arch: str) -> None:
        mi.set_variant("cuda_ad_rgb" if arch == "cuda" else "llvm_ad_rgb")
        kind = "volpath" if any(placed.material.surfaceless for placed in scene.objects) else "path"
        description = {
            "type": "scene",
            "integrator": {"type": kind, "max_depth": scene.settings.depth, "rr_depth": 3},
            "sensor": _sensor(scene.camera, scene.settings.resolution),
        }
        self._scene = mi.load_dict(description | _environment(scene) | _shapes(scene))
        self._view = _sensor(scene.camera, scene.settings.resolution)
        self._sensor = self._scene.sensors()[0]
        self._image: Any = None

    def use_sampler(self, kind: str, spp: int) -> None:
        """In place of the independent one."""
        self._sensor = mi.load_dict(self._view | {"sampler": {"type": kind, "sample_count": spp}})

    def render(self, spp: int, seed: int) -> None:
        """Returns when the image is complete on the device."""
        self._image = mi.render(self._scene, sensor=self._sensor, spp=spp, seed=seed)
        dr.eval(self._image)
        dr.sync_thread()

    def image(self) -> Floats:
        return np.array(self._image)


def _sensor(camera: Camera, resolution: tuple[int, int]) -> dict[str, Any]:
    width, height = resolution
    return {
        "type": "perspective",
        "fov": camera.fov_y,
        "fov_axis": "y",
        "near_clip": 1e-4,
        "far_clip": 1e6,
        "to_world": mi.ScalarTransform4f().look_at(camera.eye, camera.look_at, camera.up),
        "film": {"type": "hdrfilm", "width": width, "height": height, "rfilter": {"type": "box"}},
    }


def _environment(scene: Scene) -> dict[str, Any]:
    environment = scene.environment
    radiance = environment.radiance_map()
    if not radiance.any():
        return {}
    turn = mi.ScalarTransform4f().rotate([0, 1, 0], 90 - environment.rotation)
    return {
        "sky": {
            "type": "envmap",
            "bitmap": mi.Bitmap(radiance),
            "scale": environment.strength,
            "to_world": turn,
        }
    }


def _shapes(scene: Scene) -> dict[str, Any]:
    """All meshes of one material become one shape, which is the fastest form for Mitsuba."""
    shapes: list[Any] = []
    meshes: dict[Material, list[SceneObject]] = defaultdict(list)
    for placed in scene.objects:
        if placed.shape not in (CUBE, SPHERE):
            meshes[placed.material].append(placed)
        else:
            kind = "cube" if placed.shape is CUBE else "sphere"
            to_world = mi.ScalarTransform4f(placed.transform.tolist()).scale(0.5)
            children = volume(placed) if placed.material.surfaceless else surface(placed.material)
            shapes.append({"type": kind, "to_world": to_world} | children)
    shapes += [_merged(objects, material) for material, objects in meshes.items()]
    return {f"shape{index}": shape for index, shape in enumerate(shapes)}


def _merged(objects: list[SceneObject], material: Material) -> Any:
    positions, normals, uvs, faces = zip(*map(_in_world, objects), strict=True)
    offsets = np.cumsum([0, *map(len, positions)])
    all_faces = np.concatenate([part + offset for part, offset in zip(faces, offsets, strict=False)])
    properties = mi.Properties()
    for name, child in surface(material).items():
        properties[name] = mi.load_dict(child)
    mesh = mi.Mesh(
        "mesh",
        int(offsets[-1]),
        len(all_faces),
        has_vertex_normals=True,
        has_vertex_texcoords=bool(material.textures),
        props=properties,
    )
    buffers = mi.traverse(mesh)
    buffers["vertex_positions"] = np.concatenate(positions).astype(np.float32).ravel()
    buffers["faces"] = all_faces.astype(np.uint32).ravel()
    if material.textures:
        buffers["vertex_texcoords"] = np.concatenate(uvs).astype(np.float32).ravel()
    buffers.update()  # This recomputes the normals, so ours come after it.
    buffers["vertex_normals"] = np.concatenate(normals).astype(np.float32).ravel()
    buffers.update()
    return mesh


def _in_world(placed: SceneObject) -> tuple[Floats, Floats, Floats, Any]:
    """Positions, normals, UVs and faces."""
    mesh, linear = placed.shape, placed.transform[:3, :3]
    assert isinstance(mesh, Mesh)
    positions, normals, faces = mesh.positions, mesh.normals, mesh.triangles
    uvs = np.zeros((len(positions), 2)) if mesh.uvs is None else mesh.uvs
    if normals is None:
        corners = positions[faces]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).repeat(3, axis=0)
        positions, uvs = corners.reshape(-1, 3), uvs[faces.ravel()]
        faces = np.arange(faces.size).reshape(-1, 3)
    normals = normals @ np.linalg.inv(linear)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-20)
    return positions @ linear.T + placed.transform[:3, 3], normals, uvs, faces
