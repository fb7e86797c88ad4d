"""Baking animated objects. Their meshes stay on the device, so a frame uploads nothing for each vertex."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from core.device import Array
from core.device.language import ivec3, vec2, vec3
from core.scene import Mesh, SceneObject
from core.scene.arrays import Floats, Integers
from core.scene.deformation import Deformer, Pose
from core.scene.tangents import corner_tangents
from core.shading.shapes import Attribute, Shapes
from core.upload.attributes import UploadedAttributes, tangent_uv_set
from core.upload.baking import NO_HANDEDNESS, Piece, Source, bake_pieces, or_zeros
from core.upload.deforming import DeviceDeformer, deform_tangents, deform_vertices, upload_poses

MeshKey = tuple[Mesh, bool]  # With whether it is deformed, and so has its vertices from elsewhere.
TangentKey = tuple[Mesh, Deformer, int]  # With a UV set.


def mesh_key(placed: SceneObject) -> MeshKey:
    return cast(Mesh, placed.shape), placed.pose is not None


def tangent_key(placed: SceneObject) -> TangentKey | None:
    uv_set = tangent_uv_set(placed)
    return (
        (cast(Mesh, placed.shape), placed.pose.deformer, uv_set)
        if placed.pose and uv_set is not None
        else None
    )


class AnimatedMeshes:
    def __init__(self, objects: Sequence[SceneObject], previous: "AnimatedMeshes | None") -> None:
        """`objects` are those that are both animated and baked. What `previous` has is shared with it."""
        sources, deformers, tangents = (
            (previous.sources, previous.deformers, previous._tangents) if previous else ({}, {}, {})
        )
        self.sources: dict[MeshKey, Source] = {
            key: sources[key] if key in sources else _source(*key)
            for key in dict.fromkeys(map(mesh_key, objects))
        }
        self.deformers: dict[Deformer, DeviceDeformer] = {
            key: deformers[key] if key in deformers else DeviceDeformer.of(key)
            for key in dict.fromkeys(placed.pose.deformer for placed in objects if placed.pose)
        }
        self._tangents: dict[TangentKey, Array[Attribute]] = {
            key: tangents[key] if key in tangents else _unposed_tangents(*key)
            for key in dict.fromkeys(filter(None, map(tangent_key, objects)))
        }

    def bake(
        self,
        objects: Sequence[SceneObject],
        which: Integers,
        transforms: Floats,
        pieces: NDArray[Any],
        shapes: Shapes,
        attributes: UploadedAttributes,
    ) -> None:
        """Do as `baking.bake` does for some of the objects, each in its pose. Changes `pieces`, too."""
        if not len(which):
            return
        chosen = [objects[index] for index in which.tolist()]
        sources = [self.sources[mesh_key(placed)] for placed in chosen]

        # Deform those that have a pose, and give them the new vertices.
        if rows := [row for row, placed in enumerate(chosen) if placed.pose]:
            poses = upload_poses([cast(Pose, chosen[row].pose) for row in rows], self.deformers)
            deformed = deform_vertices(poses)
            start = 0
            for row, pose in zip(rows, poses, strict=True):
                count = pose.deformer.vertex_count
                vertices = {name: getattr(deformed, name).part(start, count) for name in deformed.fields}
                sources[row] = replace(sources[row], **vertices)
                start += count
                if key := tangent_key(chosen[row]):
                    faces = sources[row].faces
                    tangents = attributes.values.part(
                        attributes.deformed_tangents[int(which[row])], len(faces)
                    )
                    deform_tangents(tangents, self._tangents[key], faces, len(faces), pose)

        pieces["source"] = np.frombuffer(b"".join(map(bytes, sources)), Piece.table(0)["source"].dtype)
        face_counts = [len(source.faces) for source in sources]
        bake_pieces(pieces, transforms, face_counts, shapes.geometry.primitives, shapes.corners)


def _source(mesh: Mesh, is_deformed: bool) -> Source:
    positions = normals = Array[vec3](0)
    if not is_deformed:
        positions = Array[vec3].of(mesh.positions)
        normals = Array[vec3].of(or_zeros(mesh.normals, mesh, 3))
    uvs = Array[vec2].of(or_zeros(mesh.uvs, mesh, 2))
    return Source(Array[ivec3].of(mesh.triangles), positions, normals, uvs, NO_HANDEDNESS)


def _unposed_tangents(mesh: Mesh, deformer: Deformer, uv_set: int) -> Array[Attribute]:
    unposed = replace(
        mesh, positions=deformer.positions, normals=deformer.normals, tangents=deformer.tangents
    )
    tangents = Array[Attribute].empty(len(mesh.triangles))
    tangents.write(np.asarray(corner_tangents(unposed, uv_set), np.float32))
    return tangents
