"""The quality of a BVH, by the surface area heuristic (SAH)."""

import numpy as np
from numpy.typing import ArrayLike

from core.bvh.build.binary_tree import BinaryTree
from core.device import Array, kernel
from core.device.math import TINY

THREADS = 2**14


def sah_cost(tree: BinaryTree, instance_costs: ArrayLike = ()) -> float:
    """Sum the areas of all nodes and leaves, over the root's: the boxes that a random ray would hit.

    The last leaves may be instances, each of which stands for a whole tree with a cost of its own.
    """
    shares = Array[float].empty(THREADS)
    costs = Array[float].of(np.asarray(instance_costs))
    _sum_areas(tree, costs, tree.leaf_count - len(costs), shares)
    return float(shares.to_numpy().sum(dtype=float))


@kernel
def _sum_areas(
    tree: BinaryTree, instance_costs: Array[float], first_instance: int, shares: Array[float]
) -> None:
    for thread in range(THREADS):
        area = 0.0
        node = thread
        while node < 2 * tree.leaf_count - 1:
            weight = 1.0
            if first_instance <= node < tree.leaf_count:
                weight = instance_costs[node - first_instance]
            area += weight * tree.nodes[node].box.half_area()
            node += THREADS
        shares[thread] = area / (tree.nodes[tree.root[0]].box.half_area() + TINY)
