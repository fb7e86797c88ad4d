from itertools import pairwise

import numpy as np
import pytest

from core import SceneError
from core.bvh.binary_tree import BinaryNode, BinaryTree
from core.bvh.build import BUILDERS
from core.bvh.collapse import collapse
from core.bvh.morton import sort_leaves
from core.bvh.quality import sah_cost
from core.bvh.wide_tree import MAX_LEVELS
from core.device import Array
from tests.bvh.tracing import trace
from tests.stage import soup, world_of

pytestmark = pytest.mark.usefixtures("device")


def scattered(count):
    rng = np.random.default_rng(count)
    return np.float32(rng.normal(0, 5, (count, 1, 3)) + rng.normal(0, 0.1, (count, 3, 3)))


SOUPS = {
    "two": scattered(2),
    "a warp and one": scattered(33),
    "many": scattered(200_000),
    "identical": np.tile(scattered(1), (5000, 1, 1)),
    "flat": scattered(1000) * np.float32([1, 0, 1]),
    "ever smaller": scattered(1) * np.float32(0.5) ** np.arange(60, dtype=np.float32)[:, None, None],
}


@pytest.fixture(params=[(builder, name) for builder in BUILDERS for name in SOUPS], ids=" ".join)
def built(request):
    builder, name = request.param
    return SOUPS[name], BUILDERS[builder](world_of(soup(SOUPS[name])).shapes.geometry)


def test_every_node_has_one_parent_whose_box_is_the_union_of_its_children(built):
    corners, tree = built
    nodes, count = tree.nodes.to_numpy(), len(corners)
    low, high, inner = nodes["box"]["low"], nodes["box"]["high"], nodes[count:]
    members = np.concatenate([inner["left"], inner["right"], tree.root.to_numpy()])
    np.testing.assert_array_equal(np.sort(members), np.arange(2 * count - 1))
    np.testing.assert_array_equal(low[:count], corners.min(axis=1))
    np.testing.assert_array_equal(high[:count], corners.max(axis=1))
    np.testing.assert_array_equal(low[count:], np.minimum(low[inner["left"]], low[inner["right"]]))
    np.testing.assert_array_equal(high[count:], np.maximum(high[inner["left"]], high[inner["right"]]))


def test_the_wide_tree_holds_each_primitive_once_inside_all_boxes_above_it(built):
    corners, tree = built
    nodes = collapse(tree).nodes.to_numpy()
    low, high = (
        np.ascontiguousarray(nodes[side]).view(np.uint8).reshape(-1, 3, 4).transpose(0, 2, 1)
        for side in ("low", "high")
    )
    used = (low <= high).all(axis=2)
    low, high = (
        nodes["corner"][:, None] + steps * nodes["cell"][:, None].astype(float) for steps in (low, high)
    )
    children = nodes["children"]
    np.testing.assert_array_equal(np.sort(children[used]), np.r_[-len(corners) : 0, 1 : len(nodes)])

    level, floor, ceiling = np.array([0]), np.full((1, 3), -np.inf), np.full((1, 3), np.inf)
    while len(level):
        floor, ceiling = np.maximum(floor[:, None], low[level]), np.minimum(ceiling[:, None], high[level])
        leaves, inner = used[level] & (children[level] < 0), children[level] > 0
        triangles = corners[~children[level][leaves]]
        assert (triangles.min(axis=1) > floor[leaves]).all()
        assert (triangles.max(axis=1) < ceiling[leaves]).all()
        level, floor, ceiling = children[level][inner], floor[inner], ceiling[inner]


def test_leaves_are_sorted_by_the_interleaved_bits_of_their_cells():
    cells = np.random.default_rng(0).integers(0, 1024, (3000, 3))
    centers = np.concatenate([cells + 0.5, [(0, 0, 0), (1024, 1024, 1024)]]) - 600
    tree = BinaryTree.with_leaves(world_of(soup(np.repeat(centers[:, None], 3, axis=1))).shapes.geometry)
    codes = [
        sum((cell[axis] >> bit & 1) << 3 * bit + 2 - axis for bit in range(10) for axis in range(3))
        for cell in cells
    ]
    items = sort_leaves(tree).to_numpy()
    np.testing.assert_array_equal(items["key"], np.sort([*codes, 0, 2**30 - 1]))
    np.testing.assert_array_equal(items["value"], np.argsort([*codes, 0, 2**30 - 1], kind="stable"))


def test_sah_cost_is_all_areas_over_the_roots():
    corners = np.array([[(0, 0, 0), (1, 1, 0), (0, 0, 1)]]) + np.array([[(0, 0, 0)], [(3, 0, 0)]])
    tree = BUILDERS["lbvh"](world_of(soup(corners)).shapes.geometry)
    assert sah_cost(tree) == pytest.approx((6 + 6 + 18) / 18)


def chain(count):
    """Parallel triangles, in the deepest tree there is. A ray along -z leaves every leaf on the stack."""
    corners = np.array([[(-1, -1, z), (2, -1, z), (-1, 2, z)] for z in range(count, 0, -1)], np.float32)
    nodes = BinaryNode.table(2 * count - 1)
    nodes["box"]["low"], nodes["box"]["high"] = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    nodes["box"]["low"][:, 2] = np.r_[corners[:, 0, 2], corners[1:, 0, 2]]
    nodes["box"]["high"][:count, 2] = corners[:, 0, 2]
    for leaf, (below, node) in enumerate(pairwise([0, *range(count, 2 * count - 1)]), start=1):
        nodes["left"][node], nodes["right"][node] = leaf, below
    return world_of(soup(corners)), BinaryTree(
        Array[BinaryNode].of(nodes), count, Array[int].of([2 * count - 2])
    )


def test_the_deepest_tree_that_is_accepted_fits_the_stack():
    count = 3 * MAX_LEVELS + 1
    world, tree = chain(count)
    hits = trace(world, [(0, 0, count + 1), (0, 0, 0)], [(0, 0, -1), (0, 0, 1)], tree=collapse(tree))
    assert hits["primitive"].tolist() == [0, count - 1]


def test_a_deeper_tree_is_refused():
    with pytest.raises(SceneError, match="levels deep"):
        collapse(chain(3 * MAX_LEVELS + 2)[1])
