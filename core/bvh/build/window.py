"""A round of clustering that one warp does in its own memory (Benthin et al. 2022).

Every function here is for a whole warp. On the CPU that is one thread, which takes the places in turn.
"""

from core.bvh.build.binary_tree import BinaryTree
from core.bvh.build.clustering import BY_AREA, NO_BID, TO_THE_RIGHT, BoxedCluster, Cluster, bid, chosen_place
from core.device import Array, Record, Static, WarpArray, func
from core.device.intrinsics import ballot, lane, sync_warp
from core.device.language import popcnt
from core.device.warp import lanes_before, warp_size

Members, Bids = WarpArray[BoxedCluster], WarpArray[int]


class Window(Record):
    """Consecutive clusters of a row."""

    members: WarpArray[BoxedCluster]
    bids: WarpArray[int]  # The best that each member is part of.
    count: int

    @staticmethod
    @func
    def empty(capacity: Static[int]) -> "Window":
        return Window(Members.empty(capacity), Bids.empty(capacity), 0)

    @func
    def load(
        self, tree: BinaryTree, row: Array[Cluster], start: int, count: int, gap: int, skip: int
    ) -> None:
        """Take `count` clusters from `start` on, leaving out `skip` places after the first `gap`."""
        sync_warp()
        place, self.count = lane(), count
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
        """A member looks only to its right, and tells each neighbour there, so no pair is measured twice."""
        place = lane()
        while place < self.count:
            self.bids[place] = NO_BID
            place += warp_size()
        sync_warp()
        place = lane()
        while place < self.count:
            box, best = self.members[place].box, NO_BID
            for distance in range(1, radius + 1):
                if place + distance < self.count:
                    offer = bid(box, self.members[place + distance].box, place, distance, area_bits)
                    self.bids.atomic_min(place + distance, offer)
                    best = min(best, offer | TO_THE_RIGHT)
            self.bids.atomic_min(place, best)
            place += warp_size()
        sync_warp()

    @func
    def merge(self, tree: BinaryTree, start: int, end: int) -> None:
        """After `search`. What survives of the members from `start` to `end` is all that the window keeps."""
        kept, first = 0, start
        while first < end:
            place, member, survives = first + lane(), BoxedCluster.zero(), False
            if place < end:
                member, other = self.members[place], self._partner(place)
                survives = place <= other
                if place < other:
                    member = member.merged(self.members[other], tree)
            survivors = ballot(survives)
            sync_warp()
            if survives:
                self.members[kept + lanes_before(survivors)] = member
            kept, first = kept + int(popcnt(survivors)), first + warp_size()
        self.count = kept
        sync_warp()

    @func
    def _partner(self, place: int) -> int:
        """The place of the member that this one merges with, or else its own."""
        partner = place
        if self.count > 1:
            other = chosen_place(place, self.bids[place])
            if chosen_place(other, self.bids[other]) == place:
                partner = other
        return partner
