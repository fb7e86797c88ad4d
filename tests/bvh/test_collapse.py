from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from core.bvh.build import builders as build
from core.bvh.build.binary_tree import BinaryNode
from core.bvh.build.collapse import collapse, max_nodes
from core.bvh.build.cuts import LARGEST_LEAF, PRIMITIVE_COST
from core.bvh.traversal import MAX_LEVELS
from tests.bvh.tracing import trace
from tests.bvh.trees import binary_tree, child_boxes, members_of, nested, scattered
from tests.stage import soup, world_of

pytestmark = pytest.mark.usefixtures("device")


def half_area(corners):
    x, y, z = np.ptp(corners.reshape(-1, 3).astype(float), axis=0)
    return x * y + y * z + z * x


def leaves_of(subtree):
    return [subtree] if isinstance(subtree, int) else leaves_of(subtree[0]) + leaves_of(subtree[1])


def cuts_of(subtree, slots):
    """Every way to cover it with that many subtrees."""
    if slots == 1:
        return [[subtree]]
    shares = () if isinstance(subtree, int) else range(1, slots)
    return [a + b for k in shares for a in cuts_of(subtree[0], k) for b in cuts_of(subtree[1], slots - k)]


@pytest.mark.parametrize("seed", range(5))
def test_no_other_way_to_collapse_is_cheaper(seed):
    rng = np.random.default_rng(seed)
    corners = np.float32(rng.normal(0, 2, (80, 1, 3)) + rng.normal(0, 1, (80, 3, 3)))
    corners[::2] = corners[1::2] + rng.normal(0, 0.2, (40, 3, 3))

    @cache
    def min_cost(subtree, may_be_leaf=True):
        leaves = leaves_of(subtree)
        area = half_area(corners[leaves])
        costs = [area * len(leaves) * PRIMITIVE_COST] if may_be_leaf and len(leaves) <= LARGEST_LEAF else []
        if len(leaves) > 1:
            costs += [area + sum(map(min_cost, cut)) for cut in cuts_of(subtree, min(len(leaves), 4))]
        return min(costs)

    tree = binary_tree(corners, "hploc")
    wide = collapse(tree, len(corners), MAX_LEVELS)
    nodes, listing = wide.nodes.to_numpy(), wide.listing.to_numpy()
    used, _, _ = child_boxes(nodes)

    def leaves_and_cost(child):
        if child < 0:
            run = listing[~child:]
            leaves = np.maximum(run, ~run)[: np.argmax(run < 0) + 1].tolist()
            return leaves, half_area(corners[leaves]) * len(leaves) * PRIMITIVE_COST
        parts = [leaves_and_cost(below) for below in nodes["children"][child][used[child]]]
        leaves = [leaf for part, _ in parts for leaf in part]
        return leaves, half_area(corners[leaves]) + sum(cost for _, cost in parts)

    assert (listing >= 0).any()  # Some leaf has several triangles.
    assert leaves_and_cost(0)[1] == pytest.approx(min_cost(nested(tree), may_be_leaf=False), rel=1e-5)


def test_the_nodes_never_outgrow_their_room():
    for count in range(1, 70):
        wide = collapse(binary_tree(scattered(count), "lbvh"), count, MAX_LEVELS)
        assert len(wide.nodes) <= max_nodes(count)


def chain(count):
    """Parallel triangles, and a builder of the deepest tree. A ray along -z stacks every leaf."""
    corners = np.array([[(-1, -1, z), (2, -1, z), (-1, 2, z)] for z in range(count, 0, -1)], np.float32)
    corners[:, :, 2] *= 100
    nodes, parents = BinaryNode.table(2 * count - 1), np.zeros(2 * count - 1, np.int32)
    nodes["box"]["low"], nodes["box"]["high"] = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    nodes["box"]["low"][:, 2] = np.r_[corners[:, 0, 2], corners[1:, 0, 2]]
    nodes["box"]["high"][:count, 2] = corners[:, 0, 2]
    for leaf, (below, node) in enumerate(pairwise([0, *range(count, 2 * count - 1)]), start=1):
        nodes["left"][node], nodes["right"][node] = leaf, below
        parents[[leaf, below]] = node

    def build_chain(tree):
        tree.nodes.write(nodes)
        tree.parents.write(parents)
        tree.root.write(np.int32([2 * count - 2]))

    return corners, build_chain


@pytest.mark.parametrize(("extra", "is_accepted"), [(0, True), (1, False)])
def test_the_deepest_tree_that_is_accepted_fits_the_stack(extra, is_accepted, monkeypatch):
    count = 3 * MAX_LEVELS + 1 + extra
    corners, builder = chain(count)
    monkeypatch.setitem(build.BUILDERS, "chain", builder)
    bvh = build.build_bvh(members_of(corners), "chain", MAX_LEVELS)
    assert bvh.levels == MAX_LEVELS if is_accepted else bvh.levels < 10
    origins, directions = [(0, 0, 100 * count + 1), (0, 0, 0)], [(0, 0, -1), (0, 0, 1)]
    hits = trace(world_of(soup(corners)), origins, directions, tree=bvh.tree)
    assert hits["primitive"].tolist() == [0, count - 1]
