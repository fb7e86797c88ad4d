"""Ranges against plain sets of paths."""

import itertools

import numpy as np
import pytest

from core import SceneError
from core.checkpoint import Ranges

PIXELS = 5


def paths_of(spans):
    return [path for span in spans for path in span]


def random_ranges(rng):
    cuts = np.sort(rng.choice(40, 2 * rng.integers(0, 5), replace=False)).reshape(-1, 2) * PIXELS
    return Ranges(PIXELS).plus(range(a, b - rng.integers(PIXELS) * rng.integers(2)) for a, b in cuts)


def test_joining_is_a_union_that_refuses_a_shared_path():
    rng, refused = np.random.default_rng(0), 0
    for _ in range(500):
        a, b = random_ranges(rng), random_ranges(rng)
        ours, theirs = set(paths_of(a.spans)), set(paths_of(b.spans))
        if ours & theirs:
            refused += 1
            with pytest.raises(SceneError, match="overlap in sample"):
                a.plus(b.spans)
        else:
            spans = a.plus(b.spans).spans
            assert paths_of(spans) == sorted(ours | theirs)
            assert all(before.stop < after.start for before, after in itertools.pairwise(spans))
    assert 100 < refused < 400


def test_the_missing_paths_finish_what_was_begun_and_then_take_the_lowest_samples():
    rng = np.random.default_rng(1)
    for _ in range(500):
        ranges, first, spp = random_ranges(rng), int(rng.integers(20)), int(rng.integers(1, 50))
        have = set(paths_of(ranges.spans))
        whole = {p // PIXELS for p in have if p % PIXELS == PIXELS - 1}
        begun = sorted({p // PIXELS for p in have} - whole)
        fresh = [sample for sample in range(first, 200) if sample * PIXELS not in have]
        samples = (begun + fresh)[: max(spp - len(whole), 0)]
        expected = [p for s in samples for p in range(s * PIXELS, (s + 1) * PIXELS) if p not in have]
        assert paths_of(ranges.missing(first, spp)) == expected
        assert ranges.plus(ranges.missing(first, spp)).samples == max(spp, len(whole))
