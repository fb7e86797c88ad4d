from dataclasses import replace

import numpy as np
import pytest

from core import RenderSettings, load_scene
from core.bvh.build.builders import BUILDERS, build_bvh
from core.bvh.build.morton import sort_leaves
from core.bvh.build.quality import sah_cost
from core.bvh.ray import MISS
from core.bvh.traversal import MAX_LEVELS
from core.integrator.tracing.software import SoftwareTracer
from core.scene.storage import Storage
from core.upload.scene import UploadedScene
from tests.bvh.soups import CORNER, SOUPS, growing
from tests.bvh.tracing import trace
from tests.bvh.trees import (
    assert_valid_binary,
    assert_valid_wide,
    binary_tree,
    fingerprint,
    members_of,
    poison_allocations,
    scattered,
)
from tests.stage import soup, world_of

pytestmark = pytest.mark.usefixtures("device")
every_builder = pytest.mark.parametrize("builder", BUILDERS)


@every_builder
@pytest.mark.parametrize("name", SOUPS)
def test_the_trees_hold_each_triangle_once_and_give_the_hits_of_brute_force(builder, name):
    corners, rng = SOUPS[name], np.random.default_rng(0)
    assert_valid_binary(binary_tree(corners, builder), corners)
    world = world_of(soup(corners), settings=RenderSettings(bvh=builder))
    assert_valid_wide(world.tree, corners)

    targets = rng.choice(corners, min(1000, 2_000_000 // len(corners))).mean(axis=1)
    offsets = rng.normal(0, 1, targets.shape) * np.abs(targets).max(axis=1, keepdims=True)
    assert (trace(world, targets + offsets, -offsets)["primitive"] != MISS).mean() > 0.9


@every_builder
def test_nothing_is_hit_in_an_empty_scene(builder):
    directions = np.random.default_rng(0).normal(size=(100, 3))
    hits = trace(world_of(settings=RenderSettings(bvh=builder)), (0, 0, 0), directions)
    assert (hits["primitive"] == MISS).all()


@every_builder
def test_identical_triangles_make_a_balanced_tree(builder):
    assert build_bvh(members_of(SOUPS["identical"]), builder, MAX_LEVELS).levels <= 12


@pytest.mark.parametrize("builder", ["lbvh", "ploc", "ploc++", "hploc"])  # Those whose trees can be deep.
def test_a_tree_that_is_too_deep_gives_way_to_a_shallow_one(builder):
    corners = scattered(1) * growing(60, 0.7)
    members = members_of(corners)
    assert build_bvh(members, builder, MAX_LEVELS).levels > 6
    shallow = build_bvh(members, builder, 6)
    assert shallow.levels <= 6
    assert_valid_wide(shallow.tree, corners)


@every_builder
def test_a_far_corner_of_a_huge_floor_does_not_spoil_a_small_dense_model(builder):
    model = scattered(20_000) / np.float32(30)
    floor = np.float32([CORNER + np.array([x, -1, z]) for x in (-500, 500) for z in (-500, 500)])

    def area_within_model(corners):
        boxes = binary_tree(corners, builder).nodes.to_numpy()["box"][len(corners) :]
        sizes = (boxes["high"] - boxes["low"])[np.abs([boxes["low"], boxes["high"]]).max(axis=(0, 2)) < 1]
        return (sizes * np.roll(sizes, 1, axis=1)).sum()

    assert area_within_model(np.concatenate([model, floor])) < 1.1 * area_within_model(model)


def test_leaves_are_sorted_by_the_interleaved_bits_of_their_cells():
    rng = np.random.default_rng(0)
    cells = np.concatenate([rng.integers(0, 2**21, (1500, 3)), rng.integers(0, 8, (1500, 3))])
    centers = np.concatenate([cells + 0.5, [(0, 0, 0), [2**21] * 3]]) - 600
    codes = [
        sum((cell[axis] >> bit & 1) << 3 * bit + 2 - axis for bit in range(21) for axis in range(3))
        for cell in [*cells.tolist(), (0, 0, 0), [2**21 - 1] * 3]
    ]
    order = sort_leaves(members_of(np.repeat(centers[:, None], 3, axis=1)).leaves())
    assert order.codes.to_numpy().tolist() == sorted(codes)
    assert order.leaves.to_numpy().tolist() == sorted(range(len(codes)), key=codes.__getitem__)


def test_sah_cost_is_all_areas_over_the_roots():
    corners = np.array([[(0, 0, 0), (1, 1, 0), (0, 0, 1)]]) + np.array([[(0, 0, 0)], [(3, 0, 0)]])
    assert sah_cost(binary_tree(corners, "lbvh")) == pytest.approx((6 + 6 + 18) / 18)


def test_clustering_is_a_fifth_cheaper_than_splitting_on_sponza(test_data):
    scene = load_scene(test_data / "references/sponza.json")
    uploaded, costs = UploadedScene(scene, scene.settings, Storage(scene.objects, shared=[])), {}
    for builder in BUILDERS:
        costs[builder] = SoftwareTracer.build(uploaded, replace(scene.settings, bvh=builder), None).sah_cost
    assert max(costs["ploc"], costs["ploc++"], costs["hploc"]) <= 0.8 * costs["lbvh"]


@every_builder
def test_builds_into_poisoned_memory_are_all_valid(builder, device, monkeypatch):
    """A thread that reads before another has written finds poison, and not the last build's right answer."""
    count, builds = (1_000_000, 100) if device.arch == "cuda" else (20_000, 5)
    corners = scattered(count)
    members = members_of(corners)
    poison_allocations(device, monkeypatch)
    first = build_bvh(members, builder, MAX_LEVELS)
    assert_valid_wide(first.tree, corners)
    expected, items = fingerprint(first.tree), first.tree.items.to_numpy().view(np.uint64)
    for _ in range(builds - 1):
        tree = build_bvh(members, builder, MAX_LEVELS).tree
        assert fingerprint(tree) == expected
        assert np.array_equal(tree.items.to_numpy().view(np.uint64), items)
