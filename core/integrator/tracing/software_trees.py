"""The software tracer's trees: one for each shared mesh, and one over the world."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from core.bvh.build.builders import Bvh, build_bvh
from core.bvh.build.joining import JoinedTree, quick_builder
from core.bvh.build.members import Members
from core.bvh.geometry import Geometry
from core.bvh.traversal import MAX_LEVELS
from core.device import Array
from core.scene import Mesh
from core.scene.arrays import Floats, Integers
from core.scene.storage import Storage
from core.upload.scene import UploadedScene
from core.upload.shapes import UploadedShapes

MESH_LEVELS = MAX_LEVELS // 2  # The world's tree may have those that no mesh uses.

MeshTrees = dict[tuple[Mesh, int], Bvh]  # By a shared mesh and its first primitive, in their order.


@dataclass(frozen=True)
class Halves:
    """What a tree with an animated half needs to build that again."""

    joined: JoinedTree
    objects: Integers  # The animated ones.
    members: Members
    instance_costs: Floats


def build_mesh_trees(shapes: UploadedShapes, builder: str, known: MeshTrees) -> MeshTrees:
    """A tree holds the indices of its primitives, so it serves for as long as its mesh starts at the same."""
    geometry = shapes.without_instances.geometry
    return {
        (mesh, first): known.get((mesh, first))
        or build_bvh(Members(geometry, first, len(mesh.triangles), 0), builder, MESH_LEVELS)
        for mesh, first in shapes.storage.starts_by_mesh.items()
    }


def build_world_tree(
    scene: UploadedScene, geometry: Geometry, mesh_trees: list[Bvh], builder: str, previous: Halves | None
) -> tuple[Bvh, Halves | None]:
    """Its leaves are the baked triangles, the spheres and the instances.

    If only animated objects have moved, the other half of `previous` stays.
    """
    storage = scene.shapes.storage
    levels = MAX_LEVELS - max((bvh.levels for bvh in mesh_trees), default=0)
    animated = scene.animated
    if previous and np.array_equal(previous.objects, animated) and np.isin(scene.moved, animated).all():
        members = replace(previous.members, geometry=geometry)
        return previous.joined.complete(members, builder, levels, previous.instance_costs), previous

    costs = np.array([bvh.sah_cost for bvh in mesh_trees])[storage.mesh[storage.instances]]
    if len(animated) in (0, len(storage.mesh)):
        first = storage.shared_triangles
        members = Members(geometry, first, storage.primitives - first, len(storage.instances))
        return build_bvh(members, quick_builder(builder) if len(animated) else builder, levels, costs), None

    is_animated = np.zeros(len(storage.mesh), bool)
    is_animated[animated] = True
    members = _members(geometry, storage, is_animated)
    still = build_bvh(
        _members(geometry, storage, ~is_animated), builder, levels - 1, costs[~is_animated[storage.instances]]
    )
    joined = JoinedTree.around(still, members.primitives + members.instances)
    still_ms = still.build_ms
    del still  # To make room.
    halves = Halves(joined, animated, members, costs[is_animated[storage.instances]])
    whole = joined.complete(members, builder, levels, halves.instance_costs)
    return replace(whole, build_ms=still_ms + whole.build_ms), halves


def _members(geometry: Geometry, storage: Storage, is_chosen: NDArray[np.bool_]) -> Members:
    """List the primitives and the instances of some objects."""
    in_order = np.r_[storage.baked, storage.spheres]
    primitives = storage.shared_triangles + np.flatnonzero(
        is_chosen[in_order].repeat(storage.count[in_order])
    )
    instances = np.flatnonzero(is_chosen[storage.instances])
    return Members(geometry, 0, len(primitives), len(instances), Array[int].of(np.r_[primitives, instances]))
