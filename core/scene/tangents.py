"""Tangent frames for normal maps.

As in glTF, the tangent points along +u and the bitangent, w · (normal × tangent), along −v: up in the image.
"""

import numpy as np

from core.scene.arrays import Floats, Integers
from core.scene.shapes import Mesh

MIN_SINE = 1e-4  # A tangent closer than this to the normal has no direction in the surface.


def corner_tangents(mesh: Mesh, uv_set: int = 0) -> Floats:
    """A unit tangent in the surface and a sign w for each corner: float32, triangles × 3 × 4.

    The mesh's own tangents are used where they are valid, and the rest come from its UVs. They are per
    corner because a vertex on the seam of a mirrored texture needs a different one on each side.
    """
    corners = mesh.positions[mesh.triangles].astype(float)
    normals = _corner_normals(mesh, corners)
    frames: Floats = np.zeros((len(corners), 3, 4))

    if mesh.tangents is not None:
        usable = np.isfinite(mesh.tangents).all(axis=1) & (mesh.tangents[:, 3] != 0)
        given = np.where(usable[:, None], mesh.tangents, 0).astype(float)[mesh.triangles]
        frames = _frames(_in_surface(given[..., :3], normals), given[..., 3])
    uvs = mesh.second_uvs if uv_set else mesh.uvs
    if uvs is not None and (missing := _missing(frames)).any():
        frames[missing] = _from_uvs(mesh, uvs, corners, normals)[missing]

    missing = _missing(frames)
    frames[missing] = _any_frame(normals[missing])
    return frames.astype(np.float32)


def _corner_normals(mesh: Mesh, corners: Floats) -> Floats:
    if mesh.normals is not None:
        return _unit(mesh.normals.astype(float))[mesh.triangles]
    faces = _unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    return np.broadcast_to(faces[:, None], corners.shape)


def _from_uvs(mesh: Mesh, uvs: Floats, corners: Floats, normals: Floats) -> Floats:
    """Solve each triangle for the derivatives of position by u and v, and smooth them over vertices."""
    corner_uvs = uvs[mesh.triangles].astype(float)
    edge1, edge2 = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    du1, dv1 = np.hsplit(corner_uvs[:, 1] - corner_uvs[:, 0], 2)
    du2, dv2 = np.hsplit(corner_uvs[:, 2] - corner_uvs[:, 0], 2)
    # Only directions matter, so the determinant's sign replaces a division by it.
    orientation = np.sign(du1 * dv2 - du2 * dv1)
    dp_du = orientation * (dv2 * edge1 - dv1 * edge2)
    dp_dv = orientation * (du1 * edge2 - du2 * edge1)

    tangents = _in_surface(dp_du[:, None], normals)
    signs = -_dot(np.cross(normals, tangents), dp_dv[:, None])
    if mesh.normals is not None:
        # Corners agree if they share a vertex and a handedness. Weighting by angle, as MikkTSpace does,
        # makes the result independent of how faces were cut into triangles.
        groups = 2 * mesh.triangles.astype(np.int64) + (signs < 0)
        tangents = _unit(_group_sums(tangents * _corner_angles(corners)[..., None], groups))
    return _frames(tangents, signs)


def _corner_angles(corners: Floats) -> Floats:
    outgoing = _unit(np.roll(corners, -1, axis=1) - corners)
    return np.arccos(np.clip(-_dot(outgoing, np.roll(outgoing, 1, axis=1)), -1, 1))


def _group_sums(vectors: Floats, groups: Integers) -> Floats:
    """Replace each vector by the sum of those in its group."""
    sums = [np.bincount(groups.ravel(), component) for component in vectors.reshape(-1, 3).T]
    return np.stack(sums, axis=1, dtype=float)[groups]


def _any_frame(normals: Floats) -> Floats:
    """For corners that nothing gives a direction: the axis that lies most nearly in the surface."""
    axes = np.eye(3)[np.abs(normals).argmin(axis=-1)]
    return _frames(_in_surface(axes, normals), np.ones(len(normals)))


def _frames(tangents: Floats, signs: Floats) -> Floats:
    return np.concatenate([tangents, np.where(signs < 0, -1.0, 1.0)[..., None]], axis=-1)


def _missing(frames: Floats) -> np.ndarray:
    return np.asarray(~frames[..., :3].any(axis=-1))


def _in_surface(vectors: Floats, normals: Floats) -> Floats:
    """The direction of each vector's part that is perpendicular to the normal; zero where it has none."""
    vectors = _unit(vectors)
    return _unit(vectors - _dot(vectors, normals)[..., None] * normals, shortest=MIN_SINE)


def _unit(vectors: Floats, shortest: float = 0.0) -> Floats:
    lengths = np.sqrt(_dot(vectors, vectors))[..., None]
    return np.asarray(np.divide(vectors, lengths, out=np.zeros(vectors.shape), where=lengths > shortest))


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...i->...", a, b))
