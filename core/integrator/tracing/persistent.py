"""Two ways to give rays their threads: one for each ray, or persistent threads (Aila and Laine 2009).

With a thread for each ray, a warp waits for the longest of its rays while most of its threads idle. A
persistent warp gives its idle threads new rays, and the others go on where they were.
"""

import os
from typing import Any, Protocol

from core.bvh.ray import Hit, HitFilter, Ray
from core.bvh.traversal import Traversal, traverse
from core.device import Array, Record, Static, func
from core.device.backend import driver
from core.device.batching import one_by_one
from core.device.intrinsics import ballot, lane
from core.device.language import popcnt, select, static
from core.device.warp import broadcast, lanes_before, warp_size
from core.integrator.tracing.ray_query import RayQuery

NO_RAY = -1
WARPS = 2**13  # More than any card holds at once. Those that start late find nothing left.
REFILL_THRESHOLD = 8  # The idle threads for which a warp stops to fetch new rays.
# A warp reserves rays in batches: long ones keep neighbouring rays together, and short ones share the end.
MIN_BATCH = 32
MAX_BATCH = 128
RAYS_PER_MIN_BATCH = 2**19


class RayBatch(Protocol):
    """A queue as traversal sees it: by index, a ray, its any-hit filter and a place for its result."""

    @property
    def query(self) -> RayQuery: ...

    def count(self) -> int: ...

    def ray(self, index: int) -> Ray: ...

    def hit_filter(self, index: int) -> HitFilter: ...

    def finish(self, index: int, hit: Hit, hit_filter: Any) -> None: ...


class PersistentThreads(Record):
    """How the threads of one launch share its rays."""

    fetched: Array[int]  # One element, zero at first: the rays that warps have reserved.
    rays_are_coherent: bool  # Camera rays are. They lose more by getting out of step than by waiting.
    enabled: Static[bool]


def persistent_thread_count() -> int:
    """On a CPU each core takes one, since any more would only contend for the counter."""
    return one_by_one(os.cpu_count() or 1) if driver().arch == "cpu" else WARPS * warp_size()


@func
def trace_one(rays: RayBatch, index: int, any_hit: Static[bool]) -> None:
    """Trace one ray to its end. With `any_hit`, the first accepted hit ends it, and else the closest."""
    tree = rays.query.accelerator.tree
    geometry = rays.query.shapes.geometry
    hit_filter = rays.hit_filter(index)
    rays.finish(index, traverse(tree, geometry, rays.ray(index), 0.0, hit_filter, any_hit).hit, hit_filter)


@func
def trace_persistently(rays: RayBatch, threads: PersistentThreads, any_hit: Static[bool]) -> None:
    """Trace rays until none is left. A whole warp must call it, and there must be at least one ray."""
    tree = rays.query.accelerator.tree
    geometry = rays.query.shapes.geometry
    count = rays.count()
    traversal = Traversal.idle(tree, 0.0, any_hit)
    index = NO_RAY
    hit_filter = rays.hit_filter(0)
    batch = min(max(count // RAYS_PER_MIN_BATCH, 1) * MIN_BATCH, MAX_BATCH)
    threshold = select(threads.rays_are_coherent, warp_size(), min(REFILL_THRESHOLD, warp_size()))
    first, end = 0, 0  # The rays that this warp has reserved, and not yet started.
    while True:
        # Hand in the rays that are done.
        if traversal.is_done() and index != NO_RAY:
            rays.finish(index, traversal.hit, hit_filter)
            index = NO_RAY

        # Reserve another batch, with one atomic addition for the warp.
        if first >= end and end < count:
            if lane() == 0:
                first = threads.fetched.atomic_add(0, batch)
            first = broadcast(first, 0)
            end = min(first + batch, count)

        # Once no ray is left to start, the warp runs until all its threads are idle, and then leaves.
        idle = ballot(traversal.is_done())
        if first >= count:
            threshold = warp_size()
            if popcnt(idle) == warp_size():
                break

        # Give each idle thread the next ray of the batch.
        if traversal.is_done() and first + lanes_before(idle) < end:
            index = first + lanes_before(idle)
            traversal.start(tree, rays.ray(index))
            hit_filter = rays.hit_filter(index)
        first += int(popcnt(idle))

        # Traverse until enough threads are idle again.
        while popcnt(ballot(traversal.is_done())) < threshold:
            if static(any_hit):  # Only shadow rays gain by waiting for each other's items.
                traversal.step_as_warp(tree, geometry, hit_filter)
            else:
                traversal.step(tree, geometry, hit_filter)
