"""Timing a renderer."""

import statistics
import time
from collections.abc import Callable

from core import Renderer

CALLS = 5


def milliseconds_a_sample(render: Callable[[int, int], None], spp: int) -> float:
    times = []
    for seed in range(1 + CALLS):
        start = time.perf_counter()
        render(spp, seed)
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[1:]) / spp


def render_for(renderer: Renderer, seconds: float) -> float:
    """End on a whole sample, as `--time` does, and return the seconds that it really took."""
    start = time.perf_counter()
    renderer.step()
    while (spent := time.perf_counter() - start) < seconds:
        renderer.step(max(renderer.progress / spent * (seconds - spent), 1))
    while renderer.is_mid_sample:
        renderer.step(1)
    return time.perf_counter() - start
