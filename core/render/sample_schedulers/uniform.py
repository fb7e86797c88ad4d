"""The same samples for every pixel."""

import math

from core.checkpoint import Ranges
from core.integrator.state.wave import Wave
from core.render.resources import RenderResources


class UniformSampleScheduler:
    samples_before_round = 0  # What to add to the numbers of a wave's samples, to get their true ones.

    def __init__(self, resources: RenderResources, taken: Ranges) -> None:
        self._resources = resources
        self._taken = taken
        self.reconsider()

    @property
    def paths(self) -> int:
        return self._taken.paths

    @property
    def samples(self) -> int:
        return self._taken.samples

    @property
    def goal(self) -> float:
        return self._resources.settings.spp

    @property
    def done(self) -> bool:
        return not self.missing

    @property
    def is_mid_sample(self) -> bool:
        return self.paths > self.samples * self._taken.pixels

    @property
    def next_sample(self) -> int:
        """The number of the sample that the next wave begins in."""
        return self.missing[0].start // self._taken.pixels

    def ranges(self) -> Ranges:
        return self._taken

    def reconsider(self) -> None:
        """The settings may ask for another number of samples."""
        settings = self._resources.settings
        self.missing = self._taken.missing(settings.first_sample, settings.spp)

    def next_wave(self, max_samples: float) -> Wave:
        span = self.missing[0]
        return self._resources.prepare_wave(
            span.start, min(max_samples, math.ceil(len(span) / self._taken.pixels))
        )

    def advance(self, wave: Wave) -> None:
        span, *later = self.missing
        self._taken = self._taken.plus([span[: wave.paths]])
        self.missing = list(filter(None, [span[wave.paths :], *later]))
