"""Training in rounds. Each samples with the field of the last, and is twice as long (Müller et al. 2017).

A round also measures what its field gains, in variance × time. That decides whether the film uses the next
field, and how soon the next round is due. Rounds are due at sample numbers, and costs are counted in rays, so
every part of a render comes to the same fields.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from core.guiding.field import FIELD_BYTES_PER_CELL, TILES, GuidingField
from core.guiding.fitting import fitted
from core.guiding.moments import MOMENT_BYTES_PER_CELL, Moments, Sums, merged
from core.guiding.partition import Grid, Partition
from core.render.guiding.noise import Noise, tile_importances, typical_brightness
from core.render.guiding.passes import MAX_PASS, TrainingPasses

PILOT = 2**15
ROUNDS = (2**18, 2**18, 2**19, 2**20, 2**21, 2**22, 2**23, 2**24)  # Their paths. The first is unguided.
LAST_EPOCH = 2**12  # No field begins at a later sample, so a late range of a tiny image trains little.
MEMORY = 0.3  # The weight of earlier rounds, which were noisier.
PATHS_PER_CELL = 2**12  # Of a round. With fewer, the histograms are mostly noise.

GUIDING_COST = 1.25  # Of a guided ray, over that of an unguided one.
IMPROVEMENT = 1.1  # Of the field that a round has taught, over the one that it has used and measured.
MIN_GAIN = 1.1

# Effort is the number of training paths for each of the film's. One takes about three times as long.
MIN_EFFORT, MAX_EFFORT = 1 / 400, 2.0
EFFORT_PER_GAIN = 1 / 5  # So training spends a part of what guiding saves.
HOPEFUL_GAIN = 0.95  # Above it, a few more rounds are likely to pay.
NOISY = 30.0  # An image of this variance has much to learn. It gets an effort of 1 before any gain is known.
PILOT_EFFORT = 1 / 8
SECOND_TRY_EFFORT = 1 / 40  # The least for a noisy image, where fireflies can spoil the first measured gain.
LAUNCH_PATHS = 2**19  # On a card, a round's launches take as long as this many more paths.


@dataclass(frozen=True)
class Epoch:
    """The samples from `first_sample` on, up to the next epoch's."""

    first_sample: int
    field: GuidingField | None  # None where guiding does not pay.
    gain: float  # Expected, from that of the field before it.
    trained_paths: int


@dataclass(frozen=True)
class Outcome:
    """What the training for one epoch has come to."""

    field: GuidingField | None
    gain: float
    effort: float  # That the next epoch's training deserves.
    next_paths: int  # Those that the next epoch needs, or 0 if there is none.


class Trainer:
    """The fields of one image. It keeps them all, since samples may be taken in any order."""

    def __init__(self, passes: TrainingPasses, pixels: int, photon_variance: float) -> None:
        """`photon_variance` is relative, of a sample. Training paths gather no photons."""
        self.epochs = [Epoch(0, None, 1.0, 0)]
        self._passes = passes
        self._pixels = pixels
        # It must not refer to the trainer: in a cycle, its memory would wait for the garbage collector.
        self._training: Iterator[Outcome | None] = _train(passes, photon_variance)
        self._next_epoch: float = math.inf  # Its first sample.
        self._next_paths = 0  # The training paths that it needs.
        self._plan_next_epoch(PILOT, PILOT_EFFORT)

    def keep_up(self, sample: float, last_sample: int, max_paths: int) -> bool:
        """Train towards that sample's field, and then go the same share of the way to the next epoch's.

        So a render that takes its samples in order never waits for a whole round. One that begins late does,
        and may need many calls, since each stops at `max_paths`. Returns whether the sample has its field.
        """
        self._passes.max_wave = max_paths
        stop = self._passes.paths + max_paths
        while self._next_epoch <= last_sample and self._is_behind(sample) and self._passes.paths < stop:
            self._advance()
        if self._next_epoch > last_sample:
            self._passes.release_log()
        return sample < self._next_epoch

    def epoch_of(self, sample: int) -> tuple[Epoch, float]:
        """Give that sample's epoch, and the first sample of the next."""
        index = sum(epoch.first_sample <= sample for epoch in self.epochs) - 1
        later = self.epochs[index + 1 :]
        return self.epochs[index], later[0].first_sample if later else self._next_epoch

    def release_log(self) -> None:
        self._passes.release_log()

    def end(self) -> None:
        """Learn no more, and give back all but the fields."""
        self._next_epoch = math.inf
        self._training = iter(())  # Closing it would not free its arrays in Python 3.12.
        cells = [epoch.field.partition.cells for epoch in self.epochs if epoch.field]
        self._passes.keep_only(sum(cells) * FIELD_BYTES_PER_CELL + len(cells) * _UNIFORM.nbytes)

    def _is_behind(self, sample: float) -> bool:
        """A wave waits until all of it is due, since the render may end sooner. So does the whole pilot."""
        epoch = self.epochs[-1]
        due = (sample - epoch.first_sample) / (self._next_epoch - epoch.first_sample)
        after_wave = self._passes.paths + min(self._passes.max_wave, MAX_PASS) - epoch.trained_paths
        return due >= 1 or (due * self._next_paths >= after_wave and epoch.first_sample > 0)

    def _advance(self) -> None:
        try:
            outcome = next(self._training)
        except StopIteration:  # There is nothing to learn.
            self.end()
            return
        if outcome:
            self.epochs.append(Epoch(int(self._next_epoch), outcome.field, outcome.gain, self._passes.paths))
            self._plan_next_epoch(outcome.next_paths, outcome.effort)

    def _plan_next_epoch(self, paths: int, effort: float) -> None:
        film_paths = (paths + LAUNCH_PATHS) / min(max(effort, MIN_EFFORT), MAX_EFFORT)
        self._next_paths = paths
        self._next_epoch = self.epochs[-1].first_sample + math.ceil(film_paths / self._pixels)
        if not paths or self._next_epoch > LAST_EPOCH:
            self.end()


def _train(passes: TrainingPasses, photon_variance: float) -> Iterator[Outcome | None]:
    """Run the pilot and the rounds. This pauses before each wave, and with each outcome."""
    # The pilot finds where paths go and how far, and how bright and how noisy the image is.
    unused = Sums.over(Partition.whole(Grid.unit()))
    result = yield from passes.trace(PILOT, blank_field(Grid.unit()), unused, 1.0)
    pixels = result.pixels.to_numpy()
    brightness = typical_brightness(pixels)
    grid = Grid.around(result.sites.to_numpy())
    if not (brightness and grid):
        return
    passes.bounces = result.busy_bounces
    noisiness = (Noise.of(pixels, _UNIFORM, brightness).variance / NOISY) ** 2
    yield Outcome(None, 1.0, noisiness, ROUNDS[0] + ROUNDS[1])

    field = blank_field(grid)
    moments: Moments | None = None
    all_cells = 0
    for number, (paths, next_paths) in enumerate(pairwise([*ROUNDS, 0])):
        # Cut space anew by the latest vertices, and learn.
        cells = paths // PATHS_PER_CELL
        all_cells += cells
        passes.reserve(all_cells * FIELD_BYTES_PER_CELL + cells * MOMENT_BYTES_PER_CELL)
        sums = Sums.over(Partition.balanced(grid, result.sites, cells))
        for _ in range(math.ceil(paths / MAX_PASS)):
            result = yield from passes.trace(min(paths, MAX_PASS), field, sums, brightness)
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
        error = (noise.in_long_render + photon_variance) * result.cost
        if number == 0:
            unguided = error
        else:
            gain = float(IMPROVEMENT * unguided / (error * GUIDING_COST))
            effort = EFFORT_PER_GAIN * (gain - HOPEFUL_GAIN)
            if number == 1:
                effort = max(effort, SECOND_TRY_EFFORT * min(noisiness, 1))
            yield Outcome(field if gain >= MIN_GAIN else None, gain, effort, next_paths)


_UNIFORM = np.ones(TILES**2, np.float32)


def blank_field(grid: Grid) -> GuidingField:
    """Paths sample with it as they would without a field, but are logged."""
    return fitted(merged(Sums.over(Partition.whole(grid)), None, 0.0), _UNIFORM, 1.0)
