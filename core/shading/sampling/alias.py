"""The alias method, which samples a discrete distribution in constant time (Walker 1977)."""

from core.device import Array, Record, func
from core.device.language import u32, u64


class AliasSlot(Record):
    """A slot gives its own item with probability `keep`, and else its alias. Slots are chosen uniformly."""

    keep: float
    alias: int


class AliasTable(Record):
    slots: Array[AliasSlot]
    count: int

    @func
    def sample(self, bits: u32, u: float) -> int:
        """Sample an item.

        The slot comes from a whole word, as a float has too few values for a large table.
        """
        index = int((u64(bits) * u64(self.count)) >> 32)
        slot = self.slots[index]
        return index if u < slot.keep else slot.alias
