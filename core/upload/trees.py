"""The two levels of trees: one for each shared mesh, and the world's over all that is baked or instanced."""

import numpy as np

from core.bvh.build.builders import Bvh, build_bvh
from core.bvh.build.members import Members
from core.bvh.traversal import MAX_LEVELS
from core.upload.shapes import UploadedShapes

MESH_LEVELS = MAX_LEVELS // 2  # The world's tree may have those that no mesh uses.


class Trees:
    """`meshes` are those of earlier trees with the same shapes and builder, which no move can change."""

    def __init__(self, shapes: UploadedShapes, builder: str, meshes: list[Bvh] | None = None) -> None:
        storage, geometry = shapes.storage, shapes.without_instances.geometry
        self.meshes = meshes or [
            build_bvh(Members(geometry, first, len(mesh.triangles), 0), builder, MESH_LEVELS)
            for mesh, first in zip(storage.shared, storage.mesh_starts.tolist(), strict=True)
        ]
        self.shapes = shapes.with_instances([bvh.tree for bvh in self.meshes])
        first = storage.shared_triangles
        members = Members(self.shapes.geometry, first, storage.primitives - first, len(storage.instances))
        levels = MAX_LEVELS - max((mesh.levels for mesh in self.meshes), default=0)
        costs = np.array([mesh.sah_cost for mesh in self.meshes])[storage.mesh[storage.instances]]
        self.world = build_bvh(members, builder, levels, costs)
        self.build_ms = self.world.build_ms + (0.0 if meshes else sum(m.build_ms for m in self.meshes))
