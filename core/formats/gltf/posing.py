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
from core.scene.deformation import Influences, blended, skinned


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
        return node_transforms[list(skin.joints)] @ inverse_bind_matrices(document, index)


def inverse_bind_matrices(document: Document, index: int) -> Floats:
    skin = document.root.skins[index]
    count = len(skin.joints)
    if skin.inverse_bind_matrices is None:
        return np.tile(np.eye(4), (count, 1, 1))
    columns = read_floats(document, skin.inverse_bind_matrices, "MAT4").reshape(-1, 4, 4)
    if len(columns) < count:
        raise SceneError(f"has {count} joints, but {len(columns)} inverse bind matrices")
    return columns[:count].swapaxes(1, 2)


def bend(surface: Surface, vertices: Vertices, joints: Floats) -> None:
    """Linear blend skinning, which leaves the surface in the model's space."""
    matrices = blended(read_influences(vertices, len(joints)), joints)
    bent = skinned(surface.positions, surface.normals, surface.tangents, matrices)
    surface.positions, surface.normals, surface.tangents, is_mirrored = bent
    turned_over = is_mirrored[surface.triangles[:, :1]]
    surface.triangles = np.where(turned_over, surface.triangles[:, ::-1], surface.triangles)


def read_influences(vertices: Vertices, joint_count: int) -> Influences:
    """Each vertex's joints and weights, as the file has them. One without follows the first joint."""
    all_joints, all_weights = [], []
    for number in itertools.count():
        indices = vertices.attribute(f"JOINTS_{number}", "VEC4")
        weights = vertices.attribute(f"WEIGHTS_{number}", "VEC4")
        if indices is None or weights is None:
            break
        indices = np.where(weights != 0, indices, 0)  # Exporters leave anything in unused places.
        if not (indices.min() >= 0 and indices.max() < joint_count):
            raise SceneError(f"JOINTS_{number} is out of range: the skin has {joint_count} joints")
        all_joints.append(indices.astype(np.int32))
        all_weights.append(weights)
    shape = len(vertices.positions), 1
    joints = np.hstack(all_joints or [np.zeros(shape, np.int32)])
    weights = np.hstack(all_weights or [np.zeros(shape, np.float32)])
    is_loose = ~(weights.sum(axis=1, dtype=float) > 0)
    joints[is_loose] = 0
    weights[is_loose] = np.eye(1, weights.shape[1])
    return Influences(joints, weights)
