"""Traversal statistics: trace a bounce's rays once more, only to count their node and primitive tests.

`extend` and `connect` count nothing themselves, so they pay nothing for it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.bvh.traversal import TraversalCounts, count_tests
from core.device import Array, Record, func
from core.device.language import static
from core.integrator.stage import stage
from core.integrator.state.path import TERMINATED
from core.integrator.state.queues import PathQueue, ShadowQueue
from core.integrator.state.wave import Wave
from core.integrator.tracing.ray_query import RayQuery
from core.stats import RayCosts

STRIPES = 4096  # Threads add to different counters, which spares them waiting and overflowing.
PATH_RAYS, SHADOW_RAYS = range(2)


class TraversalCosts(Record):
    """Sums over a pixel's paths, or over rays of one kind."""

    rays: int  # Of a pixel, without its shadow rays.
    nodes: int
    primitives: int
    paths: int


class TestCounters(Record):
    stripes: Array[TraversalCosts]  # `STRIPES` for each kind of ray.
    pixels: Array[TraversalCosts]  # Its address is zero if they are not wanted.

    @func
    def add(self, path: int, wave: Wave, tests: TraversalCounts, kind: int, from_camera: bool) -> None:
        _add(self.stripes, kind * STRIPES + path % STRIPES, TraversalCosts(1, tests.nodes, tests.items, 0))
        if self.pixels.address != 0:
            costs = TraversalCosts(int(kind == PATH_RAYS), tests.nodes, tests.items, int(from_camera))
            _add(self.pixels, wave.film_index(wave.sampler(path).pixel), costs)


class TraversalStats:
    """The counts of one wave. They are added to those of its `pixels` too, if there are any."""

    def __init__(self, pixels: Array[TraversalCosts] | None = None) -> None:
        stripes = Array[TraversalCosts].zeros(2 * STRIPES)
        self.counters = TestCounters(stripes, pixels or Array[TraversalCosts](0))

    def totals(self) -> tuple[RayCosts, RayCosts]:
        """The costs of the paths' rays, and those of the shadow rays."""
        stripes = self.counters.stripes.to_numpy().reshape(2, STRIPES)
        return _total(stripes[PATH_RAYS]), _total(stripes[SHADOW_RAYS])


def _total(stripes: NDArray[Any]) -> RayCosts:
    """Counters are read without their sign, which doubles their room."""
    counts = (stripes[name].astype(np.uint32) for name in ("rays", "nodes", "primitives"))
    return RayCosts(*(int(count.sum(dtype=np.int64)) for count in counts))


@stage(counted=None)
def count_path_tests(paths: PathQueue, query: RayQuery, counters: TestCounters) -> None:
    for slot in range(paths.count()):
        path = paths.load(slot)
        if path.id != TERMINATED:
            hit_filter = query.alpha_filter(path.id)
            tests = count_tests(query.accelerator.tree, query.shapes.geometry, path.ray(), hit_filter, False)
            counters.add(path.id, query.wave, tests, PATH_RAYS, paths.from_camera)


@stage(counted=None)
def count_shadow_tests(shadow_rays: ShadowQueue, query: RayQuery, counters: TestCounters) -> None:
    for slot in range(shadow_rays.count()):
        ray = shadow_rays.load(slot)
        hit_filter = query.shadow_filter(ray.path)
        tests = count_tests(query.accelerator.tree, query.shapes.geometry, ray.ray(), hit_filter, True)
        counters.add(ray.path, query.wave, tests, SHADOW_RAYS, False)


@func
def _add(sums: Array[TraversalCosts], index: int, costs: TraversalCosts) -> None:
    words = sums.from_(index).viewed_as(int)
    for name in static(tuple(TraversalCosts.fields)):
        words.atomic_add(TraversalCosts.word_of(name), getattr(costs, name))
