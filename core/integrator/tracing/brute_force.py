"""The baseline without a BVH: every ray is tested against every primitive.

`extend` and `connect` run as usual on an empty tree, and these functions supply what it leaves out. Each
launch takes a limited span of primitives, since an operating system resets a GPU that stays busy.
"""

from collections.abc import Iterator

from core.bvh.geometry import Geometry
from core.bvh.ray import MISS, Hit
from core.device import kernel
from core.device.language import select, vec3
from core.integrator.state.queues import ENDED, MEETS_PANES, Hits, PathQueue, ShadowQueue
from core.integrator.tracing.ray_query import Obstacles

SPAN = 2**16


def find_hits(queue: PathQueue, hits: Hits, obstacles: Obstacles) -> None:
    """After `extend`."""
    for start, end in _spans(obstacles.shapes.geometry):
        _find_hits(queue, hits, obstacles, start, end)


def darken_blocked(queue: ShadowQueue, obstacles: Obstacles) -> None:
    """Before `connect`."""
    for start, end in _spans(obstacles.shapes.geometry):
        _darken_blocked(queue, obstacles, start, end)


def _spans(geometry: Geometry) -> Iterator[tuple[int, int]]:
    count = len(geometry.primitives)
    return ((start, min(start + SPAN, count)) for start in range(0, count, SPAN))


@kernel
def _find_hits(queue: PathQueue, hits: Hits, obstacles: Obstacles, start: int, end: int) -> None:
    for slot in range(queue.length[0]):
        path, hit = queue.paths[slot], hits.at(slot)
        if path.id != ENDED:
            obstacles.shapes.geometry.intersect_all(start, end, path.ray(), obstacles.sieve(path.id), hit)
            hits.put(slot, hit)


@kernel
def _darken_blocked(queue: ShadowQueue, obstacles: Obstacles, start: int, end: int) -> None:
    for slot in range(queue.length[0]):
        shadow_ray = queue.rays[slot]
        hit, sieve = Hit.none(shadow_ray.t_max), obstacles.shadow_sieve(shadow_ray.path)
        obstacles.shapes.geometry.intersect_all(start, end, shadow_ray.ray(), sieve, hit)
        if hit.primitive != MISS:
            shadow_ray.radiance = vec3(0.0)
        shadow_ray.way = select(sieve.met_pane, MEETS_PANES, shadow_ray.way)
        queue.rays[slot] = shadow_ray
