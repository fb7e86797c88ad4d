"""Building the trees of a scene: one for each shared mesh, and one over the world."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from numpy.typing import ArrayLike

from core.bvh.build import splitting
from core.bvh.build.binary_tree import BinaryNode, BinaryTree
from core.bvh.build.collapse import collapse, max_nodes
from core.bvh.build.hploc import build_hploc
from core.bvh.build.lbvh import build_balanced, build_lbvh
from core.bvh.build.members import Members
from core.bvh.build.ploc import build_ploc
from core.bvh.build.ploc_plus_plus import build_ploc_plus_plus
from core.bvh.build.quality import sah_cost
from core.bvh.build.reinsertion import reinsert
from core.bvh.wide_tree import Item, WideNode, WideTree
from core.device.backend import driver
from core.device.compiler import compile_seconds
from core.device.layout import size_of
from core.errors import SceneError

BUILDERS: dict[str, Callable[[BinaryTree], None]] = {
    "lbvh": build_lbvh,
    "ploc": build_ploc,
    "ploc++": build_ploc_plus_plus,
    "hploc": build_hploc,
}
REFINED = "refined"  # H-PLOC, with a step before it and one after.

_rehearsed: set[tuple[str, tuple[object, ...]]] = set()


@dataclass(frozen=True)
class Bvh:
    tree: WideTree
    levels: int = 1
    build_ms: float = 0.0  # From primitives on the device to wide nodes, without compiling.
    sah_cost: float = 0.0


def max_leaves(members: int, builder: str) -> int:
    return members + math.ceil(splitting.BUDGET * members) * (builder == REFINED)


def tree_bytes(members: int, builder: str) -> int:
    """A close upper bound on a finished tree's device memory."""
    leaves = max_leaves(members, builder)
    return max_nodes(leaves) * size_of(WideNode) + leaves * size_of(Item)


def build_bytes(members: int, builder: str) -> int:
    """What a build holds beside the finished tree. Its peak is when both trees exist, and the listing."""
    owner = size_of(int) * (builder == REFINED)
    return max_leaves(members, builder) * (2 * size_of(BinaryNode, int) + size_of(int) + owner)


def build_bvh(members: Members, builder: str, max_levels: int, instance_costs: ArrayLike = ()) -> Bvh:
    if members.primitives + members.instances == 0:
        return Bvh(WideTree.without_items())
    build = _build_refined if builder == REFINED else partial(_build, builder=builder)
    if (builder, members.variant) not in _rehearsed:  # Or else compiling would blur the time.
        few = replace(members, primitives=min(members.primitives, 256), instances=min(members.instances, 256))
        build(few, max_levels)
        _rehearsed.add((builder, members.variant))
    driver().synchronize()
    start = time.perf_counter() - compile_seconds()
    binary, wide, levels = build(members, max_levels)
    driver().synchronize()
    seconds = time.perf_counter() - compile_seconds() - start
    return Bvh(wide, levels, 1e3 * seconds, sah_cost(binary, instance_costs))


def _build(members: Members, max_levels: int, builder: str) -> tuple[BinaryTree, WideTree, int]:
    """Shapes within shapes within shapes can make a tree too deep for traversal's stack.

    A plainer builder then takes over. The last needs only a level for each bit of the number of members.
    """
    binary = members.leaves()
    for build in dict.fromkeys((BUILDERS[builder], build_lbvh, build_balanced)):
        build(binary)
        if collapsed := collapse(binary, members.primitives, max_levels):
            return binary, WideTree(collapsed.nodes, members.items(collapsed.listing)), collapsed.levels
    raise SceneError(f"the scene's BVH is more than {max_levels} levels deep")


def _build_refined(members: Members, max_levels: int) -> tuple[BinaryTree, WideTree, int]:
    """Refining makes a tree deeper. If that is too deep, a plain one takes its place."""
    pieces = splitting.split(
        splitting.Wholes(members.leaves(), members.geometry, members.first, members.primitives)
    )
    build_hploc(pieces.tree)
    reinsert(pieces.tree)
    if collapsed := collapse(pieces.tree, pieces.tree.leaf_count - members.instances, max_levels):
        pieces.list_wholes(collapsed.listing)
        return pieces.tree, WideTree(collapsed.nodes, members.items(collapsed.listing)), collapsed.levels
    del pieces  # To make room.
    return _build(members, max_levels, "hploc")
