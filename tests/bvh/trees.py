"""Building trees over triangle soups, and checking them in numpy."""

import numpy as np

from core import RenderSettings
from core.bvh.build.builders import BUILDERS
from core.bvh.build.members import Members
from tests.stage import soup, world_of


def scattered(count, seed=0):
    rng = np.random.default_rng([count, seed])
    return np.float32(rng.normal(0, 5, (count, 1, 3)) + rng.normal(0, 0.1, (count, 3, 3)))


def members_of(corners):
    geometry = world_of(soup(corners), settings=RenderSettings(bvh="none")).shapes.geometry
    return Members(geometry, 0, len(corners), 0)


def binary_tree(corners, builder):
    tree = members_of(corners).leaves()
    BUILDERS[builder](tree)
    return tree


def nested(tree):
    """A binary tree as pairs of pairs, down to the numbers of its leaves."""
    nodes = tree.nodes.to_numpy()[["left", "right"]].tolist()

    def below(node):
        return node if node < tree.leaf_count else tuple(map(below, nodes[node]))

    return below(int(tree.root.to_numpy()[0]))


def assert_valid_binary(tree, corners):
    """The root reaches each node once, which knows its parent and has the union of its children's boxes."""
    nodes, count = tree.nodes.to_numpy(), len(corners)
    low, high, inner = nodes["box"]["low"], nodes["box"]["high"], nodes[count:]
    level, reached = tree.root.to_numpy(), []
    while len(level) and len(reached) <= count:
        reached.append(level)
        forks = nodes[level[level >= count]]
        level = np.concatenate([forks["left"], forks["right"]])
    np.testing.assert_array_equal(np.sort(np.concatenate(reached)), np.arange(2 * count - 1))
    for side in ("left", "right"):
        np.testing.assert_array_equal(tree.parents.to_numpy()[inner[side]], np.arange(count, 2 * count - 1))
    np.testing.assert_array_equal(low[:count], corners.min(axis=1))
    np.testing.assert_array_equal(high[:count], corners.max(axis=1))
    np.testing.assert_array_equal(low[count:], np.minimum(low[inner["left"]], low[inner["right"]]))
    np.testing.assert_array_equal(high[count:], np.maximum(high[inner["left"]], high[inner["right"]]))


def child_boxes(nodes):
    """Which slots are used, and their low and high corners."""
    low, high = (
        np.ascontiguousarray(nodes[side]).view(np.uint8).reshape(-1, 3, 4).transpose(0, 2, 1)
        for side in ("low", "high")
    )
    corner, cell = nodes["corner"][:, None], nodes["cell"][:, None].astype(float)
    return (low <= high).all(axis=2), corner + low * cell, corner + high * cell


def assert_valid_wide(tree, corners):
    """It holds each triangle once, inside every box above it."""
    nodes, items = tree.nodes.to_numpy(), tree.items.to_numpy()
    np.testing.assert_array_equal(np.sort(items["index"]), np.arange(len(corners)))
    np.testing.assert_array_equal(np.stack([items[name] for name in "abc"], axis=1), corners[items["index"]])
    assert not items["has_next"][-1]
    starts = np.flatnonzero(np.r_[True, items["has_next"][:-1] == 0])
    least, most = np.empty((2, len(corners), 3))
    least[starts] = np.minimum.reduceat(corners.min(axis=1)[items["index"]], starts)
    most[starts] = np.maximum.reduceat(corners.max(axis=1)[items["index"]], starts)

    (used, low, high), children = child_boxes(nodes), nodes["children"]
    np.testing.assert_array_equal(np.sort(children[used]), np.r_[~starts[::-1], 1 : len(nodes)])
    level, floor, ceiling = np.array([0]), np.full((1, 3), -np.inf), np.full((1, 3), np.inf)
    leaves_reached = 0
    while len(level):
        floor, ceiling = np.maximum(floor[:, None], low[level]), np.minimum(ceiling[:, None], high[level])
        leaves, inner = used[level] & (children[level] < 0), children[level] > 0
        assert (least[~children[level][leaves]] > floor[leaves]).all()
        assert (most[~children[level][leaves]] < ceiling[leaves]).all()
        leaves_reached += leaves.sum()
        level, floor, ceiling = children[level][inner], floor[inner], ceiling[inner]
    assert leaves_reached == len(starts)


def fingerprint(tree):
    """The same for wide trees that differ only in the order of their nodes."""
    nodes = tree.nodes.to_numpy()
    children = nodes["children"].copy()
    nodes["children"] = children.clip(max=0)
    odd = np.random.default_rng(0).integers(0, 2**63, 12, np.uint64) | np.uint64(1)
    contents = nodes.view(np.uint64).reshape(-1, 8) @ odd[:8]
    below = np.where(children > 0, contents[children.clip(0)], np.uint64(1)) @ odd[8:]
    return len(nodes), int((contents * below).sum())


def poison_allocations(device, monkeypatch):
    allocate, poisons = device.allocate, np.random.default_rng(0)

    def allocate_poisoned(size):
        address = allocate(size)
        device.fill(address, size, int(poisons.choice([0x00, 0x01, 0x42, 0xFF])))
        return address

    monkeypatch.setattr(device, "allocate", allocate_poisoned)
