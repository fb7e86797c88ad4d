"""How long Wavelight takes to reach the error that Mitsuba has at 256 samples.

Error is mean((x - r)² / (r² + 0.01)) against the same renderer's converged image r, on every third
row and column. Mitsuba has its stratified sampler `multijitter`, and its quickest call counts. Wavelight has
its default settings, and its time includes photons and training. Both are measured alike:

- Each renders one image for each of several seeds. An image's r is the mean of all the others, so no sample
  is spent on a reference alone, and none is in both x and r.
- The noise that is left in r would add its variance to (x - r)². The spread of the others measures that
  variance, and it is taken off again.
- The error that counts is the median over the seeds, which a few fireflies cannot move.
- So it is noise alone. The slight blur of photons is in r too, and does not count.

Sobol points follow no 1/N law, so Wavelight's error is measured at many counts of samples on the way.
"""

import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from benchmarks.error import weights
from core import Renderer
from core.scene.arrays import Floats

if TYPE_CHECKING:
    from benchmarks.mitsuba_peer import MitsubaPeer

PEER_SPP = 256
FEWEST_SPP, MAX_SPP = 16, 1024
COUNTS_AN_OCTAVE = 4
SOME_PIXELS = slice(None, None, 3), slice(None, None, 3)
FEWEST_SEEDS = 3  # One to judge, and two to have a spread.


@dataclass(frozen=True)
class EqualError:
    peer_errors: list[float]  # By seed, at `PEER_SPP`.
    peer_seconds: float
    errors: dict[int, list[float]]  # Wavelight's, by samples and seed.
    seconds: dict[int, float]  # By samples.

    def samples(self, average: Callable[[list[float]], float] = statistics.median) -> float:
        """The fewest from which on the error is at most the peer's. Infinite if the last count misses it."""
        target = average(self.peer_errors)
        curve = {spp: average(errors) for spp, errors in self.errors.items()}
        before = max((spp for spp, error in curve.items() if error > target), default=None)
        if before is None:
            return min(curve)
        if before == max(curve):
            return math.inf
        after = min(spp for spp in curve if spp > before)
        share = (curve[before] - target) / (curve[before] - curve[after])
        return math.ceil(before + share * (after - before))

    def time_ratio(self, average: Callable[[list[float]], float] = statistics.median) -> float:
        """Wavelight's time over Mitsuba's."""
        seconds = np.interp(
            self.samples(average), list(self.seconds), list(self.seconds.values()), right=math.inf
        )
        return float(seconds) / self.peer_seconds


def measure(renderer: Renderer, peer: "MitsubaPeer", seeds: int) -> EqualError:
    """Leaves the peer with its other sampler."""
    peer.use_sampler("multijitter", PEER_SPP)
    peer_images, peer_seconds = [], []
    for seed in range(seeds):
        start = time.perf_counter()
        peer.render(PEER_SPP, seed)
        peer_seconds.append(time.perf_counter() - start)
        peer_images.append({PEER_SPP: peer.image()[SOME_PIXELS].copy()})
    peer_errors = errors_by_samples(peer_images)[PEER_SPP]

    most = PEER_SPP
    while True:
        runs, times = zip(*(_on_the_way(renderer, most, seed) for seed in range(seeds)), strict=True)
        seconds = {spp: statistics.median(run[spp] for run in times) for spp in times[0]}
        result = EqualError(peer_errors, min(peer_seconds), errors_by_samples(list(runs)), seconds)
        if result.samples() <= most or most >= MAX_SPP:
            return result
        most *= 2


def errors_by_samples(runs: list[dict[int, Floats]]) -> dict[int, list[float]]:
    """Each run has a seed of its own, and its images by their samples. Its last serves the other runs' r."""
    lasts = np.array([run[max(run)] for run in runs], float)
    if not np.isfinite(lasts).all():
        raise ValueError("an image is not finite, so it has no error")
    total, squares, others = lasts.sum(axis=0), (lasts**2).sum(axis=0), len(runs) - 1
    errors: dict[int, list[float]] = {spp: [] for spp in runs[0]}
    for run, last in zip(runs, lasts, strict=True):
        reference = (total - last) / others
        variance = ((squares - last**2) / others - reference**2) / (others - 1)
        weight = weights(reference)
        own_error = np.mean(weight * variance)
        for spp, image in run.items():
            errors[spp].append(float(np.mean(weight * (image - reference) ** 2) - own_error))
    return errors


def _on_the_way(renderer: Renderer, most: int, seed: int) -> tuple[dict[int, Floats], dict[int, float]]:
    """Give the images and the seconds at many counts of samples. A new seed plans and trains anew."""
    renderer.update(settings=replace(renderer.settings, spp=most, seed=renderer.settings.seed + seed + 1))
    images: dict[int, Floats] = {}
    seconds: dict[int, float] = {}
    spp = FEWEST_SPP
    while spp <= most:
        while renderer.samples < spp:
            renderer.step(spp - renderer.samples)
        images[spp] = renderer.image()[SOME_PIXELS].copy()
        seconds[spp] = renderer.stats().render_s
        spp += 2 ** int(math.log2(spp)) // COUNTS_AN_OCTAVE
    return images, seconds
