"""The clustering builders make the very trees that their papers' algorithms do, written out plainly."""

from bisect import bisect_left

import numpy as np
import pytest

from core.bvh.build.morton import sort_leaves
from tests.bvh.trees import binary_tree, members_of, nested

pytestmark = pytest.mark.usefixtures("device")


def on_a_grid(count):
    """Small whole numbers keep areas exact, and make many of them equal."""
    rng = np.random.default_rng(count)
    return np.float32(rng.integers(0, 60, (count, 1, 3)) + rng.integers(0, 5, (count, 3, 3)))


def sorted_clusters(corners):
    order = sort_leaves(members_of(corners).leaves())
    lows, highs = corners.min(axis=1).tolist(), corners.max(axis=1).tolist()
    clusters = [(leaf, lows[leaf], highs[leaf]) for leaf in order.leaves.to_numpy().tolist()]
    return clusters, order.codes.to_numpy().tolist()


def merged(left, right):
    return (left[0], right[0]), [*map(min, left[1], right[1])], [*map(max, left[2], right[2])]


def cluster(row, radius, goal):
    def rank(place, other):
        _, low, high = merged(row[place], row[other])
        x, y, z = (b - a for a, b in zip(low, high, strict=True))
        return x * y + y * z + z * x, abs(other - place), min(place, other) % 2, other

    while len(row) > goal:
        near = (range(max(i - radius, 0), min(i + radius + 1, len(row))) for i in range(len(row)))
        best = [min(rank(i, j) for j in others if j != i)[-1] for i, others in enumerate(near)]
        pairs = [(i, j if best[j] == i else i) for i, j in enumerate(best)]
        row = [row[i] if i == j else merged(row[i], row[j]) for i, j in pairs if i <= j]
    return row


@pytest.mark.parametrize("count", [5, 33, 129, 1500])
def test_ploc_and_ploc_plus_plus(count):
    corners = on_a_grid(count)
    [(expected, _, _)] = cluster(sorted_clusters(corners)[0], radius=16, goal=1)
    assert nested(binary_tree(corners, "ploc")) == expected
    assert nested(binary_tree(corners, "ploc++")) == expected


def test_ploc_plus_plus_equals_ploc_where_a_warp_sweeps_several_windows():
    corners = on_a_grid(300_000)
    plain, fused = (binary_tree(corners, builder).nodes.to_numpy() for builder in ("ploc", "ploc++"))
    np.testing.assert_array_equal(plain, fused)


@pytest.mark.parametrize("count", [5, 17, 33, 1500])
def test_hploc(count):
    corners = on_a_grid(count)
    clusters, codes = sorted_clusters(corners)
    keys = [code << 32 | position for position, code in enumerate(codes)]

    def within(start, end, goal):
        if end - start == 1:
            return [clusters[start]]
        bit = (keys[start] ^ keys[end - 1]).bit_length() - 1
        split = bisect_left(keys, keys[end - 1] >> bit << bit)
        return cluster(within(start, split, 16) + within(split, end, 16), radius=8, goal=goal)

    assert nested(binary_tree(corners, "hploc")) == within(0, count, 1)[0][0]
