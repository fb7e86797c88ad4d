"""Meshes that a curve sweeps out: turned on a lathe, or thickened into a tube."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from core.scene import Mesh
from core.scene.arrays import Floats
from scenes.modelling.meshes import grid
from scenes.modelling.vectors import unit, vectors

CREASE_COSINE = np.cos(np.radians(50))  # A profile that turns more sharply than this has an edge there.


def lathe(profile: ArrayLike, sides: int = 24) -> Mesh:
    """Turn a profile of (radius, height) points about Y. It faces outwards where the profile runs upwards."""
    points = np.asarray(profile, float)
    steps = unit(np.diff(points, axis=0))
    is_crease = np.pad((steps[:-1] * steps[1:]).sum(axis=1) < CREASE_COSINE, 1)
    # A doubled point has one neighbour on each side, so its two copies get the normals of the two faces.
    points = np.repeat(points, 1 + is_crease, axis=0)
    radius, height = points.T[..., None]
    outwards, upwards = np.gradient(points, axis=0).T[..., None]
    length = np.cumsum(np.hypot(outwards, upwards), axis=0)

    u = np.linspace(0, 1, sides + 1)
    sin, cos = np.sin(2 * np.pi * (u % 1)), np.cos(2 * np.pi * (u % 1))
    positions = vectors(radius * sin, height, radius * cos)
    normals = unit(vectors(upwards * sin, -outwards, upwards * cos))
    return _without_slivers(grid(positions, normals, vectors(u, 1 - length / length[-1])))


def tube(paths: Floats, radii: ArrayLike, sides: int = 8) -> Mesh:
    """An open tube around a path of points × 3, or around each of many, with a radius at each point."""
    tangents = unit(np.gradient(paths, axis=-2))
    # Rings are oriented by the axis that the path is never near to following, so they do not flip.
    axis = np.eye(3)[np.abs(tangents).max(axis=-2, keepdims=True).argmin(axis=-1)]
    across = unit(np.cross(tangents, axis))[..., None, :]
    beside = np.cross(tangents[..., None, :], across)
    angles = np.linspace(0, 2 * np.pi, sides + 1)[:, None]
    normals = np.cos(angles) * across + np.sin(angles) * beside
    uvs = vectors(np.linspace(0, 1, sides + 1), np.linspace(1, 0, paths.shape[-2])[:, None])
    return grid(paths[..., None, :] + np.asarray(radii)[..., None, None] * normals, normals, uvs)


def rounded(points: ArrayLike, passes: int = 2) -> Floats:
    """A polyline with its corners cut off and its ends kept (Chaikin, 1974)."""
    curve = np.asarray(points, float)
    for _ in range(passes):
        cuts = np.stack([0.75 * curve[:-1] + 0.25 * curve[1:], 0.25 * curve[:-1] + 0.75 * curve[1:]], axis=1)
        curve = np.concatenate([curve[:1], cuts.reshape(-1, curve.shape[1])[1:-1], curve[-1:]])
    return curve


def arc(radius: float, start: float, stop: float, count: int, height: float = 0) -> Floats:
    """(x, y) points on a circle around (0, `height`), between two angles in degrees from +X."""
    angles = np.radians(np.linspace(start, stop, count))
    return vectors(radius * np.cos(angles), height + radius * np.sin(angles))


def _without_slivers(mesh: Mesh) -> Mesh:
    """Creases and points on the axis leave triangles with two corners in one place."""
    corners = mesh.positions[mesh.triangles]
    has_area = (corners != np.roll(corners, 1, axis=1)).any(axis=2).all(axis=1)
    return replace(mesh, triangles=mesh.triangles[has_area])
