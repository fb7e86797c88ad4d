"""The same samples for every pixel."""

import math

from core.frame import Ranges
from core.integrator.wave import Wave
from core.residence import Residence


class EvenAgenda:
    def __init__(self, residence: Residence, taken: Ranges) -> None:
        self._residence, self._taken = residence, taken
        self.reconsider()

    @property
    def paths(self) -> int:
        return self._taken.paths

    @property
    def samples(self) -> int:
        return self._taken.samples

    @property
    def goal(self) -> float:
        return self._residence.settings.spp

    @property
    def done(self) -> bool:
        return not self.missing

    @property
    def is_mid_sample(self) -> bool:
        return self.paths > self.samples * self._taken.pixels

    def ranges(self) -> Ranges:
        return self._taken

    def reconsider(self) -> None:
        """The settings may ask for another number of samples."""
        settings = self._residence.settings
        self.missing = self._taken.missing(settings.first_sample, settings.spp)

    def next_wave(self, most_samples: float) -> Wave:
        span = self.missing[0]
        return self._residence.plan(span.start, min(most_samples, math.ceil(len(span) / self._taken.pixels)))

    def advance(self, wave: Wave) -> None:
        span, *later = self.missing
        self._taken = self._taken.plus([span[: wave.paths]])
        self.missing = list(filter(None, [span[wave.paths :], *later]))
