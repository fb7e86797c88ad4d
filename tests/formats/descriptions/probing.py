"""Small scene descriptions, and what a ray would find in them, worked out on the host."""

from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np

from core import load_scene
from core.formats.description.surfaces import as_mesh
from core.scene.color import from_srgb

RED, GREEN, BLUE, WHITE = (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)
TEXELS = np.array([(RED, GREEN), (BLUE, WHITE)], np.uint8) * np.uint8(255)  # Red is at the top left.
# A square that faces +z, whose u and v grow with x and y.
PLY = """ply
format ascii 1.0
element vertex 4
property float x
property float y
property float z
property float u
property float v
element face 1
property list uchar int vertex_indices
end_header
-1 -1 0 0 0
1 -1 0 1 0
1 1 0 1 1
-1 1 0 0 1
4 0 1 2 3
"""


def pbrt(world, options=""):
    Path("scene.pbrt").write_text(f"{options}\nWorldBegin\n{world}")
    return load_scene("scene.pbrt")


def mitsuba(body, version="3.0.0"):
    Path("scene.xml").write_text(f'<scene version="{version}">\n{body}</scene>')
    return load_scene("scene.xml")


def corners(placed):
    """Triangles × 3 corners, in world space."""
    mesh = as_mesh(placed.shape)
    return (mesh.positions @ placed.transform[:3, :3].T + placed.transform[:3, 3])[mesh.triangles]


def area_vectors(placed):
    """They point to the front, which a mirroring transform does not change."""
    a, b, c = np.moveaxis(corners(placed), 1, 0)
    return np.cross(b - a, c - a) / 2 * np.sign(np.linalg.det(placed.transform))


def volume(placed):
    return np.vdot(corners(placed)[:, 0], area_vectors(placed)) / 3


def uv_at(placed, point, uv_set=0):
    """The UVs at a point on the surface."""
    a, b, c = np.moveaxis(corners(placed), 1, 0)
    weights = np.einsum("tij,tj->ti", np.linalg.pinv(np.stack([b - a, c - a], axis=2)), point - a)
    weights = np.column_stack([1 - weights.sum(axis=1), weights]).clip(0)
    weights /= weights.sum(axis=1, keepdims=True)
    nearest = np.linalg.norm(np.einsum("tc,tck->tk", weights, corners(placed)) - point, axis=1).argmin()
    mesh = as_mesh(placed.shape)
    return weights[nearest] @ (mesh.second_uvs if uv_set else mesh.uvs)[mesh.triangles[nearest]]


def texel_at(placed, point, slot):
    """The nearest texel of a repeating texture, from 0 to 1."""
    texture = getattr(placed.material, slot)
    u, v = np.array(texture.uv_transform) @ [*uv_at(placed, point, texture.uv_set), 1] % 1
    height, width, _ = texture.pixels.shape
    return texture.pixels[int(v * height), int(u * width)] / 255


def color_at(placed, point):
    return placed.material.base_color * from_srgb(texel_at(placed, point, "base_color_texture")[:3])


def on_screen(scene, placed):
    """How far right and up an object's origin is seen, over its depth."""
    right, up, forward = np.array(scene.camera.basis()) @ (placed.transform[:3, 3] - scene.camera.eye)
    return np.array([right, up]) / forward


def sky_at(scene, direction):
    environment = scene.environment
    pixels = environment.radiance_map()
    x, y, z = direction / np.linalg.norm(direction)
    u = (0.5 + np.arctan2(z, x) / (2 * np.pi) - environment.rotation / 360) % 1
    row = min(int(np.arccos(y) / np.pi * len(pixels)), len(pixels) - 1)
    return environment.strength * pixels[row, int(u * pixels.shape[1])]


def looks(scene):
    """All that decides a scene's image, in a form that can be compared."""
    return _plain(
        (scene.objects, scene.lights, scene.camera, scene.environment, scene.medium, scene.settings)
    )


def _plain(value):
    if is_dataclass(value):
        return [_plain(getattr(value, f.name)) for f in fields(value) if f.name not in ("name", "file")]
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return (value.shape, value.tobytes()) if isinstance(value, np.ndarray) else value
