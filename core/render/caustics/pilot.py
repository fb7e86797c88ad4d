"""The pilot: a few tiny renders that decide where an image's photons go, and how many they are.

It depends on the scene and the settings alone, so every part of a render comes to the same plan. Each round
aims at the casters whose photons were noisiest in the last. The first rounds gather with large cells, which
find even a small caustic from few photons.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.device import Array
from core.integrator.caustics.gather_photons import Gather, Gathering
from core.integrator.caustics.photon_map import SHRINKING, max_photons
from core.integrator.profiler import Profiler
from core.integrator.state.wave import ALL_PIXELS, STRIP_HEIGHT
from core.render.caustics.aim import LearntAim, by_stratum
from core.render.caustics.batches import PhotonBatches, PhotonPlan
from core.render.resources import RenderResources
from core.render.wave_sizing import next_wave
from core.scene.arrays import Floats

CELL_PIXELS = 4.0  # The side of sample 0's cells.
MIN_ROWS = 96  # A smaller image has the cells of one with this many rows.
MIN_PHOTONS = 256
MIN_PHOTONS_PER_PIXEL = 1 / 64

SAMPLES = STRIP_HEIGHT  # For each pixel of a round.
PIXELS = 256, 2**14  # The fewest and the most of a round, which otherwise has a sixteenth of the image's.
ROUND_PHOTONS = 2**13  # At least.
FIRST_SIDE, LAST_SIDE, MAX_SIDE = 1 / 8, 1 / 32, 8.0  # Of a round's cells, in heights of the image.
SIDE_STEP = 4.0
MIN_FINDS = 16  # With fewer gathers in a round, the next looks with larger cells.
LEARNING_RATE = 0.85
PILOT_SEED = 0xC2B2AE35

# The costs of a sample, over that of tracing its paths without photons.
GATHERING_COST = 0.08
PHOTON_COST = 0.5  # With one photon for each pixel.
TYPICAL_SAMPLE = 100  # The number of photons is the best for this sample's cells.
MIN_VARIANCE = 0.01  # Relative, of all the other light in a sample.


@dataclass(frozen=True)
class _Noise:
    """The relative variance of one sample of a round, by its cause."""

    by_stratum: Floats  # Of photons.
    without_photons: float  # That paths would have in their place.
    other: float
    finds: int


def cell_side(resolution: tuple[int, int]) -> float:
    return CELL_PIXELS / max(resolution[1], MIN_ROWS)


def photon_count(wanted: float, pixels: int) -> int:
    """Round to a power of two within the limits."""
    count = 2 ** round(math.log2(max(wanted, MIN_PHOTONS, MIN_PHOTONS_PER_PIXEL * pixels)))
    return min(int(count), max_photons(pixels))


def run_pilot(resources: RenderResources, batches: PhotonBatches) -> PhotonPlan:
    width, height = resolution = resources.settings.resolution
    pixels = int(np.clip(width * height // 16, *PIXELS))
    columns = int(np.clip(round(math.sqrt(pixels * width / height)), SAMPLES, pixels))
    size = columns, pixels // columns
    trial = PhotonPlan(
        LearntAim(), photon_count(max(SAMPLES * pixels, ROUND_PHOTONS), width * height), FIRST_SIDE
    )

    # Widen the cells until they find a caustic, and then narrow them as the aim improves.
    rounds = 0
    noise = _round(resources, batches, trial, size, rounds)
    while noise.finds < MIN_FINDS and trial.side < MAX_SIDE:
        rounds += 1
        trial = replace(trial, side=trial.side * 2 * SIDE_STEP)
        noise = _round(resources, batches, trial, size, rounds)
    for side in _narrowing(trial.side) if noise.finds else ():
        rounds += 1
        trial = PhotonPlan(trial.aim.towards(noise.by_stratum, LEARNING_RATE), trial.count, side)
        noise = _round(resources, batches, trial, size, rounds)

    # The photons' variance falls with their number and with a cell's area. Minimise variance × time.
    side = cell_side(resolution)
    typical_side = side * TYPICAL_SAMPLE**-SHRINKING
    per_pixel = trial.count / (width * height)
    variance = noise.by_stratum.sum() * per_pixel * (trial.side / typical_side) ** 2  # With a photon a pixel.
    other = max(noise.other, MIN_VARIANCE)
    count = photon_count(width * height * math.sqrt(variance / other / PHOTON_COST), width * height)

    # Where paths can find all the lights, photons must be worth their time.
    per_pixel = count / (width * height)
    error = (other + variance / per_pixel) * (1 + GATHERING_COST + PHOTON_COST * per_pixel)
    is_needed = resources.device_scene.uploaded.has_tiny_lights or error < other + noise.without_photons
    return PhotonPlan(trial.aim.towards(noise.by_stratum, LEARNING_RATE / 2), count * is_needed, side)


def _narrowing(side: float) -> list[float]:
    """The sides of the rounds that follow one with that side. The last is tried twice."""
    steps = math.ceil(math.log(side / LAST_SIDE, SIDE_STEP) - 0.01)
    return [*np.geomspace(side, LAST_SIDE, steps + 1)[1:].tolist(), LAST_SIDE]


def _round(
    resources: RenderResources, batches: PhotonBatches, trial: PhotonPlan, size: tuple[int, int], number: int
) -> _Noise:
    # A megakernel may round otherwise, and the plan must not depend on the scheduler.
    seed = (resources.settings.seed + (number + 1) * PILOT_SEED) % 2**32
    settings = replace(resources.settings, seed=seed, scheduler="persistent", sort=False)
    pixels = math.prod(size)
    log = Array[Gather].zeros(SAMPLES * pixels)
    radiances = []

    # The samples share one map. Each is a row of a taller image, since a wave takes such rows in fours.
    batches.reserve(trial.count, 1)
    maps = batches.trace(trial, range(1), settings)
    paths = SAMPLES * pixels
    image = replace(settings, resolution=(size[0], size[1] * SAMPLES), sampler="sobol")
    done = 0
    while done < paths:
        wave = next_wave(image, ALL_PIXELS, done, 1, min(resources.prepare_queues(paths), paths - done))
        gathering = Gathering(maps, 0, 0, log, 1)
        done += wave.paths
        shot = replace(resources.shot(resources.camera, settings), gathering=gathering)
        resources.integrator.trace(wave, shot, None, Profiler(False))
        radiances.append(resources.integrator.radiances(wave))

    # Noise counts against a pixel's own brightness, or in a dark one against the image's.
    samples = np.nan_to_num(np.concatenate(radiances).max(axis=1).astype(float), posinf=0).reshape(
        pixels, SAMPLES
    )
    means = samples.mean(axis=1)
    scales = means + (np.median(means[means > 0]) if (means > 0).any() else 1.0)
    gathers = log.to_numpy()
    noise, by_paths = (
        np.nan_to_num(gathers[field] / scales.repeat(SAMPLES), posinf=0) ** 2
        for field in ("noise", "noise_without_photons")
    )
    by_photons = by_stratum(gathers["stratum"], noise) / len(noise)
    other = np.mean(samples.var(axis=1, ddof=1) / scales**2) - by_photons.sum()
    return _Noise(by_photons, float(by_paths.mean()), float(other), int(np.count_nonzero(noise)))
