"""Analytic surfaces as triangles, and the sides and sizes of meshes."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from core.formats import limits
from core.scene import Mesh
from core.scene.arrays import Floats, Integers
from core.scene.shapes import Shape
from core.scene.transforms import normalized, transform_points

SEGMENTS = 128  # Around a full turn. A disc then lacks 0.04% of its area.
TUBE_SIDES = 4
# From `SPHERE` to the formats' sphere, whose radius is 1, whose pole is +z, and whose u starts at +x.
UNIT_SPHERE = np.array([(0, 0, -2, 0), (-2, 0, 0, 0), (0, 2, 0, 0), (0, 0, 0, 1)], float)


@lru_cache(64)
def sphere(low: float = -1.0, high: float = 1.0, degrees: float = 360.0) -> Mesh:
    """Give the part of the unit sphere between two heights in z. The top of an image is at the higher."""
    angles = np.linspace(math.acos(high), math.acos(low), SEGMENTS // 2 + 1)
    profile = np.column_stack([np.sin(angles), np.cos(angles)])
    return _revolved(profile, profile, degrees)


@lru_cache(64)
def cylinder(degrees: float = 360.0) -> Mesh:
    """Give an open cylinder of radius 1. An image runs down it, from a z of 1 to 0."""
    return _revolved(np.array([(1.0, 1.0), (1.0, 0.0)]), np.array([(1.0, 0.0), (1.0, 0.0)]), degrees)


@lru_cache(64)
def disc(inner_radius: float = 0.0, degrees: float = 360.0) -> Mesh:
    """Give a disc of radius 1 that faces +z. An image runs down it from the inside to the rim."""
    return _revolved(np.array([(inner_radius, 0.0), (1.0, 0.0)]), None, degrees)


def _revolved(profile: Floats, normals: Floats | None, degrees: float) -> Mesh:
    """Turn points of a radius and a height about z. The front is on the left of the way that they run."""
    u = np.linspace(0, 1, SEGMENTS + 1)
    angles = np.radians(u * degrees % 360)  # So that a full turn closes exactly.
    turns = np.column_stack([np.cos(angles), np.sin(angles), np.ones_like(u)])
    positions = (profile[:, None, (0, 0, 1)] * turns).reshape(-1, 3)
    if normals is not None:
        normals = (normals[:, None, (0, 0, 1)] * turns).reshape(-1, 3)
    uvs = np.stack(np.meshgrid(u, np.linspace(0, 1, len(profile))), axis=-1).reshape(-1, 2)
    grid = np.arange(len(positions)).reshape(len(profile), -1)
    triangles = quads(np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=-1))
    has_area = _area_vectors(positions, triangles).any(axis=1)  # Those at the axis have none.
    return Mesh(positions, triangles[has_area] if has_area.any() else triangles, normals, uvs)


def quads(corners: Integers) -> Integers:
    """Cut quadrilaterals, whose corners are along the last axis, into triangles."""
    return corners[..., (0, 1, 2, 0, 2, 3)].reshape(-1, 3)


def tubes(points: Floats, radii: Floats, strands: Integers) -> Mesh:
    """Give open tubes along lines of points. Neighbours with the same number in `strands` are joined."""
    starts = np.flatnonzero(strands[:-1] == strands[1:])
    limits.TRIANGLES.check(2 * TUBE_SIDES * len(starts))
    steps = points[starts + 1] - points[starts]
    tangents = np.zeros_like(points)
    tangents[starts] += steps
    tangents[starts + 1] += steps

    # Each strand's rings are turned towards the axis that it follows least, so that they do not twist.
    extents = np.zeros((strands.max() + 1, 3))
    np.add.at(extents, strands[starts], abs(steps))
    across = normalized(np.cross(tangents, np.eye(3)[extents.argmin(axis=1)[strands]]))
    around = np.cross(normalized(tangents), across)
    angles = np.arange(TUBE_SIDES)[:, None] * math.tau / TUBE_SIDES
    normals = across[:, None] * np.cos(angles) + around[:, None] * np.sin(angles)
    # A convex outline's mean width is its perimeter over π, so this hides as much as the round one.
    widening = math.pi / (TUBE_SIDES * math.sin(math.pi / TUBE_SIDES))
    positions = points[:, None] + normals * (widening * radii[:, None, None])

    here = starts[:, None] * TUBE_SIDES + np.arange(TUBE_SIDES)
    beside = np.roll(here, -1, axis=1)
    triangles = quads(np.stack([here, beside, beside + TUBE_SIDES, here + TUBE_SIDES], axis=-1))
    return Mesh(positions.reshape(-1, 3), triangles, normals.reshape(-1, 3).astype(np.float32))


def b_spline_to_bezier(points: Floats) -> Floats:
    """Convert segments of a uniform cubic B-spline: segments × 4 control points × any values."""
    weights = np.array([(1, 4, 1, 0), (0, 4, 2, 0), (0, 2, 4, 0), (0, 1, 4, 1)]) / 6
    return np.asarray(weights @ points)


def bezier_tubes(segments: Floats, steps: int = 4) -> Mesh:
    """Give tubes along cubic Bézier curves: segments × 4 control points × (x, y, z, radius)."""
    t = np.linspace(0, 1, steps + 1)
    weights = np.column_stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    points = (weights @ segments).reshape(-1, 4)
    return tubes(points[:, :3], points[:, 3], np.arange(len(segments)).repeat(steps + 1))


def turned_over(shape: Shape) -> Mesh:
    """Give the shape with its front and its back exchanged."""
    mesh = as_mesh(shape)
    normals = None if mesh.normals is None else -mesh.normals
    return replace(mesh, triangles=mesh.triangles[:, (0, 2, 1)], normals=normals)


def facing_its_normals(mesh: Mesh) -> Mesh:
    """Wind each triangle as its vertex normals say. In both formats those decide which side is the front."""
    if mesh.normals is None:
        return mesh
    normals = sum(mesh.normals[corner] for corner in mesh.triangles.T)
    is_backwards = np.einsum("ij,ij->i", _area_vectors(mesh.positions, mesh.triangles), normals) < 0
    if not is_backwards.any():
        return mesh
    return replace(mesh, triangles=np.where(is_backwards[:, None], mesh.triangles[:, ::-1], mesh.triangles))


def vertex_normals(mesh: Mesh) -> Floats:
    """Give the mean normal of the faces that index each vertex, by their angles (Thürmer and Wüthrich 1998).

    Unlike a crease angle, this keeps an edge sharp wherever a file repeats its vertices.
    """
    corners = mesh.positions.astype(float)[mesh.triangles]
    outgoing = np.roll(corners, -1, axis=1) - corners
    areas = np.cross(outgoing[:, 0], outgoing[:, 1])
    cosines = -np.einsum("tck,tck->tc", outgoing, np.roll(outgoing, 1, axis=1))
    angles = np.arctan2(np.linalg.norm(areas, axis=1, keepdims=True), cosines)
    weighted = normalized(areas).T[..., None] * angles
    sums = [np.bincount(mesh.triangles.ravel(), each.ravel(), len(mesh.positions)) for each in weighted]
    return normalized(np.column_stack(sums)).astype(np.float32)


def indexed_mesh(positions: Floats, triangles: Integers, normals: Floats | None, uvs: Floats | None) -> Mesh:
    """Give a mesh of a file's arrays, whose normals may have any length."""
    normals = None if normals is None else normalized(normals)
    return Mesh(positions, triangles, normals, uvs)


def with_uvs(mesh: Mesh, change: Callable[[Floats, Floats], tuple[Floats, Floats]]) -> Mesh:
    return mesh if mesh.uvs is None else replace(mesh, uvs=np.column_stack(change(*mesh.uvs.T)))


def as_mesh(shape: Shape) -> Mesh:
    return shape if isinstance(shape, Mesh) else _sphere_mesh()


def area(shape: Shape, transform: Floats) -> float:
    mesh = as_mesh(shape)
    return _area(transform_points(mesh.positions, transform), mesh.triangles)


def uv_length(mesh: Mesh, uvs: Floats | None, transform: Floats) -> float:
    """Give the mean length on the surface of one unit of UV, or 0 if there is none."""
    uv_area = 0.0 if uvs is None else _area(np.pad(uvs, ((0, 0), (0, 1))), mesh.triangles)
    length = math.sqrt(area(mesh, transform) / uv_area) if uv_area else 0.0
    return length if math.isfinite(length) else 0.0


def has_mirrored_uvs(mesh: Mesh) -> bool:
    """Whether most of an image is seen mirrored from the front."""
    if mesh.uvs is None:
        return False
    return bool(_area_vectors(np.pad(mesh.uvs, ((0, 0), (0, 1))), mesh.triangles)[:, 2].sum() > 0)


@lru_cache(1)
def _sphere_mesh() -> Mesh:
    """Give `SPHERE` as triangles, for what the exact one cannot do."""
    mesh = sphere()
    assert mesh.normals is not None
    turn = UNIT_SPHERE[:3, :3] / 2
    return replace(mesh, positions=mesh.positions @ turn / 2, normals=mesh.normals @ turn)


def _area(positions: Floats, triangles: Integers) -> float:
    return float(np.linalg.norm(_area_vectors(positions.astype(float), triangles), axis=1).sum()) / 2


def _area_vectors(positions: Floats, triangles: Integers) -> Floats:
    a, b, c = (positions[corner] for corner in triangles.T)
    return np.cross(b - a, c - a)
