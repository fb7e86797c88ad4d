from ui.seeing.profile import MOST_SERIES, STAGES, costliest


def test_the_cheapest_of_many_stages_are_plotted_as_one():
    times = {stage: [float(cost), 1.0] for cost, stage in enumerate(STAGES)}
    plotted, folded = costliest(times), len(STAGES) - MOST_SERIES + 1
    assert list(plotted) == [*list(STAGES)[folded:], "others"]
    assert plotted["others"] == [sum(range(folded)), folded]
    assert costliest(plotted) == plotted
