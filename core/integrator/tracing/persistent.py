"""Two ways to trace a queue: a thread for each ray, or persistent threads (Aila and Laine 2009).

With a thread for each ray, a warp waits for the longest of its rays while most of its threads idle. A
persistent warp gives its idle threads new rays, and the others go on where they were.
"""

from typing import Any, Protocol

from core.bvh.ray import Hit, HitFilter, Ray
from core.bvh.traversal import Traversal, traverse
from core.device import Array, Record, Static, func
from core.device.intrinsics import ballot, lane
from core.device.language import popcnt, select
from core.device.warp import broadcast, lanes_before, warp_size
from core.integrator.tracing.ray_query import Obstacles

NO_SLOT = -1
WARPS = 2**13  # More than any card holds at once. Those that start late find nothing left.
PATIENCE = 8  # The idle threads for which a warp stops to take new rays.
# A warp reserves slots in batches: long ones keep neighbouring rays together, and short ones share the end.
MIN_BATCH, MAX_BATCH, RAYS_PER_LEAST_BATCH = 32, 128, 2**19


class Rays(Protocol):
    """A queue, as a stage traces it."""

    @property
    def obstacles(self) -> Obstacles: ...

    def count(self) -> int: ...

    def ray(self, slot: int) -> Ray: ...

    def sieve(self, slot: int) -> HitFilter: ...

    def finish(self, slot: int, hit: Hit, sieve: Any) -> None: ...


class Crew(Record):
    """The threads of one launch."""

    taken: Array[int]  # One element, zero at first: the slots that warps have reserved.
    rays_are_alike: bool  # Camera rays are. They lose more by getting out of step than by waiting.
    is_persistent: Static[bool]


def registers_for(rays: Rays, _: Crew) -> int:
    """The fewest that keep traversal's loop from spilling. Instances and alpha each add to its state."""
    obstacles = rays.obstacles
    return 64 if obstacles.shapes.geometry.instanced or obstacles.materials.features.alpha_tested else 48


@func
def trace_one(rays: Rays, slot: int, any_hit: Static[bool]) -> None:
    tree, geometry, sieve = rays.obstacles.tree, rays.obstacles.shapes.geometry, rays.sieve(slot)
    rays.finish(slot, traverse(tree, geometry, rays.ray(slot), sieve, any_hit).hit, sieve)


@func
def trace_all(rays: Rays, crew: Crew, any_hit: Static[bool]) -> None:
    """For whole warps, and at least one ray."""
    tree, geometry, count = rays.obstacles.tree, rays.obstacles.shapes.geometry, rays.count()
    traversal, slot, sieve = Traversal.idle(tree, any_hit), NO_SLOT, rays.sieve(0)
    batch = min(max(count // RAYS_PER_LEAST_BATCH, 1) * MIN_BATCH, MAX_BATCH)
    patience = select(crew.rays_are_alike, warp_size(), min(PATIENCE, warp_size()))
    first, end = 0, 0  # The slots that this warp has reserved, and not yet started.
    while True:
        if traversal.is_done() and slot != NO_SLOT:
            rays.finish(slot, traversal.hit, sieve)
            slot = NO_SLOT

        if first >= end and end < count:
            if lane() == 0:
                first = crew.taken.atomic_add(0, batch)
            first = broadcast(first, 0)
            end = min(first + batch, count)
        idle = ballot(traversal.is_done())
        if first >= count:
            patience = warp_size()
            if popcnt(idle) == warp_size():
                break
        if traversal.is_done() and first + lanes_before(idle) < end:
            slot = first + lanes_before(idle)
            traversal.start(tree, rays.ray(slot))
            sieve = rays.sieve(slot)
        first += int(popcnt(idle))

        while popcnt(ballot(traversal.is_done())) < patience:
            traversal.step(tree, geometry, sieve)
