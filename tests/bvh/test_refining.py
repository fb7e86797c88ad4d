from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from core import RenderSettings
from core.bvh.build import reinsertion, splitting
from core.bvh.build.builders import build_bvh
from core.bvh.build.quality import sah_cost
from core.bvh.build.reinsertion import reinsert
from core.bvh.build.splitting import UnsplitLeaves, split
from core.bvh.ray import MISS
from core.bvh.traversal import MAX_LEVELS
from core.scene import SPHERE, Environment, SceneObject
from tests.bvh.soups import CORNER, SOUPS, growing, slivers
from tests.bvh.tracing import trace
from tests.bvh.trees import (
    assert_valid_binary,
    assert_valid_wide,
    binary_tree,
    fingerprint,
    members_of,
    nested,
    poison_allocations,
    scattered,
)
from tests.stage import GREY, placement, render, scene_of, soup, unit, world_of

pytestmark = pytest.mark.usefixtures("device")


def mixed(count, seed=0):
    """Triangles of all sizes, every third of them a needle."""
    rng = np.random.default_rng([count, seed])
    corners = rng.normal(0, 1, (count, 3, 3)) * 10 ** rng.uniform(-2, 0, (count, 1, 1))
    corners[::3, 2] = corners[::3, 1] + 0.03 * corners[::3, 2]
    return np.float32(corners + rng.uniform(-1, 1, (count, 1, 3)))


def without_area(corners):
    corners[0::3, 2] = corners[0::3, 1]
    corners[1::3, 1:] = corners[1::3, :1]
    return corners


def grid(side):
    """Full of equal areas and equal gains."""
    return np.float32(CORNER + np.indices((side, side, 1)).reshape(3, -1).T[:, None])


HARD_SOUPS = {
    **{name: corners[:5000] for name, corners in SOUPS.items() if not name.isdigit()},
    **{f"{count} mixed": mixed(count) for count in (1, 2, 3, 4, 5, 33, 1000, 20_000)},
    "repeated": np.tile(mixed(7), (60, 1, 1)),
    "without area": without_area(mixed(300)),
    "one point": np.ones((50, 3, 3), np.float32),
    "grid": grid(50),
    "huge": mixed(500) * np.float32(2e9),
    "tiny": mixed(500) * np.float32(1e-9),
    "areas that underflow": np.concatenate([mixed(500) * np.float32(1e-19), mixed(1)]),
    "far away": mixed(500) + np.float32(30_000),
    "a few floats wide": mixed(500) + np.float32(4e6),
}
NEVER_HIT = ("areas that underflow", "one point")
every_soup = pytest.mark.parametrize("name", HARD_SOUPS)


@pytest.fixture
def many_cuts(monkeypatch):
    monkeypatch.setattr(splitting, "BUDGET", 8.0)


def points_on(rng, corners):
    """One on each triangle. Many lie on an edge or a corner."""
    weights = rng.dirichlet([0.3] * 3, len(corners))
    return np.einsum("ij,ijk->ik", weights, corners - corners[:, :1].astype(float)) + corners[:, 0]


def pieces_of(corners):
    members = members_of(corners)
    pieces = split(UnsplitLeaves(members.leaves(), members))
    return pieces.owners.to_numpy(), pieces.tree.nodes.to_numpy()["box"][: pieces.tree.leaf_count]


@every_soup
def test_the_pieces_cover_their_triangles_within_the_budget(name, many_cuts):
    corners, rng = HARD_SOUPS[name], np.random.default_rng(0)
    owners, boxes = pieces_of(corners)
    assert len(owners) <= (1 + splitting.BUDGET) * len(corners)
    assert (np.diff(owners) >= 0).all()
    _, starts = np.unique(owners, return_index=True)
    assert len(starts) == len(corners)
    assert (boxes["low"] <= boxes["high"]).all()
    for _ in range(20):
        points = np.float32(points_on(rng, corners))[owners]
        is_inside = ((boxes["low"] <= points) & (points <= boxes["high"])).all(axis=1)
        assert np.logical_or.reduceat(is_inside, starts).all()


def test_a_slanting_needle_is_split_and_a_wall_is_not(many_cuts):
    wall, needle = [(0, 0, 0), (9, 0, 0), (0, 9, 0)], [(0, 0, 0), (1, 1, 1), (1, 1, 1.001)]
    owners, boxes = pieces_of(np.float32([wall, needle]))
    assert (owners == 0).sum() == 1
    assert (boxes["high"] - boxes["low"])[owners == 1].max() < 0.13


@every_soup
@pytest.mark.parametrize("builder", ["lbvh", "hploc"])
def test_reinsertion_leaves_a_valid_tree_that_costs_no_more(builder, name):
    tree = binary_tree(HARD_SOUPS[name], builder)
    before = sah_cost(tree)
    reinsert(tree)
    assert_valid_binary(tree, HARD_SOUPS[name])
    assert sah_cost(tree) <= before * (1 + 1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_moves_in_a_random_tree_never_form_a_cycle(seed):
    """Nearly every node then wants to move, and far."""
    corners = mixed(200, seed)
    tree = binary_tree(corners, "lbvh")
    nodes, order = tree.nodes.to_numpy(), np.random.default_rng(seed).permutation(len(corners))
    low, high = nodes["box"]["low"], nodes["box"]["high"]
    low[: len(order)], high[: len(order)] = low[order], high[order]
    for _ in order:
        children = [nodes[side][len(order) :] for side in ("left", "right")]
        low[len(order) :], high[len(order) :] = low[children].min(axis=0), high[children].max(axis=0)
    tree.nodes.write(nodes)
    before = sah_cost(tree)
    reinsert(tree)
    assert_valid_binary(tree, corners[order])
    assert sah_cost(tree) < 0.9 * before


def test_neighbours_that_the_morton_curve_parts_are_joined():
    tree = binary_tree(np.float32([CORNER + np.array([x, 0, 0]) for x in (-50, -1, 1, 50)]), "lbvh")
    assert nested(tree) == ((0, 1), (2, 3))
    reinsert(tree)
    assert "(1, 2)" in str(nested(tree)) or "(2, 1)" in str(nested(tree))


def test_a_vast_floor_does_not_keep_a_small_model_from_improving(monkeypatch):
    monkeypatch.setattr(reinsertion, "FEWEST_LARGE", 1)
    corners = np.concatenate([mixed(2000), 1e4 * CORNER[None] - 5e3])
    tree = binary_tree(corners, "lbvh")

    def area_within_model():
        boxes = tree.nodes.to_numpy()["box"][len(corners) :]
        sizes = boxes["high"] - boxes["low"]
        return (sizes * np.roll(sizes, 1, axis=1))[sizes.max(axis=1) < 100].sum()

    before = area_within_model()
    reinsert(tree)
    assert_valid_binary(tree, corners)
    assert area_within_model() < 0.9 * before


@pytest.mark.parametrize("name", [name for name in HARD_SOUPS if name not in NEVER_HIT])
def test_a_refined_tree_gives_the_hits_of_brute_force(name, many_cuts):
    corners, rng = HARD_SOUPS[name], np.random.default_rng(0)
    tree = build_bvh(members_of(corners), "refined", MAX_LEVELS).tree
    targets = points_on(rng, rng.choice(corners, min(2000, 2_000_000 // len(corners))))
    directions = rng.normal(0, 1, targets.shape)
    origins = targets - directions * np.ptp(corners, axis=(0, 1)).max()
    assert (trace(world_of(soup(corners)), origins, directions, tree=tree)["primitive"] != MISS).mean() > 0.2


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-3, 0), (100, 30_000)])
def test_no_ray_escapes_between_the_pieces_of_a_closed_mesh(scale, offset, monkeypatch):
    monkeypatch.setattr(splitting, "BUDGET", 500.0)
    rng = np.random.default_rng(0)
    points = unit(rng.normal(size=(60, 3)))
    corners = np.float32(points * scale + offset)[ConvexHull(points).simplices]
    tree = build_bvh(members_of(corners), "refined", MAX_LEVELS).tree
    _, boxes = pieces_of(corners)
    targets = np.concatenate([boxes["low"], boxes["high"]])
    origins = np.float32(rng.uniform(-0.2, 0.2, targets.shape) * scale + offset)
    assert len(tree.items) > 100 * len(corners)
    assert (trace(world_of(soup(corners)), origins, targets - origins, tree=tree)["primitive"] != MISS).all()


@pytest.mark.parametrize("loose_count", [0, 1])
def test_spheres_and_instances_are_hit_as_in_plain_trees(loose_count, many_cuts):
    rng = np.random.default_rng(0)
    shapes = [soup(mixed(1)).shape, soup(mixed(100)).shape, SPHERE][: 2 + loose_count]
    objects = [
        SceneObject(shape, GREY, placement(rng.uniform(-3, 3, 3), linear=rng.normal(0, 0.6, (3, 3))))
        for shape in shapes * 8
    ] + [soup(mixed(40))] * loose_count
    origins, targets = rng.uniform(-3, 3, (2, 3000, 3))
    both = (RenderSettings(instancing="always", bvh=builder) for builder in ("hploc", "refined"))
    plain, refined = (trace(world_of(*objects, settings=s), origins, targets - origins) for s in both)
    assert (plain["primitive"] != MISS).mean() > 0.1
    np.testing.assert_array_equal(refined, plain)


def test_a_half_covered_triangle_in_many_leaves_gives_the_same_image(many_cuts):
    veil = replace(GREY, opacity=0.5, alpha_mode="blend")
    scene = scene_of(soup(mixed(60), veil), soup(mixed(60)[::2]), environment=Environment((1.0, 1.0, 1.0)))
    plain, refined = (render(scene, resolution=(32, 32), spp=2, bvh=bvh) for bvh in ("hploc", "refined"))
    np.testing.assert_array_equal(refined, plain)


def test_a_refined_tree_that_is_too_deep_gives_way_to_a_plain_one(many_cuts):
    corners = slivers(1) * growing(60, 0.7)
    shallow = build_bvh(members_of(corners), "refined", 6)
    assert shallow.levels <= 6
    assert_valid_wide(shallow.tree, corners)


def test_refined_builds_into_poisoned_memory_are_all_the_same(device, monkeypatch):
    count, builds = (500_000, 30) if device.arch == "cuda" else (20_000, 4)
    corners = np.concatenate([scattered(count), grid(int(count**0.5)), slivers(100)])
    members = members_of(corners)
    poison_allocations(device, monkeypatch)
    binary = binary_tree(corners, "lbvh")
    reinsert(binary)
    assert_valid_binary(binary, corners)
    first = build_bvh(members, "refined", MAX_LEVELS).tree
    expected, indices = fingerprint(first), first.items.to_numpy()["index"]
    assert len(indices) > len(corners)
    for _ in range(builds - 1):
        tree = build_bvh(members, "refined", MAX_LEVELS).tree
        assert fingerprint(tree) == expected
        assert np.array_equal(tree.items.to_numpy()["index"], indices)
