"""The binary BVH that every builder makes."""

from core.bvh.box import Box
from core.device import Array, Record, func
from core.device.intrinsics import memory_fence

NO_NODE = -1


class BinaryNode(Record):
    box: Box
    left: int
    right: int


class BinaryTree(Record):
    """The leaves come first, and the leaf_count - 1 inner nodes follow. A builder is given the leaves."""

    nodes: Array[BinaryNode]
    parents: Array[int]  # For each node but the root.
    leaf_count: int
    root: Array[int]  # One element.

    @staticmethod
    def empty(leaf_count: int) -> "BinaryTree":
        count = 2 * leaf_count - 1
        return BinaryTree(
            Array[BinaryNode].empty(count), Array[int].empty(count), leaf_count, Array[int].empty(1)
        )

    @func
    def is_leaf(self, node: int) -> bool:
        return node < self.leaf_count

    @func
    def set_leaf(self, leaf: int, box: Box) -> None:
        self.nodes[leaf] = BinaryNode(box, NO_NODE, NO_NODE)

    @func
    def join(self, node: int, left: int, right: int, box: Box) -> None:
        """Write an inner node, and make it the parent of its two children."""
        self.nodes[node] = BinaryNode(box, left, right)
        self.parents[left] = node
        self.parents[right] = node

    @func
    def has_two_leaves(self, node: int) -> bool:
        """Whether an inner node's children are both leaves."""
        children = self.nodes[node]
        return self.is_leaf(children.left) and self.is_leaf(children.right)

    @func
    def climb(self, node: int, arrivals: Array[int]) -> int:
        """Take a step of a bottom-up pass (Karras 2012). Returns the parent to work on next, or `NO_NODE`.

        A thread starts from each node that `has_two_leaves`. Of two inner siblings, the first to finish
        stops. The second sees what both have written, and goes on. `arrivals` starts as a zero for each inner
        node.
        """
        parent = NO_NODE
        if node != self.root[0]:
            parent = self.parents[node]
            siblings = self.nodes[parent]
            if not self.is_leaf(min(siblings.left, siblings.right)):
                memory_fence()
                if arrivals.atomic_add(parent - self.leaf_count, 1) == 0:
                    parent = NO_NODE
                else:
                    memory_fence()
        return parent
