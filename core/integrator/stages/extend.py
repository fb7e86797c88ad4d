"""Extend: find where each path's ray ends."""

from core.bvh.ray import Hit, Ray
from core.device import Record, func, kernel_within
from core.device.language import select, static
from core.device.math import HUGE
from core.device.warp import warp_size
from core.integrator.sorting import Order
from core.integrator.state.queues import ENDED, Hits, PathQueue
from core.integrator.tracing.persistent import WARPS, Crew, registers_for, trace_all, trace_one
from core.integrator.tracing.ray_query import Obstacles
from core.shading.hit_filters import Visibility


class PathRays(Record):
    """By their positions in the order."""

    queue: PathQueue
    order: Order
    hits: Hits
    obstacles: Obstacles

    @func
    def count(self) -> int:
        return self.queue.length[0]

    @func
    def ray(self, position: int) -> Ray:
        """That of an ended path has no length."""
        path = self.queue.paths[self.order.slot(position)]
        return Ray(path.origin, path.direction, select(path.id == ENDED, -1.0, HUGE))

    @func
    def sieve(self, position: int) -> Visibility:
        return self.obstacles.sieve(self.queue.paths[self.order.slot(position)].id)

    @func
    def finish(self, position: int, hit: Hit, sieve: Visibility) -> None:
        self.hits.put(self.order.slot(position), hit)


@kernel_within(registers=registers_for)
def extend(rays: PathRays, crew: Crew) -> None:
    if static(crew.is_persistent):
        for _ in range(WARPS * warp_size()):
            if rays.count() > 0:
                trace_all(rays, crew, False)
    else:
        for position in range(rays.count()):
            trace_one(rays, position, False)
