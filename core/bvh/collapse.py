"""From a binary tree to a wide one, a level at a time from the root (Wald, Benthin and Boulos 2008).

A wide node starts with a binary node's two children, and replaces the largest by its own two until it is
full. Each remaining inner child becomes a wide node of the next level.
"""

import numpy as np

from core.bvh.binary_tree import BinaryTree
from core.bvh.wide_tree import MAX_LEVELS, NOTHING, WIDTH, WideNode, WideTree
from core.device import Array, func, kernel
from core.device.language import ivec4
from core.device.warp import append
from core.errors import SceneError

LEVELS_PER_WAIT = 8  # An empty level costs less than asking the device whether it is empty.


def collapse(tree: BinaryTree) -> WideTree:
    """Raises `SceneError` for a tree that is too deep for traversal's stack."""
    if tree.leaf_count == 1:
        return WideTree.without_nodes(root=~0)
    # Only a node whose children are all leaves can be short of full, which bounds their number.
    capacity = (2 * tree.leaf_count) // 3
    nodes = Array[WideNode].empty(capacity)
    sources = Array[int].empty(capacity)  # The binary node that each wide node starts from.
    # Level i is the nodes from starts[i] to starts[i + 1].
    starts = Array[int].of(np.arange(MAX_LEVELS + 2).clip(max=1))
    for level in range(MAX_LEVELS):
        _collapse_level(tree, nodes, sources, starts.part(level, 2), starts.part(level + 2, 1))
        if (level + 1) % LEVELS_PER_WAIT == 0 or level + 1 == MAX_LEVELS:
            next_start, next_end = starts.part(level + 1, 2).to_numpy()
            if next_start == next_end:
                return WideTree(nodes.part(0, int(next_end)), 0)
    raise SceneError(f"the scene's BVH is more than {MAX_LEVELS} levels deep")


@kernel
def _collapse_level(
    tree: BinaryTree, nodes: Array[WideNode], sources: Array[int], level: Array[int], next_end: Array[int]
) -> None:
    sources[0] = tree.root[0]
    next_end[0] = level[1]
    for index in range(level[0], level[1]):
        source = tree.nodes[sources[index]]
        members = _open_largest(tree, source.left, source.right)
        node = WideNode.around(source.box)
        for slot in range(WIDTH):
            member = members[slot]
            if member != NOTHING:
                child = ~member
                if not tree.is_leaf(member):
                    child = append(next_end)
                    sources[child] = member
                node.set_child(slot, child, tree.nodes[member].box, source.box)
        nodes[index] = node


@func
def _open_largest(tree: BinaryTree, left: int, right: int) -> ivec4:
    """Up to four binary nodes that together cover `left` and `right`."""
    members = ivec4(left, right, NOTHING, NOTHING)
    for free in range(2, WIDTH):
        chosen, chosen_area = NOTHING, -1.0
        for slot in range(free):
            area = tree.nodes[members[slot]].box.half_area()
            if not tree.is_leaf(members[slot]) and area > chosen_area:
                chosen, chosen_area = slot, area
        if chosen == NOTHING:
            break
        opened = tree.nodes[members[chosen]]
        members[chosen], members[free] = opened.left, opened.right
    return members
