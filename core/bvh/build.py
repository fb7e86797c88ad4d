"""Building the trees of a scene: one for each shared mesh, and one over the world."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from numpy.typing import ArrayLike

from core.bvh import splitting
from core.bvh.binary_tree import BinaryTree
from core.bvh.collapse import collapse
from core.bvh.geometry import Geometry
from core.bvh.hploc import build_hploc
from core.bvh.lbvh import build_balanced, build_lbvh
from core.bvh.ploc import build_ploc
from core.bvh.ploc_plus_plus import build_ploc_plus_plus
from core.bvh.quality import sah_cost
from core.bvh.ray import BAKED
from core.bvh.reinsertion import reinsert
from core.bvh.wide_tree import INSTANCE, Item, WideTree
from core.device import Array, Record, kernel
from core.device.backend import driver
from core.device.compiler import compile_seconds
from core.device.language import static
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


class Members(Record):
    """What a tree is over: a range of primitives, and then the first so many instances."""

    geometry: Geometry
    first: int
    primitives: int
    instances: int

    def leaves(self) -> BinaryTree:
        tree = BinaryTree.empty(self.primitives + self.instances)
        _make_leaves(tree, self)
        return tree


def most_leaves(members: int, builder: str) -> int:
    if builder == "none":
        return 0
    return members + math.ceil(splitting.BUDGET * members) * (builder == REFINED)


def build_bvh(members: Members, builder: str, most_levels: int, instance_costs: ArrayLike = ()) -> Bvh:
    """The builder `none` gives an empty tree, and leaves all primitives to brute force."""
    if builder == "none" or members.primitives + members.instances == 0:
        return Bvh(WideTree.without_items())
    build = _build_refined if builder == REFINED else partial(_build, builder=builder)
    if (builder, members.variant) not in _rehearsed:  # Or else compiling would blur the time.
        few = replace(members, primitives=min(members.primitives, 256), instances=min(members.instances, 256))
        build(few, most_levels)
        _rehearsed.add((builder, members.variant))
    driver().synchronize()
    start = time.perf_counter() - compile_seconds()
    binary, wide, levels = build(members, most_levels)
    driver().synchronize()
    seconds = time.perf_counter() - compile_seconds() - start
    return Bvh(wide, levels, 1e3 * seconds, sah_cost(binary, instance_costs))


def _build(members: Members, most_levels: int, builder: str) -> tuple[BinaryTree, WideTree, int]:
    """Shapes within shapes within shapes can make a tree too deep for traversal's stack.

    A plainer builder then takes over. The last needs only a level for each bit of the number of members.
    """
    binary = members.leaves()
    for build in dict.fromkeys((BUILDERS[builder], build_lbvh, build_balanced)):
        build(binary)
        if collapsed := collapse(binary, members.primitives, most_levels):
            wide = WideTree(collapsed.nodes, Array[Item].empty(binary.leaf_count))
            _list_items(wide.items, collapsed.listing, binary.leaf_count, members)
            return binary, wide, collapsed.levels
    raise SceneError(f"the scene's BVH is more than {most_levels} levels deep")


def _build_refined(members: Members, most_levels: int) -> tuple[BinaryTree, WideTree, int]:
    """Refining makes a tree deeper. If that is too deep, a plain one takes its place."""
    pieces = splitting.split(
        splitting.Wholes(members.leaves(), members.geometry, members.first, members.primitives)
    )
    count = pieces.tree.leaf_count
    build_hploc(pieces.tree)
    reinsert(pieces.tree)
    if collapsed := collapse(pieces.tree, count - members.instances, most_levels):
        wide = WideTree(collapsed.nodes, Array[Item].empty(count))
        _list_owners(collapsed.listing, count, pieces.owners)
        _list_items(wide.items, collapsed.listing, count, members)
        return pieces.tree, wide, collapsed.levels
    del pieces  # To make room.
    return _build(members, most_levels, "hploc")


@kernel
def _make_leaves(tree: BinaryTree, members: Members) -> None:
    for leaf in range(members.primitives):
        tree.set_leaf(leaf, members.geometry.bounds(members.first + leaf, BAKED))
    if static(members.geometry.instanced):
        for instance in range(members.instances):
            tree.set_leaf(members.primitives + instance, members.geometry.instances[instance].bounds())


@kernel
def _list_owners(listing: Array[int], count: int, owners: Array[int]) -> None:
    """Turns a listing of pieces into one of the members that they were cut from."""
    for place in range(count):
        entry = listing[place]
        owner = owners[max(entry, ~entry)]
        listing[place] = owner if entry >= 0 else ~owner


@kernel
def _list_items(items: Array[Item], listing: Array[int], count: int, members: Members) -> None:
    for place in range(count):
        leaf, item = max(listing[place], ~listing[place]), Item.zero()
        if leaf < members.primitives:
            item = members.geometry.item(members.first + leaf)
        else:
            item.index, item.kind = leaf - members.primitives, INSTANCE
        item.has_next = listing[place] >= 0
        items[place] = item
