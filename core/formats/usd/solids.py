"""The shapes that a prim gives by a few sizes. Each comes with a transform to the prim's space."""

from functools import lru_cache

import numpy as np
from pxr import Usd

from core.formats.polygons import CREASE_ANGLE, smoothed
from core.formats.usd.stage import Stage
from core.scene import CUBE, SPHERE, Mesh
from core.scene.arrays import Floats
from core.scene.shapes import Shape
from core.scene.transforms import scaling

SEGMENTS = 64
KINDS = ("Sphere", "Cube", "Plane", "Cylinder", "Cylinder_1", "Cone", "Capsule", "Capsule_1")
# Of side 1. It faces +z.
SQUARE = Mesh(
    np.array([(-0.5, -0.5, 0), (0.5, -0.5, 0), (0.5, 0.5, 0), (-0.5, 0.5, 0)]),
    np.array([(0, 1, 2), (0, 2, 3)]),
    uvs=np.array([(0.0, 1.0), (1.0, 1.0), (1.0, 0.0), (0.0, 0.0)]),
)
Profile = tuple[tuple[float, float], ...]  # Radii and heights.


def read_solid(stage: Stage, prim: Usd.Prim) -> tuple[Shape, Floats]:
    def size(name: str) -> float:
        return float(stage.value(prim, name, stage.value(prim, "radius", 0)))

    kind = prim.GetTypeName()
    if kind == "Sphere":
        return SPHERE, scaling(2 * size("radius"))
    if kind == "Cube":
        return CUBE, scaling(size("size"))
    axis = stage.value(prim, "axis")
    if kind == "Plane":
        sides = (size("width"), size("length")) if axis == "Z" else (size("length"), size("width"))
        return SQUARE, z_to(axis) @ scaling((*sides, 1))

    bottom, top, half = size("radiusBottom"), 0 if kind == "Cone" else size("radiusTop"), size("height") / 2
    if not kind.startswith("Capsule"):
        return revolved(((0, -half), (bottom, -half), (top, half), (0, half))), z_to(axis)
    angles = np.linspace(0, np.pi / 2, SEGMENTS // 4 + 1)
    arc = list(zip(np.sin(angles).tolist(), np.cos(angles).tolist(), strict=True))
    below = [(bottom * sine, -half - bottom * cosine) for sine, cosine in arc]
    above = [(top * sine, half + top * cosine) for sine, cosine in reversed(arc)]
    return revolved((*below, *above)), z_to(axis)


def z_to(axis: str) -> Floats:
    """The rotation that takes +z to "X", "Y" or "Z"."""
    transform = np.eye(4)
    transform[:3, :3] = np.roll(np.eye(3), {"X": 1, "Y": 2}.get(axis, 0), axis=0)
    return transform


@lru_cache(maxsize=256)
def revolved(profile: Profile) -> Mesh:
    """The surface around the z axis. Where the profile rises, it faces outwards."""
    angles = np.arange(SEGMENTS) * (2 * np.pi / SEGMENTS)
    rings = [
        np.column_stack([r * np.cos(angles), r * np.sin(angles), np.full(SEGMENTS, z)]) for r, z in profile
    ]
    here = np.arange(SEGMENTS)
    after = np.roll(here, -1)
    triangles = [np.empty((0, 3), int)]
    for ring in range(len(profile) - 1):
        low, high = ring * SEGMENTS, (ring + 1) * SEGMENTS
        if profile[ring][0] or not profile[ring + 1][0]:  # On the axis, half of each quad has no area.
            triangles.append(np.column_stack([low + here, low + after, high + after]))
        if profile[ring + 1][0]:
            triangles.append(np.column_stack([low + here, high + after, high + here]))
    return smoothed(Mesh(np.concatenate(rings), np.concatenate(triangles)), CREASE_ANGLE)
