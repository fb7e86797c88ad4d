"""The governor, against devices whose costs are known."""

import itertools
import math

import pytest

from core.render.preview import Costs
from ui.session.governor import Governor

WINDOW = (1280, 720)
PIXELS = math.prod(WINDOW)


def plans(tracing, *, neural=0.001, arch="cuda", overhead=0.001, window=WINDOW, governor=None):
    """The plan of each frame and its seconds, for a series of what a 1280×720 sample would cost in it."""
    governor = governor or Governor(arch)
    flown = []
    for seconds in tracing:
        plan = governor.plan(window, may_be_neural=True)
        share = math.prod(plan.resolution) / PIXELS
        costs = Costs(
            overhead + seconds * share * plan.quality.samples,
            (neural if plan.quality.is_neural else seconds / 20) * share,
            seconds / 40 * math.prod(plan.quality.size) / PIXELS,
        )
        governor.record(plan, costs)
        governor.record_window(0.002)
        flown.append((plan, costs.tracing + costs.denoising + costs.resolving + 0.002))
    return flown


@pytest.mark.parametrize("seconds", [0.001, 0.008, 0.03, 0.1, 0.4])
def test_it_holds_the_rate_and_uses_most_of_a_frame(seconds):
    flown = plans([seconds] * 30, neural=seconds / 3)
    assert max(took for _, took in flown) <= 1 / 60
    assert flown[-1][1] > 0.5 / 60


def test_a_fast_card_gets_the_full_size_the_neural_filter_and_more_samples():
    plan, _ = plans([0.002] * 20)[-1]
    assert (plan.resolution, plan.quality.size, plan.quality.is_neural) == (WINDOW, WINDOW, True)
    assert plan.quality.samples > 1


def test_a_slower_one_upscales_to_the_window():
    plan, _ = plans([0.04] * 20, neural=0.01)[-1]
    assert plan.resolution < plan.quality.size == WINDOW


def test_a_slow_neural_filter_gives_way_to_our_own():
    assert not plans([0.02] * 20, neural=0.2)[-1][0].quality.is_neural


def test_the_rate_gives_way_before_the_picture_is_illegible_but_not_without_end():
    assert math.prod(plans([8] * 20)[-1][0].resolution) == pytest.approx(128 * 72, rel=0.3)
    assert plans([120] * 20)[-1][1] < 0.3


def test_overhead_that_fills_the_frame_does_not_shrink_the_picture_for_nothing():
    assert plans([0.005] * 40, overhead=0.02)[-1][0].resolution == WINDOW


@pytest.mark.parametrize("seconds", [0.012, 0.02, 0.08, 0.18])
def test_a_cost_that_wavers_does_not_flicker(seconds):
    wavering = ([0.96 * seconds] * 10 + [1.04 * seconds] * 10) * 5
    assert len(list(itertools.groupby(plan.resolution for plan, _ in plans(wavering)[40:]))) == 1


def test_a_hiccup_changes_nothing_and_a_lasting_load_does():
    chosen = [plan.resolution for plan, _ in plans([0.008] * 20 + [1] + [0.008] * 5 + [0.2] * 5)]
    assert set(chosen[15:27]) == {WINDOW}
    assert chosen[-1] < (400, 225)


def test_the_user_may_fix_the_scale_or_ask_for_another_rate():
    fixed, hurried = Governor("cuda"), Governor("cuda")
    fixed.fixed_scale, hurried.target_rate = 0.5, 144
    assert {plan.resolution for plan, _ in plans([0.5] * 5, governor=fixed)} == {(640, 360)}
    assert plans([0.02] * 30, governor=hurried)[-1][1] <= 1 / 144


@pytest.mark.parametrize(("seconds", "expected"), [(0.005, WINDOW), (0.05, (640, 360)), (4, (113, 64))])
def test_raw_samples_get_a_size_by_their_speed_too(seconds, expected):
    governor = Governor("cuda")
    for _ in range(3):
        paths = math.prod(size := governor.raw_resolution(WINDOW))
        governor.record_samples(paths, seconds * paths / PIXELS)
    assert size == expected


def test_a_tiny_window_is_left_as_it_is():
    assert {plan.resolution for plan, _ in plans([4] * 3, window=(100, 1))} == {(100, 1)}


def test_frames_at_a_fixed_scale_are_not_taken_for_overhead():
    governor = Governor("cuda")
    governor.fixed_scale = 1.0
    plans([0.04] * 10, governor=governor)
    governor.fixed_scale = None
    assert plans([0.04] * 20, governor=governor)[-1][1] <= 1 / 60


def test_the_neural_filter_gets_another_chance_after_a_busy_moment():
    governor = Governor("cuda")
    assert not plans([0.004] * 20, neural=1, governor=governor)[-1][0].quality.is_neural
    assert plans([0.004] * 320, governor=governor)[-1][0].quality.is_neural


def test_a_burst_of_stalls_costs_one_dip_and_no_run_of_sizes():
    stalls = [0.005] * 30 + [0.03] * 4 + [0.005] * 60 + [0.05, 0.005, 0.005] * 10
    chosen = [plan.resolution for plan, _ in plans(stalls)[20:]]
    assert len(list(itertools.groupby(chosen))) <= 4
    assert set(chosen[-40:]) == {WINDOW}
