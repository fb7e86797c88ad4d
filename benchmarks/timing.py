"""Timing a renderer."""

import statistics
import time
from collections.abc import Callable

CALLS = 5


def milliseconds_a_sample(render: Callable[[int, int], None], spp: int) -> float:
    times = []
    for seed in range(1 + CALLS):
        start = time.perf_counter()
        render(spp, seed)
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[1:]) / spp
