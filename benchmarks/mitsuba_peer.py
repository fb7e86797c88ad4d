"""A Wavelight scene in Mitsuba 3, for the materials that both renderers define alike."""

from collections import defaultdict
from typing import Any

import drjit as dr
import mitsuba as mi
import numpy as np

from core import Scene
from core.scene import CUBE, SPHERE, Material, Mesh, SceneObject
from core.scene.arrays import Color, Floats


class MitsubaPeer:
    """Mitsuba's `path` integrator, with roulette from the third bounce and a box filter, as in Wavelight."""

    def __init__(self, scene: Scene, arch: str) -> None:
        mi.set_variant("cuda_ad_rgb" if arch == "cuda" else "llvm_ad_rgb")
        description = {
            "type": "scene",
            "integrator": {"type": "path", "max_depth": scene.settings.depth, "rr_depth": 3},
            "sensor": _sensor(scene),
        }
        self._scene = mi.load_dict(description | _environment(scene) | _shapes(scene))
        self._image: Any = None

    def render(self, spp: int, seed: int) -> None:
        """Returns when the image is complete on the device."""
        self._image = mi.render(self._scene, spp=spp, seed=seed)
        dr.eval(self._image)
        dr.sync_thread()

    def image(self) -> Floats:
        return np.array(self._image)


def _sensor(scene: Scene) -> dict[str, Any]:
    camera, (width, height) = scene.camera, scene.settings.resolution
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
            shapes.append({"type": kind, "to_world": to_world} | _surface(placed.material))
    shapes += [_merged(objects, material) for material, objects in meshes.items()]
    return {f"shape{index}": shape for index, shape in enumerate(shapes)}


def _merged(objects: list[SceneObject], material: Material) -> Any:
    positions, normals, faces = zip(*map(_in_world, objects), strict=True)
    offsets = np.cumsum([0, *map(len, positions)])
    all_faces = np.concatenate([part + offset for part, offset in zip(faces, offsets, strict=False)])
    properties = mi.Properties()
    for name, child in _surface(material).items():
        properties[name] = mi.load_dict(child)
    mesh = mi.Mesh("mesh", int(offsets[-1]), len(all_faces), has_vertex_normals=True, props=properties)
    buffers = mi.traverse(mesh)
    buffers["vertex_positions"] = np.concatenate(positions).astype(np.float32).ravel()
    buffers["faces"] = all_faces.astype(np.uint32).ravel()
    buffers.update()  # This recomputes the normals, so ours come after it.
    buffers["vertex_normals"] = np.concatenate(normals).astype(np.float32).ravel()
    buffers.update()
    return mesh


def _in_world(placed: SceneObject) -> tuple[Floats, Floats, Any]:
    mesh, linear = placed.shape, placed.transform[:3, :3]
    assert isinstance(mesh, Mesh)
    positions, normals, faces = mesh.positions, mesh.normals, mesh.triangles
    if normals is None:
        corners = positions[faces]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).repeat(3, axis=0)
        positions, faces = corners.reshape(-1, 3), np.arange(faces.size).reshape(-1, 3)
    normals = normals @ np.linalg.inv(linear)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-20)
    return positions @ linear.T + placed.transform[:3, 3], normals, faces


def _surface(material: Material) -> dict[str, Any]:
    color = _rgb(material.base_color)
    bsdf: dict[str, Any]
    if material.transmission == 1 and material.roughness == 0:
        bsdf = {"type": "dielectric", "int_ior": material.ior, "ext_ior": 1.0}
    elif material.metallic == 1 and material.roughness == 0:
        bsdf = {"type": "conductor", "specular_reflectance": color}
    elif material.metallic == material.transmission == material.specular == 0:
        bsdf = {"type": "twosided", "inner": {"type": "diffuse", "reflectance": color}}
    else:
        raise ValueError(f"the material {material.name!r} has no exact twin in Mitsuba")
    emitter = (
        {"emitter": {"type": "area", "radiance": _rgb(material.emission)}} if any(material.emission) else {}
    )
    return {"bsdf": bsdf} | emitter


def _rgb(color: Color) -> dict[str, Any]:
    return {"type": "rgb", "value": [float(channel) for channel in color]}
