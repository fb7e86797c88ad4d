"""Persistent threads on a CPU: each has a warp's worth of rays under way, and takes a step of each in turn.

One ray alone keeps a core waiting. Each of its steps needs the result of the last, may miss the cache, and
ends in a branch that cannot be predicted: to a node, or to an item. So a thread tests a node for each of its
rays that is at one, and then an item for each of the others. The core overlaps those independent steps, and
what a ray needs next is in the cache by its next turn.
"""

from dataclasses import dataclass
from typing import Any

from core.bvh.ray import BAKED, Hit, Ray
from core.bvh.traversal import END_OF_INSTANCE, NOTHING, Level, Traversal, TraversalCounts
from core.bvh.wide_tree import ROOT
from core.device import Array, Record, Static, func
from core.device.language import static, u32
from core.device.simd import LANES, lanes_below
from core.device.stack import Stacks
from core.device.warp import first_lane
from core.integrator.tracing.persistent import MAX_BATCH, NO_RAY, PersistentThreads, RayBatch

Integers, Rays, Levels, Hits = Array[int], Array[Ray], Array[Level], Array[Hit]


class Lanes(Record):
    """The traversals of one thread, field by field, so that a step stores only what it changes."""

    indices: Array[int]  # Of the rays in their `RayBatch`, or `NO_RAY`.
    rays: Array[Ray]
    levels: Array[Level]
    hits: Array[Hit]
    stacks: Stacks
    currents: Array[int]
    passed_surfaces: Array[int]  # All that a shadow ray's filter has to remember.
    any_hit: Static[bool]

    @staticmethod
    @func
    def empty(any_hit: Static[bool]) -> "Lanes":
        indices, currents, passed_surfaces = [Integers.local(LANES) for _ in range(3)]
        rays, levels, hits = Rays.local(LANES), Levels.local(LANES), Hits.local(LANES)
        lanes = Lanes(indices, rays, levels, hits, Stacks.empty(), currents, passed_surfaces, any_hit)
        for lane in range(LANES):
            lanes.indices[lane] = NO_RAY
            lanes.currents[lane] = NOTHING
        return lanes

    @func
    def busy(self) -> u32:
        return lanes_below(self.currents.address, NOTHING)

    @func
    def at_nodes(self) -> u32:
        return lanes_below(self.currents.address, END_OF_INSTANCE) & ~lanes_below(self.currents.address, ROOT)

    @func
    def start(self, lane: int, rays: RayBatch, index: int) -> None:
        """Do as `Traversal.start` does."""
        ray = rays.ray(index)
        self.indices[lane] = index
        self.rays[lane] = ray
        self.levels[lane] = Level.of(rays.query.accelerator.tree, BAKED, ray)
        self.hits[lane] = Hit.none(ray.t_max)
        self.stacks.restart(lane, NOTHING)
        self.currents[lane] = ROOT
        self.passed_surfaces[lane] = 0

    @func
    def test_node(self, lane: int) -> None:
        traversal = self._resume(lane)
        traversal.test_node(is_alone=False)
        traversal.level.tree.prefetch(traversal.current)
        self._suspend(lane, traversal)

    @func
    def test_item(self, lane: int, rays: RayBatch) -> None:
        """This is also the step that takes a ray into an instance, or out of one."""
        geometry = rays.query.shapes.geometry
        traversal = self._resume(lane)
        if not geometry.instanced or traversal.is_at_item():
            traversal.test_item(geometry, _LaneFilter(self, lane, rays))
        if static(geometry.instanced):
            traversal.leave_finished_instance(rays.query.accelerator.tree, geometry)
            self.levels[lane] = traversal.level
        self._suspend(lane, traversal)

    @func
    def finish(self, lane: int, rays: RayBatch) -> None:
        index = self.indices[lane]
        if index != NO_RAY:
            hit_filter = _filter_of(rays, index)
            if static(self.any_hit):
                hit_filter.passed_surface = self.passed_surfaces[lane] != 0
            rays.finish(index, self.hits[lane], hit_filter)
            self.indices[lane] = NO_RAY

    def _resume(self, lane: int) -> Traversal:
        """A view spares the compiler two copies. Loads that a step does not use cost nothing."""
        fields = {
            "ray": self.rays[lane],
            "t_min": 0.0,
            "level": self.levels[lane],
            "hit": self.hits[lane],
            "stack": self.stacks.load(lane),
            "current": self.currents[lane],
            "counts": TraversalCounts(0, 0),
            "any_hit": self.any_hit,
        }
        return Traversal.view(fields)

    @func
    def _suspend(self, lane: int, traversal: Traversal) -> None:
        self.stacks.store(lane, traversal.stack)
        self.currents[lane] = traversal.current


@dataclass(frozen=True)
class _LaneFilter:
    """The any-hit filter of a lane's ray, which is made only for a hit. It notes its results in the lane."""

    lanes: Lanes
    lane: int
    rays: RayBatch

    @func
    def accepts(self, ray: Ray, hit: Hit) -> bool:
        hit_filter = _filter_of(self.rays, self.lanes.indices[self.lane])
        accepts = hit_filter.accepts(ray, hit)
        if accepts:
            self.lanes.hits[self.lane] = hit
        elif static(self.lanes.any_hit):  # noqa: SIM102
            if hit_filter.passed_surface:
                self.lanes.passed_surfaces[self.lane] = 1
        return bool(accepts)


def _filter_of(rays: RayBatch, index: int) -> Any:
    """That of an any-hit ray is a `ShadowFilter`."""
    return rays.hit_filter(index)


@func
def trace_interleaved(rays: RayBatch, threads: PersistentThreads, any_hit: Static[bool]) -> None:
    """Trace rays until none is left."""
    count = rays.count()
    lanes = Lanes.empty(any_hit)
    first, end = 0, 0  # The rays that this thread has reserved, and not yet started.
    while True:
        # Hand in the rays that are done, and give their lanes new ones.
        waiting = ~lanes.busy()
        while waiting != 0:
            lane = first_lane(waiting)
            waiting &= waiting - 1
            lanes.finish(lane, rays)
            if first == end and end < count:
                first = threads.fetched.atomic_add(0, MAX_BATCH)
                end = min(first + MAX_BATCH, count)
            if first < end:
                lanes.start(lane, rays, first)
                first += 1
        if lanes.busy() == 0:
            break

        # Test a node for each ray that is at one.
        waiting = lanes.at_nodes()
        while waiting != 0:
            lanes.test_node(first_lane(waiting))
            waiting &= waiting - 1

        # Test an item for each of the others.
        waiting = lanes.busy() & ~lanes.at_nodes()
        while waiting != 0:
            lanes.test_item(first_lane(waiting), rays)
            waiting &= waiting - 1
