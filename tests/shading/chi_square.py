"""One chi-square test for every routine that samples directions, and the counting test beneath it."""

import numpy as np
from scipy import stats

SAMPLES = 200_000
SIGNIFICANCE = 1e-4
BINS = (12, 24)  # In z and in azimuth, so all are of one solid angle.
POINTS_PER_BIN = 48  # Along each side, for integrating the pdf.


def counts_fit(observed, expected):
    """Whether the counts could come from these expectations. Rare bins are pooled."""
    observed, expected = np.ravel(observed), np.ravel(expected)
    rare = expected < 10
    observed, expected = (np.append(x[~rare], x[rare].sum()) for x in (observed, expected))
    statistic = np.sum((observed - expected) ** 2 / np.maximum(expected, 10))
    return stats.chi2.sf(statistic, len(expected) - 1) > SIGNIFICANCE


def sphere_grid():
    """Directions of equal solid angle, by rows of z. Each is jittered, so that no edge lines up with them."""
    shape = BINS[0] * POINTS_PER_BIN, BINS[1] * POINTS_PER_BIN
    row, column = np.indices(shape) + np.random.default_rng(0).random((2, *shape))
    z, azimuth = 2 * row / shape[0] - 1, 2 * np.pi * column / shape[1] - np.pi
    radius = np.sqrt(1 - z * z)
    return np.stack([radius * np.cos(azimuth), radius * np.sin(azimuth), z], axis=-1).reshape(-1, 3)


def directions_fit(directions, pdf):
    """Whether the directions follow `pdf`, a function of many directions. A zero vector is a lost sample."""
    kept = directions[directions.any(axis=1)].astype(float)
    np.testing.assert_allclose(np.linalg.norm(kept, axis=1), 1, atol=1e-4)
    z, azimuth = kept[:, 2].clip(-1, 1), np.arctan2(kept[:, 1], kept[:, 0])
    observed = np.histogram2d(z, azimuth, BINS, [(-1, 1), (-np.pi, np.pi)])[0]
    density = pdf(sphere_grid()).reshape(BINS[0], POINTS_PER_BIN, BINS[1], POINTS_PER_BIN)
    expected = density.mean(axis=(1, 3), dtype=float) * (4 * np.pi / observed.size) * len(directions)
    return counts_fit(observed, expected)
