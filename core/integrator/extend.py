"""Extend: find where each path's ray ends."""

from core.bvh.geometry import Geometry
from core.bvh.ray import Hit
from core.bvh.traversal import closest_hit
from core.bvh.wide_tree import WideTree
from core.device import Array, kernel
from core.integrator.queues import ENDED, PathQueue


@kernel
def extend(queue: PathQueue, hits: Array[Hit], tree: WideTree, geometry: Geometry) -> None:
    for slot in range(queue.length[0]):
        path = queue.paths[slot]
        if path.id != ENDED:
            hits[slot] = closest_hit(tree, geometry, path.ray())
