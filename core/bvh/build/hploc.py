"""H-PLOC: clustering that climbs the radix tree, in a single launch (Benthin et al. 2024).

Each subtree holds at most `KEPT` clusters, at the start of its own range of the row. Where two siblings have
more between them, the whole warp runs rounds of PLOC++ on those until they are few enough again. So the radix
tree decides only which clusters get to meet, and the areas decide which of them merge.
"""

from core.bvh.build.binary_tree import BinaryTree
from core.bvh.build.clustering import Cluster, leaf_clusters
from core.bvh.build.morton import sort_leaves
from core.bvh.build.radix_tree import RadixTree, Subtree
from core.bvh.build.window import Window
from core.device import Array, func, kernel
from core.device.intrinsics import ballot, lane, memory_fence
from core.device.language import select
from core.device.warp import broadcast, first_lane, warp_size

RADIUS = 8
KEPT = 16  # Two siblings' clusters then have a lane each.


def build_hploc(tree: BinaryTree) -> None:
    order = sort_leaves(tree)
    threads = -(-tree.leaf_count // warp_size()) * warp_size()
    _climb(tree, leaf_clusters(order.leaves), RadixTree.over(order.codes), threads)


@kernel
def _climb(tree: BinaryTree, row: Array[Cluster], radix_tree: RadixTree, threads: int) -> None:
    """Build the tree bottom-up. A subtree's payload is its number of clusters.

    A thread that has stopped climbing still helps its warp to merge.
    """
    if tree.leaf_count == 1:
        tree.root[0] = 0
    for position in range(threads):
        window = Window.empty(2 * KEPT)
        own = Subtree(position, position, 1)
        climbs = position < tree.leaf_count and tree.leaf_count > 1
        while ballot(climbs) != 0:
            # Climb a level, unless this thread is the first of the two siblings to arrive.
            left, right = own, own
            if climbs:
                climbs, left, right = radix_tree.meet_sibling(own)
                own = Subtree(left.first, right.last, left.payload + right.payload)

            # The warp clusters each lane's long range in turn. In a short one nothing has merged yet, so its
            # clusters are side by side already.
            is_root = climbs and radix_tree.is_root(own)
            waiting = ballot(is_root or (climbs and own.last - own.first >= KEPT))
            if waiting != 0:
                memory_fence()
                while waiting != 0:
                    leader = first_lane(waiting)
                    goal = broadcast(select(is_root, 1, KEPT), leader)
                    _merge(window, tree, row, _of_lane(left, leader), _of_lane(right, leader), goal)
                    if lane() == leader:
                        own.payload = window.count
                    waiting &= waiting - 1
                memory_fence()

            if is_root:
                tree.root[0] = row[0].node
                climbs = False


@func
def _merge(
    window: Window, tree: BinaryTree, row: Array[Cluster], left: Subtree, right: Subtree, goal: int
) -> None:
    """Merge the clusters of two siblings until at most `goal` are left, at the start of their range."""
    gap = right.first - left.first - left.payload
    window.load(tree, row, left.first, left.payload + right.payload, left.payload, gap)
    window.merge_down_to(goal, tree, RADIUS)
    window.store(row, left.first)


@func
def _of_lane(subtree: Subtree, source: int) -> Subtree:
    """Broadcast the subtree of one lane to the warp."""
    first, last, payload = subtree.first, subtree.last, subtree.payload
    return Subtree(broadcast(first, source), broadcast(last, source), broadcast(payload, source))
