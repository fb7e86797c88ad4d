"""Extend: find where each path's ray ends."""

from core.bvh.ray import Hit
from core.bvh.traversal import closest_hit
from core.device import Array, kernel
from core.integrator.obstacles import Obstacles
from core.integrator.queues import ENDED, PathQueue


@kernel
def extend(queue: PathQueue, hits: Array[Hit], obstacles: Obstacles) -> None:
    for slot in range(queue.length[0]):
        path = queue.paths[slot]
        if path.id != ENDED:
            hits[slot] = closest_hit(
                obstacles.tree, obstacles.shapes.geometry, path.ray(), obstacles.sieve(path.id)
            )
