"""Parallel locally-ordered clustering (Meister and Bittner 2018).

A round has three phases, each over the whole row in device memory: search, merge and compact.
"""

from core.bvh.build.binary_tree import NO_NODE, BinaryTree
from core.bvh.build.cluster_row import ClusterRow, close_gaps, stretches
from core.bvh.build.clustering import NO_BID, TO_THE_RIGHT, BoxedCluster, Cluster, bid, chosen_place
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
        box, best = tree.nodes[row.clusters[place].node].box, NO_BID
        for other in range(max(place - RADIUS, 0), min(place + RADIUS + 1, row.count[0])):
            other_box = tree.nodes[row.clusters[other].node].box
            offer = bid(box, other_box, min(place, other), abs(other - place), area_bits)
            if other != place:
                best = min(best, offer | select(other > place, TO_THE_RIGHT, 0))
        neighbours[place] = select(best == NO_BID, place, chosen_place(place, best))


@kernel
def _merge(tree: BinaryTree, row: ClusterRow, neighbours: Array[int]) -> None:
    for place in range(row.count[0]):
        other = neighbours[place]
        if place < other and neighbours[other] == place:
            left, right = (
                BoxedCluster.of(row.clusters[place], tree),
                BoxedCluster.of(row.clusters[other], tree),
            )
            row.clusters[place] = left.merged(right, tree).cluster
            row.clusters[other] = Cluster(NO_NODE, NO_NODE)


@kernel
def _pack(row: ClusterRow) -> None:
    for thread in range(stretches() * warp_size()):
        index = thread // warp_size()
        start, end = row.stretch(index, row.count[0])
        kept, first = 0, start
        while first < end:
            cluster = row.clusters[min(first + lane(), end - 1)]
            survives = first + lane() < end and cluster.node != NO_NODE
            survivors = ballot(survives)
            if survives:
                row.packed[start + kept + lanes_before(survivors)] = cluster
            kept, first = kept + int(popcnt(survivors)), first + warp_size()
        row.packed_counts[index] = kept
