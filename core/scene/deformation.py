"""Morph targets and linear blend skinning, as glTF defines them.

A `Deformer` holds what a mesh's vertices follow, and stays the same all through an animation. A `Pose` adds
the few numbers of one moment. The device deforms the vertices (`core/upload/deforming.py`), so the same
arithmetic here serves only where the host needs them.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.errors import SceneError
from core.scene.arrays import Floats, Integers
from core.scene.checks import check_shape, check_values


class Influences(NamedTuple):
    """The joints that each vertex follows. Both are vertices × as many as any vertex needs."""

    joints: Integers
    weights: Floats  # In a `Deformer` none is below 0, and those of a vertex add up to 1.

    def normalized(self) -> "Influences":
        """Give them as a `Deformer` needs them. A vertex without weights follows its first joint."""
        weights = np.nan_to_num(self.weights, posinf=0).clip(0).astype(np.float32)
        weights[~weights.any(axis=1), 0] = 1
        return Influences(np.where(weights > 0, self.joints, 0), weights / weights.sum(axis=1, keepdims=True))


class PosedVertices(NamedTuple):
    positions: Floats
    normals: Floats | None  # Of any length.
    tangents: Floats | None
    is_mirrored: NDArray[np.bool_]  # Whether each vertex's joints turn its faces over.


@dataclass(frozen=True, eq=False)
class Deformer:
    """A mesh's vertices before any morphing or skinning, in the mesh's order, and what moves them."""

    positions: Floats
    normals: Floats | None = None
    tangents: Floats | None = None
    influences: Influences | None = None
    # What each morph target adds at a weight of 1, as targets × vertices × 3.
    position_targets: Floats | None = None
    normal_targets: Floats | None = None
    tangent_targets: Floats | None = None
    # The vertices that are mirrored in the mesh itself, whose triangles are wound to make up for it.
    is_mirrored: NDArray[np.bool_] | None = None

    def __post_init__(self) -> None:
        """Check whatever kernels will index, since they do not check bounds."""
        count = len(self.positions)
        check_values("positions", self.positions)
        for name, width in (("positions", 3), ("normals", 3), ("tangents", 4)):
            if (values := getattr(self, name)) is not None:
                check_shape(name, values, count, width)
        for targets in (self.position_targets, self.normal_targets, self.tangent_targets):
            if targets is not None:
                check_shape("morph targets", targets, self.target_count, count, 3)
                check_values("morph targets", targets)
        if self.influences:
            joints, weights = self.influences
            check_shape("the joints of the vertices", joints, count, joints.shape[-1])
            check_shape("the weights of the joints", weights, *joints.shape)
            check_values("the weights of the joints", weights, low=0)
            if joints.min() < 0:
                raise SceneError(f"a vertex follows joint {joints.min()}")

    @property
    def target_count(self) -> int:
        return 0 if self.position_targets is None else len(self.position_targets)

    @cached_property
    def joint_count(self) -> int:
        """How many joints a pose must have at least."""
        return int(self.influences.joints.max()) + 1 if self.influences else 0

    @cached_property
    def joint_boxes(self) -> tuple[Integers, Floats]:
        """The joints in use, and the box around each one's vertices. Without a skin, all are in one box."""
        if not self.influences:
            return np.zeros(1, int), _boxes(self.positions[None])
        vertices, columns = np.nonzero(self.influences.weights)
        joints = self.influences.joints[vertices, columns]
        order = np.argsort(joints, kind="stable")
        used, starts = np.unique(joints[order], return_index=True)
        points = self.positions[vertices[order]]
        corners = [bound.reduceat(points, starts) for bound in (np.minimum, np.maximum)]
        return used, np.stack(corners, axis=1).astype(float)

    @cached_property
    def target_boxes(self) -> Floats:
        """The box around what each morph target adds."""
        return np.zeros((0, 2, 3)) if self.position_targets is None else _boxes(self.position_targets)


@dataclass(frozen=True, eq=False)
class Pose:
    """The state of a deformed mesh. It is morphed first, and then skinned."""

    deformer: Deformer
    weights: Floats = field(default_factory=lambda: np.zeros(0))  # Of each morph target.
    # Joints × 4 × 4, from the space of the deformer's positions to object space.
    joints: Floats | None = None

    def __post_init__(self) -> None:
        deformer = self.deformer
        if len(self.weights) != deformer.target_count:
            raise SceneError(f"a pose has {len(self.weights)} weights for {deformer.target_count} targets")
        count = 0 if self.joints is None else len(self.joints)
        if count < deformer.joint_count or (count and not deformer.influences):
            raise SceneError(f"a pose has {count} joints, but its mesh follows {deformer.joint_count}")
        check_values("a pose", self.box)

    def equals(self, other: "Pose") -> bool:
        if self.deformer is not other.deformer or not np.array_equal(self.weights, other.weights):
            return False
        return self.joints is None or other.joints is None or np.array_equal(self.joints, other.joints)

    @cached_property
    def box(self) -> Floats:
        """The corners of a box around the vertices. It is not the tightest, but reads none of them."""
        used, boxes = self.deformer.joint_boxes
        if len(self.weights):
            morphed = np.sort(self.weights[:, None, None] * self.deformer.target_boxes, axis=1)
            boxes = boxes + morphed.sum(axis=0)
        if self.joints is None:
            return np.asarray(boxes[0])

        # A vertex is a weighted mean of the places where each of its joints alone would put it.
        linear, offsets = self.joints[used, :3, :3], self.joints[used, :3, 3]
        centers = np.einsum("jab,jb->ja", linear, boxes[:, 1] + boxes[:, 0]) / 2 + offsets
        reaches = np.einsum("jab,jb->ja", abs(linear), boxes[:, 1] - boxes[:, 0]) / 2
        return np.array([(centers - reaches).min(axis=0), (centers + reaches).max(axis=0)])

    def vertices(self) -> PosedVertices:
        """Deform every vertex, into object space."""
        deformer = self.deformer
        positions = self._morphed(deformer.positions, deformer.position_targets)
        normals = (
            None if deformer.normals is None else self._morphed(deformer.normals, deformer.normal_targets)
        )
        tangents = None
        if deformer.tangents is not None:
            tangents = self._morphed(deformer.tangents, deformer.tangent_targets)
        if self.joints is None or deformer.influences is None:
            return PosedVertices(positions, normals, tangents, np.zeros(len(positions), bool))
        return skinned(positions, normals, tangents, blended(deformer.influences, self.joints))

    def _morphed(self, values: Floats, targets: Floats | None) -> Floats:
        morphed = values.copy()
        for index in () if targets is None else np.flatnonzero(self.weights).tolist():
            assert targets is not None
            morphed[:, :3] += float(self.weights[index]) * targets[index]
        return morphed


def blended(influences: Influences, joints: Floats) -> Floats:
    """Give the weighted mean of each vertex's joint matrices, as vertices × 3 × 4."""
    sums = np.zeros((len(influences.joints), 3, 4))
    totals = np.zeros((len(sums), 1, 1))
    for joint, weight in zip(influences.joints.T, influences.weights.T, strict=True):
        sums += weight[:, None, None] * joints[joint, :3]
        totals += weight[:, None, None]
    return (sums / totals).astype(np.float32)


def skinned(
    positions: Floats, normals: Floats | None, tangents: Floats | None, matrices: Floats
) -> PosedVertices:
    """Transform each vertex by its own 3×4 matrix."""
    linear, offsets = matrices[..., :3], matrices[..., 3]
    # The cofactors are the inverse transpose times the determinant, and exist even where that is zero.
    cofactors = np.cross(np.roll(linear, -1, axis=1), np.roll(linear, -2, axis=1))
    is_mirrored = np.einsum("vi,vi->v", cofactors[:, 0], linear[:, 0]) < 0
    signs = np.where(is_mirrored, np.float32(-1), np.float32(1))[:, None]
    if normals is not None:
        normals = signs * _apply(cofactors, normals)
    if tangents is not None:
        tangents = np.hstack([_apply(linear, tangents[:, :3]), signs * tangents[:, 3:]])
    return PosedVertices(_apply(linear, positions) + offsets, normals, tangents, is_mirrored)


def _apply(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("vij,vj->vi", matrices, vectors))


def _boxes(points: Floats) -> Floats:
    return np.stack([points.min(axis=1), points.max(axis=1)], axis=1).astype(float)
