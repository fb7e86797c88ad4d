"""From a binary tree to a wide one, along its cheapest cuts, a level at a time from the root.

The leaves of the wide tree list the binary ones from left to right, so each subtree knows where its own
begin.
"""

from dataclasses import dataclass

from core.bvh.binary_tree import BinaryTree
from core.bvh.cuts import Cuts
from core.bvh.wide_tree import ROOT, WIDTH, WideNode
from core.device import Array, Record, func, kernel
from core.device.warp import append

LEVELS_PER_WAIT = 6  # An empty level costs less than asking the device whether it is empty.
THREADS = 2**17


@dataclass(frozen=True)
class Collapsed:
    nodes: Array[WideNode]
    listing: Array[int]  # The binary leaves in order, with `~` on the last of each wide leaf.
    levels: int


class Source(Record):
    """The subtree that a wide node or a slot stands for."""

    node: int
    first: int  # Where its leaves begin in the listing.


class Work(Record):
    cuts: Cuts
    nodes: Array[WideNode]
    listing: Array[int]
    sources: Array[Source]  # For each wide node but the root.
    sizes: Array[int]  # For each level, the nodes that it puts on the next.


def most_nodes(leaf_count: int) -> int:
    """Only a node whose children are all single primitives can be short of full."""
    return max(2 * leaf_count // 3, 1)


def collapse(tree: BinaryTree, primitives: int, most_levels: int) -> Collapsed | None:
    """The first so many leaves are primitives. Gives None if the wide tree would have too many levels."""
    capacity = most_nodes(tree.leaf_count)
    nodes, listing = Array[WideNode].empty(capacity), Array[int].empty(tree.leaf_count)
    cuts, sizes = Cuts.of(tree, primitives), Array[int].zeros(most_levels)
    work = Work(cuts, nodes, listing, Array[Source].empty(capacity), sizes)
    for level in range(most_levels):
        _collapse_level(work, level)
        if (level + 1) % LEVELS_PER_WAIT == 0 or level + 1 == most_levels:
            counts = sizes.to_numpy().tolist()
            if counts[level] == 0:
                return Collapsed(nodes.part(0, 1 + sum(counts)), listing, 1 + counts.index(0))
    return None


@kernel
def _collapse_level(work: Work, level: int) -> None:
    for thread in range(THREADS):
        start, end = ROOT, ROOT + 1
        for above in range(level):
            start, end = end, end + work.sizes[above]
        index = start + thread
        while index < end:
            source = Source(work.cuts.tree.root[0], 0)
            if index != ROOT:
                source = work.sources[index]
            work.nodes[index] = _make_node(work, source, level, end)
            index += THREADS


@func
def _make_node(work: Work, source: Source, level: int, next_start: int) -> WideNode:
    cuts, box = work.cuts, work.cuts.tree.nodes[source.node].box
    node, slots = WideNode.around(box), min(cuts.at(source.node).count(), WIDTH)
    for slot in range(slots):
        member = _in_slot(cuts, source, slot, slots)
        cut, child = cuts.at(member.node), ~member.first
        if cut.is_leaf():
            for rank in range(cut.count()):
                leaf = _nth_leaf(cuts, member.node, rank)
                work.listing[member.first + rank] = ~leaf if rank + 1 == cut.count() else leaf
        else:
            child = next_start + append(work.sizes.from_(level))
            work.sources[child] = member
        node.set_child(slot, child, cuts.tree.nodes[member.node].box, box)
    return node


@func
def _in_slot(cuts: Cuts, source: Source, slot: int, slots: int) -> Source:
    """Share out the slots down the tree, until one subtree has this one to itself."""
    member = source
    while slots > 1:
        node = cuts.tree.nodes[member.node]
        left = cuts.at(node.left)
        _, taken = left.shared_with(cuts.at(node.right), slots)
        if slot < taken:
            member.node, slots = node.left, taken
        else:
            member, slot, slots = Source(node.right, member.first + left.count()), slot - taken, slots - taken
    return member


@func
def _nth_leaf(cuts: Cuts, node: int, rank: int) -> int:
    while not cuts.tree.is_leaf(node):
        children = cuts.tree.nodes[node]
        on_left = cuts.at(children.left).count()
        if rank < on_left:
            node = children.left
        else:
            node, rank = children.right, rank - on_left
    return node
