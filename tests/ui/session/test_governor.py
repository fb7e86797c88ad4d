import itertools
import math

import pytest
from ui.session.preview import PreviewSizer

WINDOW = (1280, 720)


def sizes(seconds_at_full_size, window=WINDOW):
    """The size of each frame, for a series of what a 1280×720 sample would cost in it."""
    sizer, chosen = PreviewSizer(), []
    for seconds in seconds_at_full_size:
        chosen.append(sizer.choose(window))
        paths = math.prod(chosen[-1])
        sizer.record(paths, seconds * paths / math.prod(WINDOW))
    return chosen


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [(0, WINDOW), (0.012, WINDOW), (0.07, (640, 360)), (0.45, (256, 144)), (4, (128, 72)), (19, (128, 72))],
)
def test_the_size_follows_the_speed_down_to_128_by_72(seconds, expected):
    assert sizes([seconds] * 3)[-1] == expected


def test_it_goes_lower_only_when_that_is_far_too_slow():
    assert sizes([29] * 3)[-1] == (128, 72)
    assert sizes([119] * 3)[-1] == (64, 36)


def test_the_least_size_does_not_grow_with_the_window():
    assert sizes([4] * 3, window=(3840, 2160))[-1] == (128, 72)


def test_a_tiny_window_is_left_as_it_is():
    assert set(sizes([4] * 3, window=(100, 1))) == {(100, 1)}


@pytest.mark.parametrize("seconds", [0.02, 0.08, 0.18, 0.5])
def test_a_cost_that_wavers_about_a_threshold_does_not_flicker(seconds):
    wavering = ([0.85 * seconds] * 10 + [1.15 * seconds] * 10) * 5
    assert len(list(itertools.groupby(sizes(wavering)[1:]))) == 1


def test_a_hiccup_changes_nothing_and_a_lasting_load_does():
    chosen = sizes([0.01] * 5 + [1] + [0.01] * 5 + [1] * 5)
    assert set(chosen[1:12]) == {WINDOW}
    assert chosen[-1] == (214, 120)
