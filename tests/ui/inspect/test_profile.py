from ui.inspect.axes import SteadyAxis
from ui.inspect.profile import MAX_SERIES, costliest

STAGES = [f"stage {number}" for number in range(15)]


def test_the_cheapest_of_many_stages_are_plotted_as_one():
    times = {stage: [float(cost), 1.0] for cost, stage in enumerate(STAGES)}
    plotted, folded = costliest(times), len(STAGES) - MAX_SERIES + 1
    assert list(plotted) == [*list(STAGES)[folded:], "others"]
    assert plotted["others"] == [sum(range(folded)), folded]
    assert costliest(plotted) == plotted


def test_an_axis_holds_every_bar_and_keeps_still_while_they_jitter():
    axis = SteadyAxis()
    assert {axis.fit(highest) for highest in (4.9, 5.1, 4.0, 7.0, 3.0, 0.0)} == {10}
    assert (axis.fit(10.5), axis.fit(9), axis.fit(0.03)) == (20, 20, 0.05)
