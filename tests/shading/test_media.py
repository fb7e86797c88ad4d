import numpy as np
import pytest
from scipy import ndimage

from core.device import Array, kernel
from core.device.language import vec3
from core.shading.media.grid import CELLS, NUDGE
from core.shading.media.phase import Phase
from core.shading.sampling.sampler import Sampler
from core.upload.media import majorants_of
from tests.shading.chi_square import SAMPLES, directions_fit, sphere_grid
from tests.stage import unit

AHEAD = unit([0.3, -0.5, 0.2])


@kernel
def _sample(directions: Array[vec3], phase: Phase) -> None:
    for i in range(SAMPLES):
        directions[i] = phase.sample(Sampler(i, 0, 0, False).uniform(0).xy)


@kernel
def _pdf(pdfs: Array[float], directions: Array[vec3], count: int, phase: Phase) -> None:
    for i in range(count):
        pdfs[i] = phase.pdf(directions[i])


def sample(g):
    directions = Array[vec3].empty(SAMPLES)
    _sample(directions, Phase(vec3(*AHEAD), g))
    return directions.to_numpy()


@pytest.mark.parametrize("g", [-0.7, 0.0, 1e-5, 0.3, 0.85])
def test_the_phase_function_is_henyey_and_greensteins_and_samples_follow_it(g, device):
    def formula(directions):
        return (1 - g * g) / (4 * np.pi * (1 + g * g - 2 * g * directions @ AHEAD) ** 1.5)

    assert directions_fit(sample(g), formula)
    directions = sphere_grid()[::97]
    pdfs = Array[float].empty(len(directions))
    _pdf(pdfs, Array[vec3].of(directions), len(directions), Phase(vec3(*AHEAD), g))
    np.testing.assert_allclose(pdfs.to_numpy(), formula(directions), rtol=1e-4)


@pytest.mark.parametrize("g", [-0.999, 0.99, 0.999])
def test_a_narrow_phase_function_keeps_its_mean_cosine(g, device):
    assert 1 - abs(np.mean(sample(g) @ AHEAD)) == pytest.approx(1 - abs(g), rel=0.15)


@pytest.mark.parametrize("seed", range(20))
def test_no_density_in_or_beside_a_cell_exceeds_its_majorant(seed):
    rng = np.random.default_rng(seed)
    shape = rng.choice([1, 2, 7, 16, 17, 50], 3)
    values = rng.random(shape) ** 50
    cells = rng.integers(CELLS, size=(20_000, 3))
    points = cells + rng.uniform(-0.3, 1.3, cells.shape).clip(-NUDGE, 1 + NUDGE)
    densities = ndimage.map_coordinates(values, (points * shape / CELLS - 0.5).T, order=1, mode="nearest")
    assert (densities <= majorants_of(values)[*cells.T] * (1 + 1e-12)).all()


def test_cells_far_from_all_matter_are_empty():
    values = np.zeros((64, 64, 64))
    values[30, 10, 50] = 3
    assert np.argwhere(majorants_of(values) == 3).tolist() == [[7, 2, 12]]
    assert np.count_nonzero(majorants_of(values)) == 1
