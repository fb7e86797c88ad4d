"""How much to trace in one frame."""

import math
import time
from collections.abc import Callable
from typing import Protocol

# With a few milliseconds for drawing, these give 60 frames a second under the user's hand, 30 just after,
# and 10 when nobody is at the controls.
HURRIED_SECONDS = 0.010
RESTING_SECONDS = 0.028
UNATTENDED_SECONDS = 0.100

# A wave lasts at least this many times its overhead. Otherwise a deep path, whose launches alone overrun
# the budget, would shrink waves to nothing.
MIN_WAVE_IN_OVERHEADS = 4


class Steppable(Protocol):
    """The part of `Renderer` that is paced."""

    @property
    def progress(self) -> float: ...

    @property
    def done(self) -> bool: ...

    def step(self, samples: float) -> None: ...


class Pacer:
    """Fills a time budget with waves, each sized by what the last one cost a path.

    A fast device takes several samples in a wave, and a slow one part of a sample. A new pacer starts with
    a single path, which is safe on any scene and reveals the overhead, and is up to speed in a few waves.
    """

    def __init__(self, clock: Callable[[], float] = time.perf_counter) -> None:
        self.overhead = math.inf  # The seconds that a wave takes however small it is.
        self._clock = clock
        self._paths_per_second = 0.0

    def trace(
        self, renderer: Steppable, pixels: int, budget: float, patience: float = 0.0, until: float = math.inf
    ) -> float:
        """Trace for about `budget` seconds or `until` that many samples, and return how long it took.

        If an image of `pixels` needs longer than that for its first sample, it gets up to `patience`.
        """
        spent = 0.0
        while not renderer.done and renderer.progress < until:
            if renderer.progress < 1 and spent < patience:
                samples = min(self._samples_in(patience - spent, pixels), 1)
            elif spent == 0:
                samples = self._samples_in(budget, pixels)
            elif self._worth_another_wave(budget - spent, budget, pixels):
                samples = self._samples_in(budget - spent, pixels)
            else:
                break

            start = self._clock()
            progress = renderer.progress
            renderer.step(min(samples, until - progress + 0.5 / pixels))  # Rounding must lose no path.
            seconds = self._clock() - start
            spent += seconds
            if renderer.progress == progress:  # It has only trained its guiding, which tells of no speed.
                break
            paths = (renderer.progress - progress) * pixels
            self._paths_per_second = paths / seconds
            # A single path is all overhead, which rises when the machine gets busy or the profiler opens.
            self.overhead = seconds if round(paths) == 1 else min(self.overhead, seconds)
        return spent

    def _worth_another_wave(self, seconds_left: float, budget: float, pixels: int) -> bool:
        """A sample that fits in a frame is never split. Of a longer one, a crumb is not worth a wave."""
        seconds_per_sample = pixels / self._paths_per_second
        least = seconds_per_sample if seconds_per_sample <= budget else budget / 2
        return seconds_left >= max(least, self.overhead)

    def _samples_in(self, seconds: float, pixels: int) -> float:
        if not self._paths_per_second:
            return 1 / pixels
        return self._paths_per_second * max(seconds, MIN_WAVE_IN_OVERHEADS * self.overhead) / pixels
