"""Adaptive sampling: each pixel gets the samples that lower the image's noise most.

A pixel whose samples have the relative deviation σ has the squared error σ²/n after n of them. For a given
mean of those errors, the fewest samples are needed when n is proportional to σ (Neyman 1934). Bringing every
pixel to the same error instead, with n proportional to σ², would take as many as sampling evenly does.

Counts climb a ladder. Each round takes the pixels on one rung that want more to the next. Later samples can
reveal noise in pixels that were left behind, so the ladder is swept again until that adds little.
"""

import math

from core.checkpoint import Ranges
from core.device import Array, kernel
from core.device.intrinsics import sqrt
from core.device.warp import append
from core.film.pixel import DARK, Pixel, Sums
from core.integrator.state.wave import ActivePixel, Wave
from core.render.resources import RenderResources

MIN_SAMPLES = 16
RUNGS_A_DOUBLING = 2
# A pixel is judged with its neighbours. Alone, it would stop before it had met its rare bright paths, and
# stay too dark.
REACH = 3
MIN_SWEEP = 0.02  # The share of all paths that a sweep must add to be followed by another.


class AdaptiveSampleScheduler:
    """The film's counts are all the state that matters, so it can go on from any film."""

    def __init__(self, resources: RenderResources, paths: int) -> None:
        self.paths = paths
        self._resources = resources
        self._pixels = len(resources.film.pixels)
        self._picks = Array[ActivePixel].empty(self._pixels)
        self._count = Array[int].zeros(1)  # Of the picks.
        self._deviations = Array[float].zeros(self._pixels)
        self._picked = self._picks  # The part of them that this round uses.
        self._round = range(0)  # The paths that are left of it, numbered over the picked pixels.
        self._estimated_for: tuple[int, float] | None = None  # A number of paths, and an exposure.
        self._mean_deviation = math.inf
        self.samples_before_round = 0  # That the picked pixels have. A wave's numbers count on from there.
        self.reconsider()

    @property
    def samples(self) -> int:
        return self.paths // self._pixels

    @property
    def goal(self) -> float:
        """It estimates the samples that a pixel will have on average."""
        settings = self._resources.settings
        progress = self.paths / self._pixels
        wanted = min((self._mean_deviation / settings.noise_threshold) ** 2, settings.spp)
        return progress if self.done else max(wanted, progress + len(self._round) / self._pixels)

    @property
    def done(self) -> bool:
        return not self._round

    @property
    def is_mid_sample(self) -> bool:
        return 0 < self.paths < self._pixels

    @property
    def next_sample(self) -> int:
        return self._round.start // len(self._picked) + self.samples_before_round

    def ranges(self) -> Ranges:
        first = self._resources.settings.first_sample
        last = first + int(self._resources.film.pixels.to_numpy()["samples"].max())
        return Ranges(self._pixels).plus([range(first * self._pixels, last * self._pixels)])

    def reconsider(self) -> None:
        """The settings may ask for less noise, or allow more samples."""
        self._rung = 0
        self._sweep_start = self.paths
        self._is_off_the_rungs = self.paths > 0  # `accumulate` then drops what a round adds beyond `spp`.
        self._start_round()

    def next_wave(self, max_samples: float) -> Wave:
        picked = len(self._picked)
        max_samples = min(max_samples * self._pixels / picked, math.ceil(len(self._round) / picked))
        return self._resources.prepare_wave(self._round.start, max_samples, self._picked)

    def advance(self, wave: Wave) -> None:
        self.paths = self.paths + wave.paths
        self._round = self._round[wave.paths :]
        if not self._round:
            self._start_round()

    def _start_round(self) -> None:
        """Start it on the next rung where any pixel wants more, or leave it empty if none does."""
        settings = self._resources.settings
        self._round = range(0)
        while not self._round:
            if self._rung >= settings.spp:
                if self.paths - self._sweep_start <= MIN_SWEEP * self.paths:
                    if self._is_off_the_rungs:
                        self.paths = int(self._resources.film.pixels.to_numpy()["samples"].sum(dtype=int))
                    return
                self._rung = 0
                self._sweep_start = self.paths
            low = self._rung
            self._rung = min(_rung_above(low), settings.spp)
            self._picked = self._choose(low, self._rung)
            self.samples_before_round = low
            first = settings.first_sample
            picked = len(self._picked)
            self._round = range(first * picked, (first + self._rung - low) * picked)

    def _choose(self, low: int, high: int) -> Array[ActivePixel]:
        film, settings = self._resources.film, self._resources.settings
        if self.paths and self._estimated_for != (self.paths, settings.gain):
            row_sums = Array[float].empty(film.height)
            dark = DARK / min(max(settings.gain, 1e-6), 1e12)  # What looks dark on the screen.
            _estimate_deviations(
                self._deviations, row_sums, film.sums, film.width, film.height, dark, settings.has_alpha
            )
            self._mean_deviation = float(row_sums.to_numpy().sum(dtype=float)) / self._pixels
            self._estimated_for = self.paths, settings.gain
        samples_a_deviation = min(
            self._mean_deviation / settings.noise_threshold / settings.noise_threshold, 1e20
        )
        image = Wave.of_image(film.width, film.height)
        self._count.fill_bytes(0)
        _pick(self._picks, self._count, image, film.pixels, self._deviations, samples_a_deviation, low, high)
        return self._picks.part(0, int(self._count.to_numpy()[0]))


def _rung_above(rung: int) -> int:
    """Multiples of a large power of two, at which Sobol points are the most even."""
    return rung + max((1 << rung.bit_length()) // (2 * RUNGS_A_DOUBLING), MIN_SAMPLES)


@kernel
def _estimate_deviations(
    deviations: Array[float],
    row_sums: Array[float],
    sums: Sums,
    width: int,
    height: int,
    dark: float,
    transparent: bool,
) -> None:
    # Pool each pixel's relative variance with its neighbours'.
    for index in range(width * height):
        row, column = index // width, index % width
        total = 0.0
        left, right = max(column - REACH, 0), min(column + REACH + 1, width)
        top, bottom = max(row - REACH, 0), min(row + REACH + 1, height)
        for y in range(top, bottom):
            for x in range(left, right):
                pixel = sums.pixels[y * width + x]
                total += pixel.relative_variance(dark)
                if transparent:
                    alpha = sums.alpha(y * width + x, pixel.samples)
                    total += alpha * (1.0 - alpha)  # The most that samples from 0 to 1 can vary.
        deviations[index] = sqrt(total / ((right - left) * (bottom - top)))

    # Sum each row in order, so that the image's mean does not depend on the threads.
    for row in range(height):
        total = 0.0
        for column in range(width):
            total += deviations[row * width + column]
        row_sums[row] = total


@kernel
def _pick(
    picks: Array[ActivePixel],
    count: Array[int],
    image: Wave,
    pixels: Array[Pixel],
    deviations: Array[float],
    samples_a_deviation: float,
    low: int,
    high: int,
) -> None:
    """List the pixels that have from `low` up to `high` samples, and want more."""
    for pixel in range(image.pixels):
        place = image.film_index(pixel)
        samples = pixels[place].samples
        if low <= samples < high and samples < max(deviations[place] * samples_a_deviation, MIN_SAMPLES):
            slot = append(count)
            picks[slot] = ActivePixel(pixel, samples)
