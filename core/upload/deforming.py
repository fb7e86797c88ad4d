"""Morphing and skinning on the device, with the arithmetic of `core/scene/deformation.py`.

A deformer's vertices are uploaded once. A frame adds only its joints and its morph weights.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from core.device import Array, Record, func, kernel
from core.device.language import ivec3, select, vec3, vec4
from core.device.math import Matrix, cross, dot, normalize
from core.scene.deformation import Deformer, Pose
from core.shading.shapes import Attribute
from core.upload.keeping import Runs

T = TypeVar("T")


class Influence(Record):
    joint: int
    weight: float


class Morph(Record):
    target: int
    weight: float


class Joint(Record):
    """The rows of an affine transform: a joint's own, or the blend that a vertex follows."""

    x: vec4
    y: vec4
    z: vec4

    @func
    def linear(self) -> Matrix:
        return Matrix(self.x.xyz, self.y.xyz, self.z.xyz)

    @func
    def point(self, p: vec3) -> vec3:
        return self.linear().times(p) + vec3(self.x.w, self.y.w, self.z.w)

    @func
    def cofactors(self) -> Matrix:
        """Give the inverse transpose times the determinant, which exists even where that is zero."""
        x, y, z = self.x.xyz, self.y.xyz, self.z.xyz
        return Matrix(cross(y, z), cross(z, x), cross(x, y))

    @func
    def handedness(self) -> float:
        return select(dot(cross(self.y.xyz, self.z.xyz), self.x.xyz) < 0.0, -1.0, 1.0)


class DeviceDeformer(Record):
    """A `Deformer`. What that lacks is a null array here. Morph targets lie one after another."""

    positions: Array[vec3]
    normals: Array[vec3]
    influences: Array[Influence]
    position_targets: Array[vec3]
    normal_targets: Array[vec3]
    tangent_targets: Array[vec3]
    is_mirrored: Array[int]
    vertex_count: int
    influences_per_vertex: int

    @staticmethod
    def of(deformer: Deformer) -> "DeviceDeformer":
        table = None
        if deformer.influences:
            table = Influence.table(deformer.influences.joints.size)
            table["joint"], table["weight"] = (array.ravel() for array in deformer.influences)
        return DeviceDeformer(
            Array[vec3].of(deformer.positions),
            _or_null(Array[vec3], deformer.normals),
            _or_null(Array[Influence], table),
            _or_null(Array[vec3], deformer.position_targets),
            _or_null(Array[vec3], deformer.normal_targets),
            _or_null(Array[vec3], deformer.tangent_targets),
            _or_null(Array[int], deformer.is_mirrored),
            len(deformer.positions),
            deformer.influences.joints.shape[1] if deformer.influences else 0,
        )


class DevicePose(Record):
    deformer: DeviceDeformer
    joints: Array[Joint]
    morphs: Array[Morph]  # Those whose weight is not 0.
    morph_count: int
    padding: int

    @func
    def skinning(self, vertex: int) -> Joint:
        """Blend the joints of a vertex. Without a skin, that is the identity."""
        count = self.deformer.influences_per_vertex
        one = select(count == 0, 1.0, 0.0)
        blend = Joint(vec4(one, 0.0, 0.0, 0.0), vec4(0.0, one, 0.0, 0.0), vec4(0.0, 0.0, one, 0.0))
        for number in range(count):
            influence = self.deformer.influences[vertex * count + number]
            joint = self.joints[influence.joint]
            blend.x += influence.weight * joint.x
            blend.y += influence.weight * joint.y
            blend.z += influence.weight * joint.z
        return blend

    @func
    def morphed(self, value: vec3, targets: Array[vec3], vertex: int) -> vec3:
        total = value
        if targets.address != 0:
            for number in range(self.morph_count):
                morph = self.morphs[number]
                total += morph.weight * targets[morph.target * self.deformer.vertex_count + vertex]
        return total

    @func
    def position(self, vertex: int, skinning: Joint) -> vec3:
        """Give a vertex in object space."""
        return skinning.point(
            self.morphed(self.deformer.positions[vertex], self.deformer.position_targets, vertex)
        )


class DeformedVertices(Record):
    """The vertices of some poses, one pose after another and in object space."""

    positions: Array[vec3]
    normals: Array[vec3]  # Zero where a mesh is shaded flat.
    handedness: Array[float]  # -1 where the pose turns the mesh's triangles over.


def upload_poses(poses: Sequence[Pose], deformers: Mapping[Deformer, DeviceDeformer]) -> list[DevicePose]:
    """Upload the joints and the weights of all in one piece each. The parts of a model share their joints."""
    skins = {id(pose.joints): pose.joints[:, :3] for pose in poses if pose.joints is not None}
    rows = np.concatenate([np.zeros((0, 3, 4)), *skins.values()], dtype=np.float32)
    joints = Array[Joint].empty(len(rows))
    joints.write(rows)
    first_joints = dict(zip(skins, np.cumsum([0, *map(len, skins.values())]).tolist(), strict=False))

    targets = [np.flatnonzero(pose.weights) for pose in poses]
    table = Morph.table(sum(map(len, targets)))
    table["target"] = np.concatenate(targets)
    table["weight"] = np.concatenate([pose.weights[own] for pose, own in zip(poses, targets, strict=True)])
    morphs = Array[Morph].of(table)
    first_morphs = np.cumsum([0, *map(len, targets)]).tolist()

    uploaded = []
    for pose, own, first in zip(poses, targets, first_morphs, strict=False):
        own_joints = joints.part(first_joints.get(id(pose.joints), 0), 0)
        uploaded.append(
            DevicePose(deformers[pose.deformer], own_joints, morphs.part(first, len(own)), len(own), 0)
        )
    return uploaded


def deform_vertices(poses: Sequence[DevicePose]) -> DeformedVertices:
    counts = [pose.deformer.vertex_count for pose in poses]
    total = sum(counts)
    vertices = DeformedVertices(Array[vec3].empty(total), Array[vec3].empty(total), Array[float].empty(total))
    _deform_vertices(vertices, Array[DevicePose].of(poses), Runs.of(counts, counts, counts))
    return vertices


@kernel
def _deform_vertices(deformed: DeformedVertices, poses: Array[DevicePose], runs: Runs) -> None:
    for element in range(runs.elements):
        run = runs.run_of(element)
        pose = poses[run]
        vertex = element - runs.starts[run]
        skinning = pose.skinning(vertex)
        deformed.positions[element] = pose.position(vertex, skinning)

        deformer = pose.deformer
        handedness = skinning.handedness()
        normal = vec3(0.0)
        if deformer.normals.address != 0:
            normal = pose.morphed(deformer.normals[vertex], deformer.normal_targets, vertex)
        deformed.normals[element] = handedness * normalize(skinning.cofactors().times(normal))

        if deformer.is_mirrored.address != 0:
            handedness *= select(deformer.is_mirrored[vertex] != 0, -1.0, 1.0)
        deformed.handedness[element] = handedness


@kernel
def deform_tangents(
    deformed: Array[Attribute], unposed: Array[Attribute], faces: Array[ivec3], count: int, pose: DevicePose
) -> None:
    """Write the tangents at the corners of one mesh's faces, in object space."""
    for face in range(count):
        vertices = faces[face]
        given = unposed[face]
        a = _deformed_tangent(given.a, vertices.x, pose)
        b = _deformed_tangent(given.b, vertices.y, pose)
        c = _deformed_tangent(given.c, vertices.z, pose)
        deformed[face] = Attribute(a, b, c)


def compile_tangents(deformer: Deformer) -> None:
    """Launch that kernel on no faces."""
    pose = DevicePose(DeviceDeformer.of(deformer), Array[Joint](0), Array[Morph](0), 0, 0)
    deform_tangents(Array[Attribute](0), Array[Attribute](0), Array[ivec3](0), 0, pose)


@func
def _deformed_tangent(tangent: vec4, vertex: int, pose: DevicePose) -> vec4:
    skinning = pose.skinning(vertex)
    along = pose.morphed(tangent.xyz, pose.deformer.tangent_targets, vertex)
    return vec4(normalize(skinning.linear().times(along)), tangent.w * skinning.handedness())


def _or_null(array: type[Array[T]], values: NDArray[Any] | None) -> Array[T]:
    return array(0) if values is None else array.of(values)
