"""Tangent frames for normal maps, which agree with those of MikkTSpace.

See Mikkelsen, "Simulation of Wrinkled Surfaces Revisited" (2008). As in glTF, the tangent points along +u and
the bitangent, w · (normal × tangent), along −v: up in the image.

Inside this module the component is an array's first axis, so that numpy works on long contiguous rows.
"""

import numpy as np

from core.scene.arrays import Floats, Integers
from core.scene.shapes import Mesh
from core.scene.topology import weld

MIN_SINE = 1e-3  # A direction closer than this to the normal has no direction in the surface.
BLOCK = 8192  # The temporary arrays for this many triangles stay in the processor's cache.


def corner_tangents(mesh: Mesh, uv_set: int = 0) -> Floats:
    """Give a unit tangent in the surface and a sign w for each corner: float32, triangles × 3 × 4.

    The mesh's own tangents are used where they are valid, and the rest come from its UVs. They are per
    corner because a vertex on the seam of a mirrored texture needs a different one on each side.
    """
    uvs = mesh.second_uvs if uv_set else mesh.uvs
    if mesh.normals is None:
        return corner_tangents(_with_flat_normals(mesh, uvs))
    normals = _unit(_by_component(mesh.normals))
    given = _given_frames(mesh, normals)
    valid = given[:3].any(axis=0)
    if valid.all():
        return _by_vertex(given).take(mesh.triangles, axis=0)

    # Each vertex gets two frames: for the upright faces around it, and for the mirrored ones.
    sums = np.zeros((2, *normals.shape), np.float32)
    mirrored = np.zeros(len(mesh.triangles), bool)
    if uvs is not None:
        welded = weld(mesh.positions, mesh.normals, uvs)
        sums, mirrored = _sum_face_tangents(mesh, uvs, normals, welded)
    frames = np.concatenate([_by_vertex(np.where(valid, given, side)) for side in _frames(sums, normals)])
    return np.asarray(frames.take(mesh.triangles + len(mesh.positions) * mirrored[:, None], axis=0))


def _with_flat_normals(mesh: Mesh, uvs: Floats | None) -> Mesh:
    """Make a mesh that looks the same, where each corner is a vertex with its face's normal."""
    corners = mesh.triangles.ravel()
    a, b, c = (_by_component(mesh.positions).take(column, axis=1) for column in mesh.triangles.T)
    normals = _unit(np.cross(_unit(b - a), _unit(c - a), axis=0))
    return Mesh(
        positions=mesh.positions[corners],
        triangles=np.arange(len(corners)).reshape(-1, 3),
        normals=normals.T.repeat(3, axis=0),
        uvs=None if uvs is None else uvs[corners],
        tangents=None if mesh.tangents is None else mesh.tangents[corners],
    )


def _given_frames(mesh: Mesh, normals: Floats) -> Floats:
    """Give the mesh's own tangents and signs, 4 × vertices. A tangent is zero where it is invalid."""
    if mesh.tangents is None:
        return np.zeros((4, len(mesh.positions)), np.float32)
    given = _by_component(mesh.tangents)
    given = np.where(np.isfinite(given).all(axis=0) & (given[3] != 0), given, 0)
    return np.vstack([_in_surface(given[:3], normals), np.sign(given[3])])


def _sum_face_tangents(
    mesh: Mesh, uvs: Floats, normals: Floats, welded: Integers
) -> tuple[Floats, np.ndarray]:
    """Give the weighted sums over each vertex's faces, side × 3 × vertices, and which faces are mirrored."""
    positions = _by_component(mesh.positions)
    uvs = _by_component(uvs)
    count = len(mesh.triangles)
    terms = np.empty((3, 3, count), np.float32)
    mirrored = np.empty(count, bool)
    for start in range(0, count, BLOCK):
        block = slice(start, start + BLOCK)
        corners = mesh.triangles[block].T.astype(np.intp, order="C")
        points = positions.take(corners, axis=1)
        tangents, mirrored[block] = _face_tangents(points, uvs.take(corners, axis=1))
        weights = _corner_weights(points, normals.take(corners, axis=1), tangents[:, None])
        terms[..., block] = tangents[:, None] * weights

    groups = (welded.take(mesh.triangles.T) + len(welded) * mirrored).ravel()
    sums = np.array([np.bincount(groups, term.ravel(), 2 * len(welded)) for term in terms], np.float32)
    return sums.reshape(3, 2, -1).take(welded, axis=2).swapaxes(0, 1), mirrored


def _face_tangents(points: Floats, uvs: Floats) -> tuple[Floats, np.ndarray]:
    """Give the direction of dp/du on each face, or zero, and whether the texture is mirrored there."""
    steps = uvs[:, 1:] - uvs[:, :1]
    (du1, du2), (dv1, dv2) = _divide(steps, np.abs(steps).max(axis=(0, 1)))  # Only directions matter.
    orientation = np.sign(du1 * dv2 - du2 * dv1)
    dp_du = dv2 * (points[:, 1] - points[:, 0]) - dv1 * (points[:, 2] - points[:, 0])
    return _unit(orientation * dp_du), orientation > 0


def _corner_weights(points: Floats, normals: Floats, tangents: Floats) -> Floats:
    """Weigh each corner by its angle, seen along its normal, so that the triangulation matters little.

    It is divided by the length that the tangent has in the surface, so only sums need to be projected.
    """
    outgoing = _unit(np.roll(points, -1, axis=1) - points)
    incoming = np.roll(outgoing, 1, axis=1)
    out_rise, in_rise = _dot(outgoing, normals), _dot(incoming, normals)
    cosines = _divide(out_rise * in_rise - _dot(outgoing, incoming), _sine(out_rise) * _sine(in_rise))
    return _divide(np.arccos(cosines.clip(-1, 1)), _sine(_dot(tangents, normals)), MIN_SINE)


def _frames(sums: Floats, normals: Floats) -> Floats:
    """Give the frames of both sides, 2 × 4 × vertices. A side without a direction borrows the other's."""
    frames = np.ones((2, 4, normals.shape[1]), np.float32)
    frames[1, 3] = -1
    for frame, total in zip(frames, sums, strict=True):
        frame[:3] = _in_surface(total, normals)
    missing = ~frames[:, :3].any(axis=1, keepdims=True)
    frames = np.where(missing, frames[::-1], frames)

    # Where neither has one, the axis that lies most nearly in the surface will do.
    lost = ~frames[0, :3].any(axis=0)
    axes = np.eye(3, dtype=np.float32)[:, np.abs(normals[:, lost]).argmin(axis=0)]
    frames[:, :3, lost] = _in_surface(axes, normals[:, lost])
    frames[:, 3, lost] = 1
    return frames


def _in_surface(vectors: Floats, normals: Floats) -> Floats:
    """Give the direction of each vector's part that is perpendicular to the normal, or zero."""
    vectors = _unit(vectors)
    return _unit(vectors - _dot(vectors, normals) * normals, shortest=MIN_SINE)


def _by_component(attribute: Floats) -> Floats:
    return np.ascontiguousarray(attribute.T, np.float32)


def _by_vertex(components: Floats) -> Floats:
    return np.ascontiguousarray(components.T)


def _unit(vectors: Floats, shortest: float = 0.0) -> Floats:
    return _divide(vectors, np.sqrt(_dot(vectors, vectors)), shortest)


def _divide(values: Floats, divisors: Floats, smallest: float = 0.0) -> Floats:
    """Divide, and give zero where the divisor is not above `smallest`."""
    return np.asarray(values / np.where(divisors > smallest, divisors, np.inf))


def _sine(cosines: Floats) -> Floats:
    return np.asarray(np.sqrt(np.maximum(1 - cosines * cosines, 0)))


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("i...,i...->...", a, b))
