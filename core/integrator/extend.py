"""Extend: find where each path's ray ends."""

from core.bvh.traversal import closest_hit
from core.device import kernel
from core.integrator.obstacles import Obstacles
from core.integrator.queues import ENDED, Hits, PathQueue


@kernel
def extend(queue: PathQueue, hits: Hits, obstacles: Obstacles) -> None:
    for slot in range(queue.length[0]):
        path = queue.paths[slot]
        if path.id != ENDED:
            sieve = obstacles.sieve(path.id)
            hits.put(slot, closest_hit(obstacles.tree, obstacles.shapes.geometry, path.ray(), sieve))
