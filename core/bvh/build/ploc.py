"""PLOC: parallel locally-ordered clustering (Meister and Bittner 2018).

A round has three phases, each over the whole row in device memory: nearest-neighbour search, merging and
compaction.
"""

from core.bvh.build.binary_tree import NO_NODE, BinaryTree
from core.bvh.build.cluster_row import ClusterRow, close_gaps, segments
from core.bvh.build.clustering import NO_PAIR, TO_THE_RIGHT, BoxedCluster, Cluster, neighbour_place, pair_key
from core.device import Array, kernel
from core.device.intrinsics import ballot, lane
from core.device.language import popcnt, select
from core.device.warp import lanes_before, warp_size

RADIUS = 16


def build_ploc(tree: BinaryTree) -> None:
    row = ClusterRow.of_leaves(tree)
    neighbours = Array[int].empty(tree.leaf_count)
    for area_bits in row.rounds(goal=1):
        _search(tree, row, neighbours, area_bits)
        _merge(tree, row, neighbours)
        _pack(row)
        close_gaps(row)
    tree.root.write(row.clusters.part(0, 1).to_numpy()["node"])


@kernel
def _search(tree: BinaryTree, row: ClusterRow, neighbours: Array[int], area_bits: int) -> None:
    for place in range(row.count[0]):
        box = tree.nodes[row.clusters[place].node].box
        best = NO_PAIR
        for other in range(max(place - RADIUS, 0), min(place + RADIUS + 1, row.count[0])):
            other_box = tree.nodes[row.clusters[other].node].box
            key = pair_key(box, other_box, min(place, other), abs(other - place), area_bits)
            if other != place:
                best = min(best, key | select(other > place, TO_THE_RIGHT, 0))
        neighbours[place] = select(best == NO_PAIR, place, neighbour_place(place, best))


@kernel
def _merge(tree: BinaryTree, row: ClusterRow, neighbours: Array[int]) -> None:
    for place in range(row.count[0]):
        other = neighbours[place]
        if place < other and neighbours[other] == place:
            left = BoxedCluster.of(row.clusters[place], tree)
            right = BoxedCluster.of(row.clusters[other], tree)
            row.clusters[place] = left.merged(right, tree).cluster
            row.clusters[other] = Cluster(NO_NODE, NO_NODE)


@kernel
def _pack(row: ClusterRow) -> None:
    """Compact each segment of the row, by a ballot and a prefix count in its warp."""
    for thread in range(segments() * warp_size()):
        index = thread // warp_size()
        start, end = row.segment(index, row.count[0])
        kept = 0
        first = start
        while first < end:
            cluster = row.clusters[min(first + lane(), end - 1)]
            survives = first + lane() < end and cluster.node != NO_NODE
            survivors = ballot(survives)
            if survives:
                row.packed[start + kept + lanes_before(survivors)] = cluster
            kept = kept + int(popcnt(survivors))
            first = first + warp_size()
        row.packed_counts[index] = kept
