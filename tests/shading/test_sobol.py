import numpy as np
import pytest
from scipy.stats import qmc

from core.device import Array, kernel
from core.device.language import vec4
from core.shading.sampling.sampler import ReusedSample, Sampler, to_unit_interval
from core.shading.sampling.sobol import COLUMNS, PASCAL_STEPS
from tests.shading.chi_square import SAMPLES, counts_fit

pytestmark = pytest.mark.usefixtures("device")


@kernel
def _draw(points: Array[vec4], pixels: int, samples: int, first: int, dimension: int) -> None:
    for i in range(pixels * samples):
        points[i] = Sampler(i // samples, first + i % samples, 7, True).uniform(dimension)


def draw(samples, pixels=1, first=0, dimension=0):
    points = Array[vec4].empty(pixels * samples)
    _draw(points, pixels, samples, first, dimension)
    return points.to_numpy().reshape(pixels, samples, 4)


def test_the_matrices_are_those_of_scipy():
    points = qmc.Sobol(4, scramble=False).random_base2(16)
    for bit, others in enumerate(COLUMNS):
        second = 1 << bit
        for shift, mask in PASCAL_STEPS:
            second ^= second >> shift & mask
        ours = [int(f"{column:016b}"[::-1], 2) for column in (second, others & 0xFFFF, others >> 16)]
        # SciPy counts in Gray code, where this index has just the one bit.
        assert ours == (points[2 ** (bit + 1) - 1, 1:] * 2**16).tolist()


@pytest.mark.parametrize("first", [0, 256, 2**16, 2**24 - 256])
def test_each_elementary_interval_holds_one_point(first):
    for points in draw(256, pixels=5, first=first):
        for axis in range(4):
            assert len(set((points[:, axis] * 256).astype(int))) == 256
        for columns in 2 ** np.arange(9):
            assert len(np.unique((points[:, :2] * (columns, 256 // columns)).astype(int), axis=0)) == 256


def test_one_sample_is_uniform_over_the_pixels():
    counts = np.histogramdd(draw(1, pixels=SAMPLES, first=5)[:, 0], 6, [(0, 1)] * 4)[0]
    assert counts_fit(counts, np.full(counts.shape, SAMPLES / counts.size))


def test_dimensions_and_runs_are_not_correlated():
    base = draw(4096)[0, :, 0]
    for other in (draw(4096, dimension=1), draw(4096, first=2**16)):
        assert abs(np.corrcoef(base, other[0, :, 0])[0, 1]) < 0.1


@kernel
def _roll(wins: Array[int], probability: float) -> None:
    for i in range(SAMPLES):
        bits = Sampler(0, i, 0, True).bits(0)
        reused = ReusedSample(to_unit_interval(bits).x, bits.y)
        for choice in range(64):
            if reused.takes(probability):
                wins.atomic_add(choice, 1)


@pytest.mark.parametrize("probability", [0.5, 0.3, 0.01])
def test_a_reused_sample_stays_uniform_long_after_a_float_has_run_out_of_digits(probability):
    wins = Array[int].zeros(64)
    _roll(wins, probability)
    counts = np.stack([wins.to_numpy(), SAMPLES - wins.to_numpy()])
    assert counts_fit(counts, np.outer([probability, 1 - probability], np.full(64, SAMPLES)))
