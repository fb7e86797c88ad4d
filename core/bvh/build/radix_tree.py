"""The binary radix tree that sorted Morton codes imply, climbed bottom-up in one pass (Apetrei 2014).

Every subtree covers a range of positions, and its sibling lies at whichever end of that range the codes
differ least. A thread climbs from each leaf. The first to reach the gap between two siblings stops, and the
second goes on with both. Equal codes are told apart by position, which halves their runs.
"""

from core.device import Array, Record, func
from core.device.language import u64

NOT_ARRIVED = -1


class Subtree(Record):
    first: int
    last: int
    payload: int  # Whatever the builder has made of it. Never negative.


class Arrival(Record):
    """What the first sibling to reach a gap leaves there for the second."""

    payload: int
    far_end: int  # The end of its range that is away from the gap.


class RadixTree(Record):
    codes: Array[u64]
    arrivals: Array[Arrival]  # For the gap after each position.
    count: int

    @staticmethod
    def over(codes: Array[u64]) -> "RadixTree":
        arrivals = Array[Arrival].empty(len(codes) - 1)
        arrivals.fill_bytes(0xFF)  # `NOT_ARRIVED`.
        return RadixTree(codes, arrivals, len(codes))

    @func
    def is_root(self, subtree: Subtree) -> bool:
        return subtree.last - subtree.first + 1 == self.count

    @func
    def meet_sibling(self, own: Subtree) -> tuple[bool, Subtree, Subtree]:
        """Whether the sibling has come already, and if so the left and the right of the two.

        To pass on more than the payload, a builder needs a fence after writing it and one before reading it.
        """
        is_left = own.first == 0
        if own.first > 0 and own.last + 1 < self.count:
            is_left = self._differs_less(own.last, own.first - 1)
        gap = own.last if is_left else own.first - 1

        sibling = self.arrivals.atomic_exchange(gap, Arrival(own.payload, own.first if is_left else own.last))
        met = sibling.payload != NOT_ARRIVED
        left = own
        right = own
        if is_left:
            right = Subtree(gap + 1, sibling.far_end, sibling.payload)
        else:
            left = Subtree(sibling.far_end, gap, sibling.payload)
        return met, left, right

    @func
    def _differs_less(self, gap: int, other: int) -> bool:
        """Whether the codes across one gap differ less than those across another."""
        here, there = self.codes[gap] ^ self.codes[gap + 1], self.codes[other] ^ self.codes[other + 1]
        return here < there or (here == there and gap ^ (gap + 1) < other ^ (other + 1))
