"""How good a tree is."""

from core.bvh.binary_tree import BinaryTree
from core.device import Array, kernel
from core.device.math import TINY

THREADS = 2**14


def sah_cost(tree: BinaryTree) -> float:
    """The area of all nodes and leaves over the root's: the boxes that a ray through the root would meet."""
    shares = Array[float].empty(THREADS)
    _sum_areas(tree, shares)
    return float(shares.to_numpy().sum(dtype=float))


@kernel
def _sum_areas(tree: BinaryTree, shares: Array[float]) -> None:
    for thread in range(THREADS):
        area = 0.0
        node = thread
        while node < 2 * tree.leaf_count - 1:
            area += tree.nodes[node].box.half_area()
            node += THREADS
        shares[thread] = area / (tree.nodes[tree.root[0]].box.half_area() + TINY)
