"""The linear BVH: the radix tree of the Morton codes, with a box on each node (Karras 2012, Apetrei 2014).

It splits space in the middle, whatever is there. That is the fastest way to build, and the slowest to trace.
"""

from core.bvh.build.binary_tree import BinaryTree
from core.bvh.build.morton import sort_leaves
from core.bvh.build.radix_tree import RadixTree, Subtree
from core.device import Array, kernel
from core.device.intrinsics import memory_fence


def build_lbvh(tree: BinaryTree) -> None:
    order = sort_leaves(tree)
    _climb(tree, order.leaves, RadixTree.over(order.codes))


def build_balanced(tree: BinaryTree) -> None:
    """The shallowest tree over the same order. With all codes equal, every range is halved."""
    order = sort_leaves(tree)
    order.codes.fill_bytes(0)
    _climb(tree, order.leaves, RadixTree.over(order.codes))


@kernel
def _climb(tree: BinaryTree, leaves: Array[int], radix_tree: RadixTree) -> None:
    """A subtree's cargo is its node. Each gap between two positions has an inner node."""
    for position in range(tree.leaf_count):
        own = Subtree(position, position, leaves[position])
        while True:
            if radix_tree.is_root(own):
                tree.root[0] = own.cargo
                break
            met, left, right = radix_tree.meet_sibling(own)
            if not met:
                break
            memory_fence()
            own = Subtree(left.first, right.last, tree.leaf_count + left.last)
            box = tree.nodes[left.cargo].box.union(tree.nodes[right.cargo].box)
            tree.join(own.cargo, left.cargo, right.cargo, box)
            memory_fence()
