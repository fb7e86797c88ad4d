"""The tree that every builder makes."""

from core.bvh.box import Box
from core.bvh.geometry import Geometry
from core.device import Array, Record, func, kernel


class BinaryNode(Record):
    box: Box
    left: int
    right: int


class BinaryTree(Record):
    """Node i is the leaf of primitive i, below `leaf_count`. The leaf_count - 1 inner nodes follow."""

    nodes: Array[BinaryNode]
    leaf_count: int
    root: Array[int]  # One element.

    @staticmethod
    def empty(leaf_count: int) -> "BinaryTree":
        return BinaryTree(Array[BinaryNode].empty(2 * leaf_count - 1), leaf_count, Array[int].empty(1))

    @staticmethod
    def with_leaves(geometry: Geometry) -> "BinaryTree":
        """A tree over one primitive or more, with its inner nodes and its root left to a builder."""
        tree = BinaryTree.empty(len(geometry.primitives))
        _make_leaves(tree, geometry)
        return tree

    @func
    def is_leaf(self, node: int) -> bool:
        return node < self.leaf_count


@kernel
def _make_leaves(tree: BinaryTree, geometry: Geometry) -> None:
    for primitive in range(tree.leaf_count):
        tree.nodes[primitive] = BinaryNode(geometry.bounds(primitive), -1, -1)
