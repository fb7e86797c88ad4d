"""The tree that every builder makes."""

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
        self.nodes[node] = BinaryNode(box, left, right)
        self.parents[left] = node
        self.parents[right] = node

    @func
    def climb(self, node: int, arrivals: Array[int]) -> int:
        """For a pass in which a thread climbs from each leaf: the parent to work on next, or `NO_NODE`.

        The first child to reach a parent stops. The second sees all that was written for both, and goes on.
        `arrivals` starts as a zero for each inner node.
        """
        parent = NO_NODE
        if node != self.root[0]:
            parent = self.parents[node]
            memory_fence()
            if arrivals.atomic_add(parent - self.leaf_count, 1) == 0:
                parent = NO_NODE
            else:
                memory_fence()
        return parent
