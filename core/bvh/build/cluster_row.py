"""The array of all clusters, in Morton order, which PLOC and PLOC++ shorten round by round.

Stream compaction keeps that order. Each of a fixed number of warps packs the survivors of its own segment of
the row. Then `close_gaps` moves each segment by the prefix sum of the counts before it.
"""

from collections.abc import Iterator

from core.bvh.build.binary_tree import BinaryTree
from core.bvh.build.clustering import BY_AREA, BY_PLACE, Cluster, leaf_clusters
from core.bvh.build.morton import sort_leaves
from core.device import Array, Record, func, kernel
from core.device.intrinsics import lane
from core.device.warp import broadcast, running_sum, warp_size

ROUNDS_PER_WAIT = 4  # A needless round costs less than asking the device whether it is needed.
STEP = 128  # The length of a segment is a multiple of this.
SHORT_ROW = 256
MIN_PROGRESS = 0.1  # The share by which a longer row must shrink between two waits.


def segments() -> int:
    return 1024 if warp_size() == 1 else 4096


class ClusterRow(Record):
    clusters: Array[Cluster]
    count: Array[int]  # One element.
    packed: Array[Cluster]  # The survivors of each segment, from its start on.
    packed_counts: Array[int]

    @staticmethod
    def of_leaves(tree: BinaryTree) -> "ClusterRow":
        clusters = leaf_clusters(sort_leaves(tree).leaves)
        packed = Array[Cluster].empty(len(clusters))
        return ClusterRow(clusters, Array[int].of([len(clusters)]), packed, Array[int].empty(segments()))

    def rounds(self, goal: int) -> Iterator[int]:
        """Yield each round's mask of the area's bits, until at most `goal` clusters are left.

        Where sizes grow steadily along the row, each round merges just one pair. A round that ignores areas
        then halves the row, which bounds the time.
        """
        count = len(self.clusters)
        while count > goal:
            yield from [BY_AREA] * ROUNDS_PER_WAIT
            before = count
            count = int(self.count.to_numpy()[0])
            if count > max(SHORT_ROW, (1 - MIN_PROGRESS) * before):
                yield BY_PLACE

    @func
    def segment(self, index: int, count: int) -> tuple[int, int]:
        """Give a segment's start and its end, in a row of `count` clusters."""
        length = (count + segments() * STEP - 1) // (segments() * STEP) * STEP
        return min(index * length, count), min((index + 1) * length, count)


@kernel
def close_gaps(row: ClusterRow) -> None:
    for thread in range(segments() * warp_size()):
        index = thread // warp_size()
        start, end = row.segment(index, row.count[0])
        if start < end:
            before = _sum(row.packed_counts, index)
            place = lane()
            while place < row.packed_counts[index]:
                row.clusters[before + place] = row.packed[start + place]
                place += warp_size()
    for _ in range(warp_size()):
        row.count[0] = _sum(row.packed_counts, segments())


@func
def _sum(values: Array[int], count: int) -> int:
    """Sum the first `count` values. The whole warp must call it."""
    total = 0
    index = lane()
    while index < count:
        total += values[index]
        index += warp_size()
    return broadcast(running_sum(total), warp_size() - 1)
