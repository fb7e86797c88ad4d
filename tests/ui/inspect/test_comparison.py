import math
import re
from dataclasses import replace
from itertools import count

import numpy as np

from tests.guiding.hurried import hurry
from tests.stage import render
from ui.inspect.comparison import Comparison
from ui.inspect.guiding import why_unguided
from ui.inspect.pixel import describe_pixel
from ui.session.fly_camera import Controls


def level(comparison):
    comparison.follow()
    while not comparison.done:
        comparison.trace(budget=1)


def test_at_equal_samples_b_is_the_render_of_its_own_settings(session):
    comparison = Comparison(session, {"nee": False})
    for change in ({"seed": 3}, {"nee": False}, {"depth": 2, "spp": 3}):
        session.change_settings(**change)
        session.renderer.render()
        level(comparison)
        expected = render(replace(session.scene, settings=replace(session.settings, nee=False)))
        np.testing.assert_array_equal(comparison.b.image(), expected)


def test_b_begins_again_when_a_does_and_never_runs_ahead(session):
    comparison = Comparison(session, {"nee": False})
    session.renderer.render()
    level(comparison)
    session.change_settings(nee=False)
    level(comparison)
    assert comparison.b.progress == 0


def test_neither_side_of_a_flight_plans_its_photons_anew_however_slow_its_frames(session, monkeypatch):
    def frame():
        session.trace()
        level(comparison)

    monkeypatch.setattr("ui.session.live_render.SETTLING_SECONDS", 0)  # Each frame outlasts that.
    comparison = Comparison(session, {"roulette": False})
    sides = session.renderer, comparison.b
    frame()
    for _ in range(3):
        session.fly(Controls(wheel=0.05))
        frame()
        assert [side.caustics.is_draft for side in sides] == [True, True]
    while not session.finished:
        frame()
    for side in sides:
        fresh = replace(side.scene, settings=replace(side.settings, spp=session.samples))
        np.testing.assert_array_equal(side.image(), render(fresh))


def test_the_inspector_tells_why_paths_are_not_guided(session, monkeypatch):
    session.change_settings(guiding=False)
    assert "switched off" in why_unguided(session.renderer)
    hurry(monkeypatch)
    monkeypatch.setattr("core.render.guiding.trainer.MIN_GAIN", math.inf)
    session.change_settings(guiding=True, spp=8)
    assert "once the view rests" in why_unguided(session.renderer)
    while session.renderer.progress == 0:
        session.renderer.step(0.5)
    assert why_unguided(session.renderer).endswith("guided. The next round of training ends at sample 1.")
    session.change_settings(spp=1)
    assert why_unguided(session.renderer).endswith("past the sample limit.")
    session.change_settings(spp=8)
    session.renderer.render()
    assert re.search(r"\d times as efficient. No more training", why_unguided(session.renderer))


def test_at_equal_time_b_stops_within_a_wave_of_a(session, monkeypatch):
    monkeypatch.setattr("core.render.meter.work_clock", count().__next__)  # A second a wave.
    comparison = Comparison(session, {"depth": 1})
    comparison.equal_time = True
    for _ in range(6):
        session.change_settings(spp=session.settings.spp + 1)
        session.renderer.step(0.25)
    level(comparison)
    assert comparison.b.stats().render_s >= session.renderer.stats().render_s > 0
    assert comparison.b.stats().render_s <= session.renderer.stats().render_s + 1


def test_the_readout_names_what_is_under_the_cursor(session):
    session.renderer.render()
    rows = describe_pixel(session.renderer, 0.53, 0.3)
    placed = session.scene.objects[session.renderer.probe(8.5 / 16, 3.5 / 12).object]
    assert (rows["Pixel"], rows["Object"], rows["Material"]) == (
        "8, 3, with 2 samples",
        placed.name,
        placed.material.name,
    )
    np.testing.assert_allclose(
        np.float64(rows["Radiance"].split()), session.renderer.image()[3, 8], rtol=0.01
    )


def test_b_waits_for_the_kernels_of_guiding_as_a_does(session, monkeypatch):
    hurry(monkeypatch)
    session.renderer.guiding.is_compiled = lambda: False
    session.change_settings(spp=4, guiding=True)
    comparison = Comparison(session, {"nee": False})
    session.renderer.render()
    level(comparison)
    assert (comparison.b.samples, comparison.b.guiding.field) == (4, None)
