"""Building the trees of a scene: one for each shared mesh, and one over the world."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass

from core.bvh.binary_tree import BinaryTree
from core.bvh.collapse import collapse
from core.bvh.geometry import Geometry
from core.bvh.hploc import build_hploc
from core.bvh.lbvh import build_balanced, build_lbvh
from core.bvh.ploc import build_ploc
from core.bvh.ploc_plus_plus import build_ploc_plus_plus
from core.bvh.quality import sah_cost
from core.bvh.ray import BAKED
from core.bvh.wide_tree import INSTANCE, Item, WideTree
from core.device import Array, Record, kernel
from core.device.backend import driver
from core.device.compiler import compile_seconds
from core.device.language import static

log = logging.getLogger(__name__)

BUILDERS: dict[str, Callable[[BinaryTree], None]] = {
    "lbvh": build_lbvh,
    "ploc": build_ploc,
    "ploc++": build_ploc_plus_plus,
    "hploc": build_hploc,
}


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


def build_bvh(members: Members, builder: str, most_levels: int) -> Bvh:
    """The builder `none` gives an empty tree, and leaves all primitives to brute force.

    Shapes within shapes within shapes can make a tree too deep for traversal's stack. A plainer builder then
    takes over, and the last of them needs no more than a level for each bit of the number of members.
    """
    if builder == "none" or members.primitives + members.instances == 0:
        return Bvh(WideTree.without_items())
    driver().synchronize()
    start = time.perf_counter() - compile_seconds()
    binary = members.leaves()
    for build in dict.fromkeys((BUILDERS[builder], build_lbvh, build_balanced)):
        build(binary)
        if wide := collapse(binary, members.primitives, most_levels):
            break
        log.debug("%s made a tree of more than %d levels", build.__name__, most_levels)
    assert wide
    tree = WideTree(wide.nodes, Array[Item].empty(binary.leaf_count))
    _list_items(tree.items, wide.listing, members)
    driver().synchronize()
    seconds = time.perf_counter() - compile_seconds() - start
    return Bvh(tree, wide.levels, 1e3 * seconds, sah_cost(binary))


@kernel
def _make_leaves(tree: BinaryTree, members: Members) -> None:
    for leaf in range(members.primitives):
        tree.set_leaf(leaf, members.geometry.bounds(members.first + leaf, BAKED))
    if static(members.geometry.instanced):
        for instance in range(members.instances):
            tree.set_leaf(members.primitives + instance, members.geometry.instances[instance].bounds())


@kernel
def _list_items(items: Array[Item], listing: Array[int], members: Members) -> None:
    for place in range(members.primitives + members.instances):
        leaf, item = max(listing[place], ~listing[place]), Item.zero()
        if leaf < members.primitives:
            item = members.geometry.item(members.first + leaf)
        else:
            item.index, item.kind = leaf - members.primitives, INSTANCE
        item.has_next = listing[place] >= 0
        items[place] = item
