"""The pilot: a few tiny renders that decide where an image's photons go, and how many they are.

It depends on the scene and the settings alone, so every part of a render comes to the same plan. Each round
aims at the casters whose photons were noisiest in the last. The first rounds gather with large cells, which
find even a small caustic from few photons.
"""

import math
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.device import Array
from core.integrator.caustics.gather_photons import Gather, Gathering
from core.integrator.caustics.photon_map import SHRINKING, max_photons
from core.integrator.profiler import Profiler
from core.integrator.state.wave import ALL_PIXELS, STRIP_HEIGHT
from core.render.caustics.batches import PhotonBatches, PhotonPlan
from core.render.caustics.emission import LearntEmission, by_stratum
from core.render.resources import RenderResources
from core.render.wave_sizing import next_wave
from core.scene.arrays import Floats

CELL_PIXELS = 4.0  # The side of sample 0's cells.
MAX_PHOTON_VARIANCE = 1.0  # Relative, of a typical sample. Beyond it, cells grow.
MAX_CELL_SCALE = 3.0
MIN_ROWS = 32  # A smaller image has the cells of one with this many rows.
# For MIS. Photons take the half of a light of π steradians on a matte receiver, or else of 0.03.
PER_GATHER, FEW_PER_GATHER = 1.0, 0.01
MIN_PHOTONS = 256
MIN_PHOTONS_PER_PIXEL = 1 / 64

SAMPLES = STRIP_HEIGHT  # For each pixel of a round.
PIXELS = 2**9, 2**14  # The fewest and the most of a round, which otherwise has a sixteenth of the image's.
MIN_ROUND_PHOTONS = 2**13
MIN_WIDE_PHOTONS = 2**15  # Of a round, once the cells have had to widen.
# A cell tells of only one of its photons. So a round divides them among many maps, each with few paths.
PATHS_PER_MAP = 64
SIDE, MAX_SIDE = 1 / 8, 8.0  # Of a round's cells, in heights of the image.
WIDENING, NARROWING = 8.0, 2.0
MIN_STRATA = 24  # If fewer than this have given a photon that the image shows, the next round looks wider.
ROUNDS = 2  # After the first, once the cells are no wider than `SIDE`.
NEGLIGIBLE = 0.02  # Of the other light's variance. If caustics have less, no round tries to lower it.
LEARNING_RATE = 0.6
PILOT_SEED = 0xC2B2AE35

# The costs of a sample, over that of tracing its paths without photons.
GATHERING_COST = 0.05
PHOTON_COST = 2.0  # With one photon for each pixel.
MIN_COST_IN_PATHS = 2**11  # A tiny image spends its time on launches.
MIN_GAIN = 1.5  # In variance × time. The estimate is rough, and leaves out the blur of the cells.
TYPICAL_SAMPLE = 100  # The number of photons is the best for this sample's cells.
MIN_VARIANCE = 0.03  # Relative, of all the other light in a sample.


@dataclass(frozen=True)
class _Noise:
    """The relative variance of one sample of a round, by its cause."""

    by_stratum: Floats  # Of photons.
    of_one_photon: float  # Were it the only one of its map, in the cells of the film's typical sample.
    without_photons: float  # That paths would have in their place.
    other: float

    def is_negligible(self, photons: int) -> bool:
        """Whether the caustics add next to nothing, be they left to paths or to that many photons."""
        return self.of_one_photon / photons + self.without_photons < NEGLIGIBLE * self.other


def cell_side(resolution: tuple[int, int]) -> float:
    return CELL_PIXELS / max(resolution[1], MIN_ROWS)


def photon_count(wanted: float, pixels: int) -> int:
    """Round to a power of two within the limits."""
    count = 2 ** round(math.log2(max(wanted, MIN_PHOTONS, MIN_PHOTONS_PER_PIXEL * pixels)))
    return min(int(count), max_photons(pixels))


def run_pilot(resources: RenderResources, batches: PhotonBatches) -> PhotonPlan:
    resolution = resources.settings.resolution
    pixels = math.prod(resolution)
    rounds = _Rounds(resources, batches)

    # Widen the cells until they find a caustic, and then narrow them as the emission distribution improves.
    emission = LearntEmission()
    side = SIDE
    noise = rounds.render(emission, side)
    while np.count_nonzero(noise.by_stratum) < MIN_STRATA and side < MAX_SIDE:
        side *= WIDENING
        noise = rounds.render(emission, side)
    while noise.by_stratum.any() and rounds.at_last_side <= ROUNDS:
        if side == SIDE and noise.is_negligible(photon_count(0, pixels)):
            break
        emission = emission.towards(noise.by_stratum, emission.sites(resources.device_scene), LEARNING_RATE)
        side = max(side / NARROWING, SIDE)
        noise = rounds.render(emission, side)

    # The photons' variance falls with their number. Minimise variance × time.
    variance = noise.of_one_photon
    other = noise.other
    paths = max(pixels, MIN_COST_IN_PATHS)
    count = photon_count(math.sqrt(variance / other * paths / PHOTON_COST), pixels)

    # Sparse photons get larger cells.
    scale = min(max(math.sqrt(variance / count / MAX_PHOTON_VARIANCE), 1.0), MAX_CELL_SCALE)

    # Photons that are not worth their time carry only the lights that paths cannot find, if there are any.
    error = (other + variance / count) * (1 + GATHERING_COST + PHOTON_COST * count / paths)
    emission = emission.towards(noise.by_stratum, emission.sites(resources.device_scene), LEARNING_RATE)
    plan = PhotonPlan(
        emission, count, scale * cell_side(resolution), PER_GATHER, variance=variance / count / scale**2
    )
    if MIN_GAIN * error < other + noise.without_photons:
        return plan
    return replace(
        plan,
        count=count * resources.device_scene.uploaded.has_tiny_lights,
        per_gather=FEW_PER_GATHER,
        variance=0.0,
    )


class _Rounds:
    def __init__(self, resources: RenderResources, batches: PhotonBatches) -> None:
        self._resources = resources
        self._batches = batches
        self._seed = resources.settings.seed
        self.at_last_side = 0

        # A pixel's samples are the rows of a taller image, since a wave takes such rows in fours.
        width, height = resources.settings.resolution
        pixels = 2 ** int(math.log2(np.clip(width * height / 16, *PIXELS)))
        columns = 2 ** int(np.clip(round(math.log2(pixels * width / height) / 2), 0, math.log2(pixels)))
        self._resolution = columns, pixels // columns * SAMPLES
        self._paths = pixels * SAMPLES
        self._maps = self._paths // PATHS_PER_MAP
        self._photons_per_map = max(self._paths, MIN_ROUND_PHOTONS) // self._maps

    def render(self, emission: LearntEmission, side: float) -> _Noise:
        # A megakernel or OptiX may round otherwise, and the plan must not depend on those.
        resources = self._resources
        self.at_last_side += side == SIDE
        if side > SIDE:
            self._photons_per_map = max(self._paths, MIN_WIDE_PHOTONS) // self._maps
        self._seed = (self._seed + PILOT_SEED) % 2**32
        settings = replace(
            resources.settings, seed=self._seed, scheduler="persistent", sort=False, tracer="software"
        )

        self._batches.reserve(self._photons_per_map * self._maps, 1)
        plan = PhotonPlan(emission, self._photons_per_map, side, PER_GATHER, shrinks=False)
        log = Array[Gather].zeros(self._paths)
        maps = self._batches.trace(plan, range(self._maps), settings)
        gathering = Gathering(
            maps, first_sample=0, maps_in_turn=self._maps, log=log, log_stride=1, jitter=0.0
        )
        setup = replace(resources.trace_setup(resources.camera, settings), gathering=gathering)

        image = replace(settings, resolution=self._resolution)
        radiances = []
        done = 0
        while done < self._paths:
            wave = next_wave(image, ALL_PIXELS, done, 1, resources.prepare_queues(self._paths))
            resources.integrator.trace(wave, setup, None, Profiler(False))
            radiances.append(resources.integrator.radiances(wave))
            done += wave.paths

        typical_side = cell_side(resources.settings.resolution) * TYPICAL_SAMPLE**-SHRINKING
        dilution = self._photons_per_map * (side / typical_side) ** 2
        return _measured(radiances, log.to_numpy(), dilution)


def _measured(radiances: list[Floats], gathers: NDArray[Any], dilution: float) -> _Noise:
    """Split a round's variance by cause. With one photon a map, the film has `dilution` times theirs."""
    # A row for each sample, since numpy is slow to reduce along a short last axis.
    brightest = _finite(np.concatenate([reduce(np.maximum, part.T) for part in radiances]))
    samples = np.array(brightest.reshape(-1, SAMPLES).T, float, order="C")

    # Noise counts against a pixel's own brightness, or in a dark one against the image's.
    means = samples.mean(axis=0)
    scales = (means + (np.median(means[means > 0]) if (means > 0).any() else 1.0)) / 2
    paths = np.flatnonzero(gathers["noise"] > 0)  # Most have found no photon.
    noise, by_paths = (
        _finite(gathers[name][paths]) / scales[paths // SAMPLES]
        for name in ("noise", "noise_without_photons")
    )
    by_photons = by_stratum(gathers["stratum"][paths], noise**2) / len(gathers)
    other = np.mean(samples.var(axis=0, ddof=1) / scales**2) - by_photons.sum()
    without_photons = np.sum(by_paths**2) / len(gathers)
    return _Noise(by_photons, by_photons.sum() * dilution, without_photons, max(other, MIN_VARIANCE))


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, 0)
