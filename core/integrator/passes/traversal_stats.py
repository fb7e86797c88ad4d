"""Tally: trace a bounce's rays once more, only to count the tests that they take.

The stages themselves count nothing, so they pay nothing for it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.bvh.traversal import Tests, count_tests
from core.device import Array, Record, func, kernel
from core.device.language import static
from core.film.gbuffer import Costs
from core.integrator.state.queues import ENDED, PathQueue, ShadowQueue
from core.integrator.state.wave import Wave
from core.integrator.tracing.ray_query import Obstacles
from core.stats import RayCosts

STRIPES = 4096  # Threads add to different counters, which spares them waiting and overflowing.
PATH_RAYS, SHADOW_RAYS = 0, 1


class Counters(Record):
    stripes: Array[Costs]  # For each kind of ray.
    pixels: Array[Costs]  # Its address may be zero.

    @func
    def add(self, path: int, wave: Wave, tests: Tests, kind: int, starts: bool) -> None:
        _add(self.stripes, kind * STRIPES + path % STRIPES, Costs(1, tests.nodes, tests.items, 0))
        if self.pixels.address != 0:
            costs = Costs(int(kind == PATH_RAYS), tests.nodes, tests.items, int(starts))
            _add(self.pixels, wave.place(wave.sampler(path).pixel), costs)


class Tally:
    """Counts one wave, and may add to the costs of its pixels too."""

    def __init__(self, pixels: Array[Costs] | None = None) -> None:
        self.counters = Counters(Array[Costs].zeros(2 * STRIPES), pixels or Array[Costs](0))

    def totals(self) -> tuple[RayCosts, RayCosts]:
        """Of path rays, and of shadow rays."""
        stripes = self.counters.stripes.to_numpy().reshape(2, STRIPES)
        return _total(stripes[PATH_RAYS]), _total(stripes[SHADOW_RAYS])


def _total(stripes: NDArray[Any]) -> RayCosts:
    """Counters are read without their sign, which doubles their room."""
    counts = (stripes[name].astype(np.uint32) for name in ("rays", "nodes", "primitives"))
    return RayCosts(*(int(count.sum(dtype=np.int64)) for count in counts))


@kernel
def tally_paths(queue: PathQueue, obstacles: Obstacles, counters: Counters, bounce: int) -> None:
    for slot in range(queue.length[0]):
        path = queue.paths[slot]
        if path.id != ENDED:
            sieve = obstacles.sieve(path.id)
            tests = count_tests(obstacles.tree, obstacles.shapes.geometry, path.ray(), sieve, False)
            counters.add(path.id, obstacles.wave, tests, PATH_RAYS, bounce == 0)


@kernel
def tally_shadows(queue: ShadowQueue, obstacles: Obstacles, counters: Counters) -> None:
    for slot in range(queue.length[0]):
        ray = queue.rays[slot]
        sieve = obstacles.shadow_sieve(ray.path)
        tests = count_tests(obstacles.tree, obstacles.shapes.geometry, ray.ray(), sieve, True)
        counters.add(ray.path, obstacles.wave, tests, SHADOW_RAYS, False)


@func
def _add(sums: Array[Costs], index: int, costs: Costs) -> None:
    words = sums.from_(index).viewed_as(int)
    for name in static(tuple(Costs.fields)):
        words.atomic_add(Costs.word_of(name), getattr(costs, name))
