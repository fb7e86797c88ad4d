"""PLOC++: the tree of PLOC, with less traffic and fewer launches (Benthin et al. 2022).

A warp sweeps a window along its segment of the row, and searches, merges and packs in shared memory. Whether
a cluster merges depends on its neighbour's neighbours, so windows overlap by twice the radius on each side.
Once the whole row fits into one window, a single warp finishes the tree.
"""

from core.bvh.build.binary_tree import BinaryTree
from core.bvh.build.cluster_row import ClusterRow, close_gaps, segments
from core.bvh.build.ploc import RADIUS
from core.bvh.build.window import Window
from core.device import kernel
from core.device.warp import warp_size

CAPACITY = 192
OVERLAP = 2 * RADIUS
CHUNK = CAPACITY - 2 * OVERLAP


def build_ploc_plus_plus(tree: BinaryTree) -> None:
    row = ClusterRow.of_leaves(tree)
    for area_bits in row.rounds(goal=CAPACITY):
        _sweep(tree, row, area_bits)
        close_gaps(row)
    _finish(tree, row)


@kernel
def _sweep(tree: BinaryTree, row: ClusterRow, area_bits: int) -> None:
    for thread in range(segments() * warp_size()):
        window = Window.empty(CAPACITY)
        index = thread // warp_size()
        count = row.count[0]
        start, end = row.segment(index, count)
        kept = 0
        chunk = start
        while chunk < end:
            chunk_end = min(chunk + CHUNK, end)
            first, last = max(chunk - OVERLAP, 0), min(chunk_end + OVERLAP, count)
            window.load(tree, row.clusters, first, last - first, 0, 0)
            window.search(RADIUS, area_bits)
            window.merge(tree, chunk - first, chunk_end - first)
            window.store(row.packed, start + kept)
            kept = kept + window.count
            chunk = chunk_end
        row.packed_counts[index] = kept


@kernel
def _finish(tree: BinaryTree, row: ClusterRow) -> None:
    for _ in range(warp_size()):
        window = Window.empty(CAPACITY)
        window.load(tree, row.clusters, 0, row.count[0], 0, 0)
        window.merge_down_to(1, tree, RADIUS)
        tree.root[0] = window.members[0].cluster.node
