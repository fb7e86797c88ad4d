"""Making meshes from grids of points, and from other meshes."""

from collections.abc import Iterable

import numpy as np

from core.scene import CUBE, Mesh
from core.scene.arrays import Floats, Vector
from scenes.modelling.vectors import unit


def grid(points: Floats, normals: Floats | None = None, uvs: Floats | None = None) -> Mesh:
    """Quads between rows × columns of points. Any axes in front of those hold separate sheets.

    Seen from the front, columns run to the right and rows run up.
    """
    index = np.arange(points.size // 3).reshape(points.shape[:-1])
    a, b, c, d = index[..., :-1, :-1], index[..., :-1, 1:], index[..., 1:, 1:], index[..., 1:, :-1]
    return Mesh(
        points.reshape(-1, 3),
        np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3),
        None if normals is None else np.broadcast_to(normals, points.shape).reshape(-1, 3),
        None if uvs is None else np.broadcast_to(uvs, (*index.shape, 2)).reshape(-1, 2),
    )


def smooth_grid(points: Floats, uvs: Floats | None = None) -> Mesh:
    """A `grid` with normals from the differences between its points."""
    return grid(points, unit(np.cross(np.gradient(points, axis=-2), np.gradient(points, axis=-3))), uvs)


def box(low: Vector, high: Vector) -> Mesh:
    return Mesh(np.where(CUBE.positions < 0, low, high).astype(float), CUBE.triangles)


def moved(mesh: Mesh, transform: Floats) -> Mesh:
    """For a transform that does not mirror."""
    linear, offset = transform[:3, :3], transform[:3, 3]
    normals = None if mesh.normals is None else unit(mesh.normals @ np.linalg.inv(linear))
    return Mesh(mesh.positions @ linear.T + offset, mesh.triangles, normals, mesh.uvs)


def merge(*meshes: Mesh) -> Mesh:
    """One mesh out of many. It has normals or UVs only if all of them do."""
    starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes[:-1])])
    normals = [mesh.normals for mesh in meshes if mesh.normals is not None]
    uvs = [mesh.uvs for mesh in meshes if mesh.uvs is not None]
    return Mesh(
        np.concatenate([mesh.positions for mesh in meshes]),
        np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=True)]),
        np.concatenate(normals) if len(normals) == len(meshes) else None,
        np.concatenate(uvs) if len(uvs) == len(meshes) else None,
    )


def repeated(mesh: Mesh, transforms: Iterable[Floats]) -> Mesh:
    """One mesh with a copy for each transform."""
    return merge(*(moved(mesh, transform) for transform in transforms))


def box_mapped(mesh: Mesh, size: float) -> Mesh:
    """The mesh, shaded flat, with a texture `size` across projected along the axis nearest each normal."""
    corners = mesh.positions[mesh.triangles]
    facing = np.abs(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])).argmax(axis=1)
    x, y, z = corners.T / size
    uvs = np.array([np.where(facing == 0, z, x), np.where(facing == 1, z, -y)]).T
    triangles = np.arange(mesh.triangles.size).reshape(-1, 3)
    return Mesh(corners.reshape(-1, 3), triangles, uvs=uvs.reshape(-1, 2))
