"""The linear BVH, built from the leaves up in one pass (Apetrei 2014).

Every node covers a range of the leaves in Morton order, and inner node i joins the ranges on either side of
the gap after position i. A node's parent is at whichever end of its range the codes differ least. A thread
climbs from each leaf. The first to reach a parent stops, and the second, which has both children, goes on.

Each level uses up a bit of the code or of the position, so the tree is less than 62 levels deep.
"""

from core.bvh.binary_tree import BinaryNode, BinaryTree
from core.bvh.geometry import Geometry
from core.bvh.morton import sort_leaves
from core.device import Array, Record, func, kernel
from core.device.intrinsics import memory_fence
from core.device.language import u64
from core.device.radix_sort import SortItem

NOBODY = -1


class Arrival(Record):
    """What the first child to reach a parent leaves there for the second."""

    node: int
    far_end: int  # The end of its range that is away from its sibling.


def build_lbvh(geometry: Geometry) -> BinaryTree:
    tree = BinaryTree.with_leaves(geometry)
    join_leaves(tree)
    return tree


def join_leaves(tree: BinaryTree) -> None:
    arrivals = Array[Arrival].empty(tree.leaf_count - 1)
    arrivals.fill_bytes(0xFF)  # `NOBODY`.
    _climb(tree, sort_leaves(tree), arrivals)


@kernel
def _climb(tree: BinaryTree, leaves: Array[SortItem], arrivals: Array[Arrival]) -> None:
    for position in range(tree.leaf_count):
        node = leaves[position].value
        box = tree.nodes[node].box
        first, last = position, position
        while True:
            if last - first + 1 == tree.leaf_count:
                tree.root[0] = node
                break
            is_left = first == 0
            if first > 0 and last + 1 < tree.leaf_count:
                is_left = _difference(leaves, last) < _difference(leaves, first - 1)
            gap = last if is_left else first - 1

            # The fences make a node's box visible before the news of its arrival.
            memory_fence()
            sibling = arrivals.atomic_exchange(gap, Arrival(node, first if is_left else last))
            if sibling.node == NOBODY:
                break
            memory_fence()

            left, right = node, sibling.node
            if is_left:
                last = sibling.far_end
            else:
                first, left, right = sibling.far_end, sibling.node, node
            box = box.union(tree.nodes[sibling.node].box)
            node = tree.leaf_count + gap
            tree.nodes[node] = BinaryNode(box, left, right)


@func
def _difference(leaves: Array[SortItem], position: int) -> u64:
    """How much a leaf differs from the next. Equal codes are told apart by position, which halves runs."""
    return u64(leaves[position].key ^ leaves[position + 1].key) << 32 | u64(position ^ (position + 1))
