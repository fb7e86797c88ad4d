"""A round of clustering that one warp does in shared memory (Benthin et al. 2022).

The whole warp must call each function here. On the CPU that is one thread, which takes the places in turn.
"""

from core.bvh.build.binary_tree import BinaryTree
from core.bvh.build.clustering import (
    BY_AREA,
    NO_PAIR,
    TO_THE_RIGHT,
    BoxedCluster,
    Cluster,
    neighbour_place,
    pair_key,
)
from core.device import Array, Record, Static, WarpArray, func
from core.device.intrinsics import ballot, lane, sync_warp
from core.device.language import popcnt
from core.device.warp import lanes_before, warp_size

Members = WarpArray[BoxedCluster]
Keys = WarpArray[int]


class Window(Record):
    """Consecutive clusters of a row. Its methods change it."""

    members: WarpArray[BoxedCluster]
    best_keys: WarpArray[int]  # For each member, the key of the best pair that it is part of.
    count: int

    @staticmethod
    @func
    def empty(capacity: Static[int]) -> "Window":
        return Window(Members.empty(capacity), Keys.empty(capacity), 0)

    @func
    def load(
        self, tree: BinaryTree, row: Array[Cluster], start: int, count: int, gap: int, skip: int
    ) -> None:
        """Take `count` clusters from `start` on, leaving out `skip` places after the first `gap`."""
        sync_warp()
        place = lane()
        self.count = count
        while place < count:
            self.members[place] = BoxedCluster.of(row[start + place + (skip if place >= gap else 0)], tree)
            place += warp_size()
        sync_warp()

    @func
    def store(self, row: Array[Cluster], start: int) -> None:
        place = lane()
        while place < self.count:
            row[start + place] = self.members[place].cluster
            place += warp_size()
        sync_warp()

    @func
    def merge_down_to(self, goal: int, tree: BinaryTree, radius: Static[int]) -> None:
        while self.count > goal:
            self.search(radius, BY_AREA)
            self.merge(tree, 0, self.count)

    @func
    def search(self, radius: Static[int], area_bits: int) -> None:
        """Find each member's nearest neighbour.

        A member looks only to its right, and tells each neighbour there, so no pair is measured twice.
        """
        place = lane()
        while place < self.count:
            self.best_keys[place] = NO_PAIR
            place += warp_size()
        sync_warp()
        place = lane()
        while place < self.count:
            box = self.members[place].box
            best = NO_PAIR
            for distance in range(1, radius + 1):
                if place + distance < self.count:
                    key = pair_key(box, self.members[place + distance].box, place, distance, area_bits)
                    self.best_keys.atomic_min(place + distance, key)
                    best = min(best, key | TO_THE_RIGHT)
            self.best_keys.atomic_min(place, best)
            place += warp_size()
        sync_warp()

    @func
    def merge(self, tree: BinaryTree, start: int, end: int) -> None:
        """Merge mutual nearest neighbours, and keep only the survivors from `start` to `end`."""
        kept = 0
        first = start
        while first < end:
            place = first + lane()
            member = BoxedCluster.zero()
            survives = False
            if place < end:
                member = self.members[place]
                other = self._partner(place)
                survives = place <= other
                if place < other:
                    member = member.merged(self.members[other], tree)
            survivors = ballot(survives)
            sync_warp()
            if survives:
                self.members[kept + lanes_before(survivors)] = member
            kept = kept + int(popcnt(survivors))
            first = first + warp_size()
        self.count = kept
        sync_warp()

    @func
    def _partner(self, place: int) -> int:
        """Give the place of the member that this one merges with, or else its own."""
        partner = place
        if self.count > 1:
            other = neighbour_place(place, self.best_keys[place])
            if neighbour_place(other, self.best_keys[other]) == place:
                partner = other
        return partner
