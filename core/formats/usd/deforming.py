"""Skeletons, blend shapes and sampled points, as the deformers of the meshes that a surface becomes.

USD deforms a surface's own points, and then subdivides. Morph targets go through the subdivision exactly. The
weights of joints go through it as if they were coordinates, which is close.
"""

from dataclasses import dataclass, replace

import numpy as np
from pxr import Usd, UsdSkel

from core.errors import SceneError
from core.formats import limits
from core.formats.notes import Notes
from core.formats.polygons import Attribute
from core.formats.polygons.smoothing import group_normals
from core.formats.polygons.subdivision import subdivide
from core.formats.polygons.surface import Surface
from core.formats.usd.animation_limits import require_playable
from core.formats.usd.skinning import UNANIMATED, Skins, blend_shape_weights
from core.formats.usd.stage import matrices, samples_of
from core.formats.usd.timeline import Timeline
from core.scene import Mesh
from core.scene.animation import Keys, Skin
from core.scene.arrays import Floats, Integers
from core.scene.deformation import Deformer, Influences, blended
from core.scene.topology import weld
from core.scene.transforms import normalized

MAX_INFLUENCES = 8  # Of a vertex that subdivision has made.


@dataclass(frozen=True, eq=False)
class Deformation:
    """What moves the points of one mesh prim."""

    node: int  # It has the morph weights.
    positions: Floats
    targets: Floats | None
    vertex_cache: Keys | None  # If the targets are samples of the points.
    influences: Influences | None
    skin: Skin | None
    rest_joints: Floats | None  # As the surface was bent when it was read.


class Deformations:
    def __init__(self, timeline: Timeline, skins: Skins) -> None:
        self._timeline = timeline
        self._skins = skins
        self._joints: dict[Usd.Prim, Integers] = {}  # The nodes of each skeleton's joints.

    def of(self, prim: Usd.Prim, transform: Floats) -> Deformation | None:
        """`transform` takes the surface, as it was read, to the stage. Raises `SceneError`."""
        timeline = self._timeline
        positions = timeline.stage.array(prim, "points", np.float32).reshape(-1, 3)
        node = timeline.node(timeline.anchor(prim).node, np.eye(4))
        targets = vertex_cache = None
        if codes := timeline.stage.codes(samples_of([prim.GetAttribute("points")])):
            targets = self._sampled_points(prim, positions, codes)
            vertex_cache = timeline.counter(codes, "linear")
        influences = skin = rest_joints = None
        if binding := self._skins.binding(prim):
            skeleton, query = binding
            if targets is None and query.HasBlendShapes() and skeleton.GetAnimQuery():
                targets = self._blend_shapes(skeleton, query, len(positions), node)
            if prim in self._skins.bent_prims:
                influences = _influences(skeleton, query, len(positions))
                skin, rest_joints = self._skin(skeleton, query, transform)
        if targets is None and skin is None:
            return None
        return Deformation(node, positions, targets, vertex_cache, influences, skin, rest_joints)

    def _sampled_points(self, prim: Usd.Prim, positions: Floats, codes: list[float]) -> Floats:
        require_playable(limits.MORPHED_VERTICES, len(codes) * len(positions))
        samples = [self._timeline.stage.at(code).array(prim, "points", np.float32) for code in codes]
        if any(sample.shape != positions.shape for sample in samples):
            raise SceneError("the number of its points changes")
        return np.asarray(np.array(samples) - positions)

    def _blend_shapes(
        self, skeleton: UsdSkel.SkeletonQuery, query: UsdSkel.SkinningQuery, count: int, node: int
    ) -> Floats | None:
        """Each shape is a target, and so is each of its in-betweens."""
        shapes = UsdSkel.BlendShapeQuery(UsdSkel.BindingAPI(query.GetPrim()))
        animation = skeleton.GetAnimQuery()
        if not (shapes.GetNumSubShapes() and animation.GetBlendShapeOrder()):
            return None
        require_playable(limits.MORPHED_VERTICES, shapes.GetNumSubShapes() * count)
        targets = np.zeros((shapes.GetNumSubShapes(), count, 3), np.float32)
        indices = [np.array(each, int) for each in shapes.ComputeBlendShapePointIndices()]
        for number, offsets in enumerate(shapes.ComputeSubShapePointOffsets()):
            moved = indices[shapes.GetBlendShapeIndex(number)]
            moved = moved if len(moved) else np.arange(count)
            if len(offsets):
                if len(offsets) != len(moved) or moved.min() < 0 or moved.max() >= count:
                    raise SceneError("a blend shape does not fit it")
                targets[number, moved] = np.array(offsets)

        start = self._timeline.stage.usd.GetStartTimeCode()
        codes = self._timeline.stage.codes(
            animation.GetBlendShapeWeightTimeSamples(), in_every_frame=True
        ) or [start]
        weights = np.zeros((len(codes), len(targets)))
        for row, code in zip(weights, codes, strict=True):
            values, _, numbers = shapes.ComputeSubShapeWeights(blend_shape_weights(skeleton, query, code))
            row[np.array(numbers, int)] = values
        self._timeline.add("weights", node, codes, weights)
        return targets

    def _skin(
        self, skeleton: UsdSkel.SkeletonQuery, query: UsdSkel.SkinningQuery, transform: Floats
    ) -> tuple[Skin, Floats]:
        """Give the skin, and the matrices of its joints at rest."""
        to_bind = matrices(query.GetGeomBindTransform(self._timeline.stage.time))
        inverse_binds = np.linalg.pinv(matrices(skeleton.GetJointWorldBindTransforms())) @ to_bind
        skin = Skin(self._joints_of(skeleton), inverse_binds, np.linalg.pinv(transform))
        return skin, matrices(skeleton.ComputeSkinningTransforms(UNANIMATED)) @ to_bind

    def _joints_of(self, skeleton: UsdSkel.SkeletonQuery) -> Integers:
        timeline = self._timeline
        prim = skeleton.GetPrim()
        if prim not in self._joints:
            top = timeline.node_at(timeline.anchor(prim))
            nodes: list[int] = []
            rest = matrices(skeleton.ComputeJointLocalTransforms(UNANIMATED))
            for parent, transform in zip(skeleton.GetTopology().GetParentIndices(), rest, strict=True):
                nodes.append(timeline.node(top if parent < 0 else nodes[parent], transform))
            animation = skeleton.GetAnimQuery()
            if animation and (samples := animation.GetJointTransformTimeSamples()):
                codes = timeline.stage.codes(samples) or samples
                poses = [skeleton.ComputeJointLocalTransforms(code) for code in codes]
                if not all(poses):
                    raise SceneError("its skeleton's animation does not fit its joints")
                for node, transforms in zip(nodes, matrices(poses).swapaxes(0, 1), strict=True):
                    timeline.move(node, codes, transforms)
            self._joints[prim] = np.array(nodes)
        return self._joints[prim]


def _influences(skeleton: UsdSkel.SkeletonQuery, query: UsdSkel.SkinningQuery, count: int) -> Influences:
    """Give them by the skeleton's order of joints. A mesh may have an order of its own."""
    joints, weights = (np.reshape(each, (count, -1)) for each in query.ComputeVaryingJointInfluences(count))
    numbers = {name: number for number, name in enumerate(skeleton.GetJointOrder())}
    names = list(query.GetJointOrder() or numbers)
    joints = np.where(weights > 0, joints, joints.ravel()[weights.argmax()])
    if joints.min() < 0 or joints.max() >= len(names):
        raise SceneError(f"it follows a joint that is not among its {len(names)}")
    if missing := [names[joint] for joint in np.unique(joints).tolist() if names[joint] not in numbers]:
        raise SceneError(f"its skeleton has no joint {missing[0]!r}")
    return Influences(np.array([numbers.get(name, 0) for name in names])[joints], weights).normalized()


def deformers_of(
    deformation: Deformation, surface: Surface, meshes: dict[int, Mesh], levels: int, notes: Notes
) -> dict[int, Deformer]:
    """Give a deformer for each of the meshes that `surface.meshes` has made with that many levels."""
    # Subdivide all that each point has.
    positions, targets, influences = deformation.positions, deformation.targets, deformation.influences
    if surface.levels(levels):
        positions = _subdivided(surface, levels, positions)
        if targets is not None:
            require_playable(limits.MORPHED_VERTICES, len(targets) * len(positions))
            refined = _subdivided(surface, levels, np.hstack(list(targets)))
            targets = refined.reshape(len(positions), -1, 3).swapaxes(0, 1)
        if influences:
            influences = _subdivided_influences(surface, levels, influences)

    deformers = {}
    for number, points in _points_of(surface, meshes, levels, notes).items():
        mesh = meshes[number]
        own = influences and Influences(influences.joints[points], influences.weights[points])
        normals = mesh.normals
        if normals is not None and own and deformation.rest_joints is not None:
            # The transpose undoes what the pose at rest did to the normals.
            linear = blended(own, deformation.rest_joints)[..., :3]
            normals = normalized(
                np.einsum("vij,vi->vj", linear, normals) * np.sign(np.linalg.det(linear))[:, None]
            )
        moves = None if targets is None else np.ascontiguousarray(targets[:, points])
        turns = None
        if moves is not None and normals is not None:
            turns = _normal_targets(
                positions[points], moves, mesh.triangles, weld(points[:, None] * 1.0, normals)
            )
        deformers[number] = Deformer(positions[points], normals, None, own, moves, turns)
    return deformers


def _subdivided(surface: Surface, levels: int, values: Floats) -> Floats:
    assert surface.sharpness
    cage = replace(surface.polygons, positions=values, attributes={})
    return subdivide(cage, surface.levels(levels), surface.sharpness, surface.pins_corners).positions


def _subdivided_influences(surface: Surface, levels: int, influences: Influences) -> Influences:
    used, columns = np.unique(influences.joints, return_inverse=True)
    table = np.zeros((len(influences.joints), len(used)), np.float32)
    np.add.at(table, (np.arange(len(table))[:, None], columns.reshape(len(table), -1)), influences.weights)
    table = _subdivided(surface, levels, table)
    heaviest = np.argsort(-table, axis=1)[:, :MAX_INFLUENCES]
    return Influences(used[heaviest], np.take_along_axis(table, heaviest, axis=1)).normalized()


def _points_of(surface: Surface, meshes: dict[int, Mesh], levels: int, notes: Notes) -> dict[int, Integers]:
    """Find the point that each vertex came from, by making the same triangles with numbers for UVs."""
    polygons, parts = surface.refined(levels)
    numbers = np.arange(len(polygons.positions), dtype=float)[:, None].repeat(2, axis=1)
    numbered = replace(polygons, attributes={"uvs": Attribute(numbers)}).meshes(notes, 0.0, parts)
    points = {}
    for number, mesh in meshes.items():
        points[number] = np.zeros(len(mesh.positions), int)
        points[number][mesh.triangles] = np.asarray(numbered[number].uvs)[numbered[number].triangles, 0]
    return points


def _normal_targets(positions: Floats, targets: Floats, triangles: Integers, groups: Integers) -> Floats:
    """Give how each target turns the mean normal of each group of vertices."""
    unmoved = group_normals(positions, triangles, groups)
    return np.array([group_normals(positions + target, triangles, groups) - unmoved for target in targets])
