"""Figures by whole samples. A wave alone may be a strip of sky, or many samples at once."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Generic, TypeVar

from core.integrator.state.wave import Wave

T = TypeVar("T")


class WholeSamples(Generic[T]):
    """It holds back the reports of waves until they cover all the pixels that their sample traces."""

    def __init__(self) -> None:
        self._reports: list[T] = []
        self._covered = 0  # Pixels, from the first on.

    def completed_by(self, wave: Wave, report: T) -> list[T]:
        """The reports of the samples that this wave ends. A sample whose start was missed has none."""
        if wave.first_pixel == 0:
            self._reports = []
            self._covered = 0
        if wave.first_pixel != self._covered:
            return []
        self._reports.append(report)
        self._covered += wave.pixels
        return self._reports if wave.ends_a_sample else []


class LivePaths:
    """It counts the paths that reach each bounce, as a mean over whole samples."""

    def __init__(self) -> None:
        self._samples = WholeSamples[tuple[int, list[int]]]()
        self._paths = 0
        self._sums: list[int] = []

    def add(self, wave: Wave, live_paths: list[int]) -> None:
        for paths, counts in self._samples.completed_by(wave, (wave.paths, live_paths)):
            self._paths += paths
            self._sums = summed([self._sums, counts])

    def of_a_sample(self, pixels: int) -> tuple[int, ...]:
        """With adaptive sampling, a sample is as many paths as there are pixels, wherever they went."""
        return tuple(round(count * pixels / self._paths) for count in self._sums)


def summed(rows: Iterable[Sequence[int]]) -> list[int]:
    """This adds up counts by bounce, of waves that may have ended at different ones."""
    return [sum(column) for column in zip_longest(*rows, fillvalue=0)]
