"""Tally: trace a bounce's rays once more, only to count the tests that they take.

The stages themselves count nothing, so they pay nothing for it.
"""

from dataclasses import dataclass

import numpy as np

from core.bvh.traversal import Tests, count_tests
from core.device import Array, Record, func, kernel
from core.device.language import ivec4
from core.integrator.obstacles import Obstacles
from core.integrator.queues import ENDED, PathQueue, ShadowQueue
from core.integrator.wave import Wave
from core.stats import RayCosts

STRIPES = 4096  # Threads add to different counters, which spares them waiting and overflowing.
# The words of a stripe for each kind of ray, or of a pixel. A pixel's rays are the segments of its paths.
RAYS, NODES, PRIMITIVES, PATHS = range(4)


class Counters(Record):
    stripes: Array[int]  # For path rays, and then for shadow rays.
    pixels: Array[int]
    by_pixel: bool

    @func
    def add(self, path: int, wave: Wave, tests: Tests, kind: int, starts: bool) -> None:
        _add(self.stripes.from_(4 * (kind * STRIPES + path % STRIPES)), ivec4(1, tests.nodes, tests.items, 0))
        if self.by_pixel:
            column, row = wave.coordinates(wave.sampler(path).pixel)
            counts = ivec4(1 - kind, tests.nodes, tests.items, int(starts))
            _add(self.pixels.from_(4 * (row * wave.width + column)), counts)


@dataclass
class Tally:
    """Counts one wave. `pixels` has four words for each, and goes on from wave to wave."""

    pixels: Array[int] | None = None

    def __post_init__(self) -> None:
        stripes = Array[int].zeros(2 * STRIPES * 4)
        self.counters = Counters(stripes, self.pixels or stripes, self.pixels is not None)

    def totals(self) -> tuple[RayCosts, RayCosts]:
        """Of path rays, and of shadow rays."""
        words = self.counters.stripes.to_numpy().view(np.uint32).reshape(2, STRIPES, 4)
        paths, shadows = (RayCosts(*kind[:PATHS]) for kind in words.sum(axis=1, dtype=int).tolist())
        return paths, shadows


@kernel
def tally_paths(queue: PathQueue, obstacles: Obstacles, counters: Counters, bounce: int) -> None:
    for slot in range(queue.length[0]):
        path = queue.paths[slot]
        if path.id != ENDED:
            sieve = obstacles.sieve(path.id)
            tests = count_tests(obstacles.tree, obstacles.shapes.geometry, path.ray(), sieve, False)
            counters.add(path.id, obstacles.wave, tests, 0, bounce == 0)


@kernel
def tally_shadows(queue: ShadowQueue, obstacles: Obstacles, counters: Counters) -> None:
    for slot in range(queue.length[0]):
        ray = queue.rays[slot]
        sieve = obstacles.shadow_sieve(ray.path)
        tests = count_tests(obstacles.tree, obstacles.shapes.geometry, ray.ray(), sieve, True)
        counters.add(ray.path, obstacles.wave, tests, 1, False)


@func
def _add(words: Array[int], counts: ivec4) -> None:
    for word in range(4):
        if counts[word] != 0:
            words.atomic_add(word, counts[word])
