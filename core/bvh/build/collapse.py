"""Collapsing a binary BVH into a wide one, along the cuts of least SAH cost.

Only the choice of subtrees has to go top-down, a level at a time. The boxes and leaves then follow for all
nodes at once. The *listing* has the binary leaves from left to right, so a subtree knows where its own begin.
"""

from dataclasses import dataclass

from core.bvh.build.binary_tree import NO_NODE, BinaryTree
from core.bvh.build.cuts import Cuts
from core.bvh.wide_tree import ROOT, WIDTH, WideNode
from core.device import Array, Record, func, kernel
from core.device.language import static
from core.device.warp import append, warp_size

# An empty level costs less than a launch, and that less than asking the device whether any is left.
LEVELS_PER_LAUNCH = 2
LEVELS_PER_WAIT = 24
WARPS = 2**12


@dataclass(frozen=True)
class Collapsed:
    nodes: Array[WideNode]
    listing: Array[int]  # The binary leaves in order, with `~` on the last of each wide leaf.
    levels: int


class Subtree(Record):
    node: int
    first: int  # Where its leaves begin in the listing.


class Slot(Record):
    """The draft of a wide node's child. Four of them lie where the finished node will."""

    subtree: Subtree  # Its node may be `NO_NODE`.
    child: int
    padding: int


class Draft(Record):
    """The wide tree's topology, before it has boxes."""

    cuts: Cuts
    slots: Array[Slot]
    subtrees: Array[Subtree]  # For each wide node but the root.
    sizes: Array[int]  # For each level, the nodes that it puts on the next.

    @func
    def subtree(self, index: int) -> Subtree:
        subtree = Subtree(self.cuts.tree.root[0], 0)
        if index != ROOT:
            subtree = self.subtrees[index]
        return subtree


def max_nodes(leaf_count: int) -> int:
    """Bound the number of wide nodes.

    Only one whose children are all single primitives can be short of full.
    """
    return max(2 * leaf_count // 3, 1)


def collapse(tree: BinaryTree, primitives: int, max_levels: int) -> Collapsed | None:
    """Collapse a tree whose first leaves are primitives. Gives None if it would have too many levels."""
    nodes = Array[WideNode].empty(max_nodes(tree.leaf_count))
    listing = Array[int].empty(tree.leaf_count)
    sizes = Array[int].zeros(max_levels + LEVELS_PER_WAIT)
    draft = Draft(Cuts.of(tree, primitives), nodes.viewed_as(Slot), Array[Subtree].empty(len(nodes)), sizes)

    # Draft levels in batches, until one comes out empty.
    for start in range(0, max_levels, LEVELS_PER_WAIT):
        for level in range(start, start + LEVELS_PER_WAIT, LEVELS_PER_LAUNCH):
            _draft_levels(draft, level)
        counts = sizes.to_numpy().tolist()[: min(start + LEVELS_PER_WAIT, max_levels)]
        if 0 in counts:
            nodes = nodes.part(0, 1 + sum(counts))
            _finish(draft, nodes, len(nodes), listing)
            return Collapsed(nodes, listing, 1 + counts.index(0))
    return None


@kernel
def _draft_levels(draft: Draft, first_level: int) -> None:
    for step in static(range(LEVELS_PER_LAUNCH)):
        for thread in range(WARPS * warp_size()):
            _draft_level(draft, first_level + step, thread)


@func
def _draft_level(draft: Draft, level: int, thread: int) -> None:
    """Fill the slots of one level's nodes, a thread to a slot, and append the next level's nodes."""
    start = ROOT
    end = ROOT + 1
    for above in range(level):
        start = end
        end = end + draft.sizes[above]
    place = WIDTH * start + thread
    while place < WIDTH * end:
        subtree = _in_slot(draft.cuts, draft.subtree(place // WIDTH), place % WIDTH)
        child = ~subtree.first
        if subtree.node != NO_NODE:  # noqa: SIM102
            if not draft.cuts.at(subtree.node).is_leaf():
                child = end + append(draft.sizes.from_(level))
                draft.subtrees[child] = subtree
        draft.slots[place] = Slot(subtree, child, 0)
        place += WARPS * warp_size()


@func
def _in_slot(cuts: Cuts, whole: Subtree, slot: int) -> Subtree:
    """Find the subtree in one slot of a wide node, by sharing out the slots down the binary tree."""
    part = whole
    slots = min(cuts.at(whole.node).count(), WIDTH)
    if slot >= slots:
        part.node = NO_NODE
        slots = 0
    while slots > 1:
        node = cuts.tree.nodes[part.node]
        left = cuts.at(node.left)
        _, taken = left.shared_with(cuts.at(node.right), slots)
        if slot < taken:
            part.node = node.left
            slots = taken
        else:
            part = Subtree(node.right, part.first + left.count())
            slot = slot - taken
            slots = slots - taken
    return part


@kernel
def _finish(draft: Draft, nodes: Array[WideNode], count: int, listing: Array[int]) -> None:
    # List the primitives of each wide leaf.
    for place in range(WIDTH * count):
        slot = draft.slots[place]
        if slot.subtree.node != NO_NODE and slot.child < 0:
            _list_leaf(draft.cuts, slot.subtree, listing)

    # Replace each node's draft by its quantised boxes.
    for index in range(count):
        binary = draft.cuts.tree.nodes
        box = binary[draft.subtree(index).node].box
        node = WideNode.around(box)
        for number in static(range(WIDTH)):
            slot = draft.slots[WIDTH * index + number]
            if slot.subtree.node != NO_NODE:
                node.set_child(number, slot.child, binary[slot.subtree.node].box, box)
        nodes[index] = node


@func
def _list_leaf(cuts: Cuts, subtree: Subtree, listing: Array[int]) -> None:
    """Write the binary leaves of one wide leaf into the listing."""
    count = cuts.at(subtree.node).count()
    for rank in range(count):
        node = subtree.node
        remaining = rank
        while not cuts.tree.is_leaf(node):
            children = cuts.tree.nodes[node]
            on_left = cuts.at(children.left).count()
            if remaining < on_left:
                node = children.left
            else:
                node = children.right
                remaining = remaining - on_left
        listing[subtree.first + rank] = ~node if rank + 1 == count else node
