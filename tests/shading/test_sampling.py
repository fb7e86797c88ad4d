import numpy as np
import pytest

from core.device import Array, Record, kernel
from core.device.language import u32, vec2, vec3, vec4
from core.shading.frame import frame_around
from core.shading.sampling.alias import AliasTable
from core.shading.sampling.sampler import Sampler
from core.shading.sampling.warps import cosine_hemisphere, in_disk, in_triangle, on_cap
from core.upload.alias import alias_table
from tests.shading.chi_square import SAMPLES, counts_fit, directions_fit

pytestmark = pytest.mark.usefixtures("device")

AXIS = (2 / 7, 3 / 7, -6 / 7)


class Points(Record):
    cosine: vec3
    turned_cosine: vec3
    cap: vec3
    disk: vec2
    triangle: vec2


@kernel
def draw_points(points: Array[Points]) -> None:
    for i in range(SAMPLES):
        u = Sampler(i, 0, 0, False).uniform(0).xy
        turned = frame_around(vec3(AXIS)).transposed_times(cosine_hemisphere(u))
        points[i] = Points(cosine_hemisphere(u), turned, on_cap(1.5, u), in_disk(u), in_triangle(u))


@pytest.fixture(scope="module")
def points(device):
    array = Array[Points].empty(SAMPLES)
    draw_points(array)
    return array.to_numpy()


def is_uniform(*coordinates):
    observed = np.histogramdd(coordinates, 12, [(0, 1)] * len(coordinates))[0]
    return counts_fit(observed, np.full(observed.shape, len(coordinates[0]) / observed.size))


def test_cosine_hemisphere(points):
    assert directions_fit(points["cosine"], lambda w: w[:, 2].clip(0) / np.pi)


def test_cosine_hemisphere_around_another_axis(points):
    assert directions_fit(points["turned_cosine"], lambda w: (w @ AXIS).clip(0) / np.pi)


def test_the_harness_rejects_a_pdf_that_is_slightly_wrong(points):
    assert not directions_fit(points["cosine"], lambda w: w[:, 2].clip(0) ** 1.06 * 2.06 / (2 * np.pi))


def test_cap(points):
    assert directions_fit(points["cap"], lambda w: (w[:, 2] > -0.5) / (3 * np.pi))


def test_disk(points):
    x, y = points["disk"].T
    assert is_uniform(x * x + y * y, np.arctan2(y, x) / (2 * np.pi) + 0.5)


def test_triangle(points):
    u, v = points["triangle"].T
    assert (u + v <= 1 + 1e-6).all()
    flipped = np.arange(SAMPLES) % 2 == 0  # A triangle and its turned copy tile the square.
    assert is_uniform(np.where(flipped, 1 - u, u), np.where(flipped, 1 - v, v))


@kernel
def draw_numbers(numbers: Array[vec4], keys: Array[Sampler], dimensions: Array[u32]) -> None:
    for i in range(SAMPLES):
        numbers[i] = keys[i].uniform(dimensions[i])


@pytest.mark.parametrize("counting", ["pixel", "sample", "seed", "dimension"])
def test_random_numbers_are_independent_of_each_other_and_of_their_neighbours(counting):
    keys, dimensions = Sampler.table(SAMPLES), np.zeros(SAMPLES)
    (dimensions if counting == "dimension" else keys[counting])[:] = np.arange(SAMPLES)
    array = Array[vec4].empty(SAMPLES)
    draw_numbers(array, Array[Sampler].of(keys), Array[u32].of(dimensions))
    numbers = array.to_numpy()
    assert numbers.min() >= 0
    assert numbers.max() < 1
    assert is_uniform(*numbers.T[:3])
    assert is_uniform(*numbers.T[1:])
    assert all(is_uniform(column[0::2], column[1::2]) for column in numbers.T)


@kernel
def draw_items(items: Array[int], table: AliasTable) -> None:
    for i in range(SAMPLES):
        sampler = Sampler(i, 0, 0, False)
        items[i] = table.sample(sampler.bits(0).w, sampler.uniform(0).z)


def weights_of(kind):
    rng = np.random.default_rng(2)
    return {
        "one": np.ones(1),
        "equal": np.ones(49),
        "random": rng.random(300),
        "mostly zero": rng.random(300) * (rng.random(300) < 0.1),
        "one giant": np.r_[rng.random(100), 1e4, rng.random(100)],
        "whole numbers": rng.permutation(np.repeat([0.0, 1.0, 2.0], 64)),
        "all scales": 10 ** rng.uniform(-12, 0, 5000),
    }[kind]


@pytest.mark.parametrize(
    "kind", ["one", "equal", "random", "mostly zero", "one giant", "whole numbers", "all scales"]
)
def test_an_alias_table_gives_each_item_its_probability(kind):
    probabilities = weights_of(kind) / weights_of(kind).sum()
    table = alias_table(probabilities)
    slots = table.slots.to_numpy()
    keep = slots["keep"].astype(float)
    implied = (keep + np.bincount(slots["alias"], 1 - keep, len(keep))) / len(keep)
    np.testing.assert_allclose(implied, probabilities, rtol=1e-5, atol=0)

    items = Array[int].empty(SAMPLES)
    draw_items(items, table)
    assert counts_fit(np.bincount(items.to_numpy(), minlength=len(probabilities)), probabilities * SAMPLES)
