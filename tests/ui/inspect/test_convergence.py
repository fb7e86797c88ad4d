"""The estimated errors, against those that an independent reference image gives."""

from dataclasses import replace

import numpy as np
import pytest

from core import Renderer, load_scene
from core.film.convergence import Snapshot
from core.scene.arrays import LUMINANCE
from ui.inspect.axes import Axis
from ui.inspect.comparison import Comparison
from ui.inspect.convergence import Convergence, Point
from ui.inspect.error_plot import error_report

SPP = 64


@pytest.fixture
def start(box, arch):
    """Starts a renderer. Direct light alone has no fireflies, and gains most from Sobol points."""
    scene = load_scene(box)
    settings = replace(scene.settings, resolution=(32, 32), spp=SPP, depth=2)
    return lambda **changes: Renderer(scene, replace(settings, **changes), arch=arch)


def measure(a, b):
    """Returns the convergence, and each side's luminance by its samples."""
    convergence, images = Convergence(a, b), {"A": {}, "B": {}}
    while not a.done:
        for side, renderer in (("A", a), ("B", b)):
            goal = renderer.samples + 1
            while renderer.samples < goal:
                renderer.step(goal - renderer.progress)
            images[side][goal] = renderer.image() @ LUMINANCE
        convergence.follow(is_final=a.done)
    return convergence, images


@pytest.mark.parametrize("changes", [{"sampler": "independent"}, {"depth": 1}])
def test_both_sides_errors_are_those_against_a_reference(start, changes):
    reference = start(spp=8 * SPP, seed=7)
    reference.render()
    truth = (reference.image() @ LUMINANCE).reshape(-1, 16)
    scale = truth.mean(axis=1, keepdims=True) ** 2 + 0.1**2
    convergence, images = measure(start(), start(**changes))
    for side, points in convergence.curves.items():
        assert [point.samples for point in points] == [1, 2, 3, 5, 8]
        errors = [
            np.mean((images[side][p.samples].reshape(-1, 16) - truth) ** 2 / scale) ** 0.5 for p in points
        ]
        assert [point.error for point in points] == pytest.approx(errors, rel=0.15)
    assert (convergence.bias > 0) == ("depth" in changes)


def test_equal_sides_get_equal_errors_and_an_edit_clears_them(start):
    a, b = start(spp=8), start(spp=8)
    convergence, _ = measure(a, b)
    [of_a], [of_b] = convergence.curves.values()
    assert of_a.error == of_b.error > 0
    for renderer in (a, b):
        renderer.update(settings=replace(renderer.settings, seed=1))
        renderer.render()
    convergence.follow(is_final=True)
    assert convergence.curves == {"A": [], "B": []}


def test_a_report_can_be_made_while_one_side_has_no_point(session):
    comparison = Comparison(session, {"nee": False})
    convergence = Convergence(session.renderer, comparison.b)
    convergence.curves["A"] = [Point(samples=1, seconds=0.5, error=0.25)]
    assert error_report(comparison, convergence).rows == [("A", "Next event estimation on", 1, 0.5, 0.25, 0)]


def test_a_report_plots_the_error_against_time_and_against_samples(session, monkeypatch):
    lines = []
    monkeypatch.setattr("ui.inspect.charts.Chart.line", lambda _, name, points, **__: lines.append(points))
    comparison = Comparison(session, {"nee": False})
    convergence = Convergence(session.renderer, comparison.b)
    convergence.curves = {"A": [Point(4, 0.5, 0.25)], "B": [Point(4, 0.3, 0.75)]}
    error_report(comparison, convergence)
    assert lines == [[(0.5, 25)], [(0.3, 75)], [(4, 25)], [(4, 75)]]


def test_a_snapshot_of_a_large_film_is_some_evenly_spaced_rows(start, monkeypatch):
    monkeypatch.setattr("core.film.convergence.MAX_PIXELS", 4 * 32)
    renderer = start(spp=2)
    renderer.render()
    expected = renderer.image()[[4, 12, 20, 28]] @ LUMINANCE
    np.testing.assert_allclose(Snapshot.of(renderer.film).means, expected.ravel(), rtol=1e-5)


@pytest.mark.parametrize("values", [[1.0], [0.3, 0.31], [0.002, 5.0], [1e-4, 1e4]])
def test_a_logarithmic_axis_holds_its_values_and_has_ticks(values):
    axis = Axis.around("", values)
    assert all(0 < axis.share(value) < 1 for value in values)
    assert 2 <= len(axis.ticks) <= 10
