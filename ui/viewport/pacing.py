"""How much to trace in one frame."""

import math
import time
from collections.abc import Callable
from typing import Protocol

# Each leaves a few milliseconds for drawing: 60 frames a second under the user's hand, and 30 at rest.
HURRIED_SECONDS = 0.010
RESTING_SECONDS = 0.028


class Tracer(Protocol):
    """The part of `Renderer` that is paced."""

    @property
    def progress(self) -> float: ...

    @property
    def done(self) -> bool: ...

    def step(self, samples: int) -> None: ...


class Pacer:
    """Fills a time budget with waves, sized by what the last one cost.

    A fast device takes several samples in one wave, which is cheaper than one at a time. A slow one takes a
    single wave whatever the budget, and that may be only part of a sample.
    """

    def __init__(self, clock: Callable[[], float] = time.perf_counter) -> None:
        self._clock = clock
        self._seconds_per_sample = math.inf

    def trace(self, renderer: Tracer, budget: float) -> float:
        """Trace for about `budget` seconds, and return how long it took."""
        spent = 0.0
        while not renderer.done:
            start, progress = self._clock(), renderer.progress
            renderer.step(max(1, int((budget - spent) / self._seconds_per_sample)))
            seconds = self._clock() - start
            spent += seconds
            self._seconds_per_sample = seconds / (renderer.progress - progress)
            if spent + min(seconds, self._seconds_per_sample) > budget:  # Not even the least wave fits.
                break
        return spent
