"""The rule of agglomerative clustering that PLOC, PLOC++ and H-PLOC share (Meister and Bittner 2018).

Clusters stand in a row, in Morton order. Each searches a few places to either side for its nearest neighbour:
the one with which it would make the box of least surface area. Mutual nearest neighbours merge, in the place
of the left one.
"""

from core.bvh.box import Box
from core.bvh.build.binary_tree import BinaryTree
from core.device import Array, Record, func, kernel
from core.device.language import bit_cast, select

# A key is an integer that ranks a pair, so that the least wins. From the top, it has the bits of the area,
# four for the distance less one, the parity of the left place, and whether the neighbour is to the right.
# Equal areas thus pair 0 with 1 and 2 with 3, and the best pair of a row always agrees.
MAX_RADIUS = 16
BY_AREA, BY_PLACE = 0x7FFFFFC0, 0  # Masks of the area's bits: all that fit, or none.
TO_THE_RIGHT = 1
NO_PAIR = 0x7FFFFFFF


class Cluster(Record):
    node: int
    spare: int  # An unused inner node. A merge takes the right cluster's, so nodes need no counter.


class BoxedCluster(Record):
    box: Box
    cluster: Cluster

    @staticmethod
    @func
    def of(cluster: Cluster, tree: BinaryTree) -> "BoxedCluster":
        return BoxedCluster(tree.nodes[cluster.node].box, cluster)

    @func
    def merged(self, right: "BoxedCluster", tree: BinaryTree) -> "BoxedCluster":
        """Write the node that joins two clusters into `tree`, and give the merged cluster."""
        box = self.box.union(right.box)
        node = right.cluster.spare
        tree.join(node, self.cluster.node, right.cluster.node, box)
        return BoxedCluster(box, Cluster(node, self.cluster.spare))


def leaf_clusters(leaves: Array[int]) -> Array[Cluster]:
    clusters = Array[Cluster].empty(len(leaves))
    _start(clusters, leaves, len(leaves))
    return clusters


@kernel
def _start(clusters: Array[Cluster], leaves: Array[int], count: int) -> None:
    for place in range(count):
        clusters[place] = Cluster(leaves[place], count + place - 1)  # The first is never on the right.


@func
def pair_key(one: Box, other: Box, left_place: int, distance: int, area_bits: int) -> int:
    """Rank a pair, as its right cluster sees it. The left one adds `TO_THE_RIGHT`."""
    area = bit_cast(one.union(other).half_area(), int) & area_bits
    return int(area | (distance - 1) << 2 | (left_place & 1) << 1)


@func
def neighbour_place(place: int, best_key: int) -> int:
    """Decode from a cluster's best key where its nearest neighbour is."""
    distance = (best_key >> 2 & MAX_RADIUS - 1) + 1
    return place + select(best_key & TO_THE_RIGHT, distance, -distance)
