"""Triangles that are hard to build trees over."""

import numpy as np

from tests.bvh.trees import scattered

CORNER = np.float32([(0, 0, 0), (1, 0, 0.1), (0, 1, 0.1)])


def slivers(count):
    ends = np.random.default_rng(0).normal(0, 50, (count, 2, 3))
    return np.float32(ends[:, (0, 1, 1)] + np.eye(3) * 0.02)


def growing(count, ratio):
    return np.float32(ratio ** np.arange(count))[:, None, None]


SOUPS = {
    **{str(count): scattered(count) for count in (1, 2, 3, 16, 17, 31, 32, 33, 128, 129, 1000)},
    "many": scattered(100_000),
    "identical": np.tile(scattered(1), (100_000, 1, 1)),
    "slivers": slivers(3000),
    "flat": scattered(1000) * np.float32([1, 0, 1]),
    "ever smaller": scattered(1) * growing(40, 0.7),
    "one within another": (CORNER - CORNER.mean(axis=0)) * growing(3000, 1.002),
    "a widening strip": (CORNER * 1e-3 + np.float32([1, 0, 0])) * growing(20_000, 1.0005),
}
