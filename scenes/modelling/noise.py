"""Noise images and volumes that tile."""

from collections.abc import Sequence

import numpy as np

from core.scene.arrays import Floats


def fractal_noise(
    rng: np.random.Generator, size: int, features: float, *, falloff: float = 1.5, stretch: float = 1
) -> Floats:
    """A square image of mean 0 and deviation 1, made by filtering white noise in the frequency domain.

    About `features` of the largest blobs fit across it. Finer detail fades as frequency to the power of
    −`falloff`, so a higher one is smoother. Blobs are `stretch` times as wide as they are tall.
    """
    frequency = np.hypot(np.fft.fftfreq(size, 1 / size)[:, None], stretch * np.fft.rfftfreq(size, 1 / size))
    amplitude = (1 + (frequency / features) ** 2) ** (-falloff / 2)
    amplitude[0, 0] = 0
    image = np.fft.irfft2(amplitude * np.exp(2j * np.pi * rng.random(amplitude.shape, np.float32)))
    return np.asarray(image / image.std(), np.float32)


def fractal_volume(rng: np.random.Generator, shape: Sequence[int], blob: float, *, falloff: float) -> Floats:
    """Likewise in three dimensions. The largest blobs are about `blob` voxels across."""
    z, y, x = np.ix_(np.fft.fftfreq(shape[0]), np.fft.fftfreq(shape[1]), np.fft.rfftfreq(shape[2]))
    amplitude = (1 + blob**2 * (x**2 + y**2 + z**2)) ** (-falloff / 2)
    amplitude[0, 0, 0] = 0
    volume = np.fft.irfftn(amplitude * np.exp(2j * np.pi * rng.random(amplitude.shape, np.float32)))
    return np.asarray(volume / volume.std(), np.float32)


def smoothstep(low: float, high: float, values: Floats) -> Floats:
    """0 at `low` and 1 at `high`, with an S-curve between them."""
    share = np.clip((values - low) / (high - low), 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def looked_up(image: Floats, u: Floats, v: Floats) -> Floats:
    """Bilinear samples of a square image that repeats, with u along its rows."""
    size = len(image)
    x, y = size * u, size * v
    left, top = np.floor(x).astype(int), np.floor(y).astype(int)
    upper, lower = (
        image[row, left % size] * (left + 1 - x) + image[row, (left + 1) % size] * (x - left)
        for row in (top % size, (top + 1) % size)
    )
    return np.asarray(upper + (lower - upper) * (y - top))
