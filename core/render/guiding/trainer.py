"""Training in rounds. Each samples with the field of the last, and is twice as long (Müller et al. 2017).

A round also measures what its field gains, in variance × time. That decides whether the film uses the next
field, and how soon the next round is due. Rounds are due at sample numbers, and costs are counted in rays, so
every part of a render comes to the same fields.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.guiding.field import FIELD_BYTES_PER_CELL, TILES, GuidingField
from core.guiding.fitting import fitted
from core.guiding.moments import MOMENT_BYTES_PER_CELL, Moments, Sums, merged
from core.guiding.partition import Grid, Partition
from core.render.guiding.noise import Noise, tile_importances, typical_brightness
from core.render.guiding.passes import MAX_PASS, SITE_PATHS, TrainingPasses

PILOT = SITE_PATHS
ROUNDS = (2**18, 2**18, 2**19, 2**20, 2**21, 2**22, 2**23, 2**24)  # Their paths. The first is unguided.
LAST_EPOCH = 2**12  # No field begins at a later sample, so a late range of a tiny image trains little.
MEMORY = 0.3  # The weight of earlier rounds, which were noisier.
CELLS_PER_ROOT_PATH = 1.0

GUIDING_COST = 1.25  # Of a guided ray, over that of an unguided one.
MIN_GAIN = 1.05

# Effort is the number of training paths for each of the film's. One takes about three times as long.
MIN_EFFORT, MAX_EFFORT = 1 / 128, 1.0
EFFORT_PER_GAIN = 1 / 3
GAIN_PER_VARIANCE = 0.15  # The guess before any has been measured: a noisy image has much to learn.
HOPE = 0.1  # What the next round is expected to add to the gain.


@dataclass(frozen=True)
class Epoch:
    """The samples from `first_sample` on, up to the next epoch's."""

    first_sample: int
    field: GuidingField | None  # None where guiding does not pay.
    gain: float  # Measured with the field before it.
    trained_paths: int


class Trainer:
    """The fields of one image. It keeps them all, since samples may be taken in any order."""

    def __init__(self, passes: TrainingPasses, pixels: int, photon_variance: float) -> None:
        self.epochs = [Epoch(0, None, 1.0, 0)]
        self._passes = passes
        self._pixels = pixels
        self._photon_variance = photon_variance  # Relative, of a sample. Training paths gather no photons.
        self._next_epoch: float = math.inf  # Its first sample.
        self._next_paths = 0  # The training paths that it needs.
        self._plan_next_epoch(PILOT, gain=0.0)
        self._training = self._train()

    def keep_up(self, sample: float, last_sample: int) -> None:
        """Train until that sample has its field, and go the same share of the way to the next epoch's.

        So a render that takes its samples in order never waits for a whole round.
        """
        while self._next_epoch <= last_sample:
            epoch = self.epochs[-1]
            due = (sample - epoch.first_sample) / (self._next_epoch - epoch.first_sample)
            done = (self._passes.paths - epoch.trained_paths) / self._next_paths
            if due < 1 and (due <= done or epoch.first_sample == 0):
                return
            try:
                next(self._training)
            except StopIteration:  # It has ended, or an error has ended it.
                self._next_epoch = math.inf
                self._passes.end()

    def epoch_of(self, sample: int) -> tuple[Epoch, float]:
        """Also returns the first sample of the next."""
        index = sum(epoch.first_sample <= sample for epoch in self.epochs) - 1
        later = self.epochs[index + 1 :]
        return self.epochs[index], later[0].first_sample if later else self._next_epoch

    def _train(self) -> Iterator[None]:
        """It pauses after each wave, and after each epoch."""
        # The pilot finds where paths go, and how bright and how noisy the image is.
        unused = Sums.over(Partition.whole(Grid.unit()))
        result = yield from self._passes.trace(PILOT, blank_field(Grid.unit()), unused, 1.0)
        pixels = result.pixels.to_numpy()
        brightness = typical_brightness(pixels)
        grid = Grid.around(result.sites.to_numpy())
        if not (brightness and grid):
            return
        guess = 1 - HOPE + GAIN_PER_VARIANCE * Noise.of(pixels, _UNIFORM, brightness).variance
        self._begin_epoch(None, 1.0)
        self._plan_next_epoch(ROUNDS[0] + ROUNDS[1], guess)
        yield

        field = blank_field(grid)
        moments: Moments | None = None
        all_cells = 0
        for number, paths in enumerate(ROUNDS):
            # Cut space anew by the latest vertices, and learn.
            cells = int(CELLS_PER_ROOT_PATH * math.sqrt(paths))
            all_cells += cells
            self._passes.reserve(all_cells * FIELD_BYTES_PER_CELL + cells * MOMENT_BYTES_PER_CELL)
            sums = Sums.over(Partition.balanced(grid, result.sites, cells))
            for _ in range(math.ceil(paths / MAX_PASS)):
                result = yield from self._passes.trace(min(paths, MAX_PASS), field, sums, brightness)
            moments = merged(sums, moments, MEMORY)
            del sums

            # Measure the field that this round has used, and fit the next.
            pixels = result.pixels.to_numpy()
            if number == 0:
                importances = tile_importances(pixels, brightness)
            noise = Noise.of(pixels, importances, brightness)
            if not noise.variance:
                return
            field = fitted(moments, importances, noise.variance)
            error = (noise.in_long_render + self._photon_variance) * result.cost
            if number == 0:
                unguided = error
                continue
            gain = unguided / (error * GUIDING_COST)
            self._begin_epoch(field if gain >= MIN_GAIN else None, gain)
            if number + 1 < len(ROUNDS):
                self._plan_next_epoch(ROUNDS[number + 1], gain)
                yield

    def _begin_epoch(self, field: GuidingField | None, gain: float) -> None:
        self.epochs.append(Epoch(int(self._next_epoch), field, gain, self._passes.paths))

    def _plan_next_epoch(self, paths: int, gain: float) -> None:
        effort = min(max(EFFORT_PER_GAIN * (gain + HOPE - 1), MIN_EFFORT), MAX_EFFORT)
        self._next_paths = paths
        self._next_epoch = self.epochs[-1].first_sample + math.ceil(paths / (effort * self._pixels))
        if self._next_epoch > LAST_EPOCH:
            self._next_epoch = math.inf
            self._passes.end()


_UNIFORM = np.ones(TILES**2, np.float32)


def blank_field(grid: Grid) -> GuidingField:
    """Paths sample with it as they would without a field, but are logged."""
    return fitted(merged(Sums.over(Partition.whole(grid)), None, 0.0), _UNIFORM, 1.0)
