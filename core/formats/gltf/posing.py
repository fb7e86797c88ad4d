"""Morph targets and skins, in the pose that the file has while no animation plays."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.errors import SceneError, located
from core.formats.gltf.accessors import read_floats
from core.formats.gltf.document import Document, look_up
from core.formats.gltf.vertices import Vertices
from core.scene.arrays import Floats, Integers


@dataclass
class Surface:
    """The parts of a primitive that a pose changes."""

    triangles: Integers
    positions: Floats
    normals: Floats | None
    tangents: Floats | None


def morph(
    surface: Surface, vertices: Vertices, targets: Sequence[dict[str, int]], weights: Sequence[float]
) -> None:
    """Add each target's displacements, times its weight. A target without a weight has none."""
    moved = {"POSITION": surface.positions, "NORMAL": surface.normals, "TANGENT": surface.tangents}
    for target, weight in zip(targets, weights, strict=False):
        for name, values in moved.items():
            if weight and name in target and values is not None:
                values[:, :3] += weight * vertices.displacement(name, target)


def joint_matrices(document: Document, index: int, node_transforms: Floats) -> Floats:
    """For each joint of a skin, the transform from the mesh's space to the model's."""
    skin = look_up("skins", document.root.skins, index)
    with located(f"skins[{index}]"):
        look_up("nodes", document.root.nodes, max(skin.joints))
        joints = node_transforms[list(skin.joints)]
        if skin.inverse_bind_matrices is None:
            return joints
        columns = read_floats(document, skin.inverse_bind_matrices, "MAT4").reshape(-1, 4, 4)
        if len(columns) < len(joints):
            raise SceneError(f"has {len(joints)} joints, but {len(columns)} inverse bind matrices")
        return joints @ columns[: len(joints)].swapaxes(1, 2)


def bend(surface: Surface, vertices: Vertices, joints: Floats) -> None:
    """Linear blend skinning, which leaves the surface in the model's space."""
    matrices = _blend(vertices, joints)
    linear, offsets = matrices[..., :3], matrices[..., 3]
    # The cofactors are the inverse transpose times the determinant, and exist even where that is zero.
    cofactors = np.cross(np.roll(linear, -1, axis=1), np.roll(linear, -2, axis=1))
    mirrored = np.einsum("vi,vi->v", cofactors[:, 0], linear[:, 0]) < 0
    signs = np.where(mirrored, np.float32(-1), np.float32(1))[:, None]

    surface.positions = _apply(linear, surface.positions) + offsets
    if surface.normals is not None:
        surface.normals = signs * _apply(cofactors, surface.normals)
    if surface.tangents is not None:
        surface.tangents = np.hstack(
            [_apply(linear, surface.tangents[:, :3]), signs * surface.tangents[:, 3:]]
        )
    turned_over = mirrored[surface.triangles[:, :1]]
    surface.triangles = np.where(turned_over, surface.triangles[:, ::-1], surface.triangles)


def _blend(vertices: Vertices, joints: Floats) -> Floats:
    """The weighted mean of each vertex's joint matrices, vertices × 3 × 4."""
    count = len(vertices.positions)
    sums, totals = np.zeros((count, 3, 4)), np.zeros((count, 1, 1))
    for number in itertools.count():
        indices = vertices.attribute(f"JOINTS_{number}", "VEC4")
        weights = vertices.attribute(f"WEIGHTS_{number}", "VEC4")
        if indices is None or weights is None:
            break
        indices = np.where(weights != 0, indices, 0)  # Exporters leave anything in unused places.
        if not (indices.min() >= 0 and indices.max() < len(joints)):
            raise SceneError(f"JOINTS_{number} is out of range: the skin has {len(joints)} joints")
        for joint, weight in zip(indices.T.astype(int), weights.T[..., None, None], strict=True):
            sums += weight * joints[joint, :3]
            totals += weight
    # A vertex without weights follows the first joint.
    return np.where(totals > 0, sums / totals, joints[0, :3]).astype(np.float32)


def _apply(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("vij,vj->vi", matrices, vectors))
