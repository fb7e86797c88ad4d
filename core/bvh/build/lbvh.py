"""The linear BVH (LBVH): the radix tree of the Morton codes, with a box on each node.

It splits space at the spatial median, whatever is there. That is the fastest way to build, and the slowest to
trace. The tree is that of Karras 2012, built in one bottom-up pass as in Apetrei 2014.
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
    """Build the shallowest tree over the Morton order. With all codes equal, every range is halved."""
    order = sort_leaves(tree)
    order.codes.fill_bytes(0)
    _climb(tree, order.leaves, RadixTree.over(order.codes))


@kernel
def _climb(tree: BinaryTree, leaves: Array[int], radix_tree: RadixTree) -> None:
    """Build the tree bottom-up. A subtree's payload is its node, and each gap has an inner node.

    A gap lies between two neighbouring positions of the Morton order.
    """
    for position in range(tree.leaf_count):
        own = Subtree(position, position, leaves[position])
        while True:
            if radix_tree.is_root(own):
                tree.root[0] = own.payload
                break
            met, left, right = radix_tree.meet_sibling(own)
            if not met:
                break
            memory_fence()
            own = Subtree(left.first, right.last, tree.leaf_count + left.last)
            box = tree.nodes[left.payload].box.union(tree.nodes[right.payload].box)
            tree.join(own.payload, left.payload, right.payload, box)
            memory_fence()
