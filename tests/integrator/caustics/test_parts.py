"""The photon map's arithmetic, and the sampling of points on casters."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ellipeinc, ellipkinc

from core.budget.plan import MemoryPlan
from core.device import Array, Record, kernel
from core.device.language import f64, u32, u64, vec2, vec3
from core.integrator.caustics.gather_photons import NO_GATHERING
from core.integrator.caustics.photon_map import GRIDS, PhotonMaps, choose_grid, mean_section
from core.render.device_scene import DeviceScene
from core.shading.casters import Casters
from core.shading.shapes import Shapes
from tests.integrator.caustics.rigs import GLASS, MIRROR, ball, box, floor, lit
from tests.shading.chi_square import counts_fit
from tests.stage import unit

pytestmark = pytest.mark.usefixtures("device")

COUNT = 2**16
EVENLY = (np.arange(COUNT) + 0.5) / COUNT


class Choice(Record):
    grid: int
    probability: float


class Point(Record):
    position: vec3
    area: float
    object: int


@kernel
def _sections(areas: Array[float], normals: Array[float]) -> None:
    for index in range(1):
        areas[index] = mean_section(vec3(normals[0], normals[1], normals[2]))


@kernel
def _choose(choices: Array[Choice], numbers: Array[float]) -> None:
    for index in range(COUNT):
        grid, probability = choose_grid(numbers[index])
        choices[index] = Choice(grid, probability)


@kernel
def _draw(tickets: Array[u64], maps: PhotonMaps, weights: Array[float], numbers: Array[float]) -> None:
    for index in range(COUNT):
        tickets[index] = maps.claim(index // 4, weights[index % 4], numbers[index], u32(index))


@kernel
def _sample(points: Array[Point], places: Array[f64], casters: Casters, shapes: Shapes) -> None:
    for index in range(COUNT):
        surface, area = casters.sample(shapes, places[index], vec2(0.5))
        points[index] = Point(surface.position, area / COUNT, surface.object)


@pytest.mark.parametrize(
    "normal", [(0, 1, 0), (1, -1, 0), (1, 1, 1), (-1, 2, 3), (5, 4, -3), (1, 0.1, 0.01)], ids=str
)
def test_the_mean_section_is_the_tent_kernels_integral_over_a_plane(normal):
    axes = np.linalg.svd([normal])[2][1:]
    steps = np.linspace(-2, 2, 401)
    points = np.stack(np.meshgrid(steps, steps), axis=-1) @ axes
    integral = np.maximum(1 - np.abs(points), 0).prod(axis=-1).sum() * 0.01**2
    areas = Array[float].empty(1)
    _sections(areas, Array[float].of(unit(normal)))
    assert areas.to_numpy()[0] == pytest.approx(integral, rel=2e-4)


def test_each_grid_is_chosen_with_the_probability_that_it_reports():
    choices = Array[Choice].empty(COUNT)
    _choose(choices, Array[float].of(EVENLY))
    found = choices.to_numpy()
    shares = np.bincount(found["grid"]) / COUNT
    assert len(shares) == GRIDS
    np.testing.assert_allclose(found["probability"], shares[found["grid"]], atol=2 / COUNT)


def test_a_cell_draws_its_photon_in_proportion_to_weight():
    weights = np.array([1, 10, 4, 25]) * 2.0**30
    cells = COUNT // 4
    maps = replace(NO_GATHERING.maps, weights=Array[u64].zeros(cells), tickets=Array[u64].empty(cells))
    maps.tickets.fill_bytes(0xFF)
    tickets = Array[u64].empty(COUNT)
    _draw(tickets, maps, Array[float].of(weights), Array[float].of(np.random.default_rng(0).random(COUNT)))

    has_won = tickets.to_numpy().reshape(cells, 4) == maps.tickets.to_numpy()[:, None]
    assert (has_won.sum(axis=1) == 1).all()
    assert counts_fit(has_won.sum(axis=0), cells * weights / weights.sum())
    assert (maps.weights.to_numpy() == weights.sum()).all()


def ellipsoid_area(a, b, c):
    """Apply Legendre's formula, to half axes in falling order."""
    angle = np.arccos(c / a)
    parameter = a**2 * (b**2 - c**2) / (b**2 * (a**2 - c**2))
    integrals = (
        ellipeinc(angle, parameter) * np.sin(angle) ** 2 + ellipkinc(angle, parameter) * np.cos(angle) ** 2
    )
    return 2 * np.pi * (c**2 + a * b * integrals / np.sin(angle))


@pytest.mark.parametrize("instancing", ["never", "always"])
def test_points_on_casters_stand_for_their_area(instancing):
    casters = (
        box(GLASS, (5, 1, 0), (1, 2, 3), (10, 20, 30)),
        ball(MIRROR, (0, 3, 0), (6, 2, 4)),
        box(MIRROR, (0, 1, 7), (-0.1, 0.1, 0.2)),
    )
    scene = lit(*casters, floor())
    settings = replace(scene.settings, instancing=instancing)
    built = DeviceScene(scene, settings, MemoryPlan(scene, settings))
    points = Array[Point].empty(COUNT)
    _sample(points, Array[f64].of(EVENLY), built.uploaded.casters, built.world.shapes)
    found = points.to_numpy()

    areas = np.bincount(found["object"], found["area"])
    np.testing.assert_allclose(areas, [22, ellipsoid_area(3, 2, 1), 0.1], rtol=2e-3)
    for index, placed in enumerate(casters):
        own = found[found["object"] == index]
        center = np.average(own["position"], axis=0, weights=own["area"])
        np.testing.assert_allclose(center, placed.transform[:3, 3], atol=0.01)
