"""The partition, the histograms and their fitting, against numpy."""

import numpy as np
import pytest

from core.device import Array, kernel
from core.device.language import vec4
from core.guiding.field import CHOICES, DIRECTIONS, POINTS, TILES, GuidingField
from core.guiding.fitting import fitted
from core.guiding.moments import (
    FIRST_CHOICE,
    FIRST_DIRECTION,
    FIRST_POINT,
    LIT,
    LIT_SQUARED,
    SUMS_PER_CELL,
    Moments,
)
from core.guiding.partition import NO_SITE, Grid, Partition, Site
from core.guiding.readout import learnt_directions
from core.shading.sampling.sampler import Sampler
from tests.shading.chi_square import SAMPLES, counts_fit, directions_fit

pytestmark = pytest.mark.usefixtures("device")


@kernel
def find_cells(partition: Partition, sites: Array[Site], cells: Array[int], count: int) -> None:
    for i in range(count):
        cells[i] = partition.cell_at(sites[i])


@kernel
def sample(field: GuidingField, directions: Array[vec4], points: Array[vec4]) -> None:
    for i in range(SAMPLES):
        bits = Sampler(i, 0, 0, False).bits(0)
        wi = field.sample_direction(0, bits.x, bits.y)
        directions[i] = vec4(wi, field.direction_pdf(0, field.bin_of(wi)))
        point = field.points.sample(0, bits.x, bits.y)
        choice = field.choices.sample(0, bits.z, bits.w)
        place = float(point.x) * 2.0**-32, float(point.y) * 2.0**-32
        points[i] = vec4(place[0], place[1], float(choice.x) * 2.0**-32, point.density * choice.density)


def sampled(totals):
    moments = Moments(Partition.whole(Grid.unit()), Array[float].of(totals))
    field = fitted(moments, np.ones(TILES**2, np.float32), 1.0)
    directions, points = Array[vec4].empty(SAMPLES), Array[vec4].empty(SAMPLES)
    sample(field, directions, points)
    return field, directions.to_numpy(), points.to_numpy()


def random_totals(seed):
    rng = np.random.default_rng(seed)
    totals = 10 ** rng.uniform(-2, 2, SUMS_PER_CELL) * (rng.random(SUMS_PER_CELL) < 0.3)
    totals[[LIT, LIT_SQUARED]] = 1e6, 1.0
    return totals


@pytest.mark.parametrize("totals", [random_totals(0), random_totals(1), np.zeros(SUMS_PER_CELL)])
def test_samples_follow_the_densities_that_they_report(totals):
    field, directions, points = sampled(totals)
    table = learnt_directions(field, (0, 0, 0), (0, 1, 0))

    def pdf(wi):
        row = (0.5 - wi[:, 1] / 2) * DIRECTIONS.rows
        column = (0.5 + np.arctan2(wi[:, 2], wi[:, 0]) / (2 * np.pi)) * DIRECTIONS.columns
        return table[row.astype(int) % DIRECTIONS.rows, column.astype(int) % DIRECTIONS.columns]

    assert table.mean() * 4 * np.pi == pytest.approx(1, abs=1e-5)
    assert directions_fit(directions[:, :3], pdf)
    assert np.isclose(directions[:, 3], pdf(directions[:, :3])).mean() > 0.9999

    # Weighted by the inverse of their density, the warped random numbers are uniform again.
    weighted = np.histogramdd(points[:, :3], 3, [(0, 1)] * 3, weights=1 / points[:, 3])[0]
    np.testing.assert_allclose(weighted * weighted.size / SAMPLES, 1, atol=0.12)


def test_light_samples_follow_the_root_of_their_second_moments():
    totals = np.zeros(SUMS_PER_CELL)
    totals[[LIT, LIT_SQUARED]] = 1e6, 1.0
    totals[FIRST_CHOICE : FIRST_CHOICE + CHOICES.bins] = np.repeat([1, 9], CHOICES.bins // 2)
    totals[FIRST_POINT : FIRST_POINT + POINTS.bins] = 1
    totals[FIRST_DIRECTION] = 1
    _, directions, points = sampled(totals)
    low = 0.75 * 1 / (1 + 3) + 0.25 / 2  # A quarter stays uniform.
    assert (points[:, 2] < 0.5).mean() == pytest.approx(low, abs=0.005)
    assert counts_fit(np.histogram2d(points[:, 0], points[:, 1], 8)[0], np.full(64, SAMPLES / 64))
    assert (directions[:, 1] > 1 - 4 / DIRECTIONS.rows).mean() > 0.98


@pytest.mark.parametrize(("scale", "origin"), [(1, 0), (1e-3, 0), (1e4, 1e6)])
def test_cells_are_compact_and_share_the_sites_evenly(scale, origin):
    rng = np.random.default_rng(0)
    sites = Site.table(60_000)
    unit_positions = rng.standard_cauchy((len(sites), 3))  # A subject in the middle of a vast ground.
    sites["position"] = unit_positions * scale + origin
    sites["facing"] = rng.choice([NO_SITE, 2, 5], len(sites))
    partition = Partition.balanced(Grid.around(sites), Array[Site].of(sites), 200)

    real = sites["facing"] != NO_SITE
    found = Array[int].empty(int(real.sum()))
    find_cells(partition, Array[Site].of(sites[real]), found, len(found))
    cells = found.to_numpy()
    counts = np.bincount(cells, minlength=200)
    assert partition.cells == len(counts) == 200
    assert counts.min() > 0 and counts.max() <= 2 * counts.mean()
    assert all(len(set(sites["facing"][real][cells == cell])) == 1 for cell in range(200))
    near = np.arctan(unit_positions[real])
    spreads = [near[cells == cell].std(axis=0).mean() for cell in range(200)]
    of_cubes = near.std() / 100 ** (1 / 3)
    assert np.median(spreads) < 1.5 * of_cubes


def test_sites_in_one_place_make_one_cell_and_none_make_no_grid():
    sites = Site.table(100)
    assert Partition.balanced(Grid.around(sites), Array[Site].of(sites), 50).cells == 1
    sites["facing"] = NO_SITE
    assert Grid.around(sites) is None
